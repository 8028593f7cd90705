"""YAML as a tree of written text with line numbers. Types come later, from the models."""

import unicodedata
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NoReturn

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

from constructs_lib.config.findings import ConfigError, Finding, KeyPath, Rule, quoted
from constructs_lib.config.limits import MAX_DEPTH, MAX_VALUES
from constructs_lib.reader.odd_characters import LINE_SEPARATORS
from constructs_lib.reader.rules import DUPLICATE_KEY, FILE_EMPTY, FILE_LIMIT, YAML_SYNTAX, YAML_TAB
from constructs_lib.reader.text_files import MAX_BYTES
from constructs_lib.reader.yaml_errors import explain

_STANDARD_TAG = "tag:yaml.org,2002:"
_TYPED_TAGS = {_STANDARD_TAG + name for name in ("int", "float", "bool", "null", "map", "seq")}


@dataclass(kw_only=True)
class _Written:
    """Where a node is. `start` and `end` are offsets in the file's text."""

    file: str = ""
    start: int = 0
    end: int = 0
    has_anchor: bool = False


@dataclass(kw_only=True)
class _Collection(_Written):
    indent: int | None = None
    """The column of its keys or dashes. None: it is in brackets."""
    last_end: int = 0
    """Where its last value ends. 0: it is empty."""


@dataclass
class Scalar(_Written):
    line: int
    text: str
    plain: bool
    """Unquoted, so that it may stand for a number, a boolean or null."""
    block: bool = False
    lost_separator: str | None = None
    """A character such as U+0085 that was written here, and that the parser took for the end of a line."""

    @property
    def is_null(self) -> bool:
        return self.plain and self.text in ("", "~", "null", "Null", "NULL")


@dataclass
class Sequence(_Collection):
    line: int
    items: list["Node"] = field(default_factory=list)


@dataclass
class Entry:
    line: int
    value: "Node"
    defines_anchor: bool
    has_plain_key: bool
    key_end: int = 0
    end: int = 0
    """Where its value ends, or the alias that stands for it."""


@dataclass
class Mapping(_Collection):
    line: int
    entries: dict[str, Entry] = field(default_factory=dict)


Node = Scalar | Sequence | Mapping


def parse(text: str, file: str) -> tuple[Node, list[Finding]]:
    """A configuration's one document, and its duplicate keys. Raises ConfigError where there is none to give."""
    trees, duplicates = parse_all(text, file)
    if len(trees) > 1:
        message, fix = "a second document begins here", "give each platform a file of its own, in one folder"
        raise ConfigError([YAML_SYNTAX.finding(message, fix, file=file, line=trees[1].line)])
    if not trees:
        fix = "give at least name, region, auth.admins and cluster.public_access_cidrs"
        raise ConfigError(
            [FILE_EMPTY.finding("the file is empty, or has only comments", fix, file=file, line=1)]
        )
    return trees[0], duplicates


def parse_all(text: str, file: str) -> tuple[list[Node], list[Finding]]:
    """The documents that aren't empty, and their duplicate keys."""
    try:
        trees, builder = _build(text, file)
    except ConfigError as error:
        if error.findings[0].code != YAML_TAB.code:
            raise
        trees, builder = _build(_without_separating_tabs(text, file), file)
    return trees, builder.duplicates


def _without_separating_tabs(text: str, file: str) -> str:
    """YAML allows tabs after a key or a value and on blank lines, and ruamel.yaml doesn't.

    A first reading with spaces in their place shows which of them are inside a value, and so must stay.
    """

    def spaced(line: str) -> str:
        rest = line.lstrip(" \t") or line
        return line.removesuffix(rest) + rest.replace("\t", " ")

    characters = list("\n".join(map(spaced, text.split("\n"))))
    for span in _build("".join(characters), file)[1].scalar_spans:
        characters[span] = text[span]
    return "".join(characters)


def _build(text: str, file: str) -> tuple[list[Node], "_Builder"]:
    builder = _Builder(text, file)
    try:
        with warnings.catch_warnings(action="ignore"):
            return builder.documents(), builder
    except ConfigError:
        raise
    # Besides its own errors, ruamel.yaml lets these out for an unknown %YAML version or escape.
    except (YAMLError, AssertionError, ValueError, OverflowError) as error:
        finding = explain(error, text, file, builder.line)
    # Raised out here, so that the parser's error, which quotes the file, isn't chained to it.
    raise ConfigError([finding])


def is_null(node: Node) -> bool:
    return isinstance(node, Scalar) and node.is_null


def texts(node: Node, path: KeyPath = ()) -> Iterator[tuple[KeyPath, int, str]]:
    """Every key and scalar, with its path and line. A key has the path of its mapping."""
    if isinstance(node, Scalar):
        yield path, node.line, node.text
    elif isinstance(node, Sequence):
        for index, item in enumerate(node.items):
            yield from texts(item, (*path, index))
    else:
        for key, entry in node.entries.items():
            yield path, entry.line, key
            yield from texts(entry.value, (*path, key))


@dataclass
class _Anchor:
    node: Node
    values: int
    characters: int
    depth: int


