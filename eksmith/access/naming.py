"""From whatever a user calls a node, to the node."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from eksmith.access.inventory import Node, list_instances
from eksmith.aws import ApiUnavailableError, ClusterApi
from eksmith.aws.target import Target
from eksmith.errors import UserError

_NAMES_SHOWN = 5


def find_node(target: Target, wanted: str) -> Node:
    """By name, prefix, instance id, private address, provider id, or `pod/NAMESPACE/NAME`."""
    return find_among(target, list_instances(target), wanted)


def find_among(target: Target, instances: Sequence[Node], wanted: str) -> Node:
    if wanted.startswith("pod/"):
        wanted = _node_of_pod(target, wanted)
    return choose(instances, wanted, target.name)


def exactly(nodes: Sequence[Node], wanted: str) -> list[Node]:
    wanted = wanted.rpartition("/")[2] if wanted.startswith("aws://") else wanted
    # A node's name may have the VPC's own domain in place of EC2's.
    host = wanted.lower().partition(".")[0]
    return [
        node
        for node in nodes
        if wanted in (node.instance_id, node.private_ip)
        or host == node.name.partition(".")[0]
        or (wanted == "relay" and node.kind == "relay")
    ]


def choose(nodes: Sequence[Node], wanted: str, cluster_name: str) -> Node:
    found = exactly(nodes, wanted) if wanted else []
    if wanted and not found:
        found = [
            node for node in nodes if node.name.startswith(wanted) or node.instance_id.startswith(wanted)
        ]
    if not found:
        raise UserError(f"{cluster_name} has no node {wanted!r}. `eksmith nodes` lists them.")
    if len(found) > 1:
        shown = ", ".join(f"{node.name} ({node.instance_id})" for node in found[:_NAMES_SHOWN])
        more = f" and {len(found) - _NAMES_SHOWN} more" if len(found) > _NAMES_SHOWN else ""
        raise UserError(f"{wanted!r} could be {shown}{more}. Give more of the name, or the instance id.")
    return found[0]


def _node_of_pod(target: Target, wanted: str) -> str:
    match = re.fullmatch(r"pod/([^/]+)/([^/]+)", wanted)
    if match is None:
        raise UserError(f"{wanted!r} doesn't name a pod. Write pod/NAMESPACE/NAME.")
    namespace, name = map(quote, match.groups())
    try:
        pod = ClusterApi.connect(target.aws, target.name).get(f"/api/v1/namespaces/{namespace}/pods/{name}")
    except ApiUnavailableError as error:
        raise UserError(f"Can't look up {wanted}: {error}. Name the node instead of the pod.") from error
    if pod is None:
        raise UserError(f"There is no {wanted}. `kubectl get pods --all-namespaces` lists them.")
    node_name: str = pod["spec"].get("nodeName", "")
    if not node_name:
        raise UserError(f"{wanted} isn't scheduled on a node yet. `kubectl describe` says why.")
    if node_name.startswith("fargate-"):
        raise UserError(f"{wanted} is on Fargate, which has no host to log in to. Use `kubectl exec`.")
    return node_name
