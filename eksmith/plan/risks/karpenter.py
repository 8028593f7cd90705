"""Pools whose nodes Karpenter will replace, and pools that go."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from eksmith.plan.model import Plan, Resource, Risk, listed, value_at
from eksmith.plan.risk_kind import RiskKind
from eksmith.plan.risks.user_data import user_data_causes
from eksmith.plan.risks.wording import changed, risk

_CLASS_KEYS = {
    "amiFamily": "the AMI of `{}`",
    "amiSelectorTerms": "the AMI of `{}`",
    "blockDeviceMappings": "`{}.disk_gib` or `nodes.disk_kms_key`",
    "kubelet": "`{}.kubelet`",
    "securityGroupSelectorTerms": "the nodes' security groups",
    "subnetSelectorTerms": "the zones or subnets of `{}`",
    "tags": "`tags` or `{}.tags`",
}
_POOL_KEYS = {
    "metadata": "labels",
    "spec.expireAfter": "expire_after",
    "spec.nodeClassRef": "node_class",
    "spec.startupTaints": "startup_taints",
    "spec.taints": "taints",
    "spec.terminationGracePeriod": "termination_grace_period",
}


@dataclass(frozen=True)
class _Object:
    release: Resource
    kind: str
    name: str
    old: Any
    new: Any
    """Its spec: None if it goes, or isn't known yet."""


def risks(plan: Plan) -> Iterator[Risk]:
    objects = [found for release in plan.of_type("helm_release") if (found := _deployed_object(release))]
    classes = {(each.release.stack, each.name): each for each in objects if each.kind == "EC2NodeClass"}
    upgraded = {
        stack.name
        for cluster in plan.of_type("aws_eks_cluster")
        if cluster.action == "change" and cluster.differs("version")
        for stack in plan.following(cluster.stack)
    }
    for pool in (each for each in objects if each.kind == "NodePool"):
        section = f"karpenter.node_pools.{pool.name}"
        if pool.release.is_lost:
            yield risk(
                RiskKind.CAPACITY_LOSS, pool.release, f"`{section}` is removed or renamed", "all its nodes go"
            )
            continue
        causes = _pool_causes(pool, section)
        if node_class := classes.get(
            (pool.release.stack, value_at(pool.new, "template.spec.nodeClassRef.name"))
        ):
            causes += _class_causes(node_class)
            # An alias stands for another AMI at each Kubernetes version.
            if pool.release.stack in upgraded and value_at(node_class.new, "amiSelectorTerms.alias"):
                causes.append("`cluster.version`")
        if causes:
            effect = f"Karpenter replaces the nodes of pool {pool.name}"
            yield risk(RiskKind.KARPENTER_DRIFT, pool.release, changed(causes), effect)
    if plan.offline:
        yield from _removed_in_use(plan, {each.release.stack for each in objects})


def _removed_in_use(plan: Plan, stacks_with_objects: set[str]) -> Iterator[Risk]:
    """With credentials, a condition in the controller's stack says this."""
    for release in plan.of_type("helm_release"):
        if release.action == "destroy" and release.old("name") == "karpenter":
            later = {stack.name for stack in plan.following(release.stack)} - {release.stack}
            if later & stacks_with_objects:
                effect = "its pools and classes must go in an earlier deploy"
                yield risk(RiskKind.WILL_FAIL, release, "`karpenter` is turned off", effect)


def _manifest(values: Any) -> Any:
    text = (listed(values) or [None])[0]
    if not isinstance(text, str) or '"manifest"' not in text:
        return None
    try:
        return value_at(YAML(typ="safe").load(text), "manifest")
    except YAMLError:
        return None


def _deployed_object(release: Resource) -> _Object | None:
    old, new = _manifest(release.old("values")), _manifest(release.new("values"))
    if not isinstance(old, dict):
        return None
    return _Object(
        release, old.get("kind", ""), value_at(old, "metadata.name"), old.get("spec"), value_at(new, "spec")
    )


def _class_causes(node_class: _Object) -> list[str]:
    old, new, section = node_class.old, node_class.new, f"karpenter.node_classes.{node_class.name}"
    if new is None:
        return [f"`{section}`"]
    causes: list[str] = []
    for key in {**old, **new}:
        if key == "userData" and old.get(key) != new.get(key):
            causes[:0] = user_data_causes(old.get(key), new.get(key), section)
        elif _drifts(key, old.get(key), new.get(key)):
            causes.append(_CLASS_KEYS.get(key, f"its class's `{key}`").format(section))
    return causes


def _drifts(key: str, old: Any, new: Any) -> bool:
    if key == "subnetSelectorTerms":  # A node stays for as long as its own subnet is selected.
        return any(term not in listed(new) for term in listed(old))
    return json.dumps(old, sort_keys=True) != json.dumps(new, sort_keys=True)


def _pool_causes(pool: _Object, section: str) -> list[str]:
    if pool.new is None:
        return [f"`{section}`"]
    old, new = pool.old.get("template"), pool.new.get("template")
    causes = [
        f"`{section}.{key}`" for path, key in _POOL_KEYS.items() if value_at(old, path) != value_at(new, path)
    ]
    met = listed(value_at(old, "spec.requirements"))
    if not all(
        any(_implies(each, wanted) for each in met) for wanted in listed(value_at(new, "spec.requirements"))
    ):
        causes.append(f"what `{section}` requires")
    return causes


def _implies(met: dict[str, Any], wanted: dict[str, Any]) -> bool:
    """Whether every node that meets one requirement meets the other. Widening a pool replaces nothing."""
    if (met["key"], met["operator"]) != (wanted["key"], wanted["operator"]):
        return False
    old, new = met.get("values", []), wanted.get("values", [])
    match wanted["operator"]:
        case "In":
            return set(old) <= set(new)
        case "Gt" | "Gte":
            return int(old[0]) >= int(new[0])
        case "Lt" | "Lte":
            return int(old[0]) <= int(new[0])
        case _:
            return set(new) <= set(old)
