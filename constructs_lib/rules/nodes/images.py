"""The operating system, AMI and disk of a group or a node class."""

import re
from collections.abc import Iterator

from constructs_lib.config.findings import Rule
from constructs_lib.config.karpenter import NodeClassConfig, NodePoolConfig
from constructs_lib.config.nodes import MachineConfig, NodeGroupConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.scalars import is_token
from constructs_lib.facts.instance_types import Hardware, hardware_of
from constructs_lib.facts.versions import minor, numbers
from constructs_lib.node_kinds import kind_of
from constructs_lib.node_os import LINUX_SYSTEMS, NodeOs, os_of
from constructs_lib.node_os.machines import ami_hardware_of, ami_release_of, root_device_of
from constructs_lib.rules.engine import Problem, checks, rule
from constructs_lib.rules.values import supported_from

# Both are limits of the EC2NodeClass CRD.
_LARGEST_CLASS_DISK_GIB = 59000
_LONGEST_ALIAS = 30

NO_IMAGE = Rule(
    code="ami-unavailable",
    severity="error",
    summary="AWS must publish an AMI for the operating system, the hardware and the Kubernetes version.",
    later="the AMI's SSM parameter would not be found, or Karpenter would launch no node",
)


def kubernetes_of(machine: MachineConfig, platform: PlatformConfig) -> str:
    held = machine.version if isinstance(machine, NodeGroupConfig) else None
    return held or platform.cluster.version


def _has_ended(system: NodeOs, kubernetes: str) -> bool:
    last = system.amis.last_kubernetes
    return last is not None and not is_token(kubernetes) and minor(kubernetes) > minor(last)


def _is_release_of(system: NodeOs, release: str) -> bool:
    fits_alias = len(f"{system.name}@{release}") <= _LONGEST_ALIAS
    return fits_alias and re.fullmatch(system.amis.release_pattern, release) is not None


def _supported(hardware: Hardware | None = None) -> str:
    """The systems to suggest."""
    return " or ".join(
        system.name
        for system in LINUX_SYSTEMS
        if not system.amis.last_kubernetes and (hardware is None or system.has_ami(hardware))
    )


@rule(
    "os-al2-retired",
    "warning",
    "Amazon Linux 2 no longer gets updates, so nodes should run another operating system.",
    later="the nodes would get no security fixes, and would hold the cluster at Kubernetes 1.32",
)
def retired(machine: MachineConfig, platform: PlatformConfig) -> Iterator[Problem]:
    system = os_of(machine)
    if system.amis.last_kubernetes and (
        machine.has_custom_ami or not _has_ended(system, kubernetes_of(machine, platform))
    ):
        yield Problem(("os",), f"{system.title} is out of support", f"move to {_supported()}")


@checks(NO_IMAGE)
def ended(machine: MachineConfig, platform: PlatformConfig) -> Iterator[Problem]:
    system = os_of(machine)
    last = system.amis.last_kubernetes
    if (
        last
        and not machine.has_custom_ami
        and _has_ended(system, version := kubernetes_of(machine, platform))
    ):
        message = f"{system.title}'s AMIs end at Kubernetes {last}, and these nodes run {version}"
        yield Problem(("os",), message, f"use {_supported()}")


def _described(hardware: Hardware) -> str:
    architecture = "Arm" if hardware.architecture == "arm64" else hardware.architecture
    return (
        architecture + {"none": "", "nvidia": " with a GPU", "neuron": " with Neuron"}[hardware.accelerator]
    )


@checks(NO_IMAGE)
def group_drivers(group: NodeGroupConfig) -> Iterator[Problem]:
    if group.has_custom_ami or not (group.architecture or any(map(hardware_of, group.instance_types))):
        return
    hardware = ami_hardware_of(group)
    if hardware == Hardware("arm64", "neuron"):
        yield Problem(("accelerator",), "no Arm AMI has Neuron drivers", "remove it")
    elif not os_of(group).has_ami(hardware):
        message = f"{os_of(group).title} has no AMI for {_described(hardware)}"
        yield Problem(("os",), message, f"use {_supported(hardware)}")


@checks(NO_IMAGE)
def pool_drivers(pool: NodePoolConfig, platform: PlatformConfig) -> Iterator[Problem]:
    node_class = platform.karpenter.classes.get(pool.node_class)
    if node_class is None or node_class.has_custom_ami:
        return
    system = os_of(node_class)
    for index, name in enumerate(pool.instance_types):
        if (hardware := hardware_of(name)) and not system.has_ami(hardware):
            message = f"{name} is {_described(hardware)}, for which the class's {system.title} has no AMI"
            yield Problem(("instance_types", index), message, f"use a class with {_supported(hardware)}")


@checks(NO_IMAGE)
def release_for_version(machine: MachineConfig, platform: PlatformConfig) -> Iterator[Problem]:
    eks_chooses = kind_of(machine).managed_by_eks and not machine.ami_version
    system, release = os_of(machine), ami_release_of(machine)
    if machine.has_custom_ami or eks_chooses or not _is_release_of(system, release):
        return
    if is_token(kubernetes := kubernetes_of(machine, platform)):
        return
    floor = system.amis.first_release_for(kubernetes)
    oldest = system.amis.oldest_kubernetes.get(release)
    default = "" if machine.ami_version else ", the default,"
    message = f"{machine.os} {release}{default} has no image for Kubernetes {kubernetes}"
    if floor and numbers(release) < numbers(floor):
        yield Problem(
            ("ami_version",), message, f"set ami_version to a release that has one: none before {floor} does"
        )
    elif oldest and minor(kubernetes) < minor(oldest):
        fix = f"move to Kubernetes {supported_from(oldest)} or later, or set ami_version to an older release"
        yield Problem(("ami_version",), message, fix)


