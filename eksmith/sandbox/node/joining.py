"""Registering a node, if the cluster would know its role as that node."""

from typing import Any

from eksmith.sandbox.aws import cluster_access
from eksmith.sandbox.aws.eks.store import Cluster
from eksmith.sandbox.kubernetes.authentication import identify
from eksmith.sandbox.kubernetes.aws_auth import AwsAuth
from eksmith.sandbox.kubernetes.client import KubernetesClient
from eksmith.sandbox.kubernetes.node_objects import ec2_node, with_kubelet
from eksmith.sandbox.kubernetes.tokens import UnauthenticatedError
from eksmith.sandbox.node.launch import Launch


def refusal(cluster: Cluster, api: KubernetesClient, instance: Any, role: str | None) -> str | None:
    """Why the API server would refuse its kubelet, or None."""
    if role is None:
        return "the instance has no role"
    name, (_, partition, _, _, account, _) = instance.private_dns_name, role.split(":", 5)
    session = f"arn:{partition}:sts::{account}:assumed-role/{role.rpartition('/')[2]}/{instance.id}"
    try:
        user = identify(session, cluster_access(cluster.arn), AwsAuth(api).read, lambda _: name)
    except UnauthenticatedError:
        return "Unauthorized"
    if user["username"] != f"system:node:{name}" or "system:nodes" not in user["groups"]:
        return f'nodes is forbidden: User "{user["username"]}" is not this node, in the group system:nodes'
    return None


def register(cluster: Cluster, api: KubernetesClient, instance: Any, launch: Launch) -> None:
    zone = instance.availability_zone
    node = ec2_node(instance.private_dns_name, instance.instance_type, zone, launch.labels, launch.taints)
    node["spec"]["providerID"] = f"aws:///{zone}/{instance.id}"
    node["status"]["addresses"] = [{"type": "InternalIP", "address": instance.private_ip}]
    api.request("POST", "/api/v1/nodes", with_kubelet(node, cluster.version))
