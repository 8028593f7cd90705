"""Reads the files that `extends` names, in the order in which they are merged."""

import os.path
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NoReturn

from constructs_lib.config.findings import ConfigError, Finding, KeyPath, Rule, quoted
from constructs_lib.config.private_keys import PRIVATE_KEY as PRIVATE_KEY_START
from constructs_lib.config.private_keys import holds_private_key
from constructs_lib.reader import yaml_tree
from constructs_lib.reader.odd_characters import retyping
from constructs_lib.reader.rules import (
    EXTENDS_CYCLE,
    FILE_EMPTY,
    FILE_LIMIT,
    FILE_UNREADABLE,
    INVALID_VALUE,
    PRIVATE_KEY,
)
from constructs_lib.reader.text_files import MAX_BYTES, read_regular_file, read_text, why_unreadable
from constructs_lib.reader.yaml_tree import Mapping, Node, Scalar, Sequence, is_null

EXTENDS = "extends"
MAX_CHAIN = 16
MAX_FILES = 64
MAX_TOTAL_BYTES = 2 * MAX_BYTES


class Layers:
    """A file's bases come before it, in the order written. A base that is named twice counts where it is first."""

    def __init__(self, texts: dict[Path, str] | None = None) -> None:
        """`texts` stand in for what is on disk, by real path."""
        self.trees: list[Node] = []
        """Without their `extends`."""
        self.duplicates: list[Finding] = []
        self.bases: set[Path] = set()
        """Real paths, with any that couldn't be read."""
        self._texts = texts or {}
        self._characters = 0

    def read(self, file: Path) -> "Layers":
        """Raises ConfigError."""
        try:
            self._add((file,))
        except OSError as error:
            message, fix = f"the file can't be read: {error.strerror}", "check its path and its permissions"
            raise ConfigError([FILE_UNREADABLE.finding(message, fix, file=str(file))]) from None
        return self

    def _add(self, chain: tuple[Path, ...]) -> None:
        file = chain[-1]
        read = read_regular_file if len(chain) > 1 else read_text  # the first file may be a pipe
        text = self._texts.get(real_path(file)) or read(file)
        self._characters += len(text)
        if self._characters > MAX_TOTAL_BYTES:
            message, fix = "this file and its bases add up to more than 2 MB", "extend fewer or smaller files"
            raise ConfigError([FILE_LIMIT.finding(message, fix, file=str(chain[0]))])
        try:
            tree, duplicates = _parse(text, str(file))
        except ConfigError as error:
            if len(chain) > 1 and error.findings[0].code == FILE_EMPTY.code:
                return
            raise
        self.duplicates += duplicates
        if len(chain) > 1 and not isinstance(tree, Mapping):
            _refuse(INVALID_VALUE, tree, "a base must be a mapping", "write `key: value` lines")
        if isinstance(tree, Mapping) and (entry := tree.entries.get(EXTENDS)):
            tree = replace(tree, entries={key: each for key, each in tree.entries.items() if key != EXTENDS})
            if not is_null(named := entry.value):
                for item in named.items if isinstance(named, Sequence) else [named]:
                    self._add_base(item, chain)
        self.trees.append(tree)

    def _add_base(self, item: Node, chain: tuple[Path, ...]) -> None:
        base = _named_file(item, chain[-1].parent)
        real, open_files = real_path(base), [real_path(file) for file in chain]
        is_new = real not in self.bases
        self.bases.add(real)
        if real in open_files:
            circle = " extends ".join(map(str, [*chain[open_files.index(real) :], base]))
            _refuse(
                EXTENDS_CYCLE, item, f"this makes a cycle: {circle}", "move what they share to a new file"
            )
        if not is_new:
            return
        if len(chain) >= MAX_CHAIN:
            _refuse(
                FILE_LIMIT,
                item,
                f"this makes a chain of more than {MAX_CHAIN} files",
                "merge some of the files",
            )
        if len(self.bases) > MAX_FILES:
            _refuse(FILE_LIMIT, item, f"this makes more than {MAX_FILES} bases", "merge some of the files")
        try:
            self._add((*chain, base))
        except OSError as error:
            _refuse(FILE_UNREADABLE, item, f"{quoted(str(base))} {why_unreadable(error)}", _how_to_name(base))


def bases_of(file: Path) -> set[Path]:
    """Returns a file's bases, as far as they can be read. A file in a cycle is one of its own bases."""
    layers = Layers()
    with suppress(ConfigError):
        layers.read(file)
    return layers.bases


def real_path(file: Path | str) -> Path:
    return Path(os.path.realpath(file))  # pathlib's raises for a loop of links


def _named_file(item: Node, folder: Path) -> Path:
    if not isinstance(item, Scalar) or item.is_null or not item.text.strip() or "\0" in item.text:
        _refuse(INVALID_VALUE, item, "expected a file's path", "write a path, or a list of paths")
    if "://" in item.text:
        _refuse(INVALID_VALUE, item, "a base can't be a URL", "copy the file into the project")
    try:
        file = folder / os.path.expanduser(item.text)  # noqa: PTH111 - pathlib's raises for an unknown user
        shorter = Path(os.path.normpath(file))
        # After a link to a folder, `..` doesn't undo the step before it.
        return shorter if real_path(shorter.parent) == real_path(file.parent) else file
    except UnicodeError:
        _refuse(INVALID_VALUE, item, "no file can have this name", "type it again")


def _how_to_name(base: Path) -> str:
    from constructs_lib.reader.suggestions import nearest

    if "\\" in base.name:
        return "write the path with / between its parts"
    if "," in base.name:
        return "several files go in a list: [a.yaml, b.yaml]"
    fix = retyping(base.name) or "write its path relative to the file that has this `extends`"
    with suppress(OSError):
        names = [each.name for each in base.parent.iterdir() if each.name != base.name]
        if guess := nearest(base.name, names, cutoff=0.8):
            return f"did you mean {guess}? {fix}"
    return fix


def _refuse(rule: Rule, node: Node, message: str, fix: str) -> NoReturn:
    raise ConfigError([rule.finding(message, fix, path=(EXTENDS,), file=node.file, line=node.line)]) from None


@lru_cache(maxsize=MAX_FILES)
def _parse(text: str, file: str) -> tuple[Node, list[Finding]]:
    """A private key is the only finding of its file, since any other message might quote part of it."""
    exposed: list[tuple[KeyPath, int]] = []
    start = PRIVATE_KEY_START.search(text)
    try:
        tree, duplicates = yaml_tree.parse(text, file)
        exposed = [(path, line) for path, line, value in yaml_tree.texts(tree) if holds_private_key(value)]
    except ConfigError:
        if not start:
            raise
    if start and not exposed:
        exposed = [((), text.count("\n", 0, start.start()) + 1)]
    if exposed:
        fix = "remove it, and replace the key if this file was ever shared; nodes need only the .pub file"
        raise ConfigError(
            PRIVATE_KEY.finding("this is a private key", fix, path=path, file=file, line=line)
            for path, line in exposed
        )
    return tree, duplicates
