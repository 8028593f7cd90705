"""A node group's sizes and version."""

from collections.abc import Iterator

from constructs_lib.config.findings import Rule
from constructs_lib.config.nodes import NodeGroupConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.scalars import is_token
from constructs_lib.facts.versions import minor
from constructs_lib.node_kinds import kind_of
from constructs_lib.rules.engine import Problem, checks, rule
from constructs_lib.rules.values import supported_from

_KUBELET_SKEW = 3
# Unconfirmed, and an account can have them raised, so they only warn.
_MANAGED_GROUPS = 30
_NODES_IN_A_MANAGED_GROUP = 450
_FARGATE_PROFILES = 10

QUOTA = Rule(
    code="node-quota",
    severity="warning",
    summary="Node groups, their sizes and Fargate profiles should be within EKS's default quotas.",
    later="EKS would fail with ResourceLimitExceededException, unless your account has a higher quota",
)
_RAISE_QUOTA = "use fewer, or request an increase in Service Quotas and then suppress this warning"


@rule(
    "group-size-order",
    "error",
    "A node group's sizes must be in this order: `min_size` <= `desired_size` <= `max_size`.",
    later="EKS would fail with InvalidParameterException, or Auto Scaling with ValidationError",
)
def size_order(group: NodeGroupConfig) -> Iterator[Problem]:
    least, desired, most = group.min_size, group.initial_size, group.largest_size
    default = "" if "min_size" in group.model_fields_set else " by default"
    if desired < least:
        message = f"{desired} is less than min_size, which is {least}{default}"
        yield Problem(("desired_size",), message, "raise it, or lower min_size")
    elif least > most:
        message = f"{most} is less than min_size, which is {least}{default}"
        yield Problem(("max_size",), message, "raise it, or lower min_size")
    elif desired > most:
        message = f"{desired} is more than max_size, which is {most}"
        yield Problem(("desired_size",), message, "lower it, or raise max_size")


@rule(
    "group-update-limit",
    "error",
    "A node group can set `max_unavailable` or `max_unavailable_percentage`, but not both.",
    later="one of the two would be ignored",
)
def update_limit(group: NodeGroupConfig) -> Iterator[Problem]:
    if group.max_unavailable and group.max_unavailable_percentage:
        yield Problem(
            ("max_unavailable",),
            "max_unavailable and max_unavailable_percentage can't both be set",
            "remove one of the two",
        )


@rule(
    "group-version-skew",
    "error",
    f"A node group's `version` must be the cluster's, or at most {_KUBELET_SKEW} minor versions older.",
    later="EKS would fail with InvalidParameterException, or the control plane wouldn't support the kubelets",
)
def version_skew(group: NodeGroupConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if group.version is None:
        return
    cluster = platform.cluster.version
    if is_token(group.version) or is_token(cluster):
        return
    behind = minor(cluster) - minor(group.version)
    if behind < 0:
        message = f"Kubernetes {group.version} is newer than the cluster's version, {cluster}"
        yield Problem(("version",), message, "remove it, or raise cluster.version first")
    elif behind > _KUBELET_SKEW:
        message = (
            f"Kubernetes {group.version} is {behind} minor versions behind the cluster's {cluster}, and the "
            f"limit is {_KUBELET_SKEW}"
        )
        oldest = supported_from(f"1.{minor(cluster) - _KUBELET_SKEW}")
        yield Problem(("version",), message, f"raise it to {oldest} or later")


@checks(QUOTA)
def group_size_quota(group: NodeGroupConfig) -> Iterator[Problem]:
    if kind_of(group).managed_by_eks and group.largest_size > _NODES_IN_A_MANAGED_GROUP:
        message = (
            f"EKS's default quota is {_NODES_IN_A_MANAGED_GROUP} nodes in a managed node group, and "
            f"this one can grow to {group.largest_size}"
        )
        yield Problem(("max_size",), message, _RAISE_QUOTA)


@checks(QUOTA)
def cluster_quotas(platform: PlatformConfig) -> Iterator[Problem]:
    managed = sum(kind_of(group).managed_by_eks for group in platform.node_groups.values())
    if managed > _MANAGED_GROUPS:
        message = f"EKS's default quota is {_MANAGED_GROUPS} managed node groups in a cluster, and there are {managed}"
        yield Problem(("node_groups",), message, _RAISE_QUOTA)
    if (profiles := len(platform.fargate_profiles)) > _FARGATE_PROFILES:
        message = f"EKS's default quota is {_FARGATE_PROFILES} Fargate profiles in a cluster, and there are {profiles}"
        yield Problem(("fargate_profiles",), message, _RAISE_QUOTA)
