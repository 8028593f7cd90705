"""The EBS volumes and the instance store of a node group or node class."""

import re
from collections.abc import Iterator
from math import ceil

from constructs_lib.config.findings import KeyPath, Rule
from constructs_lib.config.karpenter import NodeClassConfig, NodePoolConfig
from constructs_lib.config.nodes import MachineConfig, NodeGroupConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.facts import ebs
from constructs_lib.facts.instance_store import lacks_nvme_disks
from constructs_lib.facts.versions import numbers
from constructs_lib.node_os import os_of
from constructs_lib.node_os.disks import Disk, disks_of
from constructs_lib.node_os.machines import ami_release_of, root_device_of
from constructs_lib.rules.engine import Problem, checks, rule

# Both are limits of the EC2NodeClass CRD.
_LARGEST_CLASS_VOLUME_GIB = 59000
_MOST_CLASS_VOLUMES = 50
_CLASS_REFUSED = "the API server would refuse the EC2NodeClass"

NO_INSTANCE_STORE = Rule(
    code="instance-store-absent",
    severity="warning",
    summary="With `instance_store`, the instance types should have NVMe disks of their own.",
    later="container images and pods' data would stay on the EBS disk",
)


def _path(disk: Disk, key: str) -> KeyPath:
    """Where the user sets this for the disk. `key` is the setting's name under `volumes`."""
    if disk.holds_pods:
        return ("disk_gib" if key == "size_gib" else f"disk_{key}",)
    return ("volumes", disk.device, key)


def _too_large_for_class(path: KeyPath) -> Problem:
    message = f"a disk of a node class can be at most {_LARGEST_CLASS_VOLUME_GIB} GiB"
    return Problem(path, message, "make the disk smaller", _CLASS_REFUSED)


def _size_problems(disk: Disk) -> Iterator[Problem]:
    least, most = ebs.LIMITS[disk.type].gib
    if disk.gib is None and not disk.snapshot_id:
        yield Problem(("volumes", disk.device), "this volume has no size", "set size_gib or snapshot_id")
    elif disk.gib and not least <= disk.gib <= most:
        message = f"{disk.type} volumes must be {least} to {most} GiB, and this one is {disk.gib}"
        yield Problem(_path(disk, "size_gib"), message, "change the size or the volume type")


def _iops_problems(disk: Disk) -> Iterator[Problem]:
    limits, at = ebs.LIMITS[disk.type], _path(disk, "iops")
    if limits.iops is None:
        if disk.iops:
            yield Problem(at, f"IOPS can't be set on {disk.type} volumes", "remove it, or use gp3")
    elif disk.iops is None:
        if not limits.free_iops:
            yield Problem(
                _path(disk, "type"), f"{disk.type} volumes need a number of provisioned IOPS", f"set {at[-1]}"
            )
    elif not limits.iops[0] <= disk.iops <= limits.iops[1]:
        message = f"{disk.type} volumes must have {limits.iops[0]} to {limits.iops[1]} IOPS"
        yield Problem(at, message, "use a number in that range")
    elif disk.gib and disk.iops > (most := max(limits.free_iops, disk.gib * limits.iops_a_gib)):
        fix = f"lower the IOPS, or make the volume at least {ceil(disk.iops / limits.iops_a_gib)} GiB"
        yield Problem(at, f"{disk.type} volumes of {disk.gib} GiB can have at most {most} IOPS", fix)


