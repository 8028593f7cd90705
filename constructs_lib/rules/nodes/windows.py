"""Windows nodes: what they lack, and what they need of the cluster.

Source: the EKS user guide, "Deploy Windows nodes on EKS clusters".
"""

from collections.abc import Iterator

from constructs_lib.catalog import vpc_cni
from constructs_lib.config.findings import KeyPath, Rule, dotted
from constructs_lib.config.karpenter import NodePoolConfig
from constructs_lib.config.nodes import MachineConfig, NodeGroupConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.requirements import ARCHITECTURE as ARCHITECTURE_LABEL
from constructs_lib.config.requirements import KUBERNETES_ARCHITECTURES, OPERATING_SYSTEM, requirements_of
from constructs_lib.config.scalars import is_token
from constructs_lib.config.windows import windows_machines
from constructs_lib.node_os import os_of
from constructs_lib.rules.engine import Problem, checks, rule
from constructs_lib.rules.nodes.images import NO_IMAGE

_CNI_VALUES = ("addons", vpc_cni.ENTRY.name, "values")
_WITHOUT_ENHANCED_NETWORKING = ("c3", "c4", "d2", "i2", "m4", "r3")

UNSUPPORTED = Rule(
    code="windows-unsupported",
    severity="error",
    summary="Windows nodes can use only what EKS supports on Windows.",
    later="the nodes would not join, or the setting would be ignored",
)


def _first(platform: PlatformConfig) -> KeyPath | None:
    return next(iter(windows_machines(platform)), None)


@checks(NO_IMAGE)
def managed_image(group: NodeGroupConfig) -> Iterator[Problem]:
    system = os_of(group)
    if not group.is_windows or group.joins_by_itself:
        return
    if not system.amis.has_ami_type:
        yield Problem(
            ("os",),
            f"the AWS provider has no AMI type for {system.title}, so EKS can't choose this node group's AMI",
            "set ami_id or ami, or set type: self_managed",
            later="terraform validate would refuse the ami_type",
        )
    if group.ami_version == "latest":
        fix = "remove ami_version: EKS then uses the newest AMI whenever the node group is created or rolled"
        yield Problem(
            ("ami_version",),
            "a managed Windows node group can't use latest, because AWS has no SSM parameter for the newest release",
            fix,
        )


@checks(NO_IMAGE)
def pool_architecture(pool: NodePoolConfig, platform: PlatformConfig) -> Iterator[Problem]:
    node_class = platform.karpenter.classes.get(pool.node_class)
    for each in requirements_of(pool) if node_class and node_class.is_windows else ():
        lists_architectures = (each.key, each.operator) == (ARCHITECTURE_LABEL, "In")
        if lists_architectures and each.values == [KUBERNETES_ARCHITECTURES["arm64"]]:
            key = "architectures" if pool.architectures else "requirements"
            yield Problem(
                (key,),
                "the node class runs Windows, which has no AMI for Arm",
                "use x86_64, which is amd64 in a requirement",
            )


@rule(
    "pool-os",
    "warning",
    "A node pool's `kubernetes.io/os` should match the operating system of its node class.",
    later="no instance type would meet the node pool's requirements, so it would launch no nodes",
)
def pool_system(pool: NodePoolConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if (node_class := platform.karpenter.classes.get(pool.node_class)) is None:
        return
    actual = os_of(node_class).kubernetes_os
    message = f"this excludes {actual} nodes, but the node class {pool.node_class} has os: {node_class.os}"
    for index, each in enumerate(pool.requirements):
        is_plain = each.operator in ("In", "NotIn") and not any(map(is_token, each.values))
        if each.key == OPERATING_SYSTEM and is_plain and (actual in each.values) != (each.operator == "In"):
            yield Problem(("requirements", index), message, "remove it, or name another node_class")
    if pool.labels.get(OPERATING_SYSTEM, actual) != actual:
        yield Problem(("labels", OPERATING_SYSTEM), message, "remove it, or name another node_class")


@checks(UNSUPPORTED)
def linux_settings(machine: MachineConfig) -> Iterator[Problem]:
    if not machine.is_windows:
        return
    if machine.login_user != "ec2-user":
        yield Problem(
            ("login_user",),
            "login_user has no effect, because eksmith installs no SSH keys on Windows",
            "remove login_user",
        )
    if isinstance(machine, NodeGroupConfig) and machine.repair and machine.repair.enabled:
        yield Problem(("repair",), "EKS repairs only Linux nodes", "remove repair")


@checks(UNSUPPORTED)
def ipv6(machine: MachineConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if machine.is_windows and platform.cluster.ip_family == "ipv6":
        yield Problem(
            ("os",), "EKS doesn't support Windows nodes in an IPv6 cluster", "use Linux, or an IPv4 cluster"
        )


@rule(
    "windows-instance-type",
    "warning",
    "A Windows node group shouldn't use the old instance types that EKS doesn't support for Windows.",
    later="pods on such a node would have no network",
)
def instance_types(group: NodeGroupConfig) -> Iterator[Problem]:
    for index, name in enumerate(group.instance_types if group.is_windows else ()):
        if name.partition(".")[0] in _WITHOUT_ENHANCED_NETWORKING and name != "m4.16xlarge":
            message = f"EKS doesn't support Windows on {name}"
            yield Problem(("instance_types", index), message, "use a newer instance family, such as m6i")


@rule(
    "windows-ipam",
    "warning",
    "With Windows nodes, the VPC CNI's `enableWindowsIpam` should be on.",
    later="Windows pods would get no IP address, and would stay in ContainerCreating",
)
def addresses(platform: PlatformConfig) -> Iterator[Problem]:
    if (path := _first(platform)) is None:
        return
    if vpc_cni.ENTRY.name not in platform.enabled_addons:
        yield Problem(
            (*path, "os"),
            "Windows pods need Windows IPAM, and eksmith can't turn it on because it doesn't manage the vpc-cni add-on",
            f'set {vpc_cni.WINDOWS_IPAM}: "true" in the VPC CNI yourself, attach '
            f"{vpc_cni.RESOURCE_CONTROLLER_POLICY} to the cluster's IAM role, and then suppress this warning",
        )
    elif str(vpc_cni.values_in(platform).get(vpc_cni.WINDOWS_IPAM)).lower() == "false":
        message = f"Windows IPAM is turned off, but the Windows nodes of {dotted(path)} need it"
        yield Problem((*_CNI_VALUES, vpc_cni.WINDOWS_IPAM), message, "remove it: eksmith then turns it on")


@rule(
    "windows-pod-network",
    "warning",
    "Pods on Windows nodes can't use `network.pod_cidr` or security groups for pods.",
    later="Windows pods would use IP addresses from the nodes' subnets, and the nodes' security groups",
)
def pod_network(platform: PlatformConfig) -> Iterator[Problem]:
    if (path := _first(platform)) is None:
        return
    network, values = platform.network, vpc_cni.values_in(platform)
    features = {
        "separate pod subnets": network.has_pod_subnets or vpc_cni.is_on(values, vpc_cni.CUSTOM_NETWORKING),
        "security groups for pods": network.pod_security_groups.enabled
        or vpc_cni.is_on(values, vpc_cni.POD_SECURITY_GROUPS),
    }
    for feature in (name for name, is_on in features.items() if is_on):
        message = f"pods on Windows nodes can't use {feature}"
        yield Problem((*path, "os"), message, "if only Linux pods need that, suppress this warning")
