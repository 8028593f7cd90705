"""The families of EKS node images, and their releases.

The sandbox can't know every release that AWS has published, so it lists a few real ones and accepts
any other that could exist. Image ids, patch numbers and commit hashes are made up.
This module stands in for AWS, so it doesn't use `constructs_lib.node_os`. Tests compare the two.
"""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import product
from typing import Literal

from eksmith.sandbox.aws import versions

System = Literal["al2023", "al2", "bottlerocket", "windows"]

_LISTED_RELEASES: dict[System, tuple[str, ...]] = {
    "al2023": ("20260714", "20260923"),
    "al2": ("20251126",),
    "bottlerocket": ("1.64.0", "1.66.0"),
    "windows": ("2026.09.15",),
}
_LAST_AL2_VERSION = "1.32"
_FIRST_DATED_RELEASE = date(2024, 1, 1)


@dataclass(frozen=True)
class Family:
    """The images of one AMI type for one Kubernetes version."""

    ami_type: str
    system: System
    version: str
    architecture: str
    parameter_path: str
    name_prefix: str

    @property
    def listed_releases(self) -> tuple[str, ...]:
        return _LISTED_RELEASES[self.system]

    @property
    def latest_release(self) -> str:
        return self.listed_releases[-1]

    def could_have(self, release: str) -> bool:
        if self.system == "windows":
            return release in self.listed_releases
        if self.system == "bottlerocket":
            return bool(re.fullmatch(r"1\.\d\d?\.\d", release))
        try:
            day = date.fromisoformat(release)
        except ValueError:
            return False
        last = date.fromisoformat(self.latest_release)
        if self.system == "al2023":
            last = max(last, date.today())
        return release.isdigit() and _FIRST_DATED_RELEASE <= day <= last

    def release_version(self, release: str) -> str:
        """A release as a managed node group spells it."""
        if self.system == "bottlerocket":
            return f"{release}-{_digest(release)[:8]}"
        return f"{self.version}{'' if self.system == 'windows' else '.0'}-{release}"

    def accepts(self, release_version: str) -> bool:
        if self.system == "windows":
            return release_version in map(self.release_version, self.listed_releases)
        dated = rf"{re.escape(self.version)}\.\d+-(\d{{8}})"
        match = re.fullmatch(r"(.+)-[0-9a-f]{8}" if self.system == "bottlerocket" else dated, release_version)
        return bool(match and self.could_have(match[1]))

    def image_name(self, release: str) -> str:
        if self.system == "windows":
            return f"{self.name_prefix}-{release}"
        suffix = self.release_version(release) if self.system == "bottlerocket" else release
        return f"{self.name_prefix}-v{suffix}"

    def release_in(self, release_version: str) -> str:
        """The inverse of `release_version`."""
        return release_version.split("-")[0 if self.system == "bottlerocket" else -1]

    def release_of_folder(self, folder: str) -> str:
        """The release whose parameters are in this folder under `parameter_path`."""
        pinned = re.search(r"^[\d.]+" if self.system == "bottlerocket" else r"\d{8}$", folder)
        return pinned[0] if pinned else self.latest_release

    def parameters(self, release: str, image_id: str) -> dict[str, str]:
        """The public SSM parameters of a release, by name."""
        if self.system == "windows":  # only the newest has one
            return {f"{self.parameter_path}/image_id": image_id}
        version = self.release_version(release)
        if self.system == "bottlerocket":
            folders, alias = [release, version], "latest"
            values = {"image_id": image_id, "image_version": version}
        else:
            folders, alias = [self.image_name(release)], "recommended"
            values = {"image_id": image_id, "image_name": folders[0], "release_version": version}
        if release == self.latest_release:
            folders.append(alias)
        return {f"{self.parameter_path}/{f}/{leaf}": value for f in folders for leaf, value in values.items()}

    def image_id(self, release: str, region: str) -> str:
        return f"ami-{_digest(region + self.image_name(release))[:17]}"


def is_bottlerocket(ami_type: str) -> bool:
    return ami_type.startswith("BOTTLEROCKET")


def is_windows(ami_type: str) -> bool:
    return ami_type.startswith("WINDOWS")


def find_family(ami_type: str, version: str) -> Family | None:
    return next((f for f in FAMILIES if (f.ami_type, f.version) == (ami_type, version)), None)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _families(version: str) -> Iterator[Family]:
    eks = f"/aws/service/eks/optimized-ami/{version}"
    for arch, in_type, in_name in (("x86_64", "x86_64", "x86_64"), ("arm64", "ARM_64", "aarch64")):
        for variant in ("standard", "nvidia", "neuron") if arch == "x86_64" else ("standard", "nvidia"):
            path = f"{eks}/amazon-linux-2023/{arch}/{variant}"
            name = f"amazon-eks-node-al2023-{arch}-{variant}-{version}"
            yield Family(f"AL2023_{in_type}_{variant.upper()}", "al2023", version, arch, path, name)
        for suffix in ("", "-nvidia", "-fips", "-nvidia-fips"):
            variant = f"aws-k8s-{version}{suffix}"
            ami_type = f"BOTTLEROCKET_{in_type}{suffix.upper().replace('-', '_')}"
            path = f"/aws/service/bottlerocket/{variant}/{arch}"
            yield Family(ami_type, "bottlerocket", version, arch, path, f"bottlerocket-{variant}-{in_name}")
    for year, edition in product((2019, 2022, 2025), ("Core", "Full")):
        name = f"Windows_Server-{year}-English-{edition}-EKS_Optimized-{version}"
        path = f"/aws/service/ami-windows-latest/{name}"
        yield Family(f"WINDOWS_{edition.upper()}_{year}_x86_64", "windows", version, "x86_64", path, name)
    if versions.SUPPORTED.index(version) <= versions.SUPPORTED.index(_LAST_AL2_VERSION):
        for ami_type, arch, suffix in (
            ("AL2_x86_64", "x86_64", ""),
            ("AL2_x86_64_GPU", "x86_64", "-gpu"),
            ("AL2_ARM_64", "arm64", "-arm64"),
        ):
            path = f"{eks}/amazon-linux-2{suffix}"
            yield Family(ami_type, "al2", version, arch, path, f"amazon-eks{suffix}-node-{version}")


FAMILIES = tuple(family for version in versions.SUPPORTED for family in _families(version))
