import json
import random
import tarfile
from pathlib import Path

import pytest

from eksmith.errors import UserError
from eksmith.on_call import node_logs
from eksmith.sandbox.aws.ec2.instances import CONSOLES

pytestmark = pytest.mark.sandbox


@pytest.fixture(autouse=True)
def no_ssh(monkeypatch):
    def refuse(*_):
        raise UserError("No sshd.")

    monkeypatch.setattr(node_logs, "run_over_ssh", refuse)


def bundle(fleet, *arguments):
    result = fleet.eksmith("logs", "--format", "json", "--output", "out", *arguments)
    assert result.exit_code == 0, result.stderr
    (report,) = json.loads(result.stdout)["bundles"]
    path = Path(report["path"])
    assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    with tarfile.open(path) as archive:
        return report, {Path(each.name).name: archive.extractfile(each).read().decode() for each in archive}


def test_a_node_that_nothing_reaches_gets_what_aws_has(fleet, monkeypatch):
    (id,) = fleet.launch(agent=False)
    monkeypatch.setitem(CONSOLES, id, "Kernel panic\n")
    report, files = bundle(fleet, id)
    assert (report["source"], set(report["failures"])) == ("aws", {"ssh", "run-command"})
    assert files["console.log"] == "Kernel panic\n"
    assert json.loads(files["instance.json"])["InstanceId"] == id
    monkeypatch.setitem(CONSOLES, id, "")
    assert fleet.eksmith("logs", id).exit_code == 1


@pytest.mark.long
def test_logs_far_larger_than_one_commands_output_arrive_whole_or_marked(fleet, boot):
    (id,), disk = fleet.launch(), boot()
    noise = random.Random(0).randbytes(50_000).hex()
    (disk / "var/log/cloud-init-output.log").write_text(noise)
    (disk / "var/log/aws-routed-eni").mkdir()
    (disk / "var/log/aws-routed-eni/ipamd.log").write_text(("x" * 99 + "\n") * 6000 + "the end\n")
    report, files = bundle(fleet, id)
    assert report["source"] == "run-command"
    assert files["cloud-init.log"] == noise
    assert files["cni-ipamd.log"].startswith("[eksmith: truncated")
    assert files["cni-ipamd.log"].endswith("the end\n")
    assert "No such file" in report["logs"]["cni-plugin"]["error"]
    assert {"containerd.log", "nodeadm.log"} < files.keys()
    assert not list(disk.glob("tmp/eksmith-logs-*"))


@pytest.mark.long
def test_bottlerockets_admin_container_is_started_only_when_asked_and_then_stopped(fleet, boot, monkeypatch):
    (id,), disk = fleet.launch(system="bottlerocket"), boot(runs_sshd=False)
    monkeypatch.setitem(CONSOLES, id, "Welcome to Bottlerocket\n")
    report, _ = bundle(fleet, id)
    assert "--start-admin-container" in report["failures"]["run-command"]
    _, files = bundle(fleet, id, "--start-admin-container")
    assert "Registered node" in files["kubelet.log"]
    assert not (disk / "var/lib/admin-enabled").exists()
