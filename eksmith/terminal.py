"""Telling the user things, and showing other people's text."""

from collections.abc import Callable

Report = Callable[[str], None]
"""Takes a line of progress."""


def printable(text: str) -> str:
    """One line with its control characters spelled out, so that a tag or a log can't drive the terminal."""
    return "".join(c if c.isprintable() or c == "\t" else repr(c)[1:-1] for c in text)


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))
