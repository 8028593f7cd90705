"""The answer to a question about versions, which may be unknown."""

from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from botocore.exceptions import BotoCoreError, ClientError

from eksmith.aws.failures import explain

T = TypeVar("T")
Source = Literal["aws", "tables"]


@dataclass(frozen=True)
class Answer(Generic[T]):
    value: T | None
    source: Source = "tables"
    reason: str = ""
    """A sentence: why the value is None, or False."""


def failure_reason(error: Exception) -> str:
    said = explain(error) if isinstance(error, BotoCoreError | ClientError) else str(error.args[0])
    return f"{said[:1].upper()}{said[1:].rstrip('.')}."
