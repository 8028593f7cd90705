"""Converts a YAML tree to plain data. Each scalar gets the type of the field that it is written for."""

import os.path
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args, get_origin

from pydantic import JsonValue

from constructs_lib.config.apps import APPS_KEYS
from constructs_lib.config.base import Feature, Model
from constructs_lib.config.findings import Finding, KeyPath, Rule, quoted
from constructs_lib.config.key_help import key_help
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.source import Source
from constructs_lib.config.text import clean_text, looks_like_token
from constructs_lib.reader import plain_scalars
from constructs_lib.reader.annotations import bare, is_model
from constructs_lib.reader.odd_characters import retyping
from constructs_lib.reader.rules import (
    AMBIGUOUS_VALUE,
    INVALID_TEXT,
    INVALID_VALUE,
    MISSING_VALUE,
    UNKNOWN_KEY,
)
from constructs_lib.reader.suggestions import Suggestion, nearest, suggest
from constructs_lib.reader.yaml_tree import Mapping, Node, Scalar, Sequence, is_null

REFUSED: Any = object()
"""Stands in for a value that already has its finding. No model accepts it."""

_MOST_SUGGESTIONS = 100
_LIKE_EXTENDS = ("base", "bases", "include", "includes", "inherit", "inherits", "import", "imports")


