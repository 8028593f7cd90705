"""Every cluster and what belongs to it, each resource kept as the document that EKS describes."""

import uuid
from dataclasses import dataclass, field
from typing import Any

from moto.ec2.models import ec2_backends

from eksmith.sandbox.aws.call import Call, Document
from eksmith.sandbox.aws.eks.errors import in_use, not_found


class Collection(dict[str, Document]):
    """A cluster's resources of one kind."""

    def __init__(self, kind: str) -> None:
        super().__init__()
        self._kind = kind

    def find(self, key: str) -> Document:
        if key not in self:
            raise not_found(f"The cluster has no {self._kind} {key}.")
        return self[key]

    def require_absent(self, key: str) -> None:
        if key in self:
            raise in_use(f"The cluster already has the {self._kind} {key}.")


@dataclass
class Cluster:
    description: Document
    creator_arn: str | None
    """Set only when the creator was made an administrator."""
    upgraded_from: str | None = None
    access_entries: Collection = field(default_factory=lambda: Collection("access entry"))
    addons: Collection = field(default_factory=lambda: Collection("add-on"))
    fargate_profiles: Collection = field(default_factory=lambda: Collection("Fargate profile"))
    identity_providers: Collection = field(default_factory=lambda: Collection("identity provider"))
    insights: Collection = field(default_factory=lambda: Collection("insight"))
    """Those that a test plants. The others are worked out when asked for."""
    node_groups: Collection = field(default_factory=lambda: Collection("node group"))
    pod_identities: Collection = field(default_factory=lambda: Collection("pod identity association"))
    updates: Collection = field(default_factory=lambda: Collection("update"))
    scaling_group_tags: dict[str, dict[str, Document]] = field(default_factory=dict)
    """By the name of each node group's Auto Scaling group, of which nothing else is emulated, and then by key."""

    @property
    def name(self) -> str:
        return str(self.description["name"])

    @property
    def arn(self) -> str:
        return str(self.description["arn"])

    @property
    def version(self) -> str:
        return str(self.description["version"])

    @property
    def mode(self) -> str:
        return str(self.description["accessConfig"]["authenticationMode"])

    @property
    def vpc_config(self) -> Document:
        config: Document = self.description["resourcesVpcConfig"]
        return config

    @property
    def ec2(self) -> Any:
        """moto's EC2 in the cluster's account and region."""
        region, account = self.arn.split(":")[3:5]
        return ec2_backends[account][region]

    def child_arn(self, kind: str, name: str) -> str:
        return f"{self.arn.rpartition(':')[0]}:{kind}/{self.name}/{name}/{uuid.uuid4()}"


CLUSTERS: dict[str, Cluster] = {}


def find_cluster(call: Call) -> Cluster:
    name = call.params.get("clusterName") or call.params["name"]
    cluster = CLUSTERS.get(call.arn("eks", f"cluster/{name}"))
    if cluster is None:
        # Terraform recognises a missing cluster by these words.
        raise not_found(f"No cluster found for name: {name}.")
    return cluster


def clusters_in_region(call: Call) -> list[Cluster]:
    return [cluster for arn, cluster in CLUSTERS.items() if arn.startswith(call.arn("eks", "cluster/"))]
