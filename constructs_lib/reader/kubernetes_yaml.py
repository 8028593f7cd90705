"""Manifests and files of Helm values, read as kubectl and Helm read them: YAML 1.1, by go-yaml's rules."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from constructs_lib.config.findings import ConfigError, KeyPath, quoted
from constructs_lib.config.private_keys import holds_private_key
from constructs_lib.config.text import clean_text, looks_like_token
from constructs_lib.reader import yaml_tree
from constructs_lib.reader.rules import (
    DUPLICATE_KEY,
    FILE_UNREADABLE,
    INVALID_TEXT,
    INVALID_VALUE,
    PRIVATE_KEY,
)
from constructs_lib.reader.text_files import read_regular_file, why_unreadable
from constructs_lib.reader.yaml_tree import Mapping, Node, Scalar, Sequence

Place = tuple[str, int | None]
"""A file and a line."""

_BOOLEANS = {
    spelling: truth
    for truth, words in ((True, "y yes on true"), (False, "n no off false"))
    for word in words.split()
    for spelling in (word, word.title(), word.upper())
}
_INTEGER = re.compile(r"[-+]?(0[xX][0-9a-fA-F]+|0[oO][0-7]+|0[bB][01]+|(?P<octal>0[0-7]*)|[1-9][0-9]{0,20})")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_NOT_FINITE = re.compile(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)")


@dataclass(frozen=True)
class Document:
    """Some data, and where it was written. Never change `body`: readings are shared."""

    body: Any
    path: KeyPath
    """From its section to the data, or to the key that names its file."""
    file: str | None = None
    tree: Node | None = None

    def locate(self, inner: KeyPath = ()) -> tuple[KeyPath, Place | None]:
        """The path in the configuration of a value in `body`, and its place if that is in another file."""
        if self.file is None or (node := self.tree) is None:
            return (*self.path, *inner), None
        line = node.line
        for step in inner:
            if isinstance(node, Mapping) and (entry := node.entries.get(str(step))):
                line, node = entry.line, entry.value
            elif isinstance(node, Sequence) and isinstance(step, int):
                line, node = node.items[step].line, node.items[step]
        return self.path, (self.file, line)


def read_documents(file: Path, path: KeyPath) -> list[Document]:
    """Returns the file's documents, except empty ones. Raises ConfigError."""
    try:
        text = read_regular_file(file)
    except OSError as error:
        raise unreadable(file, error) from None
    return [Document(body, path, str(file), tree) for body, tree in _parse(text, str(file))]


def unreadable(path: Path, error: OSError) -> ConfigError:
    message = f"{quoted(str(error.filename or path))} {why_unreadable(error)}"
    fix = "check its permissions and its path, which is relative to the configuration file"
    return ConfigError([FILE_UNREADABLE.finding(message, fix)])


@lru_cache(maxsize=1024)
def _parse(text: str, file: str) -> list[tuple[Any, Node]]:
    if holds_private_key(text):  # first, since any other message might quote part of it
        fix = "keep the key in Secrets Manager or SSM, and read it with an ExternalSecret or secret_values"
        raise ConfigError([PRIVATE_KEY.finding("this file contains a private key", fix, file=file)])
    trees, duplicates = yaml_tree.parse_all(text, file)
    if duplicates:
        raise ConfigError(duplicates)
    return [(data_of(tree, file), tree) for tree in trees]


def data_of(node: Node, file: str) -> Any:
    if isinstance(node, Scalar):
        return _scalar(node, file)
    if isinstance(node, Sequence):
        return [data_of(item, file) for item in node.items]
    data = {}
    for written, entry in node.entries.items():
        key = _scalar(Scalar(entry.line, written, entry.has_plain_key), file)
        key = key if isinstance(key, str) else written if key is None else str(key).lower()
        if key in data:
            message, fix = f"YAML reads two keys here as {quoted(key)}", "put them in quotes"
            raise ConfigError([DUPLICATE_KEY.finding(message, fix, file=file, line=entry.line)])
        data[key] = data_of(entry.value, file)
    return data


def _scalar(node: Scalar, file: str) -> Any:
    if node.is_null:
        return None
    if node.plain and _NOT_FINITE.fullmatch(node.text):
        message = f"YAML reads {node.text} as a number that JSON doesn't allow"
        raise ConfigError([INVALID_VALUE.finding(message, "quote it", file=file, line=node.line)])
    try:
        if looks_like_token(node.text):
            raise ValueError("CDKTF would mistake part of this text for one of its tokens")
        return _typed(node.text) if node.plain else clean_text(node.text)
    except ValueError as error:
        raise ConfigError(
            [INVALID_TEXT.finding(str(error), "remove it", file=file, line=node.line)]
        ) from None


def _typed(text: str) -> str | int | float | bool:
    if text in _BOOLEANS:
        return _BOOLEANS[text]
    digits = text if text.startswith(("_", ".")) else text.replace("_", "")
    if found := _INTEGER.fullmatch(digits):
        whole = int(digits, 8 if found["octal"] else 0)
        if -(2**63) <= whole < 2**64:
            return whole
    if _FLOAT.fullmatch(digits) and math.isfinite(number := float(digits)):
        # Go writes 1.0 as 1, which the API server then takes for an integer.
        return int(number) if number.is_integer() and abs(number) < 2**53 else number
    return text
