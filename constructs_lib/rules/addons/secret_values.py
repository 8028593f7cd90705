"""Values that come from SSM parameters."""

from collections.abc import Iterator
from functools import reduce

from constructs_lib.catalog import controller_of
from constructs_lib.config.apps import HelmChartConfig
from constructs_lib.config.values import Values, nested, overlay
from constructs_lib.config.workloads import AddonConfig, ChartConfig
from constructs_lib.rules.engine import Problem, rule


def _is_taken(values: Values, keys: list[str]) -> bool:
    """Whether a value stands at these keys, or on the way to them."""
    if keys[0] not in values:
        return False
    inner = values[keys[0]]
    return _is_taken(inner, keys[1:]) if keys[1:] and isinstance(inner, dict) else True


@rule(
    "secret-value-conflict",
    "error",
    "A key in `secret_values` can't also be set in `values` or by eksmith, and can't be inside a list.",
    later="one of the two values would be dropped",
)
def conflicts(section: AddonConfig | ChartConfig | HelmChartConfig) -> Iterator[Problem]:
    if not section.secret_values:
        return
    ours = []
    if isinstance(section, ChartConfig):
        entry = controller_of(section)
        ours = [entry.fixed_values, entry.cluster_values("", "")]
    taken = reduce(overlay, ours, section.values)
    for key in section.secret_values:
        if _is_taken(taken, key.split(".")):
            fix = "set the key in only one place. Each key on its path must be a mapping, not a list"
            yield Problem(
                ("secret_values", key),
                "this key, or a key on its path, is already set in `values`, in `secret_values` or by eksmith",
                fix,
            )
        taken = overlay(taken, nested(key, ""))
