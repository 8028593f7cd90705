import pytest

from tests.support.small_app import write_app


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_app(tmp_path)
