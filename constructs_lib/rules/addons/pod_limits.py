"""The pod limits that prefix delegation, `network.pod_cidr` and IPv6 need. The stacks and the rules both use this.

A node calculates its pod limit from its network interfaces, and ignores the VPC CNI's settings. So eksmith sets
the limit, unless the file does. A feature that is turned on only in the values of vpc-cni gets no limit from here,
since that would roll the nodes of existing clusters.
"""

from typing import TypeVar

from constructs_lib.catalog import vpc_cni
from constructs_lib.config.karpenter import (
    KarpenterConfig,
    NodeClassConfig,
    NodePoolConfig,
    RequirementConfig,
)
from constructs_lib.config.nodes import NodeGroupConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.values import overlay
from constructs_lib.facts.instance_types import capacity_of, has_trunk_interface, is_nitro
from constructs_lib.node_os import os_of
from constructs_lib.node_os.kubelet import configuration_of
from constructs_lib.node_os.machines import own_user_data

Machine = TypeVar("Machine", NodeGroupConfig, NodeClassConfig)

HYPERVISOR = "karpenter.k8s.aws/instance-hypervisor"
_USUAL_LIMIT = 110
_ADDRESSES_A_PREFIX = 16
_ON_THE_HOST = 2


def _is_asked_for(platform: PlatformConfig) -> bool:
    if platform.cluster.ip_family == "ipv6":
        return platform.cluster.existing or vpc_cni.ENTRY.name in platform.enabled_addons
    variables = vpc_cni.keys_that_set(platform.network).keys() - {vpc_cni.POD_SECURITY_GROUPS}
    return any(vpc_cni.is_on(vpc_cni.values_in(platform), each) for each in variables)


def has_prefixes(platform: PlatformConfig) -> bool:
    return platform.cluster.ip_family == "ipv6" or vpc_cni.delegates_prefixes(vpc_cni.values_in(platform))


def _limit_of(platform: PlatformConfig, instance_type: str) -> int | None:
    """None for a type that the table lacks, unless prefixes make its interfaces matter little."""
    if (capacity := capacity_of(instance_type)) is None:
        return _USUAL_LIMIT if has_prefixes(platform) else None
    if platform.cluster.ip_family == "ipv6":
        return capacity.most_pods_advised
    values = vpc_cni.values_in(platform)
    has_trunk = vpc_cni.is_on(values, vpc_cni.POD_SECURITY_GROUPS) and has_trunk_interface(instance_type)
    interfaces = max(capacity.interfaces - vpc_cni.is_on(values, vpc_cni.CUSTOM_NETWORKING) - has_trunk, 0)
    each = _ADDRESSES_A_PREFIX if has_prefixes(platform) and is_nitro(instance_type) else 1
    addresses = interfaces * (capacity.addresses_per_interface - 1) * each
    return min(addresses + _ON_THE_HOST, capacity.most_pods_advised)


def _can_have_limit(machine: NodeGroupConfig | NodeClassConfig) -> bool:
    """Windows gets its addresses from EKS's own controller, and a custom system's user data isn't ours."""
    system = os_of(machine)
    return system.kubernetes_os == "linux" and system.amis.is_published


def pod_limit(platform: PlatformConfig, machine: NodeGroupConfig | NodeClassConfig) -> int | None:
    """The limit that eksmith gives these nodes. None where it gives none."""
    if not (_is_asked_for(platform) and _can_have_limit(machine)) or "maxPods" in configuration_of(
        machine.kubelet
    ):
        return None
    if isinstance(machine, NodeClassConfig):
        # Without prefixes Karpenter counts each type's addresses itself, less `reservedENIs`.
        return _USUAL_LIMIT if has_prefixes(platform) else None
    system = os_of(machine)
    if system.max_pods(own_user_data(machine)) is not None:
        return None
    if system.refused_kubelet_fields(["maxPods"], joins_by_itself=machine.joins_by_itself):
        return None  # EKS then sets it, and follows the CNI's settings.
    limits = [_limit_of(platform, name) for name in machine.instance_types]
    return min(filter(None, limits)) if limits and all(limits) else None


def with_pod_limit(platform: PlatformConfig, machine: Machine) -> Machine:
    if (limit := pod_limit(platform, machine)) is None:
        return machine
    return machine.model_copy(update={"kubelet": machine.kubelet.model_copy(update={"max_pods": limit})})


def without_xen(platform: PlatformConfig, pool: NodePoolConfig) -> NodePoolConfig:
    """Keeps the pool to Nitro, which prefixes need. It uses `NotIn`, since a metal instance has no hypervisor."""
    node_class = platform.karpenter.classes.get(pool.node_class)
    is_chosen = pool.instance_types or any(each.key == HYPERVISOR for each in pool.requirements)
    if is_chosen or not (node_class and _is_asked_for(platform) and has_prefixes(platform)):
        return pool
    requirement = RequirementConfig(key=HYPERVISOR, operator="NotIn", values=["xen"])
    return pool.model_copy(update={"requirements": [*pool.requirements, requirement]})


def with_reserved_interfaces(platform: PlatformConfig) -> KarpenterConfig:
    """Pods get no address from the first interface in a pod range, nor from the trunk of pod security groups."""
    network, values, karpenter = platform.network, vpc_cni.values_in(platform), platform.karpenter
    if not (network.has_pod_subnets or network.pod_security_groups.enabled):
        return karpenter
    count = sum(
        vpc_cni.is_on(values, each) for each in (vpc_cni.CUSTOM_NETWORKING, vpc_cni.POD_SECURITY_GROUPS)
    )
    ours = overlay({"settings": {"reservedENIs": str(count)}}, karpenter.values)
    return karpenter.model_copy(update={"values": ours})
