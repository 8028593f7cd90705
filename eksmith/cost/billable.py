"""What AWS bills for, whether it was read from a configuration or from Terraform's resources."""

from dataclasses import dataclass, field
from typing import Literal

from constructs_lib.config import Identity


@dataclass(frozen=True, order=True)
class NotPriced:
    what: str
    why: str
    inputs: str = field(default="", repr=False)
    """The thing's settings. They are never shown. A plan compares them to see that an unpriced cost changes."""

    def __str__(self) -> str:
        return f"{self.what}: {self.why}"


@dataclass(frozen=True)
class Counted:
    """Things with one price each. An endpoint counts once for each of its zones."""

    stack: str
    rate: Literal["nat_gateway_hour", "public_address_hour", "endpoint_hour", "kms_key_month"]
    count: int = 1


@dataclass(frozen=True)
class ControlPlane:
    stack: str
    version: str | None
    allows_extended_support: bool


@dataclass(frozen=True)
class Volume:
    type: str
    gib: float | None
    """None: as large as its snapshot."""
    iops: float | None = None
    throughput_mibps: float | None = None


@dataclass(frozen=True)
class Machine:
    """What each node pays for, apart from its instance."""

    volumes: tuple[Volume, ...]
    is_public: bool = False
    is_windows: bool = False
    has_detailed_monitoring: bool = False


@dataclass(frozen=True, kw_only=True)
class Group:
    """A node group, or a single instance."""

    stack: str
    name: str
    instance_types: tuple[str, ...]
    """On demand, EC2 tries the first one first."""
    machine: Machine
    size: int = 1
    min_size: int = 1
    max_size: int = 1
    on_demand_base: int = 0
    on_demand_percentage: int = 100
    special_pricing: str = ""
    """What it runs on, such as a Capacity Block, if the on-demand price doesn't apply to that."""


RELAY = "Relay host"
RELAY_DISK = Volume("gp3", 8)
"""The size of Amazon Linux 2023's AMI."""


def special_pricing(is_capacity_block: bool, tenancy: object) -> str:
    if is_capacity_block:
        return "a Capacity Block"
    return "dedicated hardware" if tenancy in ("dedicated", "host") else ""


@dataclass(frozen=True, kw_only=True)
class Pool:
    """A Karpenter NodePool."""

    stack: str
    name: str
    instance_types: tuple[str, ...]
    """Every type that its requirements allow."""
    machine: Machine
    cpu_limit: float | None
    memory_limit: float | None
    node_limit: float | None
    replicas: int | None
    allows_on_demand: bool


@dataclass(frozen=True)
class Disk:
    """An EBS volume that is a resource of its own."""

    stack: str
    name: str
    volume: Volume


Billable = Counted | ControlPlane | Group | Pool | Disk | NotPriced


@dataclass(frozen=True)
class Place:
    """A region, and the identity that asks AWS for its prices."""

    region: str
    identity: Identity


Inventory = dict[Place, list[Billable]]
