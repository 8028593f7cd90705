"""Picks the lines worth watching out of `cdktf deploy`'s thousands."""

import re
from collections import deque
from dataclasses import dataclass

_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# cdktf names the stack on the first line of each piece of output, and indents the rest.
_STACK = re.compile(r"([\w-]+-[\w-]+)(?: {2,}|$)(.*)")
_EVENTS = (
    (re.compile(r"^Initializing the backend"), "terraform init", ""),
    (re.compile(r"^Plan: (.*)\.$"), r"plan: \1", ""),
    (re.compile(r"^(\S+?)(?: \(.*\))?: Creation complete"), r"+ \1", "dim"),
    (re.compile(r"^(\S+?)(?: \(.*\))?: Modifications complete"), r"~ \1", "dim"),
    (re.compile(r"^(\S+?)(?: \(.*\))?: Destruction complete"), r"- \1", "dim"),
    # Terraform prints this every ten seconds. One a minute shows that a slow resource hasn't hung.
    (
        re.compile(r"^(\S+?)(?: \(.*\))?: Still (\w+)\.\.\. \[(?:.*, )?0?([1-9]\d*)m0?\ds elapsed\]"),
        r"still \2 \1, after \3 min",
        "dim",
    ),
    (re.compile(r"^Apply complete! Resources: (.*)\.$"), r"done: \1", "green"),
    (re.compile(r"^\W*(Error: .*)"), r"\1", "red"),
)
_FAILURE_LINES = 30


@dataclass(frozen=True)
class Event:
    stack: str
    text: str
    style: str


class DeployProgress:
    def __init__(self) -> None:
        self._stack = ""
        self._latest: deque[str] = deque(maxlen=_FAILURE_LINES)
        self._first_error: list[str] = []

    def read(self, line: str) -> Event | None:
        line = _COLOURS.sub("", line).rstrip()
        self._latest.append(line)
        if (self._first_error or "Error: " in line) and len(self._first_error) < _FAILURE_LINES:
            self._first_error.append(line)
        if named := _STACK.match(line):
            self._stack, line = named.groups()
        for pattern, text, style in _EVENTS:
            if match := pattern.match(line.strip()):
                return Event(self._stack, match.expand(text), style)
        return None

    def failure(self) -> str:
        """The output from the first error on, or else its end."""
        return "\n".join(self._first_error or self._latest)
