"""IAM policies, as `policies` and `statements`."""

import re
from typing import Any

from constructs_lib.facts.managed_policies import managed_policies
from eksmith.importing.eksctl.source import Settings, only, unless
from eksmith.importing.fields import Field
from eksmith.importing.result import given

_PLAIN_KEYS = {"Sid", "Effect", "Action", "Resource", "Condition"}
_NOT_PLAIN = (
    "`statements` support only Effect, Action, Resource and Condition, as plain text; put this in a "
    "managed policy, and attach that"
)


def policies(arns: Field) -> list[str]:
    """Returns the policies. An AWS managed policy is shortened to its name, if that resolves to the same ARN."""
    return [_shortened(arn) for arn in dict.fromkeys(arns.texts())]


def _shortened(arn: str) -> str:
    path, name = re.sub(r"^arn:aws[a-z-]*:iam::aws:policy/", "", arn), arn.rpartition("/")[2]
    return name if managed_policies().get(name) == path else arn


def statements(document: Field) -> list[Settings]:
    if not document:
        return []
    listed = document["Statement"]
    items = listed.items() if isinstance(listed.peek(), list) else [listed]
    odd = [item for item in items if not _is_plain(item.peek())]
    # The rest would allow more without a Deny than it does with it.
    if any(not isinstance(data := item.peek(), dict) or data.get("Effect") != "Allow" for item in odd):
        document.refuse(_NOT_PLAIN)
        return []
    for item in odd:
        item.refuse(_NOT_PLAIN)
    if document["Version"]:
        only(document["Version"], "2012-10-17", "eksmith always writes policies of version 2012-10-17")
    document["Id"].accept()
    return [_statement(item) for item in items if item not in odd]


def _is_text(value: Any) -> bool:
    return all(
        isinstance(each, str | int | float) for each in (value if isinstance(value, list) else [value])
    )


def _is_plain(statement: Any) -> bool:
    if not isinstance(statement, dict) or not _PLAIN_KEYS.issuperset(statement):
        return False
    conditions = statement.get("Condition") or {}
    return (
        all(_is_text(statement.get(key)) for key in ("Effect", "Action", "Resource"))
        and isinstance(conditions, dict)
        and all(isinstance(keys, dict) and all(map(_is_text, keys.values())) for keys in conditions.values())
    )


def _many(field: Field) -> list[str]:
    return field.texts() if isinstance(field.peek(), list) else [field.text() or ""]


def _statement(statement: Field) -> Settings:
    # A label, which IAM gives no meaning.
    statement["Sid"].accept()
    conditions = {
        operator: {key: _many(values) for key, values in keys.entries().items()}
        for operator, keys in statement["Condition"].entries().items()
    }
    return given(
        {
            "effect": unless(statement["Effect"].text(), "Allow"),
            "actions": _many(statement["Action"]),
            "resources": _many(statement["Resource"]),
            "conditions": conditions,
        }
    )
