"""What each caller may do, and a record of what it asked."""

import json
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from moto.iam.models import iam_backends

from eksmith.sandbox.aws.call import AwsError, Call, Document
from eksmith.sandbox.aws.identity import caller_arn, principal_arn, user_id
from eksmith.sandbox.aws.permissions.policies import Context, allows
from eksmith.sandbox.aws.read_targets import read_target

ADMINISTRATORS: set[str] = set()
"""The roles and users that may do anything, whatever is attached to them."""
CALLS: deque[Document] = deque(maxlen=100_000)

# Their handlers know the resource and the condition keys, so they check the permission themselves.
_ASKED_BY_HANDLER = {
    "ssm:SendCommand",
    "ssm:StartSession",
    "ssm:TerminateSession",
    "ec2-instance-connect:SendSSHPublicKey",
}
_DENIAL_CODES = {"ec2": "UnauthorizedOperation"} | dict.fromkeys(
    ("autoscaling", "iam", "sts"), "AccessDenied"
)


@dataclass(frozen=True)
class Caller:
    arn: str
    principal: str | None
    """None for a key that IAM never issued, which moto treats as the account's own."""
    policies: list[Document]
    context: Context

    @classmethod
    def of(cls, access_key_id: str, region: str) -> Self:
        principal = principal_arn(access_key_id)
        context = {
            "aws:userid": user_id(access_key_id),
            "aws:PrincipalArn": principal or "",
            "aws:RequestedRegion": region,
        }
        policies = policies_of(principal) if principal and principal not in ADMINISTRATORS else []
        return cls(caller_arn(access_key_id) or access_key_id, principal, policies, context)

    def may(self, action: str, resource: str, context: Context | None = None) -> bool:
        if self.principal is None or self.principal in ADMINISTRATORS:
            return True
        return allows(self.policies, action, resource, {**self.context, **(context or {})})

    def require(self, action: str, *resources: str, context: Context | None = None) -> None:
        refused = [resource for resource in resources if not self.may(action, resource, context)]
        self.record(action, allowed=not refused)
        if refused:
            raise AwsError(
                _DENIAL_CODES.get(action.partition(":")[0], "AccessDeniedException"),
                f"User: {self.arn} is not authorized to perform: {action} on resource: {refused[0]}",
            )

    def record(self, action: str, *, allowed: bool) -> None:
        CALLS.append({"caller": self.principal or self.arn, "action": action, "allowed": allowed})


def authorize(call: Call, action: str) -> None:
    """Enforces the caller's policies. A caller without any is allowed, so that tests don't have to write policies."""
    if action in _ASKED_BY_HANDLER:
        return
    caller = Caller.of(call.access_key_id, call.region)
    if caller.policies and action != "sts:GetCallerIdentity":
        resource, tags = read_target(call, action) or (_resource(call, action), {})
        caller.require(action, resource, context=tag_context(tags, "aws:ResourceTag"))
    else:
        caller.record(action, allowed=True)


def policies_of(principal: str) -> list[Document]:
    """The managed and inline policies of a role, or of a user and its groups."""
    _, partition, _, _, account, resource = principal.split(":", 5)
    iam, name = iam_backends[account][partition], resource.rpartition("/")[2]
    holders: list[Any]
    if resource.startswith("role/"):
        holders = [role for role in iam.roles.values() if role.name == name]
    else:
        holders = [iam.users[name], *iam.get_groups_for_user(name)] if name in iam.users else []
    texts = [text for holder in holders for text in holder.policies.values()] + [
        version.document
        for holder in holders
        for policy in holder.managed_policies.values()
        for version in policy.versions
        if version.version_id == policy.default_version_id
    ]
    return [json.loads(text) if isinstance(text, str) else text for text in texts]


def tag_context(tags: Mapping[str, str], *prefixes: str) -> dict[str, str]:
    return {f"{prefix}/{key}": value for prefix in prefixes for key, value in tags.items()}


def _resource(call: Call, action: str) -> str:
    """Where the resource isn't worked out, only a statement on `*` allows the call."""
    return str(call.params["RoleArn"]) if action == "sts:AssumeRole" else "*"
