"""A local AWS and Kubernetes, and an environment in which commands can reach nothing else."""

from eksmith.sandbox.node.records import AwsCall, RelayedConnection, StandInNode
from eksmith.sandbox.sandbox import Sandbox, SandboxStatus

__all__ = ["AwsCall", "RelayedConnection", "Sandbox", "SandboxStatus", "StandInNode"]
