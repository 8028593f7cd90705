"""A local AWS and Kubernetes, and an environment in which commands can reach nothing else."""

from eksmith.sandbox.sandbox import Sandbox, SandboxStatus

__all__ = ["Sandbox", "SandboxStatus"]
