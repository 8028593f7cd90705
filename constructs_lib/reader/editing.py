"""Changing a configuration's values in the files that hold them, and not a byte besides.

    edit = Edit(Path("prod.yaml"))
    edit.set(("cluster", "version"), "1.34")  # gives the file that it changes, which may be a base
    print(edit.diff())
    edit.write()

Each step raises ConfigError where it can't be done. Nothing is written before `write`.
"""

import difflib
import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from constructs_lib.config.findings import ConfigError, KeyPath
from constructs_lib.reader import splices, yaml_tree
from constructs_lib.reader.layers import Layers, real_path
from constructs_lib.reader.merging import Merge
from constructs_lib.reader.plain_scalars import boolean
from constructs_lib.reader.rules import FILE_UNREADABLE, INVALID_VALUE
from constructs_lib.reader.yaml_tree import Mapping, Node, Scalar, Sequence

_LINE_END = re.compile(r"\r\n?|\n")


class Edit:
    """Changes to one configuration: a file, and the bases that it extends."""

    def __init__(self, file: Path) -> None:
        self._leaf = file
        self._files: dict[Path, _File] = {}
        self._asked: dict[KeyPath, Any] = {}
        self._read()

    def holder(self, path: KeyPath) -> Path | None:
        """The file that sets this key, if any does."""
        node, rest = _descend(self._merged, path)
        return None if rest else Path(node.file)

    def set(self, path: KeyPath, value: Any, *, in_leaf: bool = False) -> Path:
        """Sets a key in the file that has it, or else in the main file. With `in_leaf`, only the main file is
        changed.

        A mapping is merged into the one that is there, key by key. Text must be given as `str`.
        """
        node, rest = _descend(self._merged, path)
        if isinstance(value, dict) and isinstance(node, Mapping) and not rest:
            files = [self.set((*path, key), each, in_leaf=in_leaf) for key, each in value.items()]
            return files[-1] if files else Path(node.file)
        is_in_list = any(isinstance(step, int) for step in path)
        name = node.file if not in_leaf and (is_in_list or not rest) else str(self._leaf)
        if not rest and _flat(node, path) == _flat(value, path):
            return Path(node.file)
        if rest and isinstance(node, Scalar) and boolean(node.text) is False:  # it must stay off
            path, value = path[: -len(rest)], {"enabled": False} | _nested(rest, value)
        self._change(name, path, value)
        return Path(name)

    @property
    def changed(self) -> list[Path]:
        return [file.name for file in self._files.values() if file.raw != file.original]

    def text(self, file: Path | None = None) -> str:
        """Returns a file's new text, with Unix line ends. The default is the main file."""
        return self._file(str(file or self._leaf)).text

    def diff(self) -> str:
        lines = (
            difflib.unified_diff(
                _unix(file.original).splitlines(),
                file.text.splitlines(),
                str(file.name),
                str(file.name),
                lineterm="",
            )
            for file in self._files.values()
        )
        return "".join(f"{line}\n" for each in lines for line in each)

    def write(self) -> list[Path]:
        """Writes the changed files, and returns them. No file is replaced until all are ready."""
        ready: dict[Path, str] = {}
        try:
            for name in self.changed:
                real = real_path(name)
                real.open("r+b").close()  # a rename would pass over a file's own permissions
                handle, ready[real] = tempfile.mkstemp(dir=real.parent, prefix=f".{real.name}.")
                with os.fdopen(handle, "wb") as stream:
                    stream.write(self._files[real].bytes)
                shutil.copymode(real, ready[real])
            for real, temporary in ready.items():
                Path(temporary).replace(real)
        except OSError as error:
            for temporary in ready.values():
                Path(temporary).unlink(missing_ok=True)
            message, fix = f"the file can't be written: {error.strerror}", "check its permissions"
            raise ConfigError([FILE_UNREADABLE.finding(message, fix, file=str(name))]) from None
        return self.changed

    def _read(self) -> None:
        layers = Layers({real: file.text for real, file in self._files.items()}).read(self._leaf)
        if layers.duplicates:
            raise ConfigError(layers.duplicates)
        self._merged = Merge(layers.trees).tree

    def _file(self, name: str) -> "_File":
        if (real := real_path(name)) not in self._files:
            self._files[real] = _File(Path(name))
        return self._files[real]

    def _change(self, name: str, path: KeyPath, value: Any) -> None:
        file, before = self._file(name), _flat(self._merged, ())
        kept, tree = file.raw, yaml_tree.parse(file.text, name)[0]
        node, rest = _descend(tree, path)
        parent = _descend(tree, path[: len(path) - len(rest) - 1])[0]
        asked = {at: each for at, each in self._asked.items() if at[: len(path)] != path} | {path: value}
        if isinstance(parent, Mapping) and not rest and node.start < parent.start and not node.has_anchor:
            node, rest = parent, path[-1:]  # it comes through `<<`, and a key of the mapping's own wins
        is_right = False
        if not any(isinstance(step, int) for step in rest) and not (rest and isinstance(node, Sequence)):
            if rest and isinstance(node, Mapping):
                file.splice(*splices.addition(file.text, node, _nested(rest, value)))
            else:
                file.splice(*splices.replacement(file.text, parent, node, _nested(rest, value)))
            # An alias of a single value means "the same as", so it may follow.
            followers = list(_paths_of(node, self._merged, ()))
            is_right = self._reads_as_asked(asked, before, followers)
        if not is_right:
            file.raw = kept
            self._read()
            message = (
                "eksmith can't change this value without changing others, because of an anchor, an alias "
                "or a list here"
            )
            fix = f"set it by hand, to {json.dumps(value)}"
            raise ConfigError([INVALID_VALUE.finding(message, fix, path=path, file=name, line=node.line)])
        self._asked = asked

    def _reads_as_asked(
        self, asked: dict[KeyPath, Any], before: dict[KeyPath, str], free: list[KeyPath]
    ) -> bool:
        """Reads the result, to see that it has what was asked for and that nothing else has changed."""
        try:
            self._read()
        except ConfigError:
            return False
        after, path = _flat(self._merged, ()), next(reversed(asked))
        wanted = {at: text for each, value in asked.items() for at, text in _flat(value, each).items()}
        moved = {at for at in before.keys() | after.keys() if before.get(at) != after.get(at)}
        return all(after.get(at, "") == text for at, text in wanted.items()) and all(
            at in free or at[: len(path)] == path or at == path[: len(at)] or str(at[0]).startswith("x-")
            for at in moved
        )


