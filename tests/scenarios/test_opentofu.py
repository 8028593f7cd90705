"""`eksmith smoke-test` from start to end, under OpenTofu. Each test is a step.

The sandbox's node groups launch no instances, so the command waits for its node until a test starts one.
Meanwhile the first tests look at the platform that it deployed.
"""

import copy
import json
import re

import pytest
from ruamel.yaml import YAML

from constructs_lib.config import Identity
from eksmith.aws import Aws
from eksmith.aws.target import Target
from eksmith.smoke_test.leftovers import leftovers
from tests.support.aws_inventory import inventory, only_in
from tests.support.cluster_facts import NODE_POOLS, names_in
from tests.support.deploy_steps import assert_stayed_on_loopback
from tests.support.sandbox import ACCOUNT, COMMAND_SECONDS, STACKS, Project, scratch_project, wait_for

pytestmark = [pytest.mark.sandbox, pytest.mark.long]


class SmokeProject(Project):
    """The project that the running command wrote, which has its state and output in its own folder."""

    def __init__(self, outer, folder, process, log):
        self.outer, self.folder, self.process, self.log = outer, folder, process, log
        self.sandbox, self.engine, self.config = outer.sandbox, outer.engine, folder / "platform.yaml"
        self.wait_until_it_says("Wait for a node to join ...")
        self.settings = YAML(typ="safe").load(self.config)

    def wait_until_it_says(self, words):
        def has_said():
            has_ended, said = self.process.poll() is not None, self.log.read_text()
            assert words in said or not has_ended, said[-8000:]
            return words in said

        wait_for(has_said, words, COMMAND_SECONDS)

    def environment(self, principal=None):
        own = {"EKSMITH_STATE_DIR": str(self.folder), "CDKTF_OUTDIR": str(self.folder / "cdktf.out")}
        return super().environment(principal) | own

    def stack_folder(self, stack):
        return self.folder / "cdktf.out/stacks" / f"{self.name}-{stack}"

    def state(self, stack):
        return json.loads((self.folder / f"terraform.{self.name}-{stack}.tfstate").read_text())


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with scratch_project(tmp_path_factory.mktemp("opentofu")) as outer:
        outer.engine = "tofu"
        before = inventory(outer)
        # The sandbox lets Terraform keep state only inside it.
        folder = outer.sandbox.folder.live / "smoke"
        options = ["--api-cidr", "198.51.100.7/32", "--folder", str(folder), "--wait", "30", "--yes"]
        with outer.started("eksmith", "smoke-test", *options) as (process, log):
            project = SmokeProject(outer, folder, process, log)
            project.before = before
            yield project


def test_opentofu_deployed_every_stack(project):
    for stack in STACKS:
        providers = {resource["provider"] for resource in project.state(stack)["resources"]}
        assert 'provider["registry.opentofu.org/hashicorp/aws"]' in providers or stack == "node-classes"
        assert not any("registry.terraform.io" in provider for provider in providers)
    assert names_in(project.kubernetes(), NODE_POOLS) == ["default"]


def test_eksmith_plan_names_a_node_roll_and_changes_no_other_stack(project, tmp_path):
    settings = copy.deepcopy(project.settings)
    settings["node_groups"]["system"]["disk_gib"] = 80
    edited, report = tmp_path / "platform.yaml", tmp_path / "plan.json"
    YAML().dump(settings, edited)
    project.run("sh", "-c", 'eksmith plan --config "$0" --format json > "$1"', str(edited), str(report))
    plan = json.loads(report.read_text())
    assert [risk["kind"] for risk in plan["risks"]] == ["node-roll"]
    assert {stack["name"]: stack["status"] for stack in plan["stacks"]} == {
        f"{project.name}-{stack}": "changes" if stack == "nodes" else "no-changes" for stack in STACKS
    }


def test_the_search_for_leftovers_finds_a_deployed_platform(project, monkeypatch):
    for name, value in project.environment().items():
        if name.startswith("AWS_"):
            monkeypatch.setenv(name, value)
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    found = leftovers(Target(project.name, Aws(Identity(), project.settings["region"])))
    assert {kind for kind, _ in found} == {
        *("VPC", "internet gateway", "NAT gateway", "Elastic IP address", "launch template"),
        *("EKS cluster", "KMS key", "log group", "SQS queue", "EventBridge rule", "SSM parameter"),
        *("IAM role", "IAM policy", "instance profile", "OIDC provider"),
    }


def test_once_a_node_joins_it_takes_both_routes(project):
    node = project.sandbox.start_node(config=project.config)
    project.wait_until_it_says("Destroy ...")
    # As EKS does when a node group is deleted: its instances go, and the instance profile that it made.
    project.aws("ec2").terminate_instances(InstanceIds=[node.instance_id])
    iam, role = project.aws("iam"), f"{project.name}-managed-node"
    iam.remove_role_from_instance_profile(InstanceProfileName=f"eks-{role}", RoleName=role)
    iam.delete_instance_profile(InstanceProfileName=f"eks-{role}")
    assert {each.route for each in project.sandbox.connections()} == {"ssm", "eice"}, project.log.read_text()


def test_destroy_leaves_nothing(project):
    assert project.process.wait(COMMAND_SECONDS) == 0, project.log.read_text()[-8000:]
    after = inventory(project)
    assert after == project.before, f"left: {only_in(after, project.before)}"
    assert_stayed_on_loopback(project)


def test_the_report_has_every_step_and_nothing_private(project):
    report = (project.folder / "report.md").read_text()
    assert report.startswith("# eksmith smoke test: passed\n")
    assert len(re.findall(r"^\| .* \| passed \| \d+:\d\d \|", report, re.M)) == 6
    assert "- OpenTofu: 1." in report
    assert "may not be AWS itself" in report
    for private in (ACCOUNT, "198.51.100.7", "platform-admin", str(project.folder)):
        assert private not in report