def _throughput_problems(disk: Disk) -> Iterator[Problem]:
    if not disk.throughput_mibps:
        return
    at, (least, most) = _path(disk, "throughput_mibps"), ebs.GP3_THROUGHPUT_MIBPS
    iops, needed = disk.iops or ebs.GP3_BASE_IOPS, disk.throughput_mibps * ebs.GP3_IOPS_FOR_A_MIBPS
    if disk.type != "gp3":
        yield Problem(at, f"throughput can't be set on {disk.type} volumes", "remove it, or use gp3")
    elif not least <= disk.throughput_mibps <= most:
        yield Problem(
            at,
            f"the throughput of a gp3 volume must be {least} to {most} MiB/s",
            "use a number in that range",
        )
    elif iops < needed:
        message = (
            f"a gp3 volume with {iops} IOPS can have a throughput of at most "
            f"{iops // ebs.GP3_IOPS_FOR_A_MIBPS} MiB/s"
        )
        yield Problem(
            at, message, f"lower the throughput, or set {_path(disk, 'iops')[-1]} to {needed} or more"
        )


@rule(
    "disk-limits",
    "error",
    "A volume's size, IOPS and throughput must be within what EBS allows for its type.",
    later="EC2 would refuse the volume, so no node would launch",
)
def limits(machine: MachineConfig) -> Iterator[Problem]:
    for disk in disks_of(machine):
        yield from (*_size_problems(disk), *_iops_problems(disk), *_throughput_problems(disk))
    if isinstance(machine, NodeClassConfig):
        for device, volume in machine.volumes.items():
            if (volume.size_gib or 0) > _LARGEST_CLASS_VOLUME_GIB:
                yield _too_large_for_class(("volumes", device, "size_gib"))
        if len(disks_of(machine)) > _MOST_CLASS_VOLUMES:
            yield Problem(
                ("volumes",),
                f"a node class can have at most {_MOST_CLASS_VOLUMES} disks",
                "remove some volumes",
                _CLASS_REFUSED,
            )


@rule(
    "volume-device",
    "error",
    "Each entry of `volumes` must use a different device, which can't be that of the main disk.",
    later="EC2 would refuse the block device mapping, or two settings would apply to the same disk",
)
def devices(machine: MachineConfig) -> Iterator[Problem]:
    taken: dict[str, Disk] = {}
    for disk in disks_of(machine):
        # To EC2, /dev/sdb, xvdb and /dev/xvdb1 are one device.
        first = taken.setdefault(re.sub(r"^(/dev/)?(sd|xvd)|\d+$", "", disk.device), disk)
        if first is disk or disk.holds_pods:
            continue
        if first.holds_pods:
            fix = (
                "set the main disk with disk_gib and the other disk_ keys; for an extra volume, use a "
                "device such as /dev/xvdf"
            )
            yield Problem(("volumes", disk.device), "this device is the node's main disk", fix)
        else:
            yield Problem(
                ("volumes", disk.device),
                f"to EC2, this is the same device as {first.device}",
                "use another device name",
            )


@rule(
    "disk-device",
    "error",
    "`root_device` must be the device that the AMI boots from.",
    later="disk_gib would set the size of an unused disk, or EC2 would refuse the block device mapping",
)
def root_device(machine: MachineConfig) -> Iterator[Problem]:
    system = os_of(machine)
    if not machine.has_custom_ami and root_device_of(machine) != system.disks.root_device:
        message = f"the EKS-optimized AMI boots from {system.disks.root_device}"
        yield Problem(("root_device",), message, "remove root_device; for a custom AMI, set ami_id")
    elif machine.root_device == system.disks.data_device:
        message = f"this is {system.title}'s data disk, and not the disk that it boots from"
        yield Problem(
            ("root_device",), message, "remove root_device: disk_gib already sets the size of the data disk"
        )


@rule(
    "disk-root-volume",
    "warning",
    "A node class should set `mark_root_volume` if Karpenter can't tell which disk has pods' data.",
    later="Karpenter would launch no node for pods that request more ephemeral storage than fits in 20 GiB",
)
def root_volume(node_class: NodeClassConfig) -> Iterator[Problem]:
    """Source: aws/karpenter-provider-aws, ephemeralStorage in pkg/providers/instancetype/types.go."""
    system = os_of(node_class)
    usual = system.disks.root_device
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
    elif node_class.has_custom_ami and root_device_of(node_class) != usual:
        message = f"Karpenter looks for the root disk at {usual}, so it would assume that this one has 20 GiB"
        yield Problem(("root_device",), message, fix)


