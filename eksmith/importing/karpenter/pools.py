"""Converts a NodePool to the settings of a node pool."""

from constructs_lib.config.karpenter import NodePoolConfig, RequirementConfig
from constructs_lib.config.requirements import (
    ARCHITECTURE,
    CAPACITY_TYPE,
    INSTANCE_TYPE,
    KUBERNETES_ARCHITECTURES,
    requirements_of,
)
from constructs_lib.config.values import overlay, table_at
from constructs_lib.facts.karpenter_specs import NODE_POOL, Schema
from constructs_lib.rules.karpenter.spec_keys import POOL_LINKS, Settings, fits
from eksmith.importing.karpenter.keys import mark_replaced, moved_to_keys, shortened, take
from eksmith.importing.karpenter.objects import READ_BY_CALLER, Original, read_fields
from eksmith.importing.result import Result

_KEYS_OF_LABELS = {
    CAPACITY_TYPE: ("capacity_types", {"on-demand": "on_demand"}),
    ARCHITECTURE: ("architectures", {theirs: ours for ours, theirs in KUBERNETES_ARCHITECTURES.items()}),
    INSTANCE_TYPE: ("instance_types", {}),
}
_FAMILY_LABELS = ("karpenter.k8s.aws/instance-category", "karpenter.k8s.aws/instance-generation")


def pool_settings(pool: Original, result: Result) -> Settings | None:
    reference = pool.spec["template"]["spec"]["nodeClassRef"]
    written = [reference[key].text() for key in ("group", "apiVersion")]
    group = (written[0] or written[1] or "").partition("/")[0]
    if group not in ("", "karpenter.k8s.aws") or reference["kind"].text() not in (None, "EC2NodeClass"):
        is_auto_mode = group == "eks.amazonaws.com"
        advice = "it is for EKS Auto Mode: set cluster.auto_mode, and " if is_auto_mode else ""
        pool.whole.refuse(f"this NodePool doesn't use an EC2NodeClass; {advice}deploy it with `manifests`")
        return None
    if not (node_class := reference["name"].text()) or reference.has_placeholder:
        pool.whole.refuse(
            "its nodeClassRef has no name, or contains a placeholder; fill it in and import again"
        )
        return None
    spec = read_fields(pool.spec, _schema(pool.is_beta))
    if pool.is_beta:
        _as_v1(spec)
    else:
        pool.spec["template"]["spec"]["kubelet"].refuse(
            "in Karpenter v1, kubelet settings go on the EC2NodeClass; move them there"
        )
    disruption = spec.setdefault("disruption", {})
    disruption.setdefault("consolidateAfter", "0s")  # Karpenter's default
    if disruption.get("budgets") == [{"nodes": "10%"}]:
        del disruption["budgets"]
    # No budget at all lifts Karpenter's 10%, which our key can't say.
    links = [link for link in POOL_LINKS if link.path[-1] != "budgets" or disruption.get("budgets")]
    settings = moved_to_keys(NodePoolConfig, links, spec)
    if "requirements" not in table_at(spec, ("template", "spec")):
        settings |= _shortest(settings.pop("requirements", []))
    mark_replaced(
        result, ("karpenter", "node_pools", pool.name), POOL_LINKS, "node_class", "default_requirements"
    )
    return shortened(NodePoolConfig, settings | pool.metadata | {"node_class": node_class, "spec": spec})


def _schema(is_beta: bool) -> Schema:
    node: Schema = {"nodeClassRef": READ_BY_CALLER, "kubelet": READ_BY_CALLER}
    disruption: Schema = {}
    if is_beta:
        disruption = {
            "expireAfter": NODE_POOL["properties"]["disruption"]["properties"]["consolidateAfter"],
            "consolidationPolicy": {"enum": ["WhenEmpty", "WhenUnderutilized"]},
        }
    template = {"properties": {"spec": {"properties": node}}}
    changes: Schema = {"properties": {"template": template, "disruption": {"properties": disruption}}}
    return overlay(NODE_POOL, changes)


def _as_v1(spec: Settings) -> None:
    if age := take(spec, ("disruption", "expireAfter")):
        spec.setdefault("template", {}).setdefault("spec", {})["expireAfter"] = age
    if table_at(spec, ("disruption",)).get("consolidationPolicy") == "WhenUnderutilized":
        del spec["disruption"]["consolidationPolicy"]  # renamed, and still the default


def _shortest(requirements: list[Settings]) -> Settings:
    """The fewest keys from which eksmith makes exactly these requirements."""
    settings: Settings = {"requirements": []}
    for each in requirements:
        key, words = _KEYS_OF_LABELS.get(each["key"], (None, {}))
        values = [words.get(value, value) for value in each.get("values", [])]
        is_plain = each["operator"] == "In" and values and "min_values" not in each
        alone = {key: values, "default_requirements": False} if key else {}
        if key and is_plain and key not in settings and fits(NodePoolConfig, alone) and _gives(alone, [each]):
            settings[key] = values
        else:
            settings["requirements"].append({k: v for k, v in each.items() if (k, v) != ("operator", "In")})
    if not _gives(settings, requirements):
        return settings | {"default_requirements": False}
    others = [each for each in settings["requirements"] if each["key"] not in _FAMILY_LABELS]
    if _gives(shorter := settings | {"requirements": others}, requirements):
        settings = shorter
    for key in ("capacity_types", "architectures"):
        if _gives(shorter := {k: v for k, v in settings.items() if k != key}, requirements):
            settings = shorter
    return settings


def _gives(settings: Settings, requirements: list[Settings]) -> bool:
    def meaning(found: list[RequirementConfig]) -> set[object]:
        return {(each.key, each.operator, frozenset(each.values), each.min_values) for each in found}

    wanted = [RequirementConfig.model_validate(each) for each in requirements]
    return meaning(requirements_of(NodePoolConfig.model_validate(settings))) == meaning(wanted)
