"""Writes the imported settings as YAML, with comments."""

import io
import re
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, LiteralScalarString

from constructs_lib.config.platform import PlatformConfig
from constructs_lib.reader.plain_scalars import boolean
from constructs_lib.reader.splices import Representer
from eksmith.terminal import printable

_LONGEST_FLOW = 90

Comments = Mapping[tuple[str, ...], str]


def as_yaml(settings: dict[str, Any], comments: Comments) -> str:
    order = list(PlatformConfig.model_fields)
    keys = sorted(settings, key=lambda key: order.index(key) if key in order else len(order))
    parts = [dumped(styled({key: settings[key]}, comments)) for key in keys]
    return "".join(("\n" if part.count("\n") > 1 else "") + part for part in parts).lstrip("\n")


def dumped(document: Any) -> str:
    writer, text = YAML(), io.StringIO()
    writer.Representer = Representer
    writer.width = 1 << 20
    writer.indent(sequence=4, offset=2)
    writer.dump(document, text)
    return text.getvalue()


def styled(value: Any, comments: Comments, path: tuple[Any, ...] = ()) -> Any:
    """Short lists, and short mappings in lists, go on one line. Scripts stay scripts."""
    if isinstance(value, dict):
        mapping = CommentedMap(
            {_text(key): styled(each, comments, (*path, key)) for key, each in value.items()}
        )
        for key in value:
            if comment := comments.get((*path, key)):
                mapping.yaml_add_eol_comment(printable(comment), key, column=0)
        if path and isinstance(path[-1], int) and _is_short(value):
            mapping.fa.set_flow_style()
        return mapping
    if isinstance(value, list):
        items = CommentedSeq(styled(item, comments, (*path, index)) for index, item in enumerate(value))
        if _is_short(value) and not any(isinstance(item, dict | list) for item in value):
            items.fa.set_flow_style()
        return items
    return _text(value) if isinstance(value, str) else value


def _is_short(value: Any) -> bool:
    return len(repr(value)) - repr(value).count("'") <= _LONGEST_FLOW and "\\n" not in repr(value)


def _text(text: str) -> object:
    if "\n" in text.strip("\n") and re.sub(r"[\n\t]", "", text).isprintable() and not text[0].isspace():
        return LiteralScalarString(text)
    looks_typed = boolean(text) is not None or re.fullmatch(r"[-+.\d_]+|[yYnN]|", text)
    return DoubleQuotedScalarString(text) if looks_typed or not text.isprintable() else text


def comment_block(heading: str, items: Sequence[str]) -> str:
    """Nothing if there are no items."""
    return "\n".join(["#", f"# {heading}", *map(comment_item, items), ""]) if items else ""


def comment_item(text: str) -> str:
    return textwrap.fill(
        printable(text),
        118,
        initial_indent="# - ",
        subsequent_indent="#   ",
        break_long_words=False,
        break_on_hyphens=False,
    )
