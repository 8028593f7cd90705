"""What is wrong with a configuration, where, and how to fix it."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from constructs_lib.config.private_keys import masked

Severity = Literal["error", "warning"]
KeyPath = tuple[str | int, ...]
"""The keys and list indexes that lead to a value."""

_LONGEST_QUOTE = 120


def quoted(text: str) -> str:
    """A user's text, fit for a message: short, on one line, with invisible characters spelled out."""
    text = masked(text)
    text = text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}..."
    return '"' + "".join(c if c.isprintable() and c != '"' else json.dumps(c)[1:-1] for c in text) + '"'


def dotted(path: KeyPath) -> str:
    """As in `node_groups.system.taints[0]` and `tags["example.com/team"]`."""

    def step(key: str | int) -> str:
        if isinstance(key, int):
            return f"[{key}]"
        return f".{masked(key)}" if re.fullmatch(r"[\w-]{1,120}", key) else f"[{quoted(key)}]"

    return "".join(map(step, path)).removeprefix(".")


@dataclass(frozen=True, kw_only=True)
class Rule:
    """A check on a configuration. Each finding comes from one rule."""

    code: str
    """The rule's name, which never changes. Users search for it and suppress warnings by it."""
    severity: Severity
    """`error` stops the synth, and `warning` doesn't."""
    summary: str
    """What the rule requires, in one sentence."""
    later: str = ""
    """What would go wrong later without the rule. Empty if the mistake could never reach AWS."""

    def finding(
        self, message: str, fix: str, *, path: KeyPath = (), file: str | None = None, line: int | None = None
    ) -> "Finding":
        """Returns a `Finding` of this rule."""
        return Finding(
            code=self.code,
            severity=self.severity,
            file=file,
            line=line,
            path=dotted(path),
            message=message,
            later=self.later,
            fix=fix,
        )


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One error or warning in a configuration. `str()` gives the text that `eksmith check` prints."""

    code: str
    """The rule's code."""
    severity: Severity
    """`error` or `warning`."""
    file: str | None
    """The file with the mistake. None for a configuration that was built in Python."""
    line: int | None
    """The line in that file, if it is known."""
    path: str
    """The key, such as `node_groups.system.taints[0]`. Empty means the whole file."""
    message: str
    """What is wrong."""
    later: str
    """What would go wrong later."""
    fix: str
    """How to fix it."""

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        heading = ": ".join(filter(None, [place, f"{self.severity}[{self.code}]", self.path, self.message]))
        details = [("later", self.later), ("fix", self.fix)]
        return "\n".join([heading, *(f"  {label}: {text}" for label, text in details if text)])


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """Each finding once, by file and line."""
    return sorted(dict.fromkeys(findings), key=lambda finding: (finding.file or "", finding.line or 0))


def has_errors(findings: Iterable[Finding]) -> bool:
    return any(finding.severity == "error" for finding in findings)


def tally(findings: list[Finding]) -> str:
    """As in `2 errors, 1 warning`."""
    severities: list[str] = [finding.severity for finding in findings]
    counts = {severity: severities.count(severity) for severity in ("error", "warning")}
    return ", ".join(f"{n} {word}{'s' * (n > 1)}" for word, n in counts.items() if n) or "no findings"


class ConfigError(ValueError):
    """The ValueError for a configuration that can't be deployed. `str()` gives the whole report.

    Args:
        findings: The errors and warnings to report.

    Attributes:
        findings: Each `Finding`, sorted by file and line.
    """

    def __init__(self, findings: Iterable[Finding]) -> None:
        self.findings = in_order(findings)
        super().__init__(self.findings)

    def __str__(self) -> str:
        return "\n\n".join([*map(str, self.findings), tally(self.findings)])
