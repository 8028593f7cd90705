"""What is known about the versions of EKS, Karpenter and the AWS provider."""

import re
from dataclasses import dataclass
from functools import cache

from constructs_lib.facts.table_files import table_lines

TABLE_DATE = "2026-12-25"
"""Support is judged as of this day and never by the clock, so that a file's findings don't change overnight."""
NEWEST_KARPENTER = "1.14"
PINNED_AWS_PROVIDER = "6.25.0"


@dataclass(frozen=True)
class EksRelease:
    standard_ends: str
    extended_ends: str
    least_karpenter: str


@cache
def eks_releases() -> dict[str, EksRelease]:
    rows = (line.split(",") for line in table_lines("eks_versions.csv"))
    return {version: EksRelease(*rest) for version, *rest in rows}


def numbers(version: str) -> tuple[int, ...]:
    """For comparing: `v1.19.2-eksbuild.1` is (1, 19, 2)."""
    return tuple(map(int, re.findall(r"\d{1,9}", version.partition("-")[0])))


def minor(kubernetes: str) -> int:
    return int(kubernetes.partition(".")[2])
