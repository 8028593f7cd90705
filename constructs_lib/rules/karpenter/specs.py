"""The `spec`, object labels and annotations of node classes and node pools. Source: Karpenter's CRDs."""

from collections.abc import Iterator
from typing import Any

from constructs_lib.config.findings import KeyPath, Rule, quoted
from constructs_lib.config.karpenter import KarpenterConfig, NodeClassConfig, NodePoolConfig
from constructs_lib.config.scalars import is_token
from constructs_lib.config.specs import laid_over
from constructs_lib.config.values import table_at, value_at
from constructs_lib.facts.karpenter_specs import VERSION
from constructs_lib.names import CLUSTER_TAG
from constructs_lib.node_os import os_of
from constructs_lib.reader.suggestions import nearest
from constructs_lib.rules.engine import Problem, checks, rule
from constructs_lib.rules.karpenter.spec_shape import misfits, schema_of, unknown_fields
from constructs_lib.rules.karpenter.spec_view import links_of, removes, written_value
from constructs_lib.rules.nodes.labels import (
    INVALID_LABEL,
    KEY_FORM,
    VALUE_FORM,
    is_label_key,
    is_label_value,
)

Section = NodeClassConfig | NodePoolConfig

INVALID = Rule(
    code="spec-invalid",
    severity="error",
    summary="After `spec` is merged in, a node class or node pool must be valid for Karpenter's CRD.",
    later="the API server would refuse the EC2NodeClass or NodePool",
)

_REQUIRED = {
    NodeClassConfig: ["amiSelectorTerms", "securityGroupSelectorTerms", "subnetSelectorTerms"],
    NodePoolConfig: [
        "template.spec.requirements",
        *(f"template.spec.nodeClassRef.{name}" for name in ("group", "kind", "name")),
    ],
}
_ALONE_IN_A_TERM = {
    "amiSelectorTerms": ("id", "alias"),
    "securityGroupSelectorTerms": ("id", "name"),
    "subnetSelectorTerms": ("id",),
    "capacityReservationSelectorTerms": ("id",),
}
_NEEDED_FOR_ACCESS = {
    "userData": ("eksmith's user data, which installs SSH keys and Instance Connect", "user_data"),
    "securityGroupSelectorTerms": (
        "the node security group, which allows SSH and traffic from the control plane",
        "security_groups",
    ),
    "subnetSelectorTerms": (
        "the subnets from which nodes can reach Session Manager and the Kubernetes API",
        "subnets or zones",
    ),
    "role": ("the IAM role that lets nodes join the cluster and use Session Manager", "role"),
    "instanceProfile": ("the IAM role that lets nodes join the cluster and use Session Manager", "role"),
}
_SET_BY_HELM = ("app.kubernetes.io/managed-by", "meta.helm.sh/release-name", "meta.helm.sh/release-namespace")


def _at(path: KeyPath, message: str, fix: str, later: str | None = None) -> Problem:
    return Problem(("spec", *path), message, fix, later)


def _well_shaped(section: Section) -> dict[str, Any]:
    """`spec` without its nulls. Empty if a field is invalid, which `wrong_shape` reports."""
    return {} if any(misfits(section.spec, schema_of(section))) else laid_over(None, section.spec)


def _has_alias(node_class: NodeClassConfig) -> bool:
    terms = _well_shaped(node_class).get("amiSelectorTerms")
    if terms:
        return any("alias" in term for term in terms)
    return os_of(node_class).amis.has_karpenter_alias and not node_class.has_custom_ami


@checks(INVALID)
def wrong_shape(section: Section) -> Iterator[Problem]:
    for misfit in misfits(section.spec, schema_of(section)):
        yield _at(misfit.path, f"this must be {misfit.expected}", "correct the value, or remove the field")
    kind = NodeClassConfig if isinstance(section, NodeClassConfig) else NodePoolConfig
    required = list(_REQUIRED[kind])
    if section.spec.get("disruption"):  # the CRD has a default only for the whole of it
        required.append("disruption.consolidateAfter")
    if isinstance(section, NodeClassConfig) and not _has_alias(section):
        required.append("amiFamily")
    for field in required:
        if removes(section.spec, path := tuple(field.split("."))):
            yield _at(
                path, f"null removes {field}, which Karpenter requires", "remove the null, or give a value"
            )


