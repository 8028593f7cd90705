"""The partition, region and account in every ARN."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from constructs_lib.config.access import AccessConfig
from constructs_lib.config.findings import KeyPath, dotted, quoted
from constructs_lib.config.nodes import MachineConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.scalars import is_token
from constructs_lib.config.workloads import PodRoleConfig
from constructs_lib.facts.arns import partition_of
from constructs_lib.node_os.disks import own_keys
from constructs_lib.rules.auth.principals import is_service_linked
from constructs_lib.rules.engine import Problem, rule
from constructs_lib.rules.iam.roles import machines_of, pod_roles, principal_arns
from constructs_lib.rules.values import placed

_Placed = tuple[KeyPath, str]


def _known(arns: dict[KeyPath, str | None]) -> Iterator[_Placed]:
    return ((path, arn) for path, arn in arns.items() if arn and not is_token(arn))


def _keys(platform: PlatformConfig) -> Iterator[_Placed]:
    ebs = platform.controllers.ebs
    return _known(
        {
            **{(*at, *path): key for at, each in machines_of(platform) for path, key in own_keys(each)},
            ("cluster", "kms_key"): platform.cluster.kms_key,
            ("nodes", "disk_kms_key"): platform.nodes.disk_kms_key,
            ("controllers", "ebs", "kms_key"): ebs.kms_key if ebs.enabled else None,
            ("state", "kms_key"): platform.state.kms_key if platform.state else None,
        }
    )


def _sections_with_roles(platform: PlatformConfig) -> list[tuple[KeyPath, PodRoleConfig | MachineConfig]]:
    return [*pod_roles(platform), *machines_of(platform)]


def _policies(platform: PlatformConfig) -> Iterator[_Placed]:
    policies = [
        *_known({("aws", "permissions_boundary"): platform.aws.permissions_boundary}),
        *placed(platform.nodes.policies, "nodes", "policies"),
        *(
            each
            for at, role in _sections_with_roles(platform)
            for each in placed(role.policies, *at, "policies")
        ),
    ]
    return ((path, policy) for path, policy in policies if policy.startswith("arn:"))


def _own_roles(platform: PlatformConfig) -> Iterator[_Placed]:
    """The user's roles that EKS is given, and the boundaries of workload roles."""
    cluster, workloads = platform.cluster, platform.workload_roles
    return _known(
        {
            ("cluster", "role"): cluster.role,
            **{(*at, "role"): each.role for at, each in machines_of(platform) if ":" in (each.role or "")},
            ("cluster", "auto_mode", "node_role"): cluster.auto_mode.node_role if cluster.auto_mode else None,
            # By IRSA, a role may be in another account.
            **{
                ("workload_roles", key, "role"): each.role
                for key, each in workloads.items()
                if each.via != "irsa"
            },
            **{
                ("workload_roles", key, "permissions_boundary"): each.permissions_boundary
                for key, each in workloads.items()
            },
        }
    )


def _resources(platform: PlatformConfig) -> Iterator[_Placed]:
    for at, role in _sections_with_roles(platform):
        for index, statement in enumerate(role.statements):
            for path, resource in placed(statement.resources, *at, "statements", index, "resources"):
                if resource != "*" and "$" not in resource.split(":")[1]:
                    yield path, resource


@rule(
    "arn-partition",
    "error",
    "Every ARN, and `state.region`, must be in the same AWS partition as `region`.",
    later="AWS would refuse it, since one partition can't use the resources of another",
)
def other_partitions(platform: PlatformConfig) -> Iterator[Problem]:
    if is_token(platform.region):
        return
    ours = platform.partition
    for arns in (principal_arns, _keys, _policies, _own_roles, _resources):
        for path, arn in arns(platform):
            if not fnmatchcase(ours, theirs := arn.split(":")[1]):
                message = (
                    f'this ARN is in the AWS partition {quoted(theirs)}, but {platform.region} is in "{ours}"'
                )
                yield Problem(path, message, f"use an ARN that begins with arn:{ours}:")
    if platform.state and (region := platform.state.region) and partition_of(region) != ours:
        yield Problem(
            ("state", "region"),
            f"{region} is in another AWS partition than {platform.region}",
            f"use a state bucket in the partition {ours}, such as one in {platform.region}",
        )


@rule(
    "arn-region",
    "error",
    "A KMS key must be in the same region as what it encrypts.",
    later="AWS would not find the key. If it is a disk's key, instances would be terminated as they launch",
)
def other_regions(platform: PlatformConfig) -> Iterator[Problem]:
    for path, arn in _keys(platform):
        region = (path[0] == "state" and platform.state and platform.state.region) or platform.region
        if (theirs := arn.split(":")[3]) != region and not is_token(region):
            yield Problem(
                path,
                f"this KMS key is in {theirs}, but what it encrypts is in {region}",
                f"use a key in {region}, or a multi-Region replica of this key",
            )


@rule(
    "arn-account",
    "error",
    (
        "The IAM roles and policies that the file names, including permissions boundaries, must be in"
        " the cluster's AWS account."
    ),
    later="Terraform would refuse the account, or IAM would answer NoSuchEntity",
)
def other_accounts(platform: PlatformConfig) -> Iterator[Problem]:
    accounts, source = platform.aws.allowed_accounts, "aws.allowed_accounts"
    if any(map(is_token, accounts)):
        accounts = []
    local = [
        *_known({("aws", "assume_role"): platform.aws.assume_role}),
        *_known({("ci", "plan_role"): platform.ci.plan_role}),
        *_policies(platform),
        *_own_roles(platform),
        *placed(platform.access.operator_roles, "access", "operator_roles"),
    ]
    for path, arn in local:
        if (account := arn.split(":")[4]) == "aws":
            continue
        if accounts and account not in accounts:
            message = f"this ARN is in the AWS account {account}, but {source} names {', '.join(accounts)}"
            yield Problem(path, message, "use a role or policy from the cluster's account")
        elif len(accounts) != 1:  # the first of them settles which account it is
            accounts, source = [account], dotted(path)


@rule(
    "operator-role-protected",
    "error",
    "`access.operator_roles` can't list an IAM role that AWS manages, such as one from IAM Identity Center.",
    later="IAM would answer UnmodifiableEntity",
)
def protected_operators(access: AccessConfig) -> Iterator[Problem]:
    for path, arn in placed(access.operator_roles, "operator_roles"):
        if "/AWSReservedSSO_" in arn or is_service_linked(arn):
            fix = (
                "remove it. For IAM Identity Center, add the policies from the operator_policy_arn outputs"
                " of the ssm and eice stacks to the role's permission set"
            )
            yield Problem(
                path, "AWS manages this IAM role, so eksmith can't attach the operator policies to it", fix
            )
