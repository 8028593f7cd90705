"""Text that is valid, but is probably not what its writer meant. These look at every key of every section."""

import re
from collections.abc import Iterator
from typing import Any

from constructs_lib.config.base import Model
from constructs_lib.config.findings import KeyPath, Rule, quoted
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.scalars import is_token
from constructs_lib.reader.odd_characters import CURLY_QUOTES, invisible_in, named
from constructs_lib.rules.engine import Problem, checks, rule

_PROSE = ("suppress", "keys")
"""Reasons, and the comments of SSH keys. Nothing compares these with anything."""
_NAMES_WITHOUT_SPACES = ("groups", "cluster_dns")
# " - " is what YAML makes of an item that is indented further than the one before it.
_SEPARATOR = re.compile(r"[,;\n\uff0c\u3001]| - ")
_SEPARATOR_OR_SPACE = re.compile(rf"{_SEPARATOR.pattern}| ")
_BEFORE_ARN = re.compile(r"[,;\s](?:- )?(?=arn:)")

INVISIBLE = Rule(
    code="invisible-character",
    severity="warning",
    summary=(
        "Text should have no invisible character, such as a no-break or zero-width space, and no "
        "name should end in a space."
    ),
    later="the text would look right, but would not match the same text without that character",
)


def _texts(value: Any, path: KeyPath) -> Iterator[tuple[KeyPath, str]]:
    """Every text and every key of a mapping, but not those of an inner section, which gets its own turn."""
    if isinstance(value, str) and not is_token(value):
        yield path, value
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _texts(item, (*path, index))
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _texts(key, (*path, key))
            yield from _texts(item, (*path, key))


def _written(section: Model) -> Iterator[tuple[KeyPath, str, bool]]:
    """Each text with its path, and whether it is free-form: a script, or a chart's or an add-on's value."""
    for key, value in vars(section).items():
        if key in section.model_fields_set and key not in _PROSE:
            is_free_form = key in ("user_data", "objects") or (key == "values" and isinstance(value, dict))
            yield from ((path, text, is_free_form) for path, text in _texts(value, (key,)))


def _parts(text: str, key: str | int) -> list[str]:
    if text.startswith("arn:"):  # the names in an ARN may hold commas
        separator = _BEFORE_ARN
    elif re.match(r"\w+=[^,]+, ?\w+=", text):  # a directory's name, such as CN=dev,OU=groups
        return [text]
    else:
        separator = _SEPARATOR_OR_SPACE if key in _NAMES_WITHOUT_SPACES else _SEPARATOR
    return [part for each in separator.split(text) if (part := each.strip(f" ,;[]{CURLY_QUOTES}"))]


@rule(
    "list-as-text",
    "warning",
    "Several values should be written as a list, `[a, b]`. Without brackets, `a, b` is one value.",
    later="the whole text would be taken as one name, which matches none of those that were meant",
)
def lists_as_text(section: Model) -> Iterator[Problem]:
    for path, text, is_free_form in _written(section):
        if is_free_form or not isinstance(path[-1], int):
            continue
        if len(parts := _parts(text, path[0])) > 1:
            items = ", ".join(map(quoted, parts[:5])) + (", ..." if parts[5:] else "")
            yield Problem(
                path, f"{quoted(text)} is read as one value", f"for several values, write a list: [{items}]"
            )
        elif parts and text.endswith((",", ";")):
            yield Problem(
                path, f"{quoted(text)} ends in {quoted(text[-1])}, which is part of the value", "remove it"
            )


@rule(
    "curly-quotes",
    "warning",
    "Quotes should be straight. YAML reads curly quotes as part of the text.",
    later="the quotes would be deployed as part of the text",
)
def curly_quotes(section: Model) -> Iterator[Problem]:
    for path, text, _ in _written(section):
        quotes = [index for index, character in enumerate(text) if character in CURLY_QUOTES]
        # One quote alone at either end is what a comma leaves of a quoted item between brackets.
        if quotes and "\n" not in text and quotes[0] in (0, len(text) - 1):
            fix = f"use straight quotes: {quoted(text.strip(CURLY_QUOTES))}"
            yield Problem(path, f"the curly quotes in {quoted(text)} are part of the text", fix)


@checks(INVISIBLE)
def invisible_characters(section: Model) -> Iterator[Problem]:
    for path, text, is_free_form in _written(section):
        if odd := invisible_in(text):
            line = next(each for each in text.split("\n") if odd in each)
            fix = "delete it, or type a plain space in its place"
            yield Problem(path, f"{quoted(line)} contains the invisible character {named(odd)}", fix)
        elif not is_free_form and text.strip() and text != text.strip():
            fix = (
                "remove the white space. YAML ends a value after | or > with a line break, unless you"
                " write |- or >-"
            )
            yield Problem(path, f"{quoted(text)} begins or ends with white space", fix)


@checks(INVISIBLE)
def lost_separators(platform: PlatformConfig) -> Iterator[Problem]:
    for path, separator in platform._source.lost_separators.items():
        message = f"this value contains the invisible character {named(separator)}, which YAML reads as a line break"
        yield Problem(
            path, message, "delete it", later="a space or a line break would be deployed in its place"
        )
