"""Cluster Autoscaler, and the groups that it scales."""

from collections.abc import Iterator

from constructs_lib.catalog import enabled_controllers
from constructs_lib.config.nodes import NodeGroupConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.workloads import ClusterAutoscalerConfig
from constructs_lib.rules.engine import Problem, rule


@rule(
    "group-never-scales",
    "warning",
    "A node group grows to `max_size` only if the cluster has an autoscaler.",
    later="pods would stay Pending when the node group is full",
)
def never_scales(group: NodeGroupConfig, platform: PlatformConfig) -> Iterator[Problem]:
    scaled = any(entry.adds_nodes for entry in enabled_controllers(platform))
    if not scaled and group.largest_size > group.initial_size and group.max_size:
        message = (
            f"no autoscaler is on, so this node group will never grow from {group.initial_size} to"
            f" its max_size of {group.max_size}"
        )
        yield Problem(("max_size",), message, "set cluster_autoscaler: true, or remove max_size")


@rule(
    "group-size-enforced",
    "warning",
    "A node group that Cluster Autoscaler resizes shouldn't set `enforce_desired_size`.",
    later="each deploy would undo the autoscaler's work, and terminate nodes without draining them",
)
def size_enforced(group: NodeGroupConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if (
        group.enforce_desired_size
        and platform.cluster_autoscaler.enabled
        and group.min_size < group.largest_size
    ):
        message = "each deploy resets this node group to desired_size, but Cluster Autoscaler also resizes it"
        yield Problem(
            ("enforce_desired_size",), message, "remove enforce_desired_size once the new size is deployed"
        )


@rule(
    "autoscaler-beside-karpenter",
    "warning",
    "Only one of Cluster Autoscaler and Karpenter should add nodes.",
    later="both would start a node for the same pending pod",
)
def two_autoscalers(_: ClusterAutoscalerConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if platform.karpenter.pools:
        fix = "set karpenter: false. To run both, separate their nodes with taints and suppress this warning"
        yield Problem((), "both Cluster Autoscaler and Karpenter are on (Karpenter is on by default)", fix)
