"""No PowerShell runs here: these judge what is sent to a Windows node, and what is made of its answer."""

import base64
import gzip
import json
import re

import pytest

pytestmark = pytest.mark.sandbox


def script_in(invocation):
    return base64.b64decode(re.search(r"FromBase64String\('(.*?)'\)", invocation.script)[1]).decode(
        "utf-8-sig"
    )


def test_each_node_gets_the_command_for_its_own_shell(fleet, agent):
    (linux,), (windows,), sent = fleet.launch(), fleet.launch(system="Windows_Server-2022"), {}

    def answer(invocation):
        sent[invocation.instance.id] = invocation
        invocation.end("Success", 0, b"one\r\ntwo\r\n")

    agent(answer)
    result = fleet.eksmith("run", "--all", "--yes", "--format", "json", "--", "echo", "-n", "it's {{ssm:a}}")
    assert result.exit_code == 0, result.stderr
    assert sent[linux].script.startswith("bash -c ")
    assert script_in(sent[windows]).startswith("& echo -n 'it''s {{ssm:a}}'\n")
    assert {each["instance_id"]: each["stdout"] for each in json.loads(result.stdout)["nodes"]} == {
        linux: "one\r\ntwo\r\n",
        windows: "one\ntwo\n",
    }


def stage_logs(agent, *logs):
    """Has the node answer with each text and exit status. Returns the scripts that it is sent."""
    scripts = []

    def answer(invocation):
        scripts.append(script_in(invocation))
        mark = re.search(r"`n(\w+) \$status", scripts[0])[1]
        output = "".join(f"{text}\n{mark} {status}\n" for text, status in logs)
        staged = base64.b64encode(gzip.compress(output.encode(), mtime=0))
        invocation.end("Success", 0, [b"%d\r\n" % len(staged), staged, b""][len(scripts) - 1])

    agent(answer)
    return scripts


def test_its_logs_come_by_run_command_and_the_staged_file_is_removed(fleet, agent):
    (id,) = fleet.launch(system="Windows_Server-2019")
    scripts = stage_logs(agent, ("Registered", 0), ("No such log", 1))
    result = fleet.eksmith("logs", "--format", "json", "--output", "out", id)
    (bundle,) = json.loads(result.stdout)["bundles"]
    assert (bundle["source"], bundle["failures"]) == ("run-command", {})
    assert [bundle["logs"][name]["error"] for name in ("kubelet", "kube-proxy")] == ["", "No such log"]
    assert "Get-EventLog -LogName EKS" in scripts[0]
    assert scripts[2].startswith("Remove-Item")


def test_it_is_listed_as_windows_and_its_shell_is_a_session(fleet):
    (id,) = fleet.launch(system="Windows_Server-2022-English-Full")
    (listed,) = json.loads(fleet.eksmith("nodes", "--format", "json").stdout)["nodes"]
    assert listed["os"] == "windows2022_full"

    shell = fleet.eksmith("ssh", id, "--dry-run")
    assert f"ssm start-session --target {id}" in shell.stdout
    assert "AWS-StartSSHSession" not in shell.stdout
    assert f"eksmith run {id}" in str(fleet.eksmith("ssh", id, "--dry-run", "--", "hostname").exception)


def test_doctor_reads_its_boot_logs_by_run_command(fleet, agent, monkeypatch):
    monkeypatch.setattr("eksmith.doctor.run_checks.examine_target", lambda *_: [])
    (id,) = fleet.launch(system="Windows_Server-2022")
    scripts = stage_logs(agent, ("Launched", 0), ("Registered", 0))
    logs = json.loads(fleet.eksmith("doctor", id, "--logs", "--format", "json").stdout)["logs"]
    assert (logs["source"], logs["sections"]) == (
        "run-command",
        {"ec2launch": "Launched\n", "kubelet": "Registered\n"},
    )
    assert scripts[2].startswith("Remove-Item")
