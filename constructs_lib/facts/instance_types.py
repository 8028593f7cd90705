"""What is known about EC2 instance types."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Literal, cast

from constructs_lib.facts.table_files import table_lines

Architecture = Literal["x86_64", "arm64"]
Accelerator = Literal["none", "nvidia", "neuron"]
"""The drivers that an EKS AMI can have. None has AMD's, so g4ad counts as `none`."""

# Source: NVIDIA's driver support matrix. These have Kepler GPUs, whose last driver is 470.
TOO_OLD_FOR_NVIDIA_DRIVER = ("g2", "p2")
# Source: `Hypervisor` in EC2's DescribeInstanceTypes. AWS adds no more of these.
_XEN_FAMILIES = re.compile(r"c[134]|cc2|cr1|d2|f1|g2|g3s?|hs?1|i[23]|m[1-4]|p[23]|r[34]|t[12]|x1e?")


@dataclass(frozen=True)
class Hardware:
    """What an AMI must match."""

    architecture: Architecture
    accelerator: Accelerator

    @property
    def eks_architecture(self) -> str:
        """As EKS writes it in an AMI type."""
        return "ARM_64" if self.architecture == "arm64" else "x86_64"


@dataclass(frozen=True)
class Capacity:
    cpus: int
    memory_mib: int
    interfaces: int
    addresses_per_interface: int

    @property
    def max_pods(self) -> int:
        """With the VPC CNI's defaults: one pod for each secondary address, and two on the host's network."""
        return self.interfaces * (self.addresses_per_interface - 1) + 2

    @property
    def most_pods_advised(self) -> int:
        """The most pods that EKS allows on a managed node group's node."""
        return 110 if self.cpus < 30 else 250


@cache
def _rows() -> dict[str, list[str]]:
    return {name: rest for name, *rest in (line.split(",") for line in table_lines("instance_types.csv"))}


@cache
def _families() -> dict[str, Hardware]:
    return {
        name.partition(".")[0]: Hardware(cast(Architecture, row[0]), cast(Accelerator, row[1]))
        for name, row in _rows().items()
    }


def known_instance_types() -> list[str]:
    return list(_rows())


def hardware_of(instance_type: str) -> Hardware | None:
    """All sizes of a family have the same. None for a family that is newer than the table."""
    return _families().get(instance_type.partition(".")[0])


def is_later_family(instance_type: str) -> bool:
    """Whether an earlier release of eksmith didn't know this family, and so asked for its `architecture`."""
    return instance_type.partition(".")[0] in table_lines("later_instance_families.txt")


def capacity_of(instance_type: str) -> Capacity | None:
    row = _rows().get(instance_type)
    return Capacity(*map(int, row[2:])) if row else None


def is_nitro(instance_type: str) -> bool:
    family, _, size = instance_type.partition(".")
    return not _XEN_FAMILIES.fullmatch(family) or size == "metal"


def has_trunk_interface(instance_type: str) -> bool:
    """Whether its pods can have security groups of their own."""
    return is_nitro(instance_type) and not re.match(r"t\d", instance_type)
