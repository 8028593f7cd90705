"""A healthy cluster that was built without eksmith, in the in-process emulator."""

import pytest

from eksmith.aws import ClusterApi
from eksmith.aws.target import choose_target
from tests.support.emulated_aws import serve
from tests.support.owned_cluster import OwnedCluster


@pytest.fixture(scope="module")
def aws():
    with serve() as emulated:
        yield emulated


@pytest.fixture
def cluster(aws, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AWS_ENDPOINT_URL", aws.url)
    built = OwnedCluster(aws)
    monkeypatch.setattr(ClusterApi, "connect", lambda *_: built.objects)
    built.target = choose_target(cluster=built.name, region="us-east-1")
    return built