@rule(
    "ami-version-form",
    "error",
    ("`ami_version` must have the form of its operating system's releases, such as a date or three numbers."),
    later="no such release would be found",
)
def version_form(machine: MachineConfig) -> Iterator[Problem]:
    system = os_of(machine)
    if machine.ami_version not in (None, "latest") and not _is_release_of(system, ami_release_of(machine)):
        fix = f"write it in the form {system.amis.example_release}, or change os"
        if not system.amis.can_be_pinned:
            fix = "remove it; only ami_id keeps these nodes on one AMI"
        yield Problem(("ami_version",), f"this is not a release of {machine.os}", fix)


@rule(
    "ami-version-latest",
    "warning",
    "`ami_version` should name a release instead of `latest`.",
    later="each new release would replace the nodes, untested and with no change to the file",
)
def version_latest(machine: MachineConfig) -> Iterator[Problem]:
    amis = os_of(machine).amis
    if machine.has_custom_ami or not amis.is_published:
        return
    if not amis.can_be_pinned:
        if not kind_of(machine).managed_by_eks:
            message = f"these nodes follow the newest AMI of {os_of(machine).title}, which moves every month"
            yield Problem(("os",), message, "set ami_id to keep them on one, or suppress this")
    elif machine.ami_version == "latest" and not amis.last_kubernetes:
        fix = f"name a release, such as {amis.example_release}"
        yield Problem(("ami_version",), "latest moves whenever AWS publishes an AMI", fix)


@rule(
    "ami-id-conflict",
    "error",
    "A custom AMI (`ami_id` or `ami`) can't be combined with `ami_version` or a node group's `version`.",
    later="the key would be ignored",
)
def custom_ami_conflicts(machine: MachineConfig) -> Iterator[Problem]:
    choosers = ("ami_version", "version") if isinstance(machine, NodeGroupConfig) else ("ami_version",)
    for key in choosers:
        if machine.has_custom_ami and getattr(machine, key):
            custom = "ami_id" if machine.ami_id else "ami"
            yield Problem((key,), f"{custom} already decides this", f"remove {key} or {custom}")


@rule(
    "disk-device",
    "error",
    "`root_device` must be the device that the AMI boots from.",
    later="disk_gib would size a disk that nothing uses, or EC2 would refuse the mapping",
)
def root_device(machine: MachineConfig) -> Iterator[Problem]:
    stock = os_of(machine).disks.root_device
    if not machine.has_custom_ami and root_device_of(machine) != stock:
        yield Problem(("root_device",), f"AWS's AMIs boot from {stock}", "remove it, or set ami_id")
    elif machine.root_device == os_of(machine).disks.data_device:
        yield Problem(
            ("root_device",),
            f"this is {os_of(machine).title}'s data disk",
            "remove it: disk_gib sizes that disk",
        )


@rule(
    "disk-root-volume",
    "warning",
    "Karpenter needs to know which disk of a custom AMI holds pods' data.",
    later="Karpenter would start no node for pods that ask for more ephemeral storage than 20 GiB holds",
)
def root_volume(node_class: NodeClassConfig) -> Iterator[Problem]:
    """Source: aws/karpenter-provider-aws, ephemeralStorage in pkg/providers/instancetype/types.go."""
    system = os_of(node_class)
    stock = system.disks.root_device
    if node_class.mark_root_volume or system.disks.data_device:
        return
    fix = "set mark_root_volume: true, which replaces the nodes"
    if not system.amis.is_published:
        if node_class.volumes:
            last = max(node_class.volumes)
            message = (
                f"with os: {node_class.os}, Karpenter assumes that pods' data is on the last disk, {last}"
            )
            later = "Karpenter would misjudge how much ephemeral storage a new node has"
            yield Problem(("volumes",), message, fix, later)
    elif node_class.has_custom_ami and root_device_of(node_class) != stock:
        message = f"Karpenter looks for the root disk at {stock}, so it would assume that this one has 20 GiB"
        yield Problem(("root_device",), message, fix)


@rule(
    "disk-size",
    "error",
    "A disk must be at least as large as the AMI's, and no larger than Karpenter allows.",
    later="InvalidBlockDeviceMapping: the volume is smaller than its snapshot",
)
def disk_size(machine: MachineConfig) -> Iterator[Problem]:
    least = os_of(machine).disks.snapshot_gib
    if not machine.has_custom_ami and machine.disk_gib < least:
        yield Problem(("disk_gib",), f"the AMI's own disk has {least} GiB", f"use {least} or more")
    elif isinstance(machine, NodeClassConfig) and machine.disk_gib > _LARGEST_CLASS_DISK_GIB:
        message = f"a node class takes at most {_LARGEST_CLASS_DISK_GIB} GiB"
        yield Problem(
            ("disk_gib",), message, "lower it", later="the API server would refuse the EC2NodeClass"
        )
