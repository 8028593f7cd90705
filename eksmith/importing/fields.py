"""The values of an imported file, and a record of which ones were carried over.

Reading a value marks it as carried over. Every value that no importer reads is reported, so none is dropped
silently.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from constructs_lib.config.findings import KeyPath, dotted, quoted
from constructs_lib.reader import yaml_tree
from constructs_lib.reader.kubernetes_yaml import data_of
from eksmith.importing.result import Unsupported

T = TypeVar("T")

PLACEHOLDER = re.compile(r"\$\{[A-Za-z_][^{}\n]*\}|\$[A-Z][A-Z0-9_]+|<<?[A-Za-z][\w -]*>>?|\{\{[^{}\n]*\}\}")


@dataclass
class Record:
    """What became of the values of one document."""

    file: str
    label: str = ""
    """Begins each path in reports, as in `NodePool/default`."""
    carried: set[KeyPath] = field(default_factory=set)
    opened: set[KeyPath] = field(default_factory=set)
    refused: dict[KeyPath, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Field:
    """A value of an imported file, which may be absent.

    `text`, `integer` and the like return None, or an empty collection, if the value is absent. They also do so if
    it has the wrong type, and then report it.
    """

    node: yaml_tree.Node | None
    record: Record
    path: KeyPath = ()
    line: int = 1

    def __bool__(self) -> bool:
        """Whether it is written and isn't null. `false` is written."""
        return self.node is not None and not yaml_tree.is_null(self.node)

    def __getitem__(self, key: str) -> "Field":
        entry = self.node.entries.get(key) if isinstance(self.node, yaml_tree.Mapping) else None
        if isinstance(self.node, yaml_tree.Mapping):
            self.record.opened.add(self.path)
        elif self and self.path not in self.record.carried:
            self._expected("a mapping")
        node, line = (entry.value, entry.line) if entry else (None, self.line)
        return Field(node, self.record, (*self.path, key), line)

    @property
    def where(self) -> str:
        inner = dotted(self.path)
        return f"{self.record.label}.{inner}".strip(".") or self.record.file

    @property
    def has_placeholder(self) -> bool:
        texts = yaml_tree.texts(self.node) if self.node else ()
        return any(PLACEHOLDER.search(text) for _, _, text in texts)

    def peek(self) -> Any:
        """The data as kubectl would read it, without carrying it over."""
        return None if self.node is None else data_of(self.node, self.record.file)

    def accept(self) -> None:
        """Counts it, and all within it, as carried over."""
        self.record.carried.add(self.path)

    def refuse(self, reason: str) -> None:
        """Reports the value as not carried over, even if it was read. Does nothing if it is absent."""
        if self:
            self.record.refused.setdefault(self.path, reason)

    def data(self) -> Any:
        self.accept()
        return self.peek()

    def text(self) -> str | None:
        """As it is written, so that 1.30 keeps its zero."""
        if isinstance(self.node, yaml_tree.Scalar) and self:
            self.accept()
            return self.node.text
        self._expected("a single value")
        return None

    def boolean(self) -> bool | None:
        if isinstance(value := self.data(), bool):
            return value
        self._expected("true or false")
        return None

    def integer(self) -> int | None:
        if type(value := self.data()) is int:
            return value
        self._expected("a whole number")
        return None

    def choice(self, meanings: Mapping[str, T]) -> T | None:
        if (text := self.text()) is not None and text not in meanings:
            self.refuse(f"eksmith has no equivalent of {quoted(text)}; it can import {', '.join(meanings)}")
        return None if text is None else meanings.get(text)

    def items(self) -> list["Field"]:
        if not isinstance(self.node, yaml_tree.Sequence):
            self._expected("a list")
            return []
        self.record.opened.add(self.path)
        items = enumerate(self.node.items)
        return [Field(item, self.record, (*self.path, index), item.line) for index, item in items]

    def entries(self) -> dict[str, "Field"]:
        if not isinstance(self.node, yaml_tree.Mapping):
            self._expected("a mapping")
            return {}
        self.record.opened.add(self.path)
        return {key: self[key] for key in self.node.entries}

    def texts(self) -> list[str]:
        return [text for item in self.items() if (text := item.text()) is not None]

    def text_map(self) -> dict[str, str]:
        """Labels or tags. A key without a value has empty text."""
        texts = {key: value.text() if value else "" for key, value in self.entries().items()}
        return {key: text for key, text in texts.items() if text is not None}

    def left_over(self) -> Iterator[Unsupported]:
        """Yields the values that were refused or never read. A null, or an empty list or mapping, isn't one."""
        if not self:
            return
        if reason := self.record.refused.get(self.path):
            yield Unsupported(self.where, reason, self.record.file, self.line)
        elif self.path in self.record.carried:
            for child in self._children():
                child.accept()
                yield from child.left_over()
        elif self.path in self.record.opened:
            for child in self._children():
                yield from child.left_over()
        else:
            yield Unsupported(self.where, "eksmith has no setting for this key", self.record.file, self.line)

    def _children(self) -> list["Field"]:
        if isinstance(self.node, yaml_tree.Mapping):
            return list(self.entries().values())
        return self.items() if isinstance(self.node, yaml_tree.Sequence) else []

    def _expected(self, kind: str) -> None:
        is_open = isinstance(self.node, yaml_tree.Scalar) and self.has_placeholder
        hint = "; fill in the placeholder and import again" if is_open else ""
        self.refuse(f"this should be {kind}{hint}")
