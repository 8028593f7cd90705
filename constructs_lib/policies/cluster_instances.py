"""The cluster and the instances that an operator's policy is limited to."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class ClusterInstances:
    """The instances that a policy covers: those with all of `tags`."""

    partition: str
    region: str
    account_id: str
    cluster_name: str
    tags: Mapping[str, str]
    auto_mode: bool = False
    """Whether the cluster also has Auto Mode's instances, which get only EKS's own tags."""

    def arn(self, service: str, resource: str) -> str:
        return f"arn:{self.partition}:{service}:{self.region}:{self.account_id}:{resource}"

    def tagged(self, key_prefix: str) -> dict[str, str]:
        return {f"{key_prefix}/{key}": value for key, value in self.tags.items()}
