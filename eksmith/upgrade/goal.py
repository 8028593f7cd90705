"""The version that a cluster has, and the one that it should reach."""

from dataclasses import dataclass

from constructs_lib.facts.versions import minor
from eksmith.versions import Versions

MAX_SKEW = 3
"""How many minor versions a kubelet or kube-proxy may be behind the API server. Source: Kubernetes' skew policy."""


def after(version: str) -> str:
    return f"1.{minor(version) + 1}"


@dataclass(frozen=True)
class Goal:
    current: str
    target: str
    versions: Versions
    is_next_in_file: bool = False
    """`cluster.version` is already the next version, so the next deploy upgrades the control plane first."""

    @property
    def next(self) -> str:
        return after(self.current)

    @property
    def revert_version_fix(self) -> str:
        """The fix for a problem that a step would have solved, if `cluster.version` hadn't been raised by hand."""
        return (
            f'Set cluster.version back to "{self.current}", and run `eksmith upgrade {self.target} --write`.'
        )

    @property
    def remaining(self) -> list[str]:
        """Each version that the control plane has yet to run."""
        return [f"1.{each}" for each in range(minor(self.current) + 1, minor(self.target) + 1)]
