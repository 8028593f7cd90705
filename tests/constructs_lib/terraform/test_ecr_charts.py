"""The real Terraform, Helm provider and AWS CLI, against a stand-in for ECR on loopback."""

import base64
import hashlib
import io
import json
import os
import re
import ssl
import subprocess
import tarfile
import threading
import zipfile
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from cdktf import App
from cdktf_cdktf_provider_helm.provider import HelmProvider
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from constructs_lib import Identity, helm_provider
from constructs_lib.cluster.api_step_support import StepError
from constructs_lib.cluster.ecr_download_script import download
from constructs_lib.cluster.helm_login import basic_token
from constructs_lib.config.aws import StateConfig
from constructs_lib.policies.plan import plan_statements
from constructs_lib.terraform.helm import install_chart
from tests.support.construct_inputs import CLUSTER
from tests.support.synth import Stack
from tests.support.terraform import stack_with_own_state

HOST = "210987654321.dkr.ecr.eu-west-1.amazonaws.com"
MIRROR = f"oci://{HOST}/team/charts"
LOGIN = base64.b64encode(b"AWS:login-secret").decode()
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


def digest(content):
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


def descriptor(kind, content):
    return {"mediaType": f"application/vnd.cncf.helm.{kind}", "digest": digest(content), "size": len(content)}


CHART, METADATA = packed_chart(), b'{"apiVersion": "v2", "name": "web", "version": "1.2.3"}'
BLOBS = {digest(each): each for each in (CHART, METADATA)}
MANIFEST = {
    "schemaVersion": 2,
    "config": descriptor("config.v1+json", METADATA),
    "layers": [descriptor("chart.content.v1.tar+gzip", CHART)],
}


def write_certificate(file):
    key, name, now = (
        ec.generate_private_key(ec.SECP256R1()),
        x509.Name.from_rfc4514_string("CN=ecr"),
        datetime.now(UTC),
    )
    day = timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(HOST)]), critical=False)
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    file.write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem) + private)


class Ecr(BaseHTTPRequestHandler):
    """The API, the layers' bucket, and a proxy that answers as the registry. It denies the identity DENIED."""

    def do_CONNECT(self):
        self.send_response(200)
        self.end_headers()
        with self.server.tls.wrap_socket(self.connection, server_side=True) as connection:
            Ecr(connection, self.client_address, self.server)

    def do_GET(self):
        login, name = self.headers["Authorization"], self.path.partition("?")[0].rpartition("/")[2]
        if self.path.startswith("/bucket/"):
            return self.answer(b"", 400) if login else self.answer(BLOBS[name])
        if login != f"Basic {LOGIN}":
            return self.answer(b"", 403 if login else 401, {"WWW-Authenticate": 'Basic realm="ecr"'})
        if self.path.startswith("/v2/team/charts/web/blobs/"):
            return self.answer(b"", 307, {"Location": self.in_bucket(name)})
        manifest, kind = json.dumps(MANIFEST).encode(), "application/vnd.oci.image.manifest.v1+json"
        assert self.path in [f"/v2/team/charts/web/manifests/{each}" for each in ("1.2.3", digest(manifest))]
        return self.answer(manifest, 200, {"Content-Type": kind, "Docker-Content-Digest": digest(manifest)})

    def do_HEAD(self):
        self.do_GET()

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        operation = self.headers.get("X-Amz-Target", "AssumeRole").rpartition(".")[2]
        key, region = re.search(r"Credential=(\w+)/\d+/([\w-]+)", self.headers["Authorization"]).groups()
        self.server.calls.add((operation, key, region))
        if operation == "AssumeRole":
            return self.answer(ASSUMED.encode())
        if key == "DENIED":
            return self.answer(b'{"__type": "AccessDeniedException", "message": "Not allowed."}', 400)
        asked = json.loads(body)
        assert (asked["registryId"], asked["repositoryName"]) == ("210987654321", "team/charts/web")
        if operation == "BatchGetImage":
            exists = asked["imageIds"] == [{"imageTag": "1.2.3"}]
            reply = {"images": [{"imageManifest": json.dumps(MANIFEST)}] if exists else []}
        else:
            reply = {"downloadUrl": self.in_bucket(asked["layerDigest"])}
        return self.answer(json.dumps(reply).encode())

    def in_bucket(self, name):
        return f"http://127.0.0.1:{self.server.server_port}/bucket/{name}?signed=url-secret"

    def answer(self, body, status=200, headers=None):
        self.send_response(status)
        for header in {"Content-Length": str(len(body)), **(headers or {})}.items():
            self.send_header(*header)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def ecr(monkeypatch, tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "keys").write_text("[team]\naws_access_key_id = PROFILE\naws_secret_access_key = dummy\n")
    with ThreadingHTTPServer(("127.0.0.1", 0), Ecr) as server:
        server.calls = set()
        write_certificate(tmp_path / "ecr.pem")
        server.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        server.tls.load_cert_chain(tmp_path / "ecr.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ecr.pem"))
        for spelled in (str.lower, str.upper):
            monkeypatch.setenv(spelled("https_proxy"), f"http://127.0.0.1:{server.server_port}")
            monkeypatch.setenv(spelled("no_proxy"), "127.0.0.1")
        monkeypatch.delenv("DOCKER_CONFIG", raising=False)
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", "DENIED")
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "keys"))
        monkeypatch.setenv("HOME", str(tmp_path / "home"))
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def synthesized(folder, repository=MIRROR, version="1.2.3", identity=None, password=None, change=None):
    app = App(outdir=str(folder / "out"))
    stack = stack_with_own_state(app, "charts")
    release = install_chart(stack, "web", chart="web", repository=repository, version=version)
    if change:
        change(release)
    if password:
        release.repository_username, release.repository_password = "AWS", password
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


