"""Containers' requests and limits, in add-ons' and charts' values."""

from collections.abc import Iterator

from constructs_lib.catalog import addon_entry, controller_of
from constructs_lib.config.findings import KeyPath, Rule, quoted
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.values import Values, overlay, table_at, value_at
from constructs_lib.config.workloads import AddonConfig, ChartConfig
from constructs_lib.facts.addons import chart_shapes
from constructs_lib.facts.quantities import QUANTITY_FORM, amount_of, is_quantity
from constructs_lib.rules.engine import Problem, checks, rule

_LEAST_BYTES = 1024
"""Kubernetes itself prints some real amounts with an m, such as 1288490188800m for 1.2Gi."""

RESOURCES = Rule(
    code="container-resources",
    severity="error",
    summary=(
        "A container's requests and limits must be valid Kubernetes quantities. A request can't be"
        " above its limit, including a limit that eksmith sets."
    ),
    later="Kubernetes would refuse the pods' Deployment or DaemonSet, and the install would fail",
)


def _blocks(value: object, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Values]]:
    """Each mapping called `resources`, however deep, except in a component that is switched off."""
    if isinstance(value, dict) and value.get("enabled") is False:
        return
    children = (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    )
    for key, child in children:
        if key == "resources" and isinstance(child, dict):
            yield (*path, key), child
        else:
            yield from _blocks(child, (*path, key))


def _above_limits(own: Values, defaults: Values, owner: str, at: KeyPath) -> Iterator[Problem]:
    """`owner` is who set the defaults."""
    whole = overlay(defaults, own)
    for name, request in table_at(whole, ("requests",)).items():
        limit = value_at(whole, ("limits", name))
        asked, most = amount_of(request), amount_of(limit)
        if asked is None or most is None or round(asked, 6) <= round(most, 6):
            continue
        if name not in table_at(own, ("requests",)):
            message = f"this limit of {limit} is below {owner}'s default request of {request}"
            yield Problem(
                (*at, "limits", name),
                message,
                f"set requests.{name} to {limit} or less in the same `resources`",
            )
        else:
            whose = "the" if name in table_at(own, ("limits",)) else f"{owner}'s default"
            message = f"this request of {request} is above {whose} limit of {limit}"
            yield Problem(
                (*at, "requests", name),
                message,
                f"set limits.{name} to {request} or more in the same `resources`",
            )


def _chart_ignores(section: ChartConfig, path: KeyPath) -> bool:
    """Helm installs the chart whatever an unknown key has. `chart-value-unknown` warns of it."""
    shapes, steps = chart_shapes(controller_of(section).name), tuple(map(str, path))
    return any(
        steps[:depth] in shapes and shapes[steps[:depth]].is_closed and steps[: depth + 1] not in shapes
        for depth in range(len(steps))
    )


@checks(RESOURCES)
def written_resources(section: AddonConfig | ChartConfig) -> Iterator[Problem]:
    ours = controller_of(section).default_values if isinstance(section, ChartConfig) else {}
    for path, own in _blocks(section.values):
        if isinstance(section, ChartConfig) and _chart_ignores(section, path):
            continue
        yield from _above_limits(own, table_at(ours, path), "eksmith", ("values", *path))
        for kind in ("requests", "limits"):
            for name, amount in table_at(own, (kind,)).items():
                if isinstance(amount, str) and not _may_be_quantity(amount):
                    message = f"{quoted(amount)} is not a Kubernetes quantity"
                    yield Problem(("values", *path, kind, name), message, QUANTITY_FORM)


def _may_be_quantity(text: str) -> bool:
    """A chart may leave out an empty value, or fill in a template."""
    return not text or "{{" in text or is_quantity(text.strip())


@rule(
    "memory-in-millibytes",
    "warning",
    "An amount of memory shouldn't end in a lower-case m, which means thousandths of a byte.",
    later="a request would reserve almost nothing, and a limit would stop the container from starting",
)
def millibytes(section: AddonConfig | ChartConfig) -> Iterator[Problem]:
    for path, own in _blocks(section.values):
        for kind in ("requests", "limits"):
            amount = str(value_at(own, (kind, "memory")))
            if amount.endswith("m") and 0 < (amount_of(amount) or 0) < _LEAST_BYTES:
                message = f"{amount} means {amount[:-1]} thousandths of a byte"
                yield Problem(("values", *path, kind, "memory"), message, f"did you mean {amount[:-1]}Mi?")


# Only a warning, since another version of the add-on may have other defaults.
@rule(
    "addon-default-limit",
    "warning",
    "An add-on's request shouldn't be above EKS's default limit, and its limit shouldn't be below"
    " EKS's default request.",
    later=RESOURCES.later,
)
def default_resources(platform: PlatformConfig) -> Iterator[Problem]:
    for name, addon in platform.enabled_addons.items():
        for path, defaults in addon_entry(name).default_resources.items():
            own, at = table_at(addon.values, path), ("addons", name, "values", *path)
            if not any(_above_limits(own, {}, "", at)):
                yield from _above_limits(own, defaults, "EKS", at)
