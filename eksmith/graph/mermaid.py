"""Mermaid's flowchart syntax. Ids are ours, and whatever a user wrote goes in a label."""

import re
from collections.abc import Iterable


def flowchart(lines: Iterable[str]) -> str:
    return "\n".join(["flowchart LR", *_indented(lines)])


def node(id: str, *rows: str) -> str:
    return f"{id}[{_label(*rows)}]"


def edge(source: str, target: str, label: str = "", *, dotted: bool = False) -> str:
    return f"{source} {'-.->' if dotted else '-->'}{f'|{_label(label)}|' if label else ''} {target}"


def group(id: str, title: str, lines: Iterable[str]) -> list[str]:
    return [f"subgraph {node(id, title)}", *_indented(lines), "end"]


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def _label(*rows: str) -> str:
    """As entity codes, no character can end the label, or start HTML, Markdown, a directive or an icon."""
    inert = (re.sub(r"[^A-Za-z0-9 .,/()-]", lambda match: f"#{ord(match[0])};", row) for row in rows if row)
    return f'"{"<br>".join(inert)}"'
