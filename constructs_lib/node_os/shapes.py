"""Comparing settings with a table of their names and types, from `tables/`.

In a table, a type is `text`, `integer`, `boolean`, `list`, `table` or `any`, or `texts` for a list of text.
`base64` is text in that alphabet, `=word` is that word, and `|` joins alternatives. The name `*` stands for any name.
"""

import difflib
import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from constructs_lib.config.findings import quoted

Shape = str | dict[str, Any]

_TYPES: dict[str, tuple[type, str]] = {
    "text": (str, "text in quotes"),
    "base64": (str, "text encoded in base64"),
    "integer": (int, "a whole number without quotes"),
    "boolean": (bool, "true or false without quotes"),
    "list": (list, "a list"),
    "texts": (list, "a list of strings"),
    "table": (dict, "a mapping"),
}


@dataclass(frozen=True)
class Mismatch:
    path: tuple[str, ...]
    value: object
    expected: str | None = None
    """None for a name that the table lacks."""
    meant: str | None = None
    """The known name that an unknown one is probably a typo of."""

    @property
    def name(self) -> str:
        return ".".join(step if re.fullmatch(r"[\w-]{1,60}", step) else quoted(step) for step in self.path)


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / f"tables/{name}.toml").read_text(encoding="utf-8"))


def mismatches(value: object, shape: Shape, path: tuple[str, ...] = ()) -> Iterator[Mismatch]:
    if value is None or shape == "any":
        return
    if isinstance(shape, str):
        if not any(_fits(value, kind) for kind in shape.split("|")):
            names = (_TYPES[kind][1] if kind in _TYPES else f'"{kind[1:]}"' for kind in shape.split("|"))
            yield Mismatch(path, value, " or ".join(names))
    elif not isinstance(value, dict):
        yield Mismatch(path, value, _TYPES["table"][1])
    else:
        for key, child in value.items():
            if inner := shape.get(key, shape.get("*")):
                yield from mismatches(child, inner, (*path, str(key)))
            else:
                yield Mismatch((*path, str(key)), child, meant=_meant(str(key), shape))


def _fits(value: Any, kind: str) -> bool:
    if kind.startswith("="):
        return bool(value == kind[1:])
    if kind == "base64":
        return isinstance(value, str) and bool(re.fullmatch(r"[A-Za-z0-9+/=\r\n]*", value))
    if kind == "texts":
        return isinstance(value, list) and all(isinstance(each, str) for each in value)
    return type(value) is _TYPES[kind][0]  # and not isinstance, which takes a boolean for an integer


def _meant(key: str, names: Iterable[str]) -> str | None:
    by_letters = {re.sub(r"[-_]", "", name).lower(): name for name in names}
    close = difflib.get_close_matches(re.sub(r"[-_]", "", key[:100]).lower(), by_letters, n=1, cutoff=0.88)
    return by_letters[close[0]] if close else None
