"""Choosing many nodes: by name, node group, Karpenter pool or Kubernetes label."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlencode

from constructs_lib.node_kinds import KARPENTER
from eksmith.access.inventory import Node, instance_id_of, list_instances
from eksmith.access.naming import find_among
from eksmith.aws import ApiUnavailableError, ClusterApi
from eksmith.aws.target import Target
from eksmith.errors import UserError
from eksmith.terminal import printable


@dataclass(frozen=True, kw_only=True)
class Selection:
    """Names, groups and pools add up. Labels narrow the result, or all nodes if there is nothing else."""

    names: Sequence[str] = ()
    groups: Sequence[str] = ()
    pools: Sequence[str] = ()
    labels: Sequence[str] = ()
    everything: bool = False

    @property
    def narrows(self) -> bool:
        return bool(self.names or self.groups or self.pools or self.labels)


def select_nodes(target: Target, selection: Selection) -> list[Node]:
    """May be empty. The relay host is chosen only by name."""
    if selection.everything == selection.narrows:
        raise UserError(
            "--all can't be combined with node names, --group, --pool or --label. Use one or the other."
            if selection.everything
            else "Choose the nodes by name, or with --group, --pool, --label or --all."
        )
    instances = list_instances(target)
    nodes = [node for node in instances if node.kind != "relay"]
    if selection.names or selection.groups or selection.pools:
        in_pools = [node for node in nodes if node.kind == KARPENTER.name]
        in_groups = [node for node in nodes if node.kind != KARPENTER.name]
        wanted = {find_among(target, instances, name) for name in selection.names}
        wanted.update(*(_members(in_groups, "node group", name) for name in selection.groups))
        wanted.update(*(_members(in_pools, "NodePool", name) for name in selection.pools))
        nodes = [node for node in instances if node in wanted]
    if selection.labels:
        labelled = _labelled(target, selection.labels)
        nodes = [node for node in nodes if node.instance_id in labelled or node.name in labelled]
    return nodes


def _members(nodes: Sequence[Node], what: str, name: str) -> list[Node]:
    if found := [node for node in nodes if name in node.group_names]:
        return found
    known = printable(", ".join(sorted({node.group for node in nodes if node.group})))
    others = f"These {what}s have nodes: {known}." if known else "`eksmith nodes` lists the nodes."
    raise UserError(f"No node is in the {what} {name!r}. {others}")


def _labelled(target: Target, labels: Sequence[str]) -> set[str]:
    """The API server reads the selector, so whatever `kubectl --selector` takes works."""
    if not all(label.strip() for label in labels):
        raise UserError("--label is empty, and would choose every node. Write --label KEY=VALUE.")
    path = f"/api/v1/nodes?{urlencode({'labelSelector': ','.join(labels)})}"
    try:
        found = ClusterApi.connect(target.aws, target.name).items(path)
        return {instance_id_of(node) or node["metadata"]["name"] for node in found}
    except ApiUnavailableError as error:
        raise UserError(
            f"Can't choose nodes by label: {error}. Write --label KEY=VALUE. Names, --group, --pool and --all"
            " work without Kubernetes."
        ) from error
