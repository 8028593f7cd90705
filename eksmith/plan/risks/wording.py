"""How risks are put."""

from collections.abc import Iterable

from eksmith.plan.model import Resource, Risk
from eksmith.plan.risk_kind import RiskKind


def risk(kind: RiskKind, resource: Resource, cause: str, effect: str) -> Risk:
    return Risk(kind=kind, stack=resource.stack, address=resource.address, cause=cause, effect=effect)


def joined(words: Iterable[object]) -> str:
    *most, last = [str(word) for word in dict.fromkeys(words)] or [""]
    return f"{', '.join(most)} and {last}" if most else last


def changed(things: Iterable[str]) -> str:
    return f"{text} changed" if (text := joined(things)) else ""
