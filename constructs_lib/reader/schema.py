"""The JSON Schema of a configuration file, for editors. `eksmith check` is the judge; this only helps to type."""

from typing import Any

from constructs_lib.config.platform import PlatformConfig

_EXTENDS = {
    "description": (
        "The base files to merge this file with, relative to it. Maps merge, other values replace, and "
        "null removes a key."
    ),
    "type": ["string", "array"],
    "items": {"type": "string"},
}


def json_schema(*, is_base: bool = False) -> dict[str, Any]:
    """A file with `extends` may leave any key out, and give it null. So may a base."""
    whole = _of_a_whole_file()
    partial = _as_partial({key: value for key, value in whole.items() if key not in ("if", "else")})
    partial["properties"] = {"extends": _EXTENDS} | partial["properties"]
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **partial}
    return schema if is_base else schema | {"if": {"required": ["extends"]}, "else": _moved(whole)}


def _as_partial(schema: dict[str, Any]) -> dict[str, Any]:
    partial = {key: value for key, value in schema.items() if key != "required"}
    if "$defs" in schema:
        partial["$defs"] = {name: _as_partial(each) for name, each in schema["$defs"].items()}
    if "anyOf" in schema:
        partial["anyOf"] = list(map(_as_partial, schema["anyOf"]))
    if "properties" in schema:
        partial["properties"] = {name: _or_null(each) for name, each in schema["properties"].items()}
    if isinstance(schema.get("additionalProperties"), dict):
        partial["additionalProperties"] = _or_null(schema["additionalProperties"])
    return partial


def _or_null(schema: dict[str, Any]) -> dict[str, Any]:
    shown = {key: schema[key] for key in ("title", "description", "default") if key in schema}
    rest = {key: value for key, value in schema.items() if key not in shown}
    return shown | {"anyOf": [_as_partial(rest), {"type": "null"}]}


def _moved(node: Any) -> Any:
    """For its place under `else`: with references to its own definitions, and no second copy of the help."""
    if isinstance(node, list):
        return list(map(_moved, node))
    if not isinstance(node, dict):
        return node
    return {
        key: value.replace("#/", "#/else/", 1) if key == "$ref" else _moved(value)
        for key, value in node.items()
        if not (key == "description" and isinstance(value, str))
    }


def _of_a_whole_file() -> dict[str, Any]:
    schema = _as_written(PlatformConfig.model_json_schema())
    for name, model in schema["$defs"].items():
        if "enabled" in model.get("properties", {}):
            schema["$defs"][name] = {"anyOf": [{"type": "boolean"}, model]}
    # Two keys are required only of a cluster that eksmith builds.
    schema["required"].remove("auth")
    del schema["$defs"]["ClusterConfig"]["required"]
    existing = {"required": ["existing"], "properties": {"existing": {"const": True}}}
    schema["if"] = {"properties": {"cluster": existing}}
    schema["else"] = {"required": ["auth"], "properties": {"cluster": {"required": ["public_access_cidrs"]}}}
    return {**schema, "patternProperties": {"^x-": {"description": "A place for YAML anchors."}}}


def _as_written(node: Any) -> Any:
    """Allows what the reader allows: one value for a list, and unquoted text that YAML would read as another type."""
    if isinstance(node, list):
        return [_as_written(each) for each in node]
    if not isinstance(node, dict):
        return node
    node = {key: value if key == "default" else _as_written(value) for key, value in node.items()}
    if node.get("type") == "string" and "enum" not in node:
        return node | {"type": ["string", "number", "boolean"]}
    if node.get("type") == "array":
        as_list = {"type": node.pop("type"), "items": node.pop("items")}
        return node | {"anyOf": [as_list, as_list["items"]]}
    return node
