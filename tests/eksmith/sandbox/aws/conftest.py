import os

import pytest

from tests.support.emulated_aws import serve


def pytest_itemcollected(item):
    if "emulated_aws" in item.fixturenames:
        item.add_marker(pytest.mark.sandbox)


@pytest.fixture(scope="session")
def emulated_aws():
    with serve() as aws:
        yield aws


@pytest.fixture(autouse=True)
def no_real_aws(monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.devnull)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")


@pytest.fixture
def aws(emulated_aws):
    return emulated_aws


@pytest.fixture
def cluster(aws):
    return aws.cluster()