@checks(INVALID)
def class_conflicts(node_class: NodeClassConfig) -> Iterator[Problem]:
    spec = _well_shaped(node_class)
    has_role = bool(spec.get("role"))
    if has_role == bool(spec.get("instanceProfile")) and (
        has_role or removes(node_class.spec, ("instanceProfile",))
    ):
        yield _at(
            ("instanceProfile",),
            "an EC2NodeClass needs exactly one of role and instanceProfile",
            "set one of the two, and remove the other",
        )
    for field, alone in _ALONE_IN_A_TERM.items():
        for index, term in enumerate(terms := spec.get(field, [])):
            if term.keys() <= {"owner", "ownerID"}:
                yield _at(
                    (field, index), "this selector term doesn't say what to select", "give it an id or tags"
                )
            if not all(key and value for key, value in term.get("tags", {}).items()):
                fix = "fill it in; to match any value, write '*'"
                yield _at((field, index, "tags"), "a tag's key or value is empty", fix)
            for name in (name for name in alone if name in term):
                if len(term) > 1 or (name == "alias" and len(terms) > 1):
                    others = "fields or other terms" if name == "alias" else "fields in one selector term"
                    yield _at(
                        (field, index, name),
                        f"{name} can't be combined with other {others}",
                        f"keep either {name} or the others",
                    )
    mappings = spec.get("blockDeviceMappings", [])
    for index, mapping in enumerate(mappings):
        if "ebs" in mapping and not mapping["ebs"].keys() & {"volumeSize", "snapshotID"}:
            yield _at(
                ("blockDeviceMappings", index),
                "this volume has no size",
                "set ebs.volumeSize or ebs.snapshotID",
            )
        if "volumeInitializationRate" in (ebs := mapping.get("ebs", {})) and "snapshotID" not in ebs:
            message = "volumeInitializationRate applies only to a volume that is created from a snapshot"
            yield _at(("blockDeviceMappings", index), message, "set ebs.snapshotID, or remove the rate")
    if sum(bool(mapping.get("rootVolume")) for mapping in mappings) > 1:
        yield _at(
            ("blockDeviceMappings",), "more than one disk has rootVolume: true", "set it on only one disk"
        )
    if "placementGroupSelector" in spec and len(spec["placementGroupSelector"].keys() & {"id", "name"}) != 1:
        yield _at(
            ("placementGroupSelector",),
            "the selector needs exactly one of id and name",
            "set one of the two, and remove the other",
        )


@checks(INVALID)
def network_conflicts(node_class: NodeClassConfig) -> Iterator[Problem]:
    spec = _well_shaped(node_class)
    if spec.get("connectionTracking") == {}:
        yield _at(("connectionTracking",), "connectionTracking sets no timeout", "set one, or remove it")
    interfaces = [
        (each["networkCardIndex"], each["deviceIndex"], each["interfaceType"])
        for each in spec.get("networkInterfaces", [])
    ]
    if any(is_token(str(value)) for each in interfaces for value in each):
        return
    if interfaces and (0, 0, "interface") not in interfaces:
        fix = "add {networkCardIndex: 0, deviceIndex: 0, interfaceType: interface}"
        yield _at(("networkInterfaces",), "the list has no primary network interface", fix)
    if len({(card, device) for card, device, _ in interfaces}) < len(interfaces):
        message = "two network interfaces have the same networkCardIndex and deviceIndex"
        yield _at(("networkInterfaces",), message, "give each its own pair of indexes")
    efa_cards = [card for card, _, kind in interfaces if kind == "efa-only"]
    if len(set(efa_cards)) < len(efa_cards):
        message = "a network card can have only one efa-only interface"
        yield _at(("networkInterfaces",), message, "give each its own networkCardIndex")


@checks(INVALID)
def other_family(node_class: NodeClassConfig) -> Iterator[Problem]:
    """eksmith writes the disks and the user data for `os`, so `spec` can't choose another AMI family."""
    spec, ours = _well_shaped(node_class), os_of(node_class).amis
    named: dict[KeyPath, str] = {("amiFamily",): spec["amiFamily"]} if "amiFamily" in spec else {}
    for index, term in enumerate(spec.get("amiSelectorTerms", []) if ours.is_published else []):
        if "alias" in term:
            named["amiSelectorTerms", index, "alias"] = term["alias"].partition("@")[0]
    for path, family in named.items():
        if family.lower() != ours.karpenter_family.lower() and not is_token(family):
            later = "nodes would get the disks and the user data of the wrong operating system"
            yield _at(
                path,
                f"this AMI family is {family}, but the node class has os: {node_class.os}",
                f"set os: {family.lower()} on the node class",
                later,
            )


@checks(INVALID)
def pool_conflicts(pool: NodePoolConfig) -> Iterator[Problem]:
    spec = _well_shaped(pool)
    if "replicas" in spec and (pool.weight or pool.limits.keys() - {"nodes"}):
        message = "a node pool with replicas can't have a weight, or any limit except limits.nodes"
        yield _at(("replicas",), message, "remove the weight and the other limits, or remove replicas")
    reference = ("template", "spec", "nodeClassRef")
    if value_at(spec, (*reference, "name")) not in (None, pool.node_class):
        fix = "remove this field, and name the node class in the pool's node_class"
        later = "the node pool could be created before its node class, or deleted after it"
        yield _at(
            (*reference, "name"),
            f"this differs from the pool's node_class, which is {pool.node_class}",
            fix,
            later,
        )
    for field, ours in (("group", "karpenter.k8s.aws"), ("kind", "EC2NodeClass")):
        if value_at(spec, (*reference, field)) not in (None, ours):
            fix = "remove this field; to use another kind of node class, deploy the NodePool with `manifests`"
            later = "the node pool would launch no nodes"
            yield _at(
                (*reference, field),
                f"this must be {ours}, because eksmith's node pools use only EC2NodeClasses",
                fix,
                later,
            )


