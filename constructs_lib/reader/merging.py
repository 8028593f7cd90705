"""Merges a file with its bases: maps merge, lists and single values replace, and null removes."""

from dataclasses import replace
from typing import Any, get_args, get_origin

from pydantic import JsonValue

from constructs_lib.config.findings import Finding, KeyPath, quoted
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.source import IdleValue
from constructs_lib.reader.annotations import bare, is_model
from constructs_lib.reader.rules import MISSING_VALUE
from constructs_lib.reader.suggestions import nearest
from constructs_lib.reader.yaml_tree import Entry, Mapping, Node, Scalar, is_null


class Merge:
    """Changes none of the trees. Each node of the result still knows its file."""

    def __init__(self, trees: list[Node]) -> None:
        self.findings: list[Finding] = []
        self.idle: list[IdleValue] = []
        self.tree = trees[0]
        for tree in trees[1:]:
            self.tree = self._lay(self.tree, tree, PlatformConfig, ())

    def _lay(self, under: Node | None, over: Node, kind: Any, path: KeyPath) -> Node:
        # One mapping may stand for a list of one, and is then replaced as a list is.
        if not isinstance(over, Mapping) or get_origin(kind) is list:
            return over
        entries = dict(under.entries) if isinstance(under, Mapping) else {}
        if path and entries and not over.entries:  # a file may have `extends` and nothing else
            message = "maps merge, so {} leaves the base's entries as they are"
            fix = f"remove each by name, as in `{next(iter(entries))}: null`"
            self.idle.append(IdleValue(path, over.file, over.line, message, fix))
        for key, entry in over.entries.items():
            here, old, inner = (*path, key), entries.get(key), _kind_under(kind, key)
            if inner is None:  # an unknown key, or one that holds anchors
                entries[key] = entry
            elif not is_null(entry.value):
                entries[key] = replace(
                    entry, value=self._lay(old.value if old else None, entry.value, inner, here)
                )
            elif _is_blank(entry):
                if old and not is_null(old.value):
                    self._ambiguous(here, entry, old)
                else:
                    entries[key] = entry
            elif old and not (inner is JsonValue and is_null(old.value)):
                del entries[key]
            elif inner is JsonValue:  # Helm and Terraform have a use for null
                entries[key] = entry
            elif not is_model(kind):
                guess = nearest(key, entries)
                fix = f"did you mean {guess}?" if guess else "remove this line, or write {} for the defaults"
                message = f"null removes a key of a base file, but no base has {quoted(key)}"
                self.idle.append(IdleValue(here, entry.value.file, entry.line, message, fix))
        return replace(over, entries=entries)

    def _ambiguous(self, path: KeyPath, entry: Entry, old: Entry) -> None:
        message = f"no value is given, and {old.value.file}:{old.line} has one"
        fix = "write null to remove the base's value, or delete this line to keep it"
        self.findings.append(
            MISSING_VALUE.finding(message, fix, path=path, file=entry.value.file, line=entry.line)
        )


def _is_blank(entry: Entry) -> bool:
    """Whether nothing follows the key. Commenting out the lines under a key does that, and mustn't remove a base's
    section.
    """
    return isinstance(entry.value, Scalar) and not entry.value.text


def _kind_under(kind: Any, key: str) -> Any:
    if is_model(kind):
        return bare(field.annotation) if (field := kind.model_fields.get(key)) else None
    return bare(get_args(kind)[1]) if get_origin(kind) is dict else JsonValue
