"""Construct ids for things that users name. Each depends on its thing alone, never on its position."""

import re

from constructs_lib.config.scalars import is_token
from constructs_lib.facts.arns import Principal
from constructs_lib.names import digest


def require_known(value: str, field: str) -> str:
    if is_token(value):
        raise ValueError(f"{field} is a token, but it must be known at synth. Pass it as plain text")
    return value


def slug(text: str) -> str:
    """A readable id. If characters had to be replaced, a digest keeps it distinct."""
    safe = re.sub(r"[^A-Za-z0-9_-]", "-", text)
    return safe if safe == text else f"{safe}-{digest(text)}"


def source_id(source: str, position: int) -> str:
    """For a range or a security group. A token's value is unknown, so its position is used."""
    return f"token-{position}" if is_token(source) else re.sub(r"[./:]", "-", source)


def principal_id(arn: str, position: int) -> str:
    if is_token(arn):
        return f"token-{position}"
    principal = Principal.parse(arn)
    return "_".join(filter(None, [principal.kind, principal.account, slug(principal.name)]))


def policy_id(arn: str, position: int) -> str:
    if is_token(arn):
        return f"token-{position}"
    owner, name = arn.split(":")[4], slug(arn.rpartition("/")[2])
    return name if owner == "aws" else f"{owner}_{name}"
