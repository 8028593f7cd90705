"""The refusals and the failures, with the emulator for AWS and scripts in place of the tools."""

import json
import os
import re
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from typer.testing import CliRunner

from constructs_lib import load_config
from eksmith.aws.session import eksmith_command
from eksmith.cli import app
from eksmith.errors import UserError
from eksmith.smoke_test import configuration, steps
from eksmith.smoke_test.programs import DEPLOY_LOG, Programs
from tests.support.emulated_aws import ACCOUNT, unique
from tests.support.sandbox import wait_for

RANGE = ("--api-cidr", "198.51.100.7/32")
VERSIONS = {
    "terraform": "Terraform v1.15.5",
    "cdktf": "0.21.0",
    "node": "v22.22.3",
    "npm": "10.0.0",
    "aws": "aws-cli/2.36.47",
    "ssh": "OpenSSH_10.5p1",
    "scp": "",
    "session-manager-plugin": "1.2.764.0",
}
STATE = json.dumps({"resources": [{"mode": "managed", "type": "aws_vpc", "name": "a", "instances": [{}]}]})
# A deploy that gets as far as two stacks.
WRITES_STATE = f"""
name=$(sed -n 's/^name: "\\(.*\\)"/\\1/p' platform.yaml)
for stack in vpc cluster; do echo '{STATE}' > "terraform.$name-$stack.tfstate"; done
"""
DESTROYS = 'echo "${1##*-} $2" >> calls; echo {} > "terraform.${1##*/}.tfstate"'


@dataclass
class Machine:
    folder: Path
    tools: Path
    role: str

    def tool(self, name, script="exit 1", version=None):
        version = VERSIONS[name] if version is None else version
        file = self.tools / name
        file.write_text(f'#!/bin/sh\ncase "$1" in --version|-V) echo "{version}"; exit;; esac\n{script}\n')
        file.chmod(0o755)

    def run(self, *options):
        return invoke(*RANGE, "--folder", self.folder, *options)

    def read(self, name):
        return (self.folder / name).read_text()

    def outcomes(self):
        return re.findall(
            r"^\| [^|]+ \| (passed|failed|interrupted|not run) \|", self.read("report.md"), re.M
        )


def invoke(*options):
    return CliRunner().invoke(app, ["smoke-test", *map(str, options)], catch_exceptions=False)


@pytest.fixture
def machine(aws, tmp_path, monkeypatch):
    role = aws.iam.create_role(RoleName=unique(), Path="/sso/", AssumeRolePolicyDocument="{}")["Role"]["Arn"]
    keys = aws.client("sts").assume_role(RoleArn=role, RoleSessionName="zoe")["Credentials"]
    machine = Machine(tmp_path / "smoke test", tmp_path / "tools", role)
    machine.tools.mkdir()
    for name in VERSIONS:
        machine.tool(name)
    machine.tool("terraform", DESTROYS)
    variables = {
        "AWS_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": keys["AccessKeyId"],
        "AWS_SECRET_ACCESS_KEY": keys["SecretAccessKey"],
        "AWS_SESSION_TOKEN": keys["SessionToken"],
        "PATH": f"{machine.tools}{os.pathsep}{os.environ['PATH']}",
        "TERRAFORM_BINARY_NAME": str(machine.tools / "terraform"),
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(steps, "_LEFTOVER_SECONDS", 0)
    return machine


@pytest.mark.parametrize("ranges", [[], ["none"], [""], ["192.168.1.5/32"], ["198.51.100.7/32", "mine"]])
def test_it_needs_a_public_range(ranges):
    with pytest.raises(UserError, match="Give this machine's public address"):
        invoke("--yes", *(word for each in ranges for word in ("--api-cidr", each)))


def test_without_a_terminal_it_shows_the_cost_and_deploys_nothing(machine):
    result = CliRunner().invoke(app, ["smoke-test", *RANGE], input="y\n")
    assert "add --yes" in str(result.exception)
    for shown in (rf"Account +{ACCOUNT}", "Region +us-east-1", machine.role, r"about \$0\.\d\d an hour"):
        assert re.search(shown, result.output)
    assert list(Path().iterdir()) == [Path("tools")]


def test_on_a_terminal_it_asks_and_enter_means_no(machine):
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"\n")
    command = [*eksmith_command(), "smoke-test", *RANGE]
    result = subprocess.run(command, stdin=terminal, capture_output=True, text=True, timeout=300)
    os.close(keyboard)
    os.close(terminal)
    assert result.returncode == 1
    assert result.stderr.index("an hour") < result.stderr.index("Deploy it?")
    assert list(Path().iterdir()) == [Path("tools")]


