"""A small model of the scheduler: the nodes that a first deploy starts, and the pods that must run on them."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from constructs_lib.catalog import addon_entry, vpc_cni
from constructs_lib.config.findings import KeyPath
from constructs_lib.config.nodes import NodeGroupConfig, Taint
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.requirements import OPERATING_SYSTEM
from constructs_lib.config.scalars import is_token
from constructs_lib.facts.auto_mode import POOL_TAINTS
from constructs_lib.facts.instance_types import Capacity, capacity_of
from constructs_lib.facts.scheduling import scheduling_facts
from constructs_lib.node_os import os_of
from constructs_lib.node_os.machines import kubelet_settings_of
from constructs_lib.rules.addons.pod_limits import with_pod_limit
from constructs_lib.rules.nodes.labels import is_under

MOST_REPLICAS = 20
"""No more of a pod's replicas, or of a group's nodes, are modelled."""

_ROOMY = Capacity(cpus=64, memory_mib=2**18, interfaces=8, addresses_per_interface=30)
_PODS_WITHOUT_ADDRESS_LIMIT = 110
# Karpenter's own estimate of what the hypervisor takes, and the EKS AMIs' formula for the kubelet's share.
_VISIBLE_MEMORY = 0.925
_RESERVED_MIB, _RESERVED_MIB_A_POD, _EVICTION_MIB = 255, 11, 100
# The kubelet's share, and the requests of the CNI and kube-proxy.
_RESERVED_CPUS = 0.21


@dataclass(frozen=True, kw_only=True)
class Pods:
    name: str
    path: KeyPath
    replicas: int
    tolerations: list[Any]
    node_selector: dict[str, Any] = field(default_factory=dict)
    cpus: float = 0
    memory_mib: float = 0
    one_a_node: bool = False
    needs_linux: bool = True
    """False for users' pods, whose images may be for Windows."""


@dataclass(kw_only=True)
class Node:
    """What a node has left."""

    owner: str
    """As a message names it: `the node group "system"`."""
    group: NodeGroupConfig
    instance_type: str
    cpus: float
    memory_mib: float
    slots: int

    def refusal(self, pods: Pods) -> str | None:
        """Why its group is closed to these pods, however empty it is."""
        return group_refusal(self.owner, self.group, pods)

    def shortage(self, pods: Pods) -> str | None:
        wants = {
            "room under its pod limit": self.slots < 1,
            "memory": self.memory_mib < pods.memory_mib,
            "CPU": self.cpus < pods.cpus,
        }
        lacking = " and ".join(name for name, is_short in wants.items() if is_short)
        return f"{self.owner} ({self.instance_type}) has too little {lacking}" if lacking else None


def group_refusal(owner: str, group: NodeGroupConfig, pods: Pods) -> str | None:
    system = os_of(group).kubernetes_os
    asked = "linux" if pods.needs_linux else pods.node_selector.get(OPERATING_SYSTEM) or system
    if not _is_same(system, str(asked)):
        return f"{owner} runs {system.capitalize()}"
    if taint := untolerated(group.taints, pods):
        return f"{owner} has the taint {taint.key}:{taint.effect}"
    for key, wanted in pods.node_selector.items():
        if wanted is not None and not _may_have_label(group, key, str(wanted)):
            return f"{owner} lacks the label {key}={wanted}"
    return None


def auto_mode_takes(pods: Pods, platform: PlatformConfig) -> bool:
    """Whether a built-in pool would launch a node for them."""
    auto_mode = platform.cluster.auto_mode
    selector = {key: value for key, value in pods.node_selector.items() if not is_under(key, "karpenter.sh")}
    for name in auto_mode.node_pools if auto_mode and auto_mode.enabled else ():
        taints = [Taint.model_validate({"key": key, "effect": "NoSchedule"}) for key in POOL_TAINTS[name]]
        like = NodeGroupConfig.model_construct(taints=taints)
        is_chosen = pods.node_selector.get("karpenter.sh/nodepool") in (None, name)
        if is_chosen and not group_refusal(name, like, replace(pods, node_selector=selector)):
            return True
    return False


def untolerated(taints: list[Taint], pods: Pods) -> Taint | None:
    """The first that keeps these pods away for good."""
    for taint in taints:
        passes = taint.effect == "PreferNoSchedule" or taint.key in scheduling_facts()["temporary_taints"]
        if not (passes or is_token(taint.key) or any(_tolerates(each, taint) for each in pods.tolerations)):
            return taint
    return None


