"""The sandbox's AWS: moto, plus what it lacks or gets wrong."""

from eksmith.sandbox.aws.app import create_app
from eksmith.sandbox.aws.control_planes import ControlPlane, ControlPlanes
from eksmith.sandbox.aws.eks.access_view import AccessEntry, AccessPolicy, ClusterAccess, cluster_access
from eksmith.sandbox.aws.identity import caller_arn

__all__ = [
    "AccessEntry",
    "AccessPolicy",
    "ClusterAccess",
    "ControlPlane",
    "ControlPlanes",
    "caller_arn",
    "cluster_access",
    "create_app",
]
