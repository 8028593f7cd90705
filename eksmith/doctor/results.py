"""What doctor says."""

from dataclasses import dataclass, field
from enum import StrEnum


class Status(StrEnum):
    OK = "ok"
    UNKNOWN = "unknown"
    PROBLEM = "problem"


@dataclass(kw_only=True)
class Result:
    code: str
    status: Status
    summary: str
    evidence: list[str] = field(default_factory=list)
    fix: str = ""
    consequences: list[str] = field(default_factory=list)
    """Symptoms that this problem explains, and that are therefore not problems of their own."""
    instances: list[str] = field(default_factory=list)
