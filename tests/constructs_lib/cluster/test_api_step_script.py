"""What a deploy says when the Kubernetes API is out of reach. The lifecycle test covers the rest."""

import base64
import socket
from pathlib import Path

import botocore
import pytest

from constructs_lib.cluster import api_step_script as script


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def api_at(port):
    bundle = Path(botocore.__file__).with_name("cacert.pem").read_text()
    any_authority = bundle[bundle.rindex("-----BEGIN") :].encode()
    return script.Api(f"https://127.0.0.1:{port}", base64.b64encode(any_authority).decode(), "token")


def test_a_private_address_points_to_the_ways_in(closed_port, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with pytest.raises(script.StepError, match=r"private address, 127\.0\.0\.1.*network\.peering"):
        script.wait(api_at(closed_port), unreachable_after=0)


def test_a_missing_aws_cli_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(script.StepError, match="AWS CLI is not on PATH"):
        script.fetch_token([])
