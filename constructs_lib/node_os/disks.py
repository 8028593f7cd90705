"""The EBS volumes of a node group or a node class."""

from collections.abc import Iterator
from dataclasses import dataclass

from constructs_lib.config.findings import KeyPath
from constructs_lib.config.nodes import MachineConfig
from constructs_lib.node_os import os_of
from constructs_lib.node_os.machines import root_device_of


@dataclass(frozen=True)
class Disk:
    device: str
    gib: int | None
    type: str = "gp3"
    iops: int | None = None
    throughput_mibps: int | None = None
    kms_key: str | None = None
    snapshot_id: str | None = None
    delete_on_termination: bool = True
    holds_pods: bool = False
    """Whether it is the disk of `disk_gib`, with images and pods' data."""


def disks_of(machine: MachineConfig, shared_key: str | None = None) -> list[Disk]:
    """`shared_key` encrypts those that have no key of their own."""
    layout, key = os_of(machine).disks, machine.disk_kms_key or shared_key
    disks = [
        Disk(
            layout.data_device or root_device_of(machine),
            machine.disk_gib,
            machine.disk_type,
            machine.disk_iops,
            machine.disk_throughput_mibps,
            key,
            machine.disk_snapshot_id,
            holds_pods=True,
        )
    ]
    if layout.data_device and machine.root_device not in machine.volumes:
        disks.insert(0, Disk(machine.root_device, layout.root_gib, kms_key=key))
    # In one order, so that reordering the file rolls no node.
    return disks + [
        Disk(
            device,
            each.size_gib,
            each.type,
            each.iops,
            each.throughput_mibps,
            each.kms_key or key,
            each.snapshot_id,
            each.delete_on_termination,
        )
        for device, each in sorted(machine.volumes.items())
    ]


def own_keys(machine: MachineConfig) -> Iterator[tuple[KeyPath, str]]:
    """The KMS keys in its own settings, each with the path of its setting."""
    if machine.disk_kms_key:
        yield ("disk_kms_key",), machine.disk_kms_key
    for device, volume in sorted(machine.volumes.items()):
        if volume.kms_key:
            yield ("volumes", device, "kms_key"), volume.kms_key