class _Builder:
    """Builds the tree. It counts values as it reads, so it stops at a limit before doing the work that the limit
    prevents.
    """

    def __init__(self, text: str, file: str) -> None:
        self.duplicates: list[Finding] = []
        self.scalar_spans: list[slice] = []
        self.line = 1
        self._text = text
        self._events: Iterator[Any] = YAML(typ="safe", pure=True).parse(text)
        self._file = file
        self._anchors: dict[str, _Anchor] = {}
        self._anchors_defined = self._values = self._characters = self._deepest = 0
        self._end = self._closing = 0  # the offsets where the last value, and the last collection, ended

    def documents(self) -> list[Node]:
        nodes = (self._node(event, ()) for event in self._events if isinstance(event, events.NodeEvent))
        return [node for node in nodes if not is_null(node)]

    def _node(self, event: Any, path: KeyPath) -> Node:
        self.line = event.start_mark.line + 1
        if isinstance(event, events.AliasEvent):
            self._end = event.end_mark.index
            return self._alias(str(event.anchor), path)
        if event.tag not in (None, _STANDARD_TAG + "str", *_TYPED_TAGS):
            message = f"the YAML tag {quoted(str(event.tag))} isn't supported"
            self._refuse(YAML_SYNTAX, message, "write the value itself; quote text that begins with !")
        values, characters, deepest = self._values, self._characters, self._deepest
        self._deepest = 0
        self._count(1, len(getattr(event, "value", "")), len(path))
        node: Node
        if isinstance(event, events.ScalarEvent):
            node = self._scalar(event)
        elif isinstance(event, events.SequenceStartEvent):
            node = Sequence(self.line)
            node.items = [self._node(item, (*path, index)) for index, item in enumerate(self._children())]
        else:
            node = self._mapping(path)
        self._locate(node, event)
        if event.anchor:
            size = self._values - values, self._characters - characters, self._deepest - len(path)
            self._anchors[event.anchor] = _Anchor(node, *size)
            self._anchors_defined += 1
        self._deepest = max(deepest, self._deepest)
        return node

    def _locate(self, node: Node, event: Any) -> None:
        node.file, node.start, node.has_anchor = self._file, event.start_mark.index, bool(event.anchor)
        if isinstance(node, Scalar):
            if written := self._text[node.start : event.end_mark.index].rstrip(" \n"):
                self._end = node.start + len(written)
        else:
            node.last_end = self._end if self._end > node.start else 0
            if event.flow_style:
                self._end = self._closing
            else:  # a list whose dashes aren't indented begins after the first of them
                is_past_dash = self._text.endswith("-", 0, event.end_mark.index)
                node.indent = event.end_mark.column - (isinstance(node, Sequence) and is_past_dash)
        node.end = self._end

    def _scalar(self, event: Any) -> Scalar:
        start, end = event.start_mark.index, event.end_mark.index
        written = self._text[start:end]
        lost = next((each for each in LINE_SEPARATORS if each in written and each not in event.value), None)
        if event.style in ("|", ">"):  # its text begins on the next line
            start = self._text.find("\n", start, end) + 1 or end
        self.scalar_spans.append(slice(start, end))
        plain = event.tag in _TYPED_TAGS or (event.tag is None and not event.style)
        return Scalar(self.line, _composed(event.value), plain, event.style == "|", lost)

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), events.CollectionEndEvent):
            yield event
        self._closing = event.end_mark.index

    def _alias(self, name: str, path: KeyPath) -> Node:
        if (anchor := self._anchors.get(name)) is None:
            message = f"the alias {quoted('*' + name)} has no anchor defined before it"
            self._refuse(
                YAML_SYNTAX, message, "put text that begins with * in quotes, or define the anchor first"
            )
        self._count(anchor.values, anchor.characters, len(path) + anchor.depth)
        return anchor.node

    def _mapping(self, path: KeyPath) -> Mapping:
        mapping = Mapping(self.line)
        merged: dict[str, Entry] = {}
        for event in self._children():
            key = self._node(event, (*path, "?"))
            if not isinstance(key, Scalar):
                fix = "quote text that begins with { or [, and fill in any {{ template }}"
                self._refuse(YAML_SYNTAX, "a key here is a list or a mapping", fix)
            line, anchors, key_end = self.line, self._anchors_defined, self._end
            value = self._node(next(self._events), (*path, key.text))
            if key.plain and key.text == "<<":
                if merged:
                    self._duplicate((*path, "<<"), line, "there are two merge keys", "write <<: [*a, *b]")
                merged = self._merged(value) | merged
            elif first := mapping.entries.get(key.text):
                message = f"duplicate key: it is also on line {first.line}"
                self._duplicate((*path, key.text), line, message, "keep one, or join the two")
            else:
                has_anchor = self._anchors_defined > anchors
                mapping.entries[key.text] = Entry(line, value, has_anchor, key.plain, key_end, self._end)
        mapping.entries = merged | mapping.entries
        return mapping

    def _merged(self, value: Node) -> dict[str, Entry]:
        entries: dict[str, Entry] = {}
        for part in reversed(value.items) if isinstance(value, Sequence) else [value]:
            if not isinstance(part, Mapping):
                self._refuse(YAML_SYNTAX, "<< merges mappings only", "give it the alias of a mapping")
            entries |= part.entries
        return entries

    def _duplicate(self, path: KeyPath, line: int, message: str, fix: str) -> None:
        self.duplicates.append(DUPLICATE_KEY.finding(message, fix, path=path, file=self._file, line=line))

    def _count(self, values: int, characters: int, depth: int) -> None:
        self._values += values
        self._characters += characters
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            self._refuse(FILE_LIMIT, f"values nest more than {MAX_DEPTH} levels deep", "flatten them")
        if self._values > MAX_VALUES or self._characters > MAX_BYTES:
            message = f"with aliases written out, the file exceeds {MAX_VALUES:,} keys and values, or 1 MB"
            self._refuse(
                FILE_LIMIT, message, "use fewer aliases, especially aliases of values that contain aliases"
            )

    def _refuse(self, rule: Rule, message: str, fix: str) -> NoReturn:
        raise ConfigError([rule.finding(message, fix, file=self._file, line=self.line)])


def _composed(text: str) -> str:
    """In NFC, and with the surrogate pairs that JSON writes for an emoji made into one character."""
    paired = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")
    return unicodedata.normalize("NFC", paired)
