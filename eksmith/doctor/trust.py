"""Whom a trust policy or a key policy names."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any


def principals_allowed(policy: Mapping[str, Any], action: str) -> set[str]:
    """Conditions are taken to hold, so that only a principal's plain absence is called a fault."""
    allowed = set()
    for statement in _listed(policy.get("Statement", [])):
        patterns = _listed(statement.get("Action", "*"))
        if statement["Effect"] == "Allow" and any(
            fnmatchcase(action.lower(), each.lower()) for each in patterns
        ):
            principal = statement.get("Principal", {})
            kinds = principal.values() if isinstance(principal, dict) else [principal]
            allowed |= {name for names in kinds for name in _listed(names)}
    return allowed


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