@rule(
    "spec-unknown-field",
    "warning",
    f"Each field of `spec` should be one that Karpenter {VERSION} has.",
    later="the deploy would fail at this object, unless the cluster's CRD has the field",
)
def unknown_field(section: Section) -> Iterator[Problem]:
    for path, known in unknown_fields(section.spec, schema_of(section)):
        guess = nearest(name := str(path[-1]), known)
        fix = (
            f"did you mean {guess}?"
            if guess
            else "remove it; if your Karpenter has it, suppress this warning"
        )
        yield _at(path, f"Karpenter {VERSION} has no field {quoted(name)} here", fix)


@rule(
    "spec-loses-access",
    "warning",
    (
        "A node class's `spec` shouldn't replace the user data, role, subnets or security group "
        "that give access to its nodes."
    ),
    later="`eksmith ssh` might not reach these nodes, and they might not join the cluster",
)
def loses_access(node_class: NodeClassConfig) -> Iterator[Problem]:
    spec = node_class.spec
    for field, (what, key) in _NEEDED_FOR_ACCESS.items():
        if field in spec and (spec[field] is not None or field == "userData"):
            yield _at(
                (field,),
                f"this replaces {what}",
                f"set {key} on the node class instead, or suppress this warning",
            )
    if table_at(spec, ("metadataOptions",)).get("httpEndpoint") == "disabled":
        message = (
            "this turns off the instance metadata service, from which the SSM agent and the kubelet get "
            "credentials"
        )
        yield _at(("metadataOptions", "httpEndpoint"), message, "remove httpEndpoint")
    if removes(spec, ("tags",)) or CLUSTER_TAG in table_at(spec, ("tags",)):
        message = f"this changes or removes the tag {CLUSTER_TAG}, which the operators' IAM policy requires on a node"
        yield _at(("tags",), message, "don't set that tag, and don't set tags to null")


@rule(
    "spec-disk-unencrypted",
    "warning",
    "Each disk in a node class's `spec` should be encrypted.",
    later="the disk would be unencrypted, unless the account has EBS encryption by default",
)
def unencrypted(node_class: NodeClassConfig) -> Iterator[Problem]:
    for index, mapping in enumerate(_well_shaped(node_class).get("blockDeviceMappings", [])):
        if "ebs" in mapping and not mapping["ebs"].get("encrypted"):
            message = (
                "this disk isn't set to be encrypted, and eksmith's encryption and disk_kms_key don't apply "
                "to disks in spec"
            )
            yield _at(
                ("blockDeviceMappings", index, "ebs"),
                message,
                "add encrypted: true, and kmsKeyID if you use your own KMS key",
            )


@rule(
    "static-pool-not-enabled",
    "warning",
    "A node pool should set `spec.replicas` only if Karpenter's feature gate for static capacity is on.",
    later="Karpenter wouldn't keep that number of nodes",
)
def static_pool_not_enabled(karpenter: KarpenterConfig) -> Iterator[Problem]:
    gate = value_at(karpenter.values, ("settings", "featureGates", "staticCapacity"))
    if karpenter.is_installed and str(gate).lower() != "true":
        for name in (name for name, pool in karpenter.pools.items() if pool.spec.get("replicas") is not None):
            message = "replicas needs Karpenter's feature gate staticCapacity, which is off"
            fix = "set karpenter.values.settings.featureGates.staticCapacity: true"
            yield Problem(("node_pools", name, "spec", "replicas"), message, fix)


@rule(
    "spec-replaces-key",
    "warning",
    "`spec` shouldn't replace a value that another key of the same node class or node pool sets.",
    later="the key would have no effect",
    as_written=True,
)
def replaces_key(section: Section) -> Iterator[Problem]:
    for link in links_of(section) if section.spec else ():
        value = value_at(section.spec, link.path)
        if removes(section.spec, link.path) or not (value is None or isinstance(value, dict)):
            for key in (key for key in link.keys if written_value(section, key) is not None):
                message = f"spec.{link.field} overrides this key"
                yield Problem(
                    tuple(key.split(".")),
                    message,
                    "set the value in only one of the two places; lists aren't merged",
                )


@checks(INVALID_LABEL)
def invalid_metadata(section: Section) -> Iterator[Problem]:
    for field in ("object_labels", "object_annotations"):
        for key, value in getattr(section, field).items():
            if not is_label_key(key):
                yield Problem((field, key), f"{quoted(key)} is not a valid label or annotation key", KEY_FORM)
            elif key in _SET_BY_HELM:
                yield Problem(
                    (field, key),
                    "Helm sets this key on every object that it installs",
                    "remove it",
                    "Helm would overwrite it",
                )
            elif field == "object_labels" and not is_label_value(value):
                yield Problem((field, key), f"{quoted(value)} is not a valid label value", VALUE_FORM)
