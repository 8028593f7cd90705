"""A command for nodes, and its result on each."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from eksmith.access.inventory import Node


@dataclass(frozen=True)
class Job:
    script: str
    """Bash runs it as root, with no input."""
    timeout_seconds: int
    powershell: str | None = None
    """What a Windows node runs, as SYSTEM, if not `script`."""

    @property
    def timeout_reason(self) -> str:
        return f"The command was stopped after {self.timeout_seconds} seconds."


class Status(StrEnum):
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    TIMED_OUT = "timed_out"
    UNREACHABLE = "unreachable"
    CANCELLED = "cancelled"
    UNKNOWN = "unknown"
    """It was sent, and may have run."""


@dataclass(frozen=True)
class Output:
    text: str = ""
    truncated: bool = False


@dataclass(frozen=True)
class Result:
    node: Node
    status: Status
    via: Literal["run-command", "ssh"] | None = None
    reason: str = ""
    exit_code: int | None = None
    stdout: Output = Output()
    stderr: Output = Output()
