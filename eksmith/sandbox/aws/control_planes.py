"""What the emulated EKS asks of whoever runs the Kubernetes API servers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class ControlPlane:
    endpoint: str
    certificate_authority_base64: str


class ControlPlanes(Protocol):
    """Called from request threads, possibly several at once."""

    def start(self, cluster_arn: str) -> ControlPlane:
        """Start a new cluster's API server, and return once it answers."""

    def stop(self, cluster_arn: str) -> None:
        """Stop a deleted cluster's API server and drop its data."""

    def map_role(self, cluster_arn: str, role_arn: str, username: str, groups: Sequence[str]) -> None:
        """Add a role to aws-auth unless it is there, creating the ConfigMap if need be."""

    def unmap_role(self, cluster_arn: str, role_arn: str) -> None:
        """Remove a role from aws-auth, if it is there."""