def _tolerates(toleration: Any, taint: Taint) -> bool:
    if not isinstance(toleration, dict):
        return isinstance(toleration, str) and is_token(toleration)
    if toleration.get("effect") not in (None, "", taint.effect):
        return False
    if toleration.get("operator") == "Exists":
        return toleration.get("key") in (None, "", taint.key)
    return toleration.get("key") == taint.key and _is_same(taint.value, str(toleration.get("value") or ""))


def _is_same(ours: str, theirs: str) -> bool:
    """YAML's true may have become Python's True, and a token may become anything."""
    return ours == {"True": "true", "False": "false"}.get(theirs, theirs) or is_token(ours + theirs)


def _may_have_label(group: NodeGroupConfig, key: str, value: str) -> bool:
    if key in group.labels:
        return _is_same(group.labels[key], value)
    if is_under(key, "kubernetes.io", "k8s.io", "amazonaws.com", "topology.k8s.aws"):
        return True
    # Where user data names the key somewhere that eksmith can't read, a script may give it any value.
    mentions = re.findall(rf"(?<![A-Za-z0-9]){re.escape(key)}(?![A-Za-z0-9])", group.user_data)
    written = kubelet_settings_of(group).labels.get(key)
    return _is_same(written, value) if written is not None and len(mentions) == 1 else bool(mentions)


def first_nodes(platform: PlatformConfig) -> list[Node]:
    """The groups' nodes, less what the kubelet and the standard DaemonSets take. Karpenter's come too late."""
    addons = platform.enabled_addons
    daemons = sum(addon_entry(name).before_nodes for name in addons)
    cni = addons.get(vpc_cni.ENTRY.name)
    has_more_addresses = cni is None or vpc_cni.delegates_prefixes(vpc_cni.values_in(platform))
    nodes = []
    for name, group in platform.node_groups.items():
        # On-demand capacity comes in the order of preference, and spot may be of any type.
        types = group.instance_types if group.capacity_type == "spot" else group.instance_types[:1]
        smallest = min(types, key=lambda each: (capacity_of(each) or _ROOMY).memory_mib, default="")
        capacity = capacity_of(smallest) or _ROOMY
        sets_max_pods = os_of(group).max_pods(group.user_data) is not None
        slots = _PODS_WITHOUT_ADDRESS_LIMIT if has_more_addresses or sets_max_pods else capacity.max_pods
        slots = with_pod_limit(platform, group).kubelet.max_pods or slots
        reserved = _RESERVED_MIB + _RESERVED_MIB_A_POD * min(slots, capacity.max_pods) + _EVICTION_MIB
        nodes += [
            Node(
                owner=f'the node group "{name}"',
                group=group,
                instance_type=smallest,
                cpus=capacity.cpus - _RESERVED_CPUS,
                memory_mib=max(0, capacity.memory_mib * _VISIBLE_MEMORY - reserved),
                slots=slots - daemons,
            )
            for _ in range(min(max(group.initial_size, group.min_size), MOST_REPLICAS))
        ]
    return nodes


def place(pods: Pods, nodes: list[Node]) -> str | None:
    """Takes room for every replica, on the emptiest nodes. Says why, if one is left over."""
    candidates = [node for node in nodes if not node.refusal(pods)]
    for placed in range(min(pods.replicas, MOST_REPLICAS)):
        fitting = [node for node in candidates if not node.shortage(pods)]
        if not fitting:
            reasons = [node.refusal(pods) for node in nodes] + [node.shortage(pods) for node in candidates]
            if pods.one_a_node and placed:
                reasons.append("each pod needs a node of its own")
            why = (
                "; ".join(list(dict.fromkeys(filter(None, reasons)))[:4])
                or "no node group starts with a node"
            )
            return (
                f"only {placed} of {pods.name}'s {pods.replicas} pods can be scheduled: {why}"
                if placed
                else f"no node can run the pods of {pods.name}: {why}"
            )
        chosen = max(fitting, key=lambda node: (node.slots, node.memory_mib))
        chosen.slots -= 1
        chosen.cpus -= pods.cpus
        chosen.memory_mib -= pods.memory_mib
        if pods.one_a_node:
            candidates = [node for node in candidates if node is not chosen]
    return None
