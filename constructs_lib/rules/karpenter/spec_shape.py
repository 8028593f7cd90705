"""Comparing a `spec` with the fields that Karpenter is known to have."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from constructs_lib.config.findings import KeyPath
from constructs_lib.config.karpenter import NodeClassConfig, NodePoolConfig
from constructs_lib.config.scalars import is_token
from constructs_lib.config.specs import laid_over
from constructs_lib.facts.karpenter_specs import NODE_CLASS, NODE_POOL, Schema

_TYPES = {
    "string": "text (in quotes, if it looks like a number or a boolean)",
    "integer": "a whole number (without quotes)",
    "boolean": "true or false (without quotes)",
    "array": "a list",
    "object": "a mapping",
}


@dataclass(frozen=True)
class Misfit:
    path: KeyPath
    expected: str


def schema_of(section: NodeClassConfig | NodePoolConfig) -> Schema:
    return NODE_CLASS if isinstance(section, NodeClassConfig) else NODE_POOL


def misfits(spec: dict[str, Any], schema: Schema) -> Iterator[Misfit]:
    """The known fields that have the wrong shape."""
    if not spec:
        return
    from jsonschema import Draft4Validator  # slow to import, and most files have no spec

    for error in Draft4Validator(schema).iter_errors(laid_over(None, spec)):
        limit: Any = error.validator_value
        # A token for a list or a mapping counts, so that no rule looks inside it. The engine drops its finding.
        if isinstance(error.instance, str) and is_token(error.instance) and limit not in ("array", "object"):
            continue
        if error.validator == "type":
            expected = _TYPES[limit if isinstance(limit, str) else limit[0]]
        elif error.validator in ("enum", "required"):
            start = "one of" if error.validator == "enum" else "a mapping with"
            expected = f"{start} {', '.join(limit)}"
        elif error.validator == "pattern" and isinstance(error.schema, dict):
            expected = error.schema["title"]
        else:
            bound = "at least" if str(error.validator).startswith("min") else "at most"
            expected = f"{'a list of ' * isinstance(error.instance, list)}{bound} {limit}"
        yield Misfit(tuple(error.absolute_path), expected)


def unknown_fields(value: Any, schema: Schema, path: KeyPath = ()) -> Iterator[tuple[KeyPath, list[str]]]:
    """The path of each unknown field, with the names of the fields that are valid there."""
    if isinstance(value, list) and "items" in schema:
        for index, item in enumerate(value):
            yield from unknown_fields(item, schema["items"], (*path, index))
    elif isinstance(value, dict) and (known := schema.get("properties")):
        for name, child in value.items():
            if name in known:
                yield from unknown_fields(child, known[name], (*path, name))
            else:
                yield (*path, name), list(known)
