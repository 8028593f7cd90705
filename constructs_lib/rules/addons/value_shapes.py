"""The keys and types of add-ons' and charts' values."""

import json
from collections.abc import Iterator
from functools import reduce

from constructs_lib.catalog import controller_of
from constructs_lib.config.findings import KeyPath, dotted, quoted
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.scalars import is_token
from constructs_lib.config.values import Values, nested, overlay
from constructs_lib.config.workloads import AddonConfig, ChartConfig
from constructs_lib.facts.addons import (
    ANY_ITEM,
    ANY_KEY,
    Shape,
    Shapes,
    addon_shapes,
    chart_shapes,
    keys_within,
)
from constructs_lib.reader.suggestions import nearest
from constructs_lib.rules.engine import Problem, rule

_TYPES: dict[type, str] = {
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "string",
    list: "array",
    dict: "object",
}
_WORDS = {
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
    "string": "text",
    "array": "a list",
    "object": "a mapping",
}

Steps = tuple[str, ...]
"""The key of a value in `Shapes`: its path, with ANY_KEY and ANY_ITEM for the parts that vary."""


def _walk(
    value: object, shapes: Shapes, path: KeyPath, steps: Steps = ()
) -> Iterator[tuple[KeyPath, Steps, object]]:
    """Each value that has a shape. A null only removes a default."""
    if steps not in shapes or value is None or (isinstance(value, str) and is_token(value)):
        return
    yield path, steps, value
    if isinstance(value, dict):
        for key, child in value.items():
            yield from _walk(
                child, shapes, (*path, key), (*steps, key if (*steps, key) in shapes else ANY_KEY)
            )
    elif isinstance(value, list):
        for index, child in enumerate(value):
            yield from _walk(child, shapes, (*path, index), (*steps, ANY_ITEM))


def _fits(value: object, shape: Shape) -> bool:
    is_whole = isinstance(value, float) and value.is_integer()
    kind = "integer" if is_whole else _TYPES.get(type(value))
    return not shape.types or kind in shape.types or (kind == "integer" and "number" in shape.types)


def _wrong_types(owner: str, values: Values, shapes: Shapes, at: KeyPath) -> Iterator[Problem]:
    for path, steps, value in _walk(values, shapes, at):
        if _fits(value, shape := shapes[steps]):
            continue
        wanted = " or ".join(words for kind, words in _WORDS.items() if kind in shape.types)
        fix = f"write {wanted}"
        if "string" in shape.types and isinstance(value, int | float):
            fix = f'put it in quotes: "{json.dumps(value)}"'
        elif isinstance(value, str) and shape.types.isdisjoint({"array", "object"}):
            fix += ", without quotes"
        yield Problem(path, f"{owner} expects {wanted} here, but this is {_WORDS[_TYPES[type(value)]]}", fix)


def _meant(key: str, steps: Steps, shapes: Shapes) -> str:
    siblings = keys_within(shapes, steps)
    elsewhere = [each for each in shapes if each[-1:] == (key,) and not {ANY_KEY, ANY_ITEM} & set(each)]
    if elsewhere and not nearest(key, siblings, 1.0):
        return f"it belongs at another level: did you mean {dotted(('values', *min(elsewhere, key=len)))}?"
    if sibling := nearest(key, siblings, 0.7):
        return f"did you mean {sibling}?"
    return "remove it. If a newer version has this setting, suppress this warning"


def _unknown_keys(
    owner: str, section: AddonConfig | ChartConfig, shapes: Shapes, at: KeyPath
) -> Iterator[Problem]:
    sources: list[tuple[Values, KeyPath | None]] = [(section.values, None)]
    sources += [(nested(key, None), (*at, "secret_values", key)) for key in section.secret_values]
    for values, place in sources:
        for path, steps, value in _walk(values, shapes, (*at, "values")):
            for key in value if isinstance(value, dict) and shapes[steps].is_closed else ():
                if (*steps, key) not in shapes:
                    message = f"{owner} has no setting {quoted(key)} here"
                    yield Problem(place or (*path, key), message, _meant(key, steps, shapes))


@rule(
    "addon-values",
    "error",
    "An add-on's values must have the types and the required keys that its EKS configuration schema gives.",
    later="EKS would refuse the values with InvalidParameterException, after the cluster had been built",
)
def addon_values(platform: PlatformConfig) -> Iterator[Problem]:
    for name, addon in platform.addons.items():
        if not addon.enabled:
            continue
        shapes, at = addon_shapes(name), ("addons", name, "values")
        yield from _wrong_types(name, addon.values, shapes, at)
        whole = reduce(overlay, (nested(key, "") for key in addon.secret_values), addon.values)
        for path, steps, value in _walk(whole, shapes, at):
            if isinstance(value, dict) and (missing := sorted(shapes[steps].required - set(value))):
                yield Problem(
                    path, f"{name} requires {' and '.join(missing)} here", f"add {' and '.join(missing)}"
                )


@rule(
    "addon-value-unknown",
    "warning",
    "Each key in an add-on's values should be in the add-on's EKS configuration schema.",
    later="EKS would refuse the values with InvalidParameterException, after the cluster had been built",
)
def addon_keys(platform: PlatformConfig) -> Iterator[Problem]:
    for name, addon in platform.addons.items():
        if addon.enabled:
            yield from _unknown_keys(name, addon, addon_shapes(name), ("addons", name))


@rule(
    "chart-value-unknown",
    "warning",
    "A controller's Helm values should have the keys and the types that its chart expects.",
    later="Helm would silently ignore an unknown key, and could fail on a value of the wrong type",
)
def chart_values(section: ChartConfig) -> Iterator[Problem]:
    if section.values or section.secret_values:
        entry = controller_of(section)
        owner, shapes = f"{entry.title}'s chart", chart_shapes(entry.name)
        yield from _unknown_keys(owner, section, shapes, ())
        yield from _wrong_types(owner, section.values, shapes, ("values",))
