"""A Node for each node that a managed or self-managed group wants."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from moto.autoscaling.models import autoscaling_backends

from constructs_lib.node_os import SYSTEMS
from eksmith.sandbox.aws.call import STATE_LOCK, Document
from eksmith.sandbox.aws.ec2.launch_templates import user_data_of
from eksmith.sandbox.aws.eks.store import Cluster
from eksmith.sandbox.aws.node_images import FAMILIES
from eksmith.sandbox.data_plane.view import View, name_of
from eksmith.sandbox.kubernetes.node_objects import (
    WINDOWS,
    ec2_node,
    managed_labels,
    managed_taints,
    with_kubelet,
)

_MOST_NODES_A_GROUP = 20


def reconcile(view: View) -> None:
    with STATE_LOCK:
        nodes = [*_managed(view), *_self_managed(view)]
    view.keep_nodes("group", {name_of(node): node for node in nodes})


def scaling_groups(cluster: Cluster) -> list[Any]:
    ec2, tag = cluster.ec2, f"kubernetes.io/cluster/{cluster.name}"
    groups = autoscaling_backends[ec2.account_id][ec2.region_name].autoscaling_groups.values()
    return [each for each in groups if each.ec2_launch_template and tag in (t["Key"] for t in each.tags)]


def _managed(view: View) -> Iterator[Document]:
    for name, group in view.cluster.node_groups.items():
        used = group.get("launchTemplate", {})
        data = view.ec2.get_launch_template(used["id"]).get_version(used["version"]).data if used else {}
        types = group.get("instanceTypes") or [data["InstanceType"]]
        version = _version_of(view.ec2.amis.get(data.get("ImageId"))) or group["version"]
        count, labels = group["scalingConfig"]["desiredSize"], managed_labels(group)
        yield from _nodes(
            view, name, count, group["subnets"], types[0], labels, managed_taints(group), version
        )


def _self_managed(view: View) -> Iterator[Document]:
    for group in scaling_groups(view.cluster):
        version = group.ec2_launch_template.get_version(group.launch_template_version)
        user_data = user_data_of(version.data).decode()
        inputs = next(filter(None, (each.parse(user_data) for each in SYSTEMS.values())), None)
        if inputs is None:
            continue
        overrides = (group.mixed_instances_policy or {}).get("LaunchTemplate", {}).get("Overrides") or [{}]
        instance_type = overrides[0].get("InstanceType") or version.data.get("InstanceType", "m5.large")
        subnet_ids, taints = group.vpc_zone_identifier.split(","), list(map(_taint, inputs.taints))
        image = view.ec2.amis.get(version.data.get("ImageId"))
        labels = {**inputs.labels, **(WINDOWS if image and image.platform == "windows" else {})}
        kubernetes = _version_of(image) or view.cluster.version
        yield from _nodes(
            view, group.name, group.desired_capacity, subnet_ids, instance_type, labels, taints, kubernetes
        )


def _version_of(image: Any) -> str | None:
    """The Kubernetes version in the name of one of EKS's images."""
    name = image.name if image else ""
    return next((each.version for each in FAMILIES if name.startswith(each.name_prefix)), None)


def _taint(text: str) -> Document:
    pair, _, effect = text.rpartition(":")
    key, _, value = pair.partition("=")
    return {"key": key, "value": value, "effect": effect}


def _nodes(
    view: View,
    group: str,
    count: int,
    subnet_ids: Sequence[str],
    instance_type: str,
    labels: Mapping[str, str],
    taints: Sequence[Document],
    version: str,
) -> Iterator[Document]:
    """Their names follow their settings, so a change to those replaces them."""
    zones = sorted({view.ec2.get_subnet(each).availability_zone for each in subnet_ids})
    digest = hashlib.sha256(
        repr((group, zones, instance_type, labels, taints, version)).encode()
    ).hexdigest()[:6]
    stem = re.sub("[^a-z0-9]+", "-", group.lower())[:48]
    for index in range(min(count, _MOST_NODES_A_GROUP)):
        node = ec2_node(f"{stem}-{digest}-{index}", instance_type, zones[index % len(zones)], labels, taints)
        yield with_kubelet(node, version)