@rule(
    "disk-size",
    "error",
    "`disk_gib` must be at least the size of the AMI's disk, and no more than Karpenter allows.",
    later="EC2 would fail with InvalidBlockDeviceMapping, because the volume is smaller than its snapshot",
)
def disk_size(machine: MachineConfig) -> Iterator[Problem]:
    least = os_of(machine).disks.snapshot_gib
    if not machine.has_custom_ami and machine.disk_gib < least:
        message = f"{machine.disk_gib} GiB is smaller than the AMI's own disk, which has {least} GiB"
        yield Problem(("disk_gib",), message, f"use {least} or more")
    elif isinstance(machine, NodeClassConfig) and machine.disk_gib > _LARGEST_CLASS_VOLUME_GIB:
        yield _too_large_for_class(("disk_gib",))


@rule(
    "volume-kept",
    "warning",
    "A node's volumes should be deleted with it.",
    later="each node that is replaced would leave a volume that nothing uses and AWS charges for",
)
def kept(machine: MachineConfig) -> Iterator[Problem]:
    for device, volume in machine.volumes.items():
        if not volume.delete_on_termination:
            fix = "remove delete_on_termination, and put data that must outlive a node in a PersistentVolume"
            yield Problem(
                ("volumes", device, "delete_on_termination"),
                "this volume is kept when its node is deleted, and no new node reuses it",
                fix,
            )


@rule(
    "machine-setting-unsupported",
    "error",
    (
        "`instance_store`, `disk_snapshot_id` and `admin_container` need an operating system that"
        " supports them."
    ),
    later="the key would have no effect, or the node would not boot",
)
def unsupported(machine: MachineConfig) -> Iterator[Problem]:
    system, release = os_of(machine), ami_release_of(machine)
    first = system.disks.first_raid0_release
    # With os: custom, the user's own user data builds the array.
    if machine.instance_store and not first and system.amis.is_published:
        yield Problem(
            ("instance_store",),
            f"{system.title} can't combine instance store disks into a RAID array",
            "remove instance_store",
        )
    elif (
        machine.instance_store
        and first
        and re.fullmatch(r"v[\d.]+", release)
        and numbers(release) < numbers(first)
    ):
        message = f"instance_store needs {system.title} {first} or later"
        yield Problem(("instance_store",), message, f"raise ami_version to {first} or later")
    if machine.disk_snapshot_id and not system.disks.data_device:
        message = f"{system.title} boots from the main disk, so that disk's snapshot must be the AMI's"
        yield Problem(
            ("disk_snapshot_id",),
            message,
            "attach the snapshot as an extra disk under `volumes`, or build a custom AMI",
        )
    if machine.admin_container and not system.admin_container:
        yield Problem(
            ("admin_container",), f"{system.title} has no admin container", "remove admin_container"
        )


def _without_disks(instance_types: list[str], consequence: str) -> Iterator[Problem]:
    for index, name in enumerate(instance_types):
        if lacks_nvme_disks(name):
            fix = "use an instance type that has one, such as m6id.large, or remove instance_store"
            yield Problem(("instance_types", index), f"{name} has no NVMe instance store{consequence}", fix)


@checks(NO_INSTANCE_STORE)
def group_types(group: NodeGroupConfig) -> Iterator[Problem]:
    if group.instance_store:
        yield from _without_disks(group.instance_types, "")


@checks(NO_INSTANCE_STORE)
def pool_types(pool: NodePoolConfig, platform: PlatformConfig) -> Iterator[Problem]:
    node_class = platform.karpenter.classes.get(pool.node_class)
    if node_class and node_class.instance_store:
        yield from _without_disks(pool.instance_types, f", which the node class {pool.node_class} asks for")