def sign_in_to_another_account(aws, monkeypatch):
    keys = aws.client("sts").assume_role(RoleArn="arn:aws:iam::210987654321:role/a", RoleSessionName="zoe")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", keys["Credentials"]["AccessKeyId"])


def test_outside_the_sandboxs_account_it_refuses_an_example_range(machine, monkeypatch):
    monkeypatch.setattr(configuration, "caller_of", lambda _: "arn:aws:iam::210987654321:role/a")
    with pytest.raises(UserError, match=r"Nothing was deployed: 198\.51\.100\.7/32 .*--api-cidr"):
        machine.run("--yes")
    assert not machine.folder.exists()


def test_it_warns_of_an_open_api_before_it_asks(machine):
    result = CliRunner().invoke(app, ["smoke-test", "--api-cidr", "0.0.0.0/0"])
    assert "warning: 0.0.0.0/0" in result.output


def test_it_names_every_tool_that_is_not_ready(machine):
    machine.tool("aws", version="aws-cli/1.40.0")
    machine.tool("session-manager-plugin", version="")
    with pytest.raises(UserError, match=r"(?s)eksmith setup.*AWS CLI is 1\.40\.0.*plugin doesn't run"):
        machine.run("--yes")
    assert not machine.folder.exists()


def test_it_refuses_a_folder_that_exists(machine):
    machine.folder.mkdir()
    with pytest.raises(UserError, match="exists already"):
        machine.run("--yes")


def test_destroy_refuses_any_other_project(machine):
    CliRunner().invoke(app, ["init", str(machine.folder), "--name", "shop"], catch_exceptions=False)
    (machine.folder / "terraform.shop-vpc.tfstate").write_text(STATE)
    with pytest.raises(UserError, match="isn't the folder of a smoke test"):
        invoke("--destroy", machine.folder)
    assert machine.read("terraform.shop-vpc.tfstate") == STATE


def test_a_failed_deploy_is_destroyed_and_reported_without_secrets(machine, monkeypatch):
    monkeypatch.setenv("EKSMITH_CONFIG", "production.yaml")
    error = f"Error: {machine.role} at 198.51.100.7 in $PWD with $AWS_SECRET_ACCESS_KEY, $EKSMITH_CONFIG."
    machine.tool("cdktf", f'{WRITES_STATE}\necho "{error}"; exit 1')
    assert machine.run("--yes").exit_code == 1
    assert machine.read("calls") == "cluster destroy\nvpc destroy\n"
    assert machine.outcomes() == ["failed", "not run", "not run", "not run", "passed", "passed"]
    report = machine.read("report.md")
    assert "Error: arn:aws:iam::<account>:role/sso/<name> at <address> in <folder> with <secret>, ." in report
    assert "problem[" in report.partition("`eksmith doctor` then said")[2]
    assert "- Terraform: 1.15.5" in report
    assert ACCOUNT not in report


def test_a_node_that_never_joins_fails_the_test(machine):
    machine.tool("cdktf", WRITES_STATE)
    assert machine.run("--yes", "--wait", "0").exit_code == 1
    assert machine.outcomes() == ["passed", "failed", "not run", "not run", "passed", "passed"]


