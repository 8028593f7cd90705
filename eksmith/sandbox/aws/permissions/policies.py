"""Whether a set of policy documents allows one request."""

import ipaddress
import operator
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

Context = Mapping[str, str]
"""The request's condition keys. Their names are compared without regard to case."""

_ORDERS = {
    "Equals": operator.eq,
    "LessThan": operator.lt,
    "LessThanEquals": operator.le,
    "GreaterThan": operator.gt,
    "GreaterThanEquals": operator.ge,
}


def allows(documents: Iterable[Mapping[str, Any]], action: str, resource: str, context: Context) -> bool:
    """True if a statement allows it and none denies it. An unknown operator raises NotImplementedError."""
    context = {key.lower(): value for key, value in context.items()}
    effects = {
        statement["Effect"]
        for document in documents
        for statement in _listed(document["Statement"])
        if _covers(statement, "Action", lambda pattern: _is_like(action.lower(), pattern.lower()))
        and _covers(statement, "Resource", lambda pattern: _compare(_is_like, resource, pattern, context))
        and all(
            _holds(name, context.get(key.lower()), _listed(wanted), context)
            for name, keys in statement.get("Condition", {}).items()
            for key, wanted in keys.items()
        )
    }
    return effects == {"Allow"}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _covers(statement: Mapping[str, Any], field: str, matches: Callable[[str], bool]) -> bool:
    if field in statement:
        return any(map(matches, _listed(statement[field])))
    return f"Not{field}" in statement and not any(map(matches, _listed(statement[f"Not{field}"])))


def _is_like(text: str, pattern: str) -> bool:
    return bool(re.fullmatch(re.escape(pattern).replace(r"\*", ".*").replace(r"\?", "."), text, re.DOTALL))


def _compare(test: Callable[[str, str], bool], actual: str, wanted: str, context: Context) -> bool:
    """A value that names a variable which the request lacks matches nothing."""
    try:
        wanted = re.sub(r"\$\{([^}]+)\}", lambda match: context[match[1].lower()], wanted)
    except KeyError:
        return False
    return test(actual, wanted)


def _holds(name: str, actual: str | None, wanted: list[Any], context: Context) -> bool:
    values = [str(value).lower() if isinstance(value, bool) else str(value) for value in wanted]
    if name == "Null":
        return str(actual is None).lower() in values
    quantifier, _, name = name.rpartition(":")
    negated = "Not" in name
    test = _test(name.removesuffix("IfExists").replace("Not", ""))
    if actual is None:
        return name.endswith("IfExists") or (quantifier == "ForAllValues" if quantifier else negated)
    return any(_compare(test, actual, value, context) for value in values) != negated


def _test(name: str) -> Callable[[str, str], bool]:
    if name == "StringEquals":
        return operator.eq
    if name in ("StringEqualsIgnoreCase", "Bool"):
        return lambda actual, wanted: actual.lower() == wanted.lower()
    if name in ("StringLike", "ArnLike", "ArnEquals"):
        return _is_like
    if name == "IpAddress":
        return lambda actual, wanted: ipaddress.ip_address(actual) in ipaddress.ip_network(wanted, False)
    if name.startswith("Numeric") and (order := _ORDERS.get(name.removeprefix("Numeric"))):
        return lambda actual, wanted: bool(order(float(actual), float(wanted)))
    raise NotImplementedError(f"It can't evaluate the condition operator {name}.")
