"""Choosing a node at a terminal."""

from collections.abc import Callable, Sequence

from eksmith.access.inventory import Node
from eksmith.terminal import printable

_ROWS = 30


def pick(nodes: Sequence[Node], ask: Callable[[str], str], show: Callable[[str], None]) -> Node:
    """A row's number chooses; any other text narrows the list."""
    rows = {f"{n.name}  {n.instance_id}  {n.kind}  {printable(n.group)}  {n.zone}": n for n in nodes}
    offered = list(rows)
    while True:
        shown = offered[:_ROWS]
        for number, row in enumerate(shown, 1):
            show(f"{number:3}  {row}")
        if len(offered) > _ROWS:
            show(f"     and {len(offered) - _ROWS} more")
        answer = ask("A number, or text to search for").strip()
        if answer.isdecimal() and 1 <= int(answer) <= len(shown):
            return rows[shown[int(answer) - 1]]
        if matching := [row for row in rows if answer.lower() in row.lower()]:
            offered = matching
        else:
            show(f"No node matches {answer!r}.")
