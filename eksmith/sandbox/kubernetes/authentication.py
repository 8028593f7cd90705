"""Which Kubernetes user an AWS caller is, by the cluster's access entries and aws-auth."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from eksmith.sandbox.aws import AccessEntry, ClusterAccess
from eksmith.sandbox.kubernetes import aws_auth
from eksmith.sandbox.kubernetes.principals import canonical, session_name
from eksmith.sandbox.kubernetes.tokens import UnauthenticatedError


def entry_for(caller_arn: str, access: ClusterAccess) -> AccessEntry | None:
    if access.mode == "CONFIG_MAP":
        return None
    return next((e for e in access.entries if canonical(e.principal_arn) == canonical(caller_arn)), None)


def identify(
    caller_arn: str,
    access: ClusterAccess,
    read_aws_auth: Callable[[], Mapping[str, str]],
    private_dns_name: Callable[[str], str | None],
) -> dict[str, Any]:
    """The user for a TokenReview."""
    principal, session = canonical(caller_arn), session_name(caller_arn)

    def expand(template: str) -> str:
        if "{{EC2PrivateDNSName}}" in template:
            if (name := private_dns_name(session)) is None:
                raise UnauthenticatedError(f"{caller_arn} maps to a node, but isn't an instance's session")
            template = template.replace("{{EC2PrivateDNSName}}", name)
        return (
            template.replace("{{AccountID}}", principal.split(":")[4])
            .replace("{{SessionName}}", session.replace("@", "-"))
            .replace("{{SessionNameRaw}}", session)
        )

    username, groups = _mapping(principal, access, read_aws_auth)
    return {
        "username": expand(username) or caller_arn,
        "groups": [expand(group) for group in groups],
        "extra": {"arn": [caller_arn], "canonicalArn": [principal], "sessionName": [session]},
    }


def _mapping(
    principal: str, access: ClusterAccess, read_aws_auth: Callable[[], Mapping[str, str]]
) -> tuple[str, Sequence[str]]:
    if entry := entry_for(principal, access):
        return entry.username, entry.groups
    # In the other modes the creator's access is an entry, which can be deleted.
    if access.mode == "CONFIG_MAP" and access.creator_arn and canonical(access.creator_arn) == principal:
        return "kubernetes-admin", ["system:masters"]
    if access.mode != "API":
        data = read_aws_auth()
        key, field = ("mapRoles", "rolearn") if ":role/" in principal else ("mapUsers", "userarn")
        # The listed ARN is compared as written, so a role that is listed with its path never matches.
        for item in reversed(aws_auth.parse(data, key)):
            if isinstance(item, dict) and str(item.get(field)).lower() == principal.lower():
                groups = item["groups"] if isinstance(item.get("groups"), list) else []
                return str(item.get("username") or ""), list(map(str, groups))
        if principal.split(":")[4] in map(str, aws_auth.parse(data, "mapAccounts")):
            return principal, []
    raise UnauthenticatedError(f"{principal} isn't mapped in {access.mode} mode")
