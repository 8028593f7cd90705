"""Writes docs/configuration.md from the configuration models."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from constructs_lib.config import PlatformConfig
from constructs_lib.config.base import Feature, Model
from constructs_lib.config.key_help import key_help
from constructs_lib.reader.annotations import bare, is_model

PAGE = Path(__file__).parents[1] / "docs/configuration.md"

_INTRODUCTION = """\
# Configuration reference

<!-- Written by scripts/configuration_docs.py from the models in constructs_lib/config. -->

This page lists every key of `platform.yaml`. An unknown key is an error. Each heading names the Python class
that has the same fields. The line below it gives the section's place in the file, where `NAME` is a name that you
choose and `[]` is an item of a list.

A description warns you if changing the key disrupts something:

- **Rolls the nodes** means that the nodes are replaced a few at a time, so their pods restart on new nodes.
- **Replaces** a node group, the cluster or another resource means that Terraform deletes it and creates a new one.
- **Replaces the nodes** means either of those. Which one depends on the kind of node.

Run [`eksmith plan`](plans.md) to see what a change would do.
[Configuration files](configuration-files.md) explains the file's syntax.
A file may also have the key [`extends`](environments.md), which the Python classes don't have.
"""
_PLAIN_TYPES = {str: "text", int: "integer", bool: "true or false"}


def _type_name(annotation: Any) -> str:
    kind = bare(annotation)
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Literal:
        return ", ".join(f"`{choice}`" for choice in arguments)
    if origin in (list, dict):
        return f"{'list' if origin is list else 'map'} of {_type_name(arguments[-1])}"
    if is_model(kind):
        link = f"[{kind.__name__}](#{kind.__name__.lower()})"
        return f"true, false or {link}" if issubclass(kind, Feature) else link
    return _PLAIN_TYPES.get(kind, "anything")


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = field.default
    if isinstance(value, Feature):
        value = value.enabled
    holds_models = isinstance(value, dict) and any(isinstance(each, Model) for each in value.values())
    if isinstance(value, Model) or holds_models or value in (None, "", [], {}):
        return ""
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"


def _places(model: type[Model], path: str) -> Iterator[tuple[type[Model], str]]:
    yield model, path
    for name, field in model.model_fields.items():
        inner, place = bare(field.annotation), f"{path}.{name}".lstrip(".")
        while get_origin(inner) in (list, dict):
            place += "[]" if get_origin(inner) is list else ".NAME"
            inner = bare(get_args(inner)[-1])
        if is_model(inner):
            yield from _places(inner, place)


def page() -> str:
    paths: dict[type[Model], list[str]] = {}
    for model, path in _places(PlatformConfig, ""):
        paths.setdefault(model, []).append(f"`{path}`" if path else "the top level")
    lines = [_INTRODUCTION]
    for model, places in paths.items():
        lines += [f"## {model.__name__}\n", f"At {', '.join(places)}.\n"]
        lines += ["| Key | Type | Default | Meaning |", "|---|---|---|---|"]
        for name, field in model.model_fields.items():
            meaning = key_help(model, name)
            lines.append(f"| `{name}` | {_type_name(field.annotation)} | {_default(field)} | {meaning} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page())
