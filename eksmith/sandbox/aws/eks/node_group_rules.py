"""What EKS refuses in a managed node group's own settings."""

import re
from collections.abc import Sequence

from eksmith.sandbox.aws.call import Call, Document
from eksmith.sandbox.aws.eks import references
from eksmith.sandbox.aws.eks.errors import invalid_parameter
from eksmith.sandbox.aws.node_images import find_family

_RESERVED_LABEL = re.compile(r"(.+\.)?(kubernetes\.io|k8s\.io|eks\.amazonaws\.com)/")
# The kubelet may set these on its own node.
_ALLOWED_LABEL = re.compile(r"(.+\.)?(node|kubelet)\.kubernetes\.io/")
_NAME = re.compile(r"[0-9A-Za-z][A-Za-z0-9_-]{0,62}")
_MAX_TAINTS = 50
_MAX_INSTANCE_TYPES = 20


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise invalid_parameter(f"The node group name {name} must match {_NAME.pattern}.")


def check_subnets(call: Call, subnet_ids: Sequence[str], vpc_id: str) -> None:
    for subnet in references.find_subnets(call, subnet_ids, vpc_id):
        if references.is_public(call, subnet) and not subnet.map_public_ip_on_launch:
            raise invalid_parameter(f"The public subnet {subnet.id} must assign public addresses.")


def check_settings(group: Document) -> None:
    scaling = group["scalingConfig"]
    if not scaling["minSize"] <= scaling["desiredSize"] <= scaling["maxSize"]:
        sizes = "{minSize}, {desiredSize} and {maxSize}".format(**scaling)
        raise invalid_parameter(f"The minimum, desired and maximum sizes must be in order, not {sizes}.")
    if {"maxUnavailable", "maxUnavailablePercentage"} <= group["updateConfig"].keys():
        raise invalid_parameter("Give maxUnavailable or maxUnavailablePercentage, not both.")
    if group["updateConfig"].get("maxUnavailable", 1) > 100:
        raise invalid_parameter("maxUnavailable must be at most 100.")
    for key in group["labels"]:
        if _RESERVED_LABEL.match(key) and not _ALLOWED_LABEL.match(key):
            raise invalid_parameter(f"The label {key} starts with a reserved prefix.")
    if len(group["taints"]) > _MAX_TAINTS:
        raise invalid_parameter(f"A node group can have at most {_MAX_TAINTS} taints.")
    if not all(taint.get("key") and taint.get("effect") for taint in group["taints"]):
        raise invalid_parameter("Each taint needs a key and an effect.")
    if len(group.get("instanceTypes", [])) > _MAX_INSTANCE_TYPES:
        raise invalid_parameter(f"A node group can have at most {_MAX_INSTANCE_TYPES} instance types.")


def resolve_release(ami_type: str, version: str, requested: str | None) -> str:
    """The release version that the nodes will run: the latest, unless one is requested."""
    family = find_family(ami_type, version)
    if family is None:
        raise invalid_parameter(f"The AMI type {ami_type} has no image for Kubernetes {version}.")
    if requested and not family.accepts(requested):
        raise invalid_parameter(f"{requested} is not a release of {ami_type} for Kubernetes {version}.")
    return requested or family.release_version(family.latest_release)
