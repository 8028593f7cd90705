"""Free-form settings that eksmith passes on, such as a chart's."""

from typing import Any

from pydantic import JsonValue

from constructs_lib.config.findings import KeyPath

Values = dict[str, JsonValue]


def value_at(values: object, path: KeyPath) -> object:
    """The value at this path, or None if there is none."""
    for step in path:
        values = values.get(step) if isinstance(values, dict) else None
    return values


def table_at(values: object, path: KeyPath) -> dict[str, Any]:
    """The mapping at this path. Empty where there is anything else."""
    found = value_at(values, path)
    return found if isinstance(found, dict) else {}


def overlay(under: Values, over: Values) -> Values:
    """As Helm lays one values file over another: maps merge, and anything else is replaced."""
    merged = dict(under)
    for key, value in over.items():
        old = merged.get(key)
        merged[key] = overlay(old, value) if isinstance(old, dict) and isinstance(value, dict) else value
    return merged


def nested(dotted_keys: str, value: JsonValue) -> Values:
    """`a.b` and 1 give `{a: {b: 1}}`."""
    first, _, rest = dotted_keys.partition(".")
    return {first: nested(rest, value) if rest else value}