def save(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


@pytest.mark.long
@pytest.mark.parametrize("identity", [None, Identity()], ids=["helm-alone", "plugin"])
def test_a_helm_login_still_serves_an_identity_that_may_not_read_ecr(identity, ecr, tmp_path):
    save(tmp_path / "home/.config/helm/registry/config.json", json.dumps({"auths": {HOST: {"auth": LOGIN}}}))
    result = planned("terraform", synthesized(tmp_path, identity=identity))
    assert result.returncode == 0, result.stderr
    assert ecr.calls == ({("BatchGetImage", "DENIED", "eu-west-1")} if identity else set())


@pytest.mark.long
def test_so_does_a_password_that_the_program_sets_on_the_release(ecr, tmp_path):
    result = planned("terraform", synthesized(tmp_path, identity=Identity(), password="login-secret"))
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    ("settings", "token"),
    [
        ({"auths": {f"https://{HOST}": {"auth": LOGIN}}}, LOGIN),
        ({"auths": {HOST: {}}, "credsStore": "chain"}, LOGIN),
        ({"credsStore": "absent", "credHelpers": {HOST: "chain"}}, LOGIN),
        ({"credsStore": "absent"}, None),
        ({"auths": {"other.example.com": {"auth": LOGIN}}}, None),
        ({"auths": {HOST: {"auth": "abc"}}}, None),
        ([], None),
    ],
)
def test_dockers_login_is_used_if_helm_has_none(settings, token, monkeypatch, tmp_path):
    script = f"""#!/bin/sh\n[ "$1 $(cat)" = "get {HOST}" ] && echo '{{"Username": "AWS", "Secret": "login-secret"}}'"""
    save(tmp_path / "docker-credential-chain", script).chmod(0o755)
    save(tmp_path / "helm/registry/config.json", "")
    save(tmp_path / "docker/config.json", json.dumps(settings))
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("HELM_CONFIG_HOME", str(tmp_path / "helm"))
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path / "docker"))
    assert basic_token(HOST) == token


def test_a_refused_login_is_reported_with_the_first_failure_and_not_quoted(ecr, tmp_path):
    expired = base64.b64encode(b"AWS:expired").decode()
    save(tmp_path / "home/.docker/config.json", json.dumps({"auths": {HOST: {"auth": expired}}}))
    with pytest.raises(
        StepError, match=r"(?s)AccessDenied.*login for .* failed too: HTTP Error 403"
    ) as error:
        download(f"ecr://{HOST}/team/charts/web:1.2.3", {"role": None, "profile_arguments": []})
    assert expired not in str(error.value)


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
            "ecr://210987654321.dkr.ecr.cn-north-1.amazonaws.com.cn/web:1.2.3",
        ),
        (
            "oci://210987654321.dkr-ecr.eu-west-1.on.aws/a",
            Identity(),
            "ecr://210987654321.dkr-ecr.eu-west-1.on.aws/a/web:1.2.3",
        ),
        ("oci://public.ecr.aws/karpenter", Identity(), "web"),
        (MIRROR, None, "web"),
    ],
)
def test_only_private_ecr_and_our_provider_use_the_plugin(repository, identity, chart, tmp_path):
    stack = synthesized(tmp_path, repository, identity=identity)
    assert stack.one("helm_release")["chart"] == chart
    assert ("plugins_path" in json.dumps(stack.json["provider"])) == (chart != "web")


@pytest.mark.parametrize("by_override", [False, True])
@pytest.mark.parametrize(
    ("name", "value"), [("version", "2.0.0"), ("chart", "shop"), ("repository", "https://charts.example.org")]
)
def test_a_programs_later_choice_of_chart_stands(name, value, by_override, tmp_path):
    def change(release):
        release.add_override(name, value) if by_override else setattr(release, name, value)

    release = synthesized(tmp_path, identity=Identity(), change=change).one("helm_release")
    expected = {"repository": MIRROR, "chart": "web", "version": "1.2.3", name: value}
    assert {key: release.get(key) for key in expected} == expected


@pytest.mark.parametrize(
    ("method", "id", "block"),
    [("import_from", "kube-system/web", "import"), ("move_from_id", "helm_release.old", "moved")],
)
def test_an_imported_or_moved_release_uses_the_plugin_too(method, id, block, tmp_path):
    stack = synthesized(tmp_path, identity=Identity(), change=lambda release: getattr(release, method)(id))
    assert len(stack.json[block]) == 1
    assert stack.one("helm_release")["chart"] == f"ecr://{HOST}/team/charts/web:1.2.3"


def test_a_release_that_moved_away_leaves_only_its_moved_block(tmp_path):
    stack = synthesized(
        tmp_path, identity=Identity(), change=lambda each: each.move_to_id("helm_release.new")
    )
    assert (stack.all("helm_release"), len(stack.json["moved"])) == ({}, 1)
