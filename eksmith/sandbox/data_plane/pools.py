"""Simulates Karpenter: a node of a NodePool for a pod that the scheduler can't place.

The scheduler still decides whether the pod fits it. The node has room for anything, and no instance type.
"""

from collections.abc import Sequence

from eksmith.sandbox.aws.call import Document
from eksmith.sandbox.data_plane import fargate
from eksmith.sandbox.data_plane.view import (
    PODS,
    View,
    is_deleted,
    is_of_daemon_set,
    labels_of,
    name_of,
    node_name_for,
)
from eksmith.sandbox.kubernetes.node_objects import WINDOWS, ZONE, ready_node

_POOLS = "/apis/karpenter.sh/v1/nodepools"
_POOL_LABEL = "karpenter.sh/nodepool"
_CHOSEN_AT_LAUNCH = (
    *("karpenter.k8s.aws/", "karpenter.sh/capacity-type"),
    *("kubernetes.io/arch", "node.kubernetes.io/instance-type", ZONE),
)
_ROOM = {"cpu": "192", "memory": "768Gi", "pods": "110"}


def reconcile(view: View) -> None:
    pods = [pod for pod in view.items(PODS) if not is_of_daemon_set(pod)]
    waiting = [pod for pod in pods if _is_unschedulable(pod) and not fargate.profile_for(view.cluster, pod)]
    present = view.simulated_nodes("karpenter")
    if not waiting and not present:
        return
    by_weight = sorted(view.items(_POOLS), key=lambda pool: -pool["spec"].get("weight", 0))
    pools = {name_of(pool): pool for pool in by_weight if not is_deleted(pool)}
    in_use = {pod["spec"].get("nodeName") or node_name_for("karpenter", pod) for pod in pods}
    wanted = {name: n for name, n in present.items() if name in in_use and labels_of(n)[_POOL_LABEL] in pools}
    for pod in waiting:
        zones = [view.zones[(len(wanted) + step) % len(view.zones)] for step in range(len(view.zones))]
        if node := next(filter(None, (_node_for(pod, pool, zones) for pool in pools.values())), None):
            wanted.setdefault(name_of(node), node)
    view.keep_nodes("karpenter", wanted)


def _is_unschedulable(pod: Document) -> bool:
    return any(each.get("reason") == "Unschedulable" for each in pod["status"].get("conditions", []))


def _node_for(pod: Document, pool: Document, zones: Sequence[str]) -> Document | None:
    template = pool["spec"]["template"]
    taints = template["spec"].get("taints", [])
    if not all(_tolerates(pod, taint) for taint in taints if taint["effect"] != "PreferNoSchedule"):
        return None
    fixed = template.get("metadata", {}).get("labels", {}) | {_POOL_LABEL: name_of(pool)}
    requirements = template["spec"].get("requirements", [])
    is_windows = any(each in requirements for each in _equal_to(WINDOWS))
    offered = [
        *requirements,
        *_equal_to(fixed | (WINDOWS if is_windows else {"kubernetes.io/os": "linux"})),
        {"key": ZONE, "operator": "In", "values": zones},
    ]
    affinity = pod["spec"].get("affinity", {}).get("nodeAffinity", {})
    terms = affinity.get("requiredDuringSchedulingIgnoredDuringExecution", {}).get("nodeSelectorTerms", [{}])
    for term in terms:
        asked = [*_equal_to(pod["spec"].get("nodeSelector", {})), *term.get("matchExpressions", [])]
        if (labels := _labels_that_meet(offered, asked)) is not None:
            limits = [each.get("resources", {}).get("limits", {}) for each in pod["spec"]["containers"]]
            devices = {name: "8" for each in limits for name in each if "/" in name}
            return ready_node(node_name_for("karpenter", pod), labels, taints, _ROOM | devices)
    return None


def _equal_to(labels: dict[str, str]) -> list[Document]:
    return [{"key": key, "operator": "In", "values": [value]} for key, value in labels.items()]


def _labels_that_meet(offered: list[Document], asked: list[Document]) -> dict[str, str] | None:
    labels = {}
    for key in {each["key"] for each in offered + asked}:
        rules = [each for each in offered + asked if each["key"] == key]
        is_ours = key.startswith(_CHOSEN_AT_LAUNCH) or any(each["key"] == key for each in offered)
        candidates = [value for rule in rules for value in _examples(rule)] if is_ours else []
        fitting = [value for value in (*candidates, None) if all(_allows(rule, value) for rule in rules)]
        if not fitting:
            return None
        if fitting[0] is not None:
            labels[key] = fitting[0]
    return labels


def _examples(rule: Document) -> list[str]:
    if rule["operator"] in ("Gt", "Gte", "Lt", "Lte"):
        return [str(int(rule["values"][0]) + step) for step in (1, 0, -1)]
    return {"In": list(rule.get("values", [])), "Exists": ["any"]}.get(rule["operator"], [])


def _allows(rule: Document, value: str | None) -> bool:
    operator, values = rule["operator"], rule.get("values", [])
    if operator in ("In", "NotIn"):
        return bool((value in values) == (operator == "In"))
    if operator in ("Exists", "DoesNotExist"):
        return bool((value is not None) == (operator == "Exists"))
    if value is None or not value.isdecimal():
        return False
    above = int(value) - int(values[0])
    return {"Gt": above > 0, "Gte": above >= 0, "Lt": above < 0, "Lte": above <= 0}[operator]


def _tolerates(pod: Document, taint: Document) -> bool:
    return any(
        each.get("key", taint["key"]) == taint["key"]
        and each.get("effect", taint["effect"]) == taint["effect"]
        and (each.get("operator") == "Exists" or each.get("value", "") == taint.get("value", ""))
        for each in pod["spec"].get("tolerations", [])
    )
