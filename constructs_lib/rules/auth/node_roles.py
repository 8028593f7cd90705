"""The roles of nodes that eksmith doesn't launch."""

from collections.abc import Iterator

from constructs_lib.config.auth import AuthConfig, RoleMapping
from constructs_lib.config.findings import Rule
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.scalars import is_token
from constructs_lib.facts.arns import principal_key
from constructs_lib.rules.engine import Problem, checks

NODE_ROLE_RIGHTS = Rule(
    code="node-role-rights",
    severity="error",
    summary=(
        "A role with a `node_type` can have no username, groups or access policies, and can't be "
        "an admin or operator."
    ),
    later="EKS would refuse it, because a node's access entry can't have other permissions",
)


@checks(NODE_ROLE_RIGHTS)
def own_rights(mapping: RoleMapping) -> Iterator[Problem]:
    for key in ("username", "groups", "access_policies"):
        if mapping.node_type and getattr(mapping, key):
            yield Problem(
                (key,),
                "a role with node_type can't set this, because EKS sets it for nodes",
                "remove it, or remove node_type",
            )


def _also_people(auth: AuthConfig, arns: list[str], what: str) -> Iterator[Problem]:
    people = {principal_key(arn) for arn in arns if not is_token(arn)}
    for index, mapping in enumerate(auth.roles):
        if mapping.node_type and not is_token(mapping.arn) and principal_key(mapping.arn) in people:
            yield Problem(
                ("roles", index, "node_type"),
                f"a role with node_type is only for nodes, but this one is also {what}",
                "give the nodes their own IAM role",
            )


@checks(NODE_ROLE_RIGHTS)
def admins(auth: AuthConfig) -> Iterator[Problem]:
    return _also_people(auth, auth.admins, "in auth.admins")


@checks(NODE_ROLE_RIGHTS)
def deployer_and_operators(auth: AuthConfig, platform: PlatformConfig) -> Iterator[Problem]:
    arns = [*filter(None, [platform.aws.assume_role]), *platform.access.operator_roles]
    return _also_people(auth, arns, "in aws.assume_role or access.operator_roles")
