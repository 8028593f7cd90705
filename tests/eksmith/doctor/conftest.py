"""A healthy cluster that was built without eksmith, in the in-process emulator."""

import pytest

from eksmith.aws import ClusterApi
from eksmith.aws.target import choose_target
from tests.support.owned_cluster import OwnedCluster


@pytest.fixture
def cluster(aws, monkeypatch):
    built = OwnedCluster(aws)
    monkeypatch.setattr(ClusterApi, "connect", lambda *_: built.objects)
    built.target = choose_target(cluster=built.name, region="us-east-1")
    return built