class _File:
    def __init__(self, name: Path) -> None:
        data = name.read_bytes()
        self.name = name
        # These codecs keep a byte order mark as a character, and so write it back.
        self._encoding = json.detect_encoding(data).removesuffix("-sig")
        if self._encoding in ("utf-16", "utf-32"):
            self._encoding += "-le" if data.startswith(b"\xff") else "-be"
        self.original = self.raw = data.decode(self._encoding)

    @property
    def text(self) -> str:
        return _unix(self.raw)

    @property
    def bytes(self) -> bytes:
        return self.raw.encode(self._encoding)

    def splice(self, start: int, end: int, new: str) -> None:
        """`start` and `end` count in `text`."""
        offsets = [each.start() for each in re.finditer(r"\r\n|.|\Z", self.raw, re.DOTALL)]
        offsets = offsets[len(self.raw) - len(self.raw.lstrip("\ufeff")) :]
        line_end = _LINE_END.search(self.raw, offsets[end]) or _LINE_END.search(self.raw)
        new = new.replace("\n", line_end[0] if line_end else "\n")
        self.raw = self.raw[: offsets[start]] + new + self.raw[offsets[end] :]


def _unix(raw: str) -> str:
    return _LINE_END.sub("\n", raw.lstrip("\ufeff"))


def _children(value: Any) -> dict[Any, Any]:
    if isinstance(value, Mapping):
        return {key: entry.value for key, entry in value.entries.items()}
    if isinstance(value, Sequence | list):
        return dict(enumerate(value.items if isinstance(value, Sequence) else value))
    return value if isinstance(value, dict) else {}


def _descend(node: Node, path: KeyPath) -> tuple[Node, KeyPath]:
    """The last node on this path, and the steps that are left."""
    for index, step in enumerate(path):
        if step not in _children(node):
            return node, path[index:]
        node = _children(node)[step]
    return node, ()


def _nested(path: KeyPath, value: Any) -> Any:
    return {path[0]: _nested(path[1:], value)} if path else value


def _paths_of(wanted: Node, node: Node, path: KeyPath) -> Iterator[KeyPath]:
    """Yields the paths of the aliases of `wanted`. A mapping that is aliased or merged as a whole doesn't count."""
    if (
        isinstance(wanted, Scalar)
        and wanted.has_anchor
        and (node.file, node.start) == (wanted.file, wanted.start)
    ):
        yield path
    for key, child in _children(node).items():
        yield from _paths_of(wanted, child, (*path, key))


def _flat(value: Any, path: KeyPath) -> dict[KeyPath, str]:
    """Each single value of a tree or of plain data, as text. Null and empty collections have none."""
    if isinstance(value, Scalar):
        return {} if value.is_null else {path: value.text}
    if isinstance(value, str | int | float):
        return {path: value if isinstance(value, str) else json.dumps(value)}
    return {
        at: text for key, child in _children(value).items() for at, text in _flat(child, (*path, key)).items()
    }
