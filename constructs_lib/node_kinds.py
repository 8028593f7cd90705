"""The kinds of node, by what launches them. Other code asks a kind what it needs."""

from dataclasses import dataclass
from typing import Literal

from constructs_lib.config.nodes import MachineConfig, NodeGroupConfig

NodeKind = Literal["managed", "self-managed", "karpenter", "fargate"]
"""In the names of roles and the keys of outputs, so users' state depends on each."""

IPV4_CNI_POLICY = "AmazonEKS_CNI_Policy"
EC2_NODE_POLICIES = (
    "AmazonEKSWorkerNodePolicy",
    IPV4_CNI_POLICY,
    "AmazonEC2ContainerRegistryPullOnly",
)
_NODE_GROUPS = ("system:bootstrappers", "system:nodes")


@dataclass(frozen=True, kw_only=True)
class Kind:
    name: NodeKind
    launcher: str
    """What launches such nodes, as AWS or Karpenter calls it."""
    on_ec2: bool = True
    """Only then is there a host, with an SSM agent, an sshd and the policies of `nodes.policies`."""
    managed_by_eks: bool = False
    """EKS makes the role's access entry and any instance profile, picks the AMI, and validates labels and tags."""
    policies: tuple[str, ...] = EC2_NODE_POLICIES
    """AWS's own, on the role."""
    username: str = "system:node:{{EC2PrivateDNSName}}"
    groups: tuple[str, ...] = _NODE_GROUPS
    """With `username`, what aws-auth maps the role to."""
    group_tag: str = ""
    """The tag that names an instance's group or pool."""
    launcher_tag: str = ""
    """The tag that names an instance's launcher."""
    added_tags: tuple[str, ...] = ()
    """The keys that the launcher adds to an instance, and that count towards its limit. `{}` is the cluster."""
    most_instance_types: int | None = None
    short_lived: bool = False
    """Its nodes may be consolidated away at any time."""


MANAGED = Kind(
    name="managed",
    launcher="node group",
    managed_by_eks=True,
    group_tag="eks:nodegroup-name",
    launcher_tag="eks:nodegroup-name",
    added_tags=(
        "eks:cluster-name",
        "eks:nodegroup-name",
        "k8s.io/cluster-autoscaler/enabled",
        "k8s.io/cluster-autoscaler/{}",
    ),
    most_instance_types=20,
)
SELF_MANAGED = Kind(
    name="self-managed",
    launcher="Auto Scaling group",
    group_tag="aws:autoscaling:groupName",
    launcher_tag="aws:autoscaling:groupName",
    most_instance_types=40,
)
KARPENTER = Kind(
    name="karpenter",
    launcher="EC2NodeClass",
    group_tag="karpenter.sh/nodepool",
    launcher_tag="karpenter.k8s.aws/ec2nodeclass",
    added_tags=(
        "eks:eks-cluster-name",
        "karpenter.k8s.aws/ec2nodeclass",
        "karpenter.sh/nodeclaim",
        "karpenter.sh/nodepool",
    ),
    short_lived=True,
)
FARGATE = Kind(
    name="fargate",
    launcher="Fargate profile",
    on_ec2=False,
    managed_by_eks=True,
    policies=("AmazonEKSFargatePodExecutionRolePolicy",),
    username="system:node:{{SessionName}}",
    groups=(*_NODE_GROUPS, "system:node-proxier"),
)

NODE_KINDS: dict[NodeKind, Kind] = {kind.name: kind for kind in (MANAGED, SELF_MANAGED, KARPENTER, FARGATE)}
EC2_KINDS: dict[NodeKind, Kind] = {name: kind for name, kind in NODE_KINDS.items() if kind.on_ec2}


def kind_of(machine: MachineConfig) -> Kind:
    """Of a node group or a node class."""
    if isinstance(machine, NodeGroupConfig):
        return MANAGED if machine.type == "managed" else SELF_MANAGED
    return KARPENTER


def eks_makes_entry(machine: MachineConfig) -> bool:
    """Whether EKS makes the access entry that these nodes need. It assumes that a custom AMI is Linux."""
    if not (isinstance(machine, NodeGroupConfig) and kind_of(machine).managed_by_eks):
        return False
    return not (machine.is_windows and machine.joins_by_itself)
