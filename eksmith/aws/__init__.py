"""AWS and the Kubernetes API, as the configured identity."""

from eksmith.aws.cluster_api import ApiUnavailableError, ClusterApi
from eksmith.aws.failures import explained, is_denied
from eksmith.aws.session import Aws, open_platform

__all__ = ["ApiUnavailableError", "Aws", "ClusterApi", "explained", "is_denied", "open_platform"]
