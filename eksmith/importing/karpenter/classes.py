"""Converts an EC2NodeClass to the settings of a node class."""

import re

from constructs_lib.config.karpenter import NodeClassConfig
from constructs_lib.config.values import overlay, table_at, value_at
from constructs_lib.facts.karpenter_specs import NODE_CLASS, Schema
from constructs_lib.node_os import SYSTEMS, NodeOs
from constructs_lib.rules.karpenter.spec_keys import Settings, class_links
from eksmith.importing.fields import Field
from eksmith.importing.karpenter.cluster_resources import FIELDS, role_and_network
from eksmith.importing.karpenter.keys import mark_replaced, moved_to_keys, shortened, take
from eksmith.importing.karpenter.objects import READ_BY_CALLER, Original, read_fields
from eksmith.importing.result import Result

_KARPENTER_DISK_GIB = {"linux": 20, "windows": 50}
_BETA_HOP_LIMIT = 2
_READ_HERE: Schema = {"properties": dict.fromkeys((*FIELDS, "amiFamily"), READ_BY_CALLER)}


def class_settings(node_class: Original, pools: list[Original], result: Result) -> Settings | None:
    if not (system := _system_of(node_class)):
        return None
    spec = read_fields(node_class.spec, overlay(NODE_CLASS, _READ_HERE))
    if not spec.get("amiSelectorTerms") and not system.amis.is_published:
        node_class.whole.refuse("the Custom family needs amiSelectorTerms, without placeholders")
        return None
    if node_class.is_beta:
        _as_v1(node_class, spec, system)
    _add_kubelet_of_pools(spec, pools)
    if not spec.get("amiSelectorTerms"):
        result.note(
            f"No AMI was imported for the node class {node_class.name}, so it gets eksmith's default AMI "
            f"for {system.name}."
        )
    if not system.amis.is_published:
        spec.setdefault("blockDeviceMappings", None)  # Karpenter leaves such an AMI its own disks
    _drop_usual_metadata(spec, result)
    _limit_version(system, result)
    links = class_links(system)
    settings: Settings = (
        {} if "blockDeviceMappings" in spec else {"disk_gib": _KARPENTER_DISK_GIB[system.kubernetes_os]}
    )
    for mapping in spec.get("blockDeviceMappings") or []:
        mapping.get("ebs", {}).setdefault("encrypted", True)
        result.note("Disks are encrypted unless their EC2NodeClass has `encrypted: false`.")
    settings |= moved_to_keys(NodeClassConfig, links, spec) | role_and_network(node_class, spec, result)
    if names := sorted(set(re.findall(r"\$\{[A-Z_][A-Z0-9_]*\}", settings.get("user_data", "")))):
        result.note(
            f"The user data of the node class {node_class.name} still contains {', '.join(names)}. Replace "
            "any that is a placeholder and not a shell variable."
        )
    mark_replaced(result, ("karpenter", "node_classes", node_class.name), links, "os", "user_data_file")
    return shortened(NodeClassConfig, settings | node_class.metadata | {"os": system.name, "spec": spec})


def _system_of(node_class: Original) -> NodeOs | None:
    terms = node_class.spec["amiSelectorTerms"].peek()
    alias = value_at(terms[0], ("alias",)) if isinstance(terms, list) and terms else None
    of_alias = str(alias or "").partition("@")[0]
    family = (node_class.spec["amiFamily"].text() or of_alias).lower()
    system = next((each for each in SYSTEMS.values() if each.amis.karpenter_family.lower() == family), None)
    if not family:
        node_class.whole.refuse(
            "this EC2NodeClass has no amiFamily and no AMI alias, so its operating system is unknown"
        )
    elif system is None:
        node_class.whole.refuse(f"Karpenter has no AMI family {family}; for another system, use Custom")
    elif of_alias not in ("", family) and system.amis.is_published:
        node_class.whole.refuse(
            f"its amiFamily is {family} but its AMI alias is {of_alias}, which Karpenter refuses"
        )
        return None
    return system


def _limit_version(system: NodeOs, result: Result) -> None:
    """Sets `cluster.version` if the system has no AMIs for the default. An `--into` file may be deployed, so its
    version stays.
    """
    if system.amis.last_kubernetes and not (result.into or value_at(result.settings, ("cluster", "version"))):
        result.section("cluster")["version"] = system.amis.last_kubernetes
        result.comments["cluster", "version"] = f"the last version that {system.title} has AMIs for"


def _as_v1(node_class: Original, spec: Settings, system: NodeOs) -> None:
    """Writes out the defaults that v1 changed."""
    if not node_class.spec["amiSelectorTerms"].peek():
        spec["amiSelectorTerms"] = [{"alias": f"{system.name}@latest"}]
    spec.setdefault("metadataOptions", {}).setdefault("httpPutResponseHopLimit", _BETA_HOP_LIMIT)


def _add_kubelet_of_pools(spec: Settings, pools: list[Original]) -> None:
    """v1beta1 has the kubelet's settings on the pool."""
    fields: list[Field] = [pool.spec["template"]["spec"]["kubelet"] for pool in pools]
    if not any(field and pool.is_beta for field, pool in zip(fields, pools, strict=True)):
        return
    if "kubelet" in spec or any(field.peek() != fields[0].peek() for field in fields):
        for field in fields:
            field.refuse(
                "kubelet settings go on the node class, but the pools that share this class have different "
                "ones; give each pool its own class"
            )
    else:
        for field in fields:
            spec["kubelet"] = read_fields(field, NODE_CLASS["properties"]["kubelet"]) or {}


def _drop_usual_metadata(spec: Settings, result: Result) -> None:
    """`disabled` is what the API server fills in, and an IPv6 cluster needs `enabled`."""
    is_ipv6 = any(
        value_at(each, ("cluster", "ip_family")) == "ipv6" for each in (result.settings, result.into)
    )
    options = table_at(spec, ("metadataOptions",))
    if options.get("httpEndpoint") == "enabled":
        take(spec, ("metadataOptions", "httpEndpoint"))
    if is_ipv6 or options.get("httpProtocolIPv6") == "disabled":
        take(spec, ("metadataOptions", "httpProtocolIPv6"))
