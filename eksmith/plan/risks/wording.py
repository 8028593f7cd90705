"""The phrases that risks share."""

from collections.abc import Iterable

from eksmith.plan.model import Resource, Risk
from eksmith.plan.risk_kind import RiskKind
from eksmith.plan.values.taints import Taint

_KEYS_OF_RULES = {
    "nodes_rule_": "`nodes.ingress`",
    "nodes_ssh_": "`access.ssh.from_cidrs`",
    "cluster_api_": "`cluster.private_access_cidrs` or `network.peering`",
}
"""By the start of a security group rule's logical id."""


def risk(kind: RiskKind, resource: Resource, cause: str, effect: str) -> Risk:
    return Risk(kind=kind, stack=resource.stack, address=resource.address, cause=cause, effect=effect)


def joined(words: Iterable[object]) -> str:
    *most, last = [str(word) for word in dict.fromkeys(words)] or [""]
    return f"{', '.join(most)} and {last}" if most else last


def changed(things: Iterable[str]) -> str:
    return f"{text} changed" if (text := joined(things)) else ""


def rule_changed(rule: Resource) -> str:
    keys = [key for start, key in _KEYS_OF_RULES.items() if rule.logical_id.startswith(start)]
    return changed(keys or [rule.block])


def new_taints(holder: str, taints: Iterable[Taint], *, are_nodes_replaced: bool) -> str:
    """What they do to running pods, if anything. A pod that is drained needs a node that it tolerates."""
    effects = ("NoExecute", "NoSchedule") if are_nodes_replaced else ("NoExecute",)
    names = [f"{each.key}:{each.effect}" for each in sorted(taints) if each.effect in effects]
    return f"pods that don't tolerate {joined(names)} can no longer run on {holder}" if names else ""


def some_of(words: Iterable[object], most: int = 3) -> str:
    distinct = list(dict.fromkeys(words))
    return joined(
        distinct if len(distinct) <= most + 1 else [*distinct[:most], f"{len(distinct) - most} more"]
    )
