"""The access that EKS grants by itself: to the creator, and to the roles of managed node groups and Fargate."""

from eksmith.sandbox.aws.call import Call, Document
from eksmith.sandbox.aws.eks.access_entries import new_entry
from eksmith.sandbox.aws.eks.access_policies import grant, policy_arn
from eksmith.sandbox.aws.eks.store import Cluster
from eksmith.sandbox.aws.node_images import is_windows
from eksmith.sandbox.kubernetes.principals import without_role_path

_NODE_GROUPS = ("system:bootstrappers", "system:nodes")
_AWS_AUTH_MAPPINGS = {
    "EC2_LINUX": ("system:node:{{EC2PrivateDNSName}}", _NODE_GROUPS),
    "EC2_WINDOWS": ("system:node:{{EC2PrivateDNSName}}", (*_NODE_GROUPS, "eks:kube-proxy-windows")),
    "FARGATE_LINUX": ("system:node:{{SessionName}}", (*_NODE_GROUPS, "system:node-proxier")),
}


def create_entries(cluster: Cluster) -> None:
    """Run when a cluster first gains access entries."""
    if cluster.creator_arn:
        entry = new_entry(cluster, cluster.creator_arn, "STANDARD")
        admin = policy_arn(cluster.arn.split(":")[1], "AmazonEKSClusterAdminPolicy")
        grant(entry, admin, {"type": "cluster"})
        cluster.access_entries[cluster.creator_arn] = entry
    for role_arn, entry_type in _roles_in_use(cluster).items():
        cluster.access_entries.setdefault(role_arn, new_entry(cluster, role_arn, entry_type))


def entry_type_of(group: Document) -> str:
    """EKS goes by the AMI type, so it treats a custom Windows AMI as Linux."""
    return "EC2_WINDOWS" if is_windows(group["amiType"]) else "EC2_LINUX"


def admit_role(call: Call, cluster: Cluster, role_arn: str, entry_type: str) -> None:
    if cluster.mode != "API":
        call.control_planes.map_role(
            cluster.arn, without_role_path(role_arn), *_AWS_AUTH_MAPPINGS[entry_type]
        )
    if cluster.mode != "CONFIG_MAP":
        cluster.access_entries.setdefault(role_arn, new_entry(cluster, role_arn, entry_type))


def release_role(call: Call, cluster: Cluster, role_arn: str) -> None:
    """Run after a node group or Fargate profile is deleted. A role that no other uses loses its access."""
    if role_arn in _roles_in_use(cluster):
        return
    if cluster.access_entries.get(role_arn, {}).get("type") in _AWS_AUTH_MAPPINGS:
        del cluster.access_entries[role_arn]
    if cluster.mode != "API":
        call.control_planes.unmap_role(cluster.arn, without_role_path(role_arn))


def _roles_in_use(cluster: Cluster) -> dict[str, str]:
    return {group["nodeRole"]: entry_type_of(group) for group in cluster.node_groups.values()} | {
        profile["podExecutionRoleArn"]: "FARGATE_LINUX" for profile in cluster.fargate_profiles.values()
    }
