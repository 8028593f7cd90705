"""Cluster Autoscaler: its chart, what it may do, and the tags that confine it to one cluster."""

from constructs_lib.catalog.entries import (
    CRITICAL_ADDONS_TOLERATION,
    LINUX_NODES,
    ControllerEntry,
    Deployment,
    chart_labels,
)
from constructs_lib.config.nodes import NodeGroupConfig, sorted_taints
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.requirements import OPERATING_SYSTEM
from constructs_lib.config.values import overlay
from constructs_lib.config.windows import windows_machines
from constructs_lib.config.workloads import ClusterAutoscalerConfig
from constructs_lib.facts.instance_types import capacity_of
from constructs_lib.policies.document import Statement, allow

_NAME = "cluster-autoscaler"
_TAG = "k8s.io/cluster-autoscaler"
_READS = [
    "autoscaling:DescribeAutoScalingGroups",
    "autoscaling:DescribeAutoScalingInstances",
    "autoscaling:DescribeLaunchConfigurations",
    "autoscaling:DescribeScalingActivities",
    "autoscaling:DescribeTags",
    "ec2:DescribeImages",
    "ec2:DescribeInstanceTypes",
    "ec2:DescribeLaunchTemplateVersions",
    "ec2:GetInstanceTypesFromInstanceRequirements",
]


def _group_tags(cluster_name: str, group: NodeGroupConfig) -> dict[str, str]:
    """How it finds a self-managed group, and knows its nodes while it has none. EKS tags managed groups."""
    return {
        f"{_TAG}/enabled": "true",
        f"{_TAG}/{cluster_name}": "owned",
        **{f"{_TAG}/node-template/label/{key}": value for key, value in group.labels.items()},
        **{
            f"{_TAG}/node-template/taint/{t.key}": f"{t.value}:{t.effect}"
            for t in sorted_taints(group.taints)
        },
        **windows_tags(group),
    }


def windows_tags(group: NodeGroupConfig) -> dict[str, str]:
    """It assumes that an empty group runs Linux, and has none of the addresses that each Windows pod requests.

    A managed group needs these too, since EKS reports neither. Source: kubernetes/autoscaler#2888 and #3133.
    """
    if not group.is_windows:
        return {}
    known = filter(None, map(capacity_of, group.instance_types))
    addresses = min((each.addresses_per_interface - 1 for each in known), default=1)
    return {
        f"{_TAG}/node-template/label/{OPERATING_SYSTEM}": "windows",
        f"{_TAG}/node-template/resources/vpc.amazonaws.com/PrivateIPv4Address": str(addresses),
    }


def kept_off_windows(platform: PlatformConfig) -> ClusterAutoscalerConfig:
    """Its settings, with a nodeSelector if the cluster may have Windows nodes."""
    config = platform.cluster_autoscaler
    if not (windows_machines(platform) or platform.cluster.existing):
        return config
    return config.model_copy(update={"values": overlay({"nodeSelector": LINUX_NODES}, config.values)})


def statements(*, partition: str, region: str, cluster_name: str) -> list[Statement]:
    return [
        allow("Read", _READS, ["*"]),
        allow(
            "ReadNodeGroups",
            ["eks:DescribeNodegroup"],
            [f"arn:{partition}:eks:{region}:*:nodegroup/{cluster_name}/*"],
        ),
        allow(
            "ScaleOwnGroups",
            ["autoscaling:SetDesiredCapacity", "autoscaling:TerminateInstanceInAutoScalingGroup"],
            [f"arn:{partition}:autoscaling:{region}:*:autoScalingGroup:*"],
            {"StringEquals": {f"aws:ResourceTag/k8s.io/cluster-autoscaler/{cluster_name}": "owned"}},
        ),
    ]


ENTRY = ControllerEntry(
    key="cluster_autoscaler",
    section=ClusterAutoscalerConfig,
    name=_NAME,
    deployment=Deployment(
        title="Cluster Autoscaler",
        labels=chart_labels("aws-cluster-autoscaler", _NAME),
    ),
    image_path=("image", "repository"),
    endpoints=lambda _: {"autoscaling": "Cluster Autoscaler"},
    default_values={"tolerations": [CRITICAL_ADDONS_TOLERATION]},
    fixed_values={"rbac": {"serviceAccount": {"name": _NAME}}, "cloudProvider": "aws"},
    cluster_values=lambda name, region: {"autoDiscovery": {"clusterName": name}, "awsRegion": region},
    adds_nodes=True,
    group_tags=_group_tags,
)
