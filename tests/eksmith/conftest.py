import pytest

from tests.support.emulated_aws import serve


@pytest.fixture(scope="module")
def emulator():
    with serve() as emulated:
        yield emulated


@pytest.fixture
def aws(emulator, monkeypatch, tmp_path):
    """The emulator, with commands pointed at it. They run in a folder that has no configuration file."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AWS_ENDPOINT_URL", emulator.url)
    return emulator
