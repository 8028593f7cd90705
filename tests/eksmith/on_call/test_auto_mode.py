"""The commands on an Auto Mode node: EC2 and S3 are the emulator's, and the test plays the API and the node's agent."""

import json
import tarfile
from pathlib import Path
from urllib.request import Request, urlopen

import boto3
import pytest

from eksmith.aws import ClusterApi
from eksmith.on_call.node_diagnostic import DIAGNOSTICS

pytestmark = pytest.mark.sandbox

ARCHIVE = b"\x1f\x8b the agent's archive"


class Cluster:
    """Stands for `Api`."""

    def __init__(self, node):
        self.node, self.diagnostic, self.reason, self.files = node, None, "Success", {}

    def call(self, method, path, body=None):
        if method == "POST" and path == DIAGNOSTICS:
            return (409, None) if self.diagnostic else (201, self._collect(body))
        if path == f"{DIAGNOSTICS}/{self.node}":
            found, self.diagnostic = self.diagnostic, None if method == "DELETE" else self.diagnostic
            return 200, found
        return (200, {}) if path == f"/api/v1/nodes/{self.node}" else (404, None)

    def _collect(self, body):
        assert body["metadata"]["name"] == self.node
        if (destination := body["spec"]["logCapture"]["destination"]) == "node":
            self.files[f"/api/v1/nodes/{self.node}/proxy/logs/support/{self.node}-logs.tar.gz"] = ARCHIVE
        else:
            assert destination.startswith("http://127.0.0.1:")
            assert "X-Amz-Signature" in destination
            urlopen(Request(destination, ARCHIVE, {"Content-Type": "application/gzip"}, method="PUT")).close()
        state = {"completed": {"reason": self.reason, "message": "disk full"}}
        self.diagnostic = body | {"status": {"captureStatuses": [{"type": "Log", "state": state}]}}

    def request(self, _method, path, *, timeout, most_bytes):
        return 200, self.files[path][:most_bytes]


@pytest.fixture
def cluster(fleet, monkeypatch):
    (id,) = fleet.launch(agent=False)
    fleet.aws.ec2.create_tags(
        Resources=[id], Tags=[{"Key": "eks:kubernetes-node-pool-name", "Value": "system"}]
    )
    made = Cluster(id)
    monkeypatch.setattr(ClusterApi, "connect", lambda *_: ClusterApi(made))
    return made


def saved(fleet, *arguments):
    result = fleet.eksmith("logs", "--format", "json", *arguments)
    (report,) = json.loads(result.stdout)["bundles"]
    with tarfile.open(report["path"]) as archive:
        return report, {Path(each.name).name: archive.extractfile(each).read() for each in archive}


def test_nodes_lists_it_by_its_name_in_kubernetes(fleet, cluster):
    result = fleet.eksmith("nodes")
    assert result.stdout.splitlines()[1].split()[:4] == [cluster.node, cluster.node, "auto", "system"]
    assert "No route is open" not in result.stderr


@pytest.mark.parametrize("options", [[], ["--via", "ssm"], ["--jump", "bastion"]])
def test_ssh_says_that_it_has_no_shell_and_what_to_do(fleet, cluster, options):
    result = fleet.eksmith("ssh", *options, cluster.node)
    assert result.exit_code != 0
    assert "has no shell" in str(result.exception)
    assert f"eksmith logs {cluster.node}" in str(result.exception)


def test_logs_come_through_a_node_diagnostic_which_is_then_deleted(fleet, cluster):
    report, files = saved(fleet, cluster.node)
    assert (report["source"], files["node-diagnostic.tar.gz"]) == ("node-diagnostic", ARCHIVE)
    assert cluster.diagnostic is None


def test_logs_pass_through_a_bucket_and_leave_nothing_in_it(fleet, cluster):
    keys = {"aws_access_key_id": "dummy", "aws_secret_access_key": "dummy"}
    s3 = boto3.client("s3", "us-east-1", endpoint_url=fleet.aws.url, **keys)
    s3.create_bucket(Bucket="node-logs")
    assert saved(fleet, "--bucket", "node-logs", cluster.node)[1]["node-diagnostic.tar.gz"] == ARCHIVE
    assert s3.list_objects_v2(Bucket="node-logs")["KeyCount"] == 0


def test_a_failed_capture_leaves_what_aws_has(fleet, cluster):
    cluster.reason = "Failure"
    report, files = saved(fleet, cluster.node)
    assert "disk full" in report["failures"]["node-diagnostic"]
    assert (report["source"], cluster.diagnostic) == ("aws", None)
    assert "instance.json" in files


def test_someone_elses_diagnostic_is_left_alone(fleet, cluster):
    theirs = cluster.diagnostic = {"spec": {"packetCapture": {}}}
    assert "kubectl delete nodediagnostic" in saved(fleet, cluster.node)[0]["failures"]["node-diagnostic"]
    assert cluster.diagnostic is theirs
