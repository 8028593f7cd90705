"""What each EBS volume type allows. Source: EC2's API reference, EbsBlockDevice, and the EBS user guide."""

from dataclasses import dataclass

GP3_BASE_IOPS = 3000
GP3_THROUGHPUT_MIBPS = (125, 2000)
GP3_IOPS_FOR_A_MIBPS = 4


@dataclass(frozen=True)
class Limits:
    gib: tuple[int, int]
    iops: tuple[int, int] | None = None
    """None where IOPS can't be chosen."""
    iops_a_gib: int = 0
    free_iops: int = 0
    """The IOPS that a volume of any size gets. Where this is 0, the IOPS must be given."""


LIMITS = {
    "gp2": Limits((1, 16384)),
    "gp3": Limits((1, 65536), (GP3_BASE_IOPS, 80000), 500, GP3_BASE_IOPS),
    "io1": Limits((4, 16384), (100, 64000), 50),
    "io2": Limits((4, 65536), (100, 256000), 1000),
    "sc1": Limits((125, 16384)),
    "st1": Limits((125, 16384)),
    "standard": Limits((1, 1024)),
}
