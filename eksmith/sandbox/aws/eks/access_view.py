"""A cluster's access settings, for whoever authenticates its API server's callers."""

from dataclasses import dataclass

from eksmith.sandbox.aws.call import Document
from eksmith.sandbox.aws.eks.store import CLUSTERS


@dataclass(frozen=True)
class AccessPolicy:
    arn: str
    scope_type: str
    namespaces: tuple[str, ...]


@dataclass(frozen=True)
class AccessEntry:
    principal_arn: str
    type: str
    username: str
    groups: tuple[str, ...]
    policies: tuple[AccessPolicy, ...]


@dataclass(frozen=True)
class ClusterAccess:
    name: str
    mode: str
    creator_arn: str | None
    entries: tuple[AccessEntry, ...]


def cluster_access(cluster_arn: str) -> ClusterAccess:
    """Known from before the control plane starts until it has stopped; otherwise raises KeyError."""
    # Reads copies and takes no lock: the API server may ask while a request is waiting for it.
    cluster = CLUSTERS[cluster_arn]
    entries = tuple(map(_entry, list(cluster.access_entries.values())))
    return ClusterAccess(cluster.name, cluster.mode, cluster.creator_arn, entries)


def _entry(entry: Document) -> AccessEntry:
    policies = tuple(
        AccessPolicy(
            policy["policyArn"], policy["accessScope"]["type"], tuple(policy["accessScope"]["namespaces"])
        )
        for policy in list(entry["policies"].values())
    )
    groups = tuple(entry["kubernetesGroups"])
    return AccessEntry(entry["principalArn"], entry["type"], entry["username"], groups, policies)
