"""What the daemon says about nodes and those who reach them."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class StandInNode:
    instance_id: str
    name: str
    private_ip: str
    zone: str
    kind: str
    """managed, self-managed or karpenter."""
    group: str
    """Its node group or pool."""
    login_user: str
    joined: bool
    kubelet_log: str
    """One line that says whether it joined, or why not."""
    disk: str
    """The folder that is its `/`."""


@dataclass(frozen=True, kw_only=True)
class AwsCall:
    caller: str
    """The ARN of a role or user."""
    action: str
    allowed: bool


@dataclass(frozen=True, kw_only=True)
class RelayedConnection:
    route: str
    """ssm, eice, direct or jump."""
    instance_id: str
    to: str
    """sshd, shell, or api: through the instance to the Kubernetes API."""
