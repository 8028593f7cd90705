"""The policies of the roles that eksmith creates."""

import re
from collections.abc import Iterator, Sequence

from constructs_lib.config.all_nodes import NodesConfig
from constructs_lib.config.auth import MastersRoleConfig
from constructs_lib.config.findings import KeyPath, Rule, dotted, quoted
from constructs_lib.config.nodes import MachineConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.workloads import PodRoleConfig, StatementConfig, WorkloadRoleConfig
from constructs_lib.facts.managed_policies import with_path
from constructs_lib.names import SSM_POLICY
from constructs_lib.node_kinds import EC2_NODE_POLICIES
from constructs_lib.policies.document import configured, document, trust
from constructs_lib.rules.engine import Problem, checks, rule
from constructs_lib.rules.values import placed

INLINE_POLICY_LIMIT = 10_240
# Unconfirmed, and an account can have both raised, so they only warn.
_POLICY_QUOTA = 10
_TRUST_QUOTA = 2048

_OPERATOR = re.compile(
    r"(ForAllValues:|ForAnyValue:)?(Null|(String(Not)?(Equals(IgnoreCase)?|Like)|Arn(Not)?(Equals|Like)|Bool"
    r"|(Numeric|Date)((Not)?Equals|(Less|Greater)Than(Equals)?)|Binary(Not)?Equals|(Not)?IpAddress)(IfExists)?)",
    re.IGNORECASE,
)

QUOTA = Rule(
    code="iam-quota",
    severity="warning",
    summary=(
        f"An IAM role should stay within IAM's default quotas: {_POLICY_QUOTA} managed policies, and a"
        f" trust policy of {_TRUST_QUOTA:,} characters."
    ),
    later="IAM would answer LimitExceeded, unless the account's quota has been raised",
)
LIMIT = Rule(
    code="iam-limit",
    severity="error",
    summary=f"An IAM role's inline policy can have at most {INLINE_POLICY_LIMIT:,} characters.",
    later="IAM would answer LimitExceeded",
)
CONFLICT = Rule(
    code="policy-conflict",
    severity="error",
    summary="An IAM role can't list the same policy name under two different paths.",
    later="IAM would answer NoSuchEntity for one of the two, since a policy's name is unique in its account",
)


def policy_key(policy: str) -> tuple[str, str, str]:
    """The owner, path and name of a policy that is given by ARN or by name."""
    owner, rest = "aws", with_path(policy)
    if policy.startswith("arn:"):
        owner, rest = policy.split(":")[4], policy.partition("/")[2]
    path, _, name = rest.rpartition("/")
    return owner, path, name


def _count(policies: Sequence[str]) -> int:
    return len(set(map(policy_key, policies)))


def _node_count(nodes: NodesConfig, platform: PlatformConfig) -> int:
    return _count([*EC2_NODE_POLICIES, *nodes.policies, *[SSM_POLICY] * platform.access.ssm.enabled])


def _too_many(count: int) -> Iterator[Problem]:
    if count > _POLICY_QUOTA:
        message = f"the IAM role would have {count} managed policies in all, and the default quota is {_POLICY_QUOTA}"
        yield Problem(
            ("policies",),
            message,
            "merge some of the policies, or have AWS raise the quota and suppress this warning",
        )


@checks(QUOTA)
def node_quota(nodes: NodesConfig, platform: PlatformConfig) -> Iterator[Problem]:
    return _too_many(_node_count(nodes, platform))