def test_a_failed_destroy_keeps_the_state_and_prints_the_command_that_finishes_it(machine, aws, monkeypatch):
    machine.tool("cdktf", f"{WRITES_STATE}\nexit 1")
    machine.tool("terraform", "echo 'Error: DependencyViolation'; exit 1")
    result = machine.run("--yes")
    assert result.exit_code == 3
    assert "DependencyViolation" in machine.read("report.md")
    assert [file.read_text().strip() for file in machine.folder.glob("*.tfstate")] == [STATE, STATE]

    machine.tool("terraform", DESTROYS)
    finish = result.output.splitlines()[-1]
    assert subprocess.run(finish, shell=True, cwd=machine.tools, timeout=300).returncode == 0
    assert machine.read("calls") == "cluster destroy\nvpc destroy\n"

    # What no state knows of.
    name = load_config(machine.folder / "platform.yaml").name
    vpc = aws.vpc()
    aws.ec2.create_tags(Resources=[vpc], Tags=[{"Key": "eksmith-smoke-test", "Value": name}])
    assert invoke("--destroy", machine.folder).exit_code == 3
    assert f"VPC {vpc}" in machine.read("destroy-report.md")

    sign_in_to_another_account(aws, monkeypatch)
    refused = invoke("--destroy", machine.folder)
    assert refused.exit_code == 3
    assert "Nothing was destroyed" in refused.output


def test_a_deleted_folder_still_ends_in_a_report_of_what_is_left(machine, aws, monkeypatch):
    name = f"smoke-{unique()}"
    monkeypatch.setattr(configuration, "new_name", lambda: name)
    aws.ec2.create_tags(Resources=[aws.vpc()], Tags=[{"Key": "eksmith-smoke-test", "Value": name}])
    machine.tool("cdktf", f'rm -r "{machine.folder}"; exit 1')
    result = machine.run("--yes")
    assert result.exit_code == 3
    assert "## Failed: Check that nothing is left" in result.output


def test_a_later_destroy_waits_for_a_deploy_that_outlived_the_test(tmp_path):
    # The background job has the log open after its parent is gone, as cdktf does after a SIGKILL.
    deploy = "(for _ in $(seq 600); do [ -e go ] && break; sleep 0.05; done; touch deployed) &"
    Programs(tmp_path, os.environ, print).run_terraform(["sh", "-c", deploy], DEPLOY_LOG)
    Programs(tmp_path, os.environ, lambda _: (tmp_path / "go").touch()).wait_for_earlier_run()
    assert (tmp_path / "deployed").exists()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP])
def test_signals_stop_the_deploy_gently_and_never_the_destroy(machine, number):
    deploys = f"""trap 'echo signal >> calls; stop=1' INT; touch deploying
        until [ $stop ]; do sleep 0.1; done; sleep 1; {WRITES_STATE}"""
    destroys = f"touch destroying; until [ -e go ]; do sleep 0.1; done; {DESTROYS}"
    machine.tool("terraform", f'if [ "$1" = apply ]; then {deploys}\nexit 1; fi\n{destroys}')
    machine.tool("cdktf", "terraform apply; exit 1")
    command = [*eksmith_command(), "smoke-test", *RANGE, "--folder", machine.folder, "--yes"]

    def default_signals():  # The test run may ignore them, as under nohup.
        for each in (signal.SIGINT, signal.SIGHUP):
            signal.signal(each, signal.SIG_DFL)

    with subprocess.Popen(command, start_new_session=True, preexec_fn=default_signals) as process:
        try:
            for mark in ("deploying", "destroying"):
                wait_for((machine.folder / mark).exists, mark, 300)
                os.killpg(process.pid, number)  # A terminal signals the whole group.
        finally:
            (machine.folder / "go").touch()
        assert process.wait(300) == 130
    assert machine.read("calls") == "signal\ncluster destroy\nvpc destroy\n"
    assert machine.outcomes() == ["interrupted", "not run", "not run", "not run", "passed", "passed"]
