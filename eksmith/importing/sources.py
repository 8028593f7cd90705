"""Reading the files to import."""

import re
from collections.abc import Iterator
from pathlib import Path

from constructs_lib.config.findings import ConfigError
from constructs_lib.config.private_keys import holds_private_key
from constructs_lib.reader import yaml_tree
from constructs_lib.reader.kubernetes_yaml import data_of
from constructs_lib.reader.text_files import SUFFIXES, read_text
from constructs_lib.reader.yaml_tree import Mapping, Node, Scalar, Sequence
from eksmith.errors import UserError
from eksmith.importing.fields import Field, Record

# The braces of ${NAME} are syntax inside [...] and {...}, so private-use characters stand for them while parsing.
_HIDE = str.maketrans("{}", "\U000f0000\U000f0001")
_SHOW = str.maketrans("\U000f0000\U000f0001", "{}")


def read_objects(path: Path) -> list[Field]:
    """Each document, and each item of a List. Raises UserError or ConfigError."""
    if path.is_dir():
        files = sorted(file for file in path.iterdir() if file.suffix.lower() in SUFFIXES and file.is_file())
        return [found for file in files if not file.name.startswith(".") for found in read_objects(file)]
    text, file = _read_source(path), str(path)
    hidden = re.sub(r"\$\{[A-Za-z_][^{}\n]*\}", lambda found: found[0].translate(_HIDE), text)
    try:
        trees, duplicates = yaml_tree.parse_all(hidden, file)
    except ConfigError as error:
        if re.search(r"\{\{|%\{", "".join(text.split("\n")[: error.findings[0].line][-1:])):
            place = f"{file}:{error.findings[0].line}"
            raise UserError(
                f"{place}: this file is a template. Render it first, for example with `helm template`."
            ) from None
        raise
    if duplicates:
        raise ConfigError(duplicates)
    for tree in trees:
        data_of(_with_braces(tree), file)  # refuses now what a later reading would
    return [Field(node, Record(file), line=node.line) for tree in trees for node in _objects(tree)]


def _read_source(path: Path) -> str:
    try:
        text = read_text(path)
    except OSError as error:
        raise UserError(f"Can't read {path}: {error.strerror}.") from None
    if holds_private_key(text):
        raise UserError(f"{path} contains a private key. Remove it, and have the node fetch it at boot.")
    return text


def _with_braces(node: Node) -> Node:
    if isinstance(node, Scalar):
        node.text = node.text.translate(_SHOW)
    elif isinstance(node, Sequence):
        for item in node.items:
            _with_braces(item)
    else:
        node.entries = {key.translate(_SHOW): entry for key, entry in node.entries.items()}
        for entry in node.entries.values():
            _with_braces(entry.value)
    return node


def _objects(node: Node) -> Iterator[Node]:
    entries = node.entries if isinstance(node, Mapping) else {}
    kind = entries["kind"].value if "kind" in entries else None
    if isinstance(kind, Scalar) and kind.text.endswith("List") and "items" in entries:
        node = entries["items"].value
    if isinstance(node, Sequence):
        for item in node.items:
            yield from _objects(item)
    elif not yaml_tree.is_null(node):
        yield node