class Conversion:
    """One file's conversion, and what it finds on the way."""

    def __init__(self, file: str) -> None:
        self.source = Source(file)
        self.findings: list[Finding] = []
        self.nodes: dict[KeyPath, Node] = {}
        self.unknown_keys: dict[KeyPath, Suggestion] = {}

    def refuse(self, rule: Rule, path: KeyPath, message: str, fix: str) -> Any:
        self.findings.append(self.source.finding(rule, path, message, fix))
        return REFUSED

    def beside(self, path: KeyPath, written: str) -> Path:
        """Resolves a path that is written at this key, relative to the file that it is written in."""
        # pathlib's expanduser raises for an unknown user.
        named = Path(self.nodes[path].file).parent / os.path.expanduser(written)  # noqa: PTH111
        self.source.files.append(str(named))
        return named

    def convert(self, node: Node, annotation: Any, path: KeyPath = ()) -> Any:
        self._place(path, node.line, node)
        self.nodes[path] = node
        if isinstance(node, Scalar) and node.lost_separator:
            self.source.lost_separators[path] = node.lost_separator
        kind = bare(annotation)
        if kind is JsonValue:
            return self._free_form(node, path)
        if is_null(node):
            if is_model(kind) and not (path and isinstance(path[-1], int)):
                return {}
            empty = '; write "" for empty text' if kind is str else ""
            return self.refuse(
                MISSING_VALUE, path, "no value is given", f"write a value, or remove this entry{empty}"
            )
        if is_model(kind):
            return self._section(node, kind, path)
        if get_origin(kind) is list:
            items = node.items if isinstance(node, Sequence) else [node]
            return [self.convert(item, get_args(kind)[0], (*path, i)) for i, item in enumerate(items)]
        if get_origin(kind) is dict:
            return self._mapping(node, get_args(kind)[1], path)
        if kind is bool:
            return self._parsed(node, plain_scalars.boolean, "true or false", path)
        if kind is int:
            return self._parsed(node, plain_scalars.integer, "a whole number", path)
        if not isinstance(node, Scalar):
            fix = 'write one value, in quotes if it contains ": " or begins with [ or {'
            return self._mismatch(node, "a single value", fix, path)
        return self._text(node.text, path)

    def _section(self, node: Node, model: type[Model], path: KeyPath) -> Any:
        if issubclass(model, Feature) and not isinstance(node, Mapping):
            return self._parsed(node, plain_scalars.boolean, "true, false or a mapping", path)
        if not isinstance(node, Mapping):
            fix = f"write `key: value` lines, with keys from: {', '.join(model.model_fields)}"
            return self._mismatch(node, "a mapping", fix, path)
        data = {}
        for key, entry in node.entries.items():
            here = (*path, key)
            self._place(here, entry.line, entry.value)
            if (field := model.model_fields.get(key)) is None:
                if path or not (key.startswith("x-") and entry.defines_anchor):
                    self._unknown(key, model, path, holds_anchor=entry.defines_anchor)
            elif not is_null(entry.value):
                data[key] = self.convert(entry.value, field.annotation, here)
            elif field.default is None and isinstance(entry.value, Scalar) and entry.value.text == "null":
                continue  # spelt out, as a dump of the model has it, it can only mean the default
            elif (value := self._without_value(model, key, here)) is not None:
                data[key] = value
        return data

    def _unknown(self, key: str, model: type[Model], path: KeyPath, *, holds_anchor: bool) -> None:
        if holds_anchor and not path:
            suggestion = Suggestion("if this key only defines anchors, begin its name with x-")
        elif model is PlatformConfig and (key.lower() in _LIKE_EXTENDS or nearest(key, ["extends"], 0.8)):
            suggestion = Suggestion("did you mean extends?")
        elif len(self.unknown_keys) < _MOST_SUGGESTIONS:
            suggestion = suggest(key, model, path)
        else:
            suggestion = Suggestion("remove it")
        self.unknown_keys[(*path, key)] = suggestion
        self.refuse(UNKNOWN_KEY, (*path, key), f"unknown key {quoted(key)}", suggestion.fix)

    def _without_value(self, model: type[Model], key: str, path: KeyPath) -> Any:
        """Handles a key without a value. Returns None if that counts as leaving it out, and refuses it if it is
        ambiguous.
        """
        field = model.model_fields[key]
        kind, default = bare(field.annotation), field.default
        empty = {list: "[]", dict: "{}"}.get(get_origin(kind))
        if field.is_required():
            if is_model(kind):
                return {}
            return self.refuse(
                MISSING_VALUE, path, "no value is given", f"write a value. {key_help(model, key)}"
            )
        if model is PlatformConfig and key in APPS_KEYS:  # even empty, it keeps the apps stack
            return {}
        if empty and default not in ([], {}):
            fix = f"write {empty} for none, or remove the key for the default"
        elif isinstance(default, Feature) and not default.enabled:
            fix = "write true or false"
        elif default in (None, "", [], {}) or is_model(kind):
            return None
        else:
            fix = f"write a value, or remove the key to get the default, {str(default).lower()}"
        return self.refuse(
            MISSING_VALUE, path, "this key has no value, and that could mean several things", fix
        )

    def _mapping(self, node: Node, item_type: Any, path: KeyPath) -> Any:
        if not isinstance(node, Mapping):
            fix = "write `name: value` lines, with a space after each colon and no dashes"
            if isinstance(node, Sequence) and any(_has_name(item) for item in node.items):
                fix = "make each name a key, with its settings below it: `web:` in place of `- name: web`"
            return self._mismatch(node, "a mapping", fix, path)
        data = {}
        for key, entry in node.entries.items():
            self._place((*path, key), entry.line, entry.value)
            refused = self._text(key, (*path, key)) is REFUSED
            data[key] = REFUSED if refused else self.convert(entry.value, item_type, (*path, key))
        return data

    def _free_form(self, node: Node, path: KeyPath) -> Any:
        if isinstance(node, Mapping):
            return self._mapping(node, JsonValue, path)
        if isinstance(node, Sequence):
            return [self.convert(item, JsonValue, (*path, i)) for i, item in enumerate(node.items)]
        if node.is_null:
            return None
        if (text := self._text(node.text, path)) is REFUSED or not node.plain:
            return text
        return self._parsed(node, plain_scalars.free_form, "a value", path)

    def _parsed(self, node: Node, parse: Callable[[str], Any], expected: str, path: KeyPath) -> Any:
        try:
            value = parse(node.text) if isinstance(node, Scalar) else None
        except plain_scalars.AmbiguousError as error:
            return self.refuse(AMBIGUOUS_VALUE, path, *error.args)
        return self._mismatch(node, expected, f"write {expected}", path) if value is None else value

    def _text(self, text: str, path: KeyPath) -> Any:
        if looks_like_token(text):
            message = "CDKTF would mistake part of this text for one of its tokens"
            fix = "remove `TfToken[`, or the huge negative number with an exponent"
            return self.refuse(INVALID_TEXT, path, message, fix)
        try:
            return clean_text(text)
        except ValueError as error:
            return self.refuse(INVALID_TEXT, path, str(error), "remove it")

    def _mismatch(self, node: Node, expected: str, fix: str, path: KeyPath) -> Any:
        if isinstance(node, Scalar):
            found, fix = quoted(node.text), retyping(node.lost_separator or node.text) or fix
        else:
            found = "a list" if isinstance(node, Sequence) else "a mapping"
        return self.refuse(INVALID_VALUE, path, f"expected {expected}, but found {found}", fix)

    def _place(self, path: KeyPath, line: int, node: Node) -> None:
        self.source.places.setdefault(path, (node.file or self.source.file, line))


def _has_name(node: Node) -> bool:
    return isinstance(node, Mapping) and "name" in node.entries