@checks(QUOTA)
def group_quota(machine: MachineConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if machine.policies:
        both = NodesConfig.model_construct(policies=[*platform.nodes.policies, *machine.policies])
        yield from _too_many(_node_count(both, platform))


@checks(QUOTA)
def pod_quota(role: PodRoleConfig) -> Iterator[Problem]:
    return _too_many(_count(role.policies))


@checks(LIMIT)
def inline_limit(role: PodRoleConfig | MachineConfig) -> Iterator[Problem]:
    size = len(document([configured(statement) for statement in role.statements]).replace(" ", ""))
    if size > INLINE_POLICY_LIMIT:
        message = f"the inline policy would have {size:,} characters, and IAM allows {INLINE_POLICY_LIMIT:,}"
        yield Problem(
            ("statements",),
            message,
            "move some statements into a managed policy, and list its ARN under policies",
        )


@checks(QUOTA)
def trust_quota(role: MastersRoleConfig) -> Iterator[Problem]:
    if (size := len(document([trust({"AWS": sorted(set(role.trusted_principals))})]))) > _TRUST_QUOTA:
        fix = (
            "list the account's root ARN instead, and allow sts:AssumeRole in each principal's own IAM policy"
        )
        yield Problem(
            ("trusted_principals",),
            f"the trust policy would have {size:,} characters, and the default quota is {_TRUST_QUOTA:,}",
            fix,
        )


def _conflicts(policies: Sequence[str], built_in: Sequence[str] = ()) -> Iterator[Problem]:
    firsts = {("aws", name): ("", "the policies that eksmith attaches") for name in built_in}
    for at, policy in placed(policies, "policies"):
        owner, path, name = policy_key(policy)
        first_path, where = firsts.setdefault((owner, name), (path, dotted(at)))
        if first_path != path:
            yield Problem(
                at,
                f"the policy {name} is also in {where}, with a different path",
                "remove the one whose path is wrong",
            )


@checks(CONFLICT)
def node_conflicts(nodes: NodesConfig | MachineConfig) -> Iterator[Problem]:
    return _conflicts(nodes.policies, EC2_NODE_POLICIES)


@checks(CONFLICT)
def pod_conflicts(role: PodRoleConfig) -> Iterator[Problem]:
    return _conflicts(role.policies)


@rule(
    "policy-attached-twice",
    "error",
    f"While `access.ssm` is on, `nodes.policies` can't list {SSM_POLICY}.",
    later=(
        "two stacks would manage the same attachment, and removing either would break Session Manager on"
        " the nodes"
    ),
)
def ssm_policy_twice(nodes: NodesConfig, platform: PlatformConfig) -> Iterator[Problem]:
    for path, policy in placed(nodes.policies, "policies"):
        if policy_key(policy) == ("aws", "", SSM_POLICY) and platform.access.ssm.enabled:
            yield Problem(
                path,
                f"access.ssm already attaches {SSM_POLICY} to the nodes' IAM roles",
                "remove it from nodes.policies",
            )


@rule(
    "statement-malformed",
    "error",
    (
        "An IAM statement needs actions, and resources with whole ARNs. Each condition needs a valid"
        " operator and a value."
    ),
    later="IAM would answer MalformedPolicyDocument, or the statement would never match",
)
def malformed_statements(statement: StatementConfig) -> Iterator[Problem]:
    for key in ("actions", "resources"):
        if not getattr(statement, key):
            yield Problem(
                (key,), f"this IAM statement has no {key}", "add at least one, or remove the statement"
            )
    for at, resource in placed(statement.resources, "resources"):
        if resource.count(":") < 5 and not resource.endswith("*"):
            yield Problem(at, "this ARN is incomplete", "write arn:PARTITION:SERVICE:REGION:ACCOUNT:RESOURCE")
    for operator, keys in statement.conditions.items():
        path: KeyPath = ("conditions", operator)
        if not _OPERATOR.fullmatch(operator):
            yield Problem(
                path,
                f"{quoted(operator)} is not an IAM condition operator",
                "use one such as StringEquals or ArnLike",
            )
        elif not keys or not all(keys.values()):
            yield Problem(path, "this condition has no value", "give each condition key a value")


@rule(
    "role-without-permissions",
    "warning",
    "An IAM role for pods should have policies or statements.",
    later=(
        "its pods would get AccessDenied, unless a resource policy, such as a bucket policy, names the role"
    ),
)
def empty_roles(role: PodRoleConfig) -> Iterator[Problem]:
    has_others = isinstance(role, WorkloadRoleConfig) and (role.presets or role.role or role.target_role)
    if not (role.policies or role.statements or has_others):
        yield Problem((), "this IAM role has no permissions", "add policies or statements")
