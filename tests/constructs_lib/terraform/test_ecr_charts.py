"""The real Terraform, Helm provider and AWS CLI, against a stand-in for ECR's API on loopback."""

import hashlib
import io
import json
import re
import subprocess
import tarfile
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from cdktf import App
from cdktf_cdktf_provider_helm.provider import HelmProvider

from constructs_lib import Identity, helm_provider
from constructs_lib.config.aws import StateConfig
from constructs_lib.policies.plan import plan_statements
from constructs_lib.terraform.helm import install_chart
from tests.support.construct_inputs import CLUSTER
from tests.support.synth import Stack
from tests.support.terraform import stack_with_own_state

MIRROR = "oci://210987654321.dkr.ecr.eu-west-1.amazonaws.com/team/charts"
ROLE = "arn:aws:iam::123456789012:role/deploy"
ASSUMED = """<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>ROLE</AccessKeyId>
<SecretAccessKey>role-secret</SecretAccessKey><SessionToken>role-secret</SessionToken>
</Credentials></AssumeRoleResult></AssumeRoleResponse>"""


def packed_chart():
    content, packed = b"apiVersion: v2\nname: web\nversion: 1.2.3\n", io.BytesIO()
    entry = tarfile.TarInfo("web/Chart.yaml")
    entry.size = len(content)
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


CHART = packed_chart()
LAYER = {
    "mediaType": "application/vnd.cncf.helm.chart.content.v1.tar+gzip",
    "digest": f"sha256:{hashlib.sha256(CHART).hexdigest()}",
}


class Ecr(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(CHART)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        operation = self.headers.get("X-Amz-Target", "AssumeRole").rpartition(".")[2]
        key, region = re.search(r"Credential=(\w+)/\d+/([\w-]+)", self.headers["Authorization"]).groups()
        self.server.calls.add((operation, key, region))
        if operation == "AssumeRole":
            return self.answer(ASSUMED.encode())
        asked = json.loads(body)
        assert (asked["registryId"], asked["repositoryName"]) == ("210987654321", "team/charts/web")
        if operation == "BatchGetImage":
            exists = asked["imageIds"] == [{"imageTag": "1.2.3"}]
            reply = {"images": [{"imageManifest": json.dumps({"layers": [LAYER]})}] if exists else []}
        else:
            reply = {"downloadUrl": f"http://127.0.0.1:{self.server.server_port}/layer?signed=url-secret"}
        return self.answer(json.dumps(reply).encode())

    def answer(self, body):
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def ecr(monkeypatch, tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "keys").write_text("[team]\naws_access_key_id = PROFILE\naws_secret_access_key = dummy\n")
    with ThreadingHTTPServer(("127.0.0.1", 0), Ecr) as server:
        server.calls = set()
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "keys"))
        monkeypatch.setenv("HOME", str(tmp_path / "home"))
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def synthesized(folder, repository=MIRROR, version="1.2.3", identity=None):
    app = App(outdir=str(folder / "out"))
    stack = stack_with_own_state(app, "charts")
    install_chart(stack, "web", chart="web", repository=repository, version=version)
    if identity:
        helm_provider(
            stack, replace(CLUSTER, endpoint="https://127.0.0.1:9", certificate_authority=""), identity
        )
    else:
        HelmProvider(stack, "helm")
    app.synth()
    return Stack(folder / "out/stacks/charts")


def planned(engine, stack):
    subprocess.run([engine, "init", "-no-color"], cwd=stack.folder, check=True, capture_output=True)
    command = [engine, "plan", "-no-color", "-out=plan"]
    return subprocess.run(command, cwd=stack.folder, capture_output=True, text=True)


@pytest.mark.parametrize("engine", ["terraform", pytest.param("tofu", marks=pytest.mark.long)])
def test_a_plan_downloads_as_the_role_and_keeps_no_secret(engine, ecr, tmp_path):
    stack = synthesized(tmp_path, identity=Identity(profile="team", assume_role=ROLE))
    result = planned(engine, stack)
    assert result.returncode == 0, result.stderr
    assert "1 to add" in result.stdout
    assert ecr.calls == {
        ("AssumeRole", "PROFILE", "eu-west-1"),
        ("BatchGetImage", "ROLE", "eu-west-1"),
        ("GetDownloadUrlForLayer", "ROLE", "eu-west-1"),
    }
    with zipfile.ZipFile(stack.folder / "plan") as plan:
        kept = [plan.read(name) for name in plan.namelist()]
    kept += [file.read_bytes() for file in (tmp_path / "home").rglob("*") if file.is_file()]
    assert not any(b"-secret" in each for each in kept)
    assert not list((tmp_path / "home").rglob("config.json"))

    (charts,) = (
        s for s in plan_statements("us-east-1", StateConfig(bucket="own"), [MIRROR]) if s["Sid"] == "Charts"
    )
    assert set(charts["Action"]) == {f"ecr:{operation}" for operation, key, _ in ecr.calls if key == "ROLE"}
    assert charts["Resource"] == ["arn:aws:ecr:eu-west-1:210987654321:repository/team/charts/*"]


def test_the_plugin_runs_from_the_stacks_folder_alone(ecr, tmp_path):
    stack = synthesized(tmp_path, identity=Identity(profile="team", assume_role=ROLE))
    [plugin] = stack.folder.rglob("download")
    address = stack.one("helm_release")["chart"]
    assert subprocess.run([plugin, "", "", "", address], cwd=tmp_path, capture_output=True).stdout == CHART
    assert {key for operation, key, _ in ecr.calls if operation != "AssumeRole"} == {"ROLE"}


@pytest.mark.long
def test_terraform_says_why_a_download_failed(ecr, tmp_path):
    result = planned("terraform", synthesized(tmp_path, version="9.9.9", identity=Identity(profile="team")))
    assert result.returncode == 1
    assert "The repository has no tag 9.9.9" in " ".join(result.stderr.split())
    assert ecr.calls == {("BatchGetImage", "PROFILE", "eu-west-1")}


@pytest.mark.parametrize(
    ("repository", "identity", "chart"),
    [
        (
            "oci://210987654321.dkr.ecr.cn-north-1.amazonaws.com.cn/",
            Identity(),
            "ecr://210987654321.cn-north-1/web:1.2.3",
        ),
        (
            "oci://210987654321.dkr-ecr.eu-west-1.on.aws/a",
            Identity(),
            "ecr://210987654321.eu-west-1/a/web:1.2.3",
        ),
        ("oci://public.ecr.aws/karpenter", Identity(), "web"),
        (MIRROR, None, "web"),
    ],
)
def test_only_private_ecr_and_our_provider_use_the_plugin(repository, identity, chart, tmp_path):
    stack = synthesized(tmp_path, repository, identity=identity)
    assert stack.one("helm_release")["chart"] == chart
    assert ("plugins_path" in json.dumps(stack.json["provider"])) == (chart != "web")
