"""One platform on S3 state, planned before, during and after a deploy that keeps going wrong. In order."""

import json
import signal
from contextlib import contextmanager

import pytest

from constructs_lib.policies.plan import READS
from eksmith.sandbox.kubernetes.aws_auth import AWS_AUTH_PATH
from eksmith.sandbox.kubernetes.client import KubernetesError
from tests.support.aws_inventory import inventory, only_in
from tests.support.risky_changes import BASE, ONE_OF_EACH_KIND
from tests.support.sandbox import (
    COMMAND_SECONDS,
    STACKS,
    reference_settings,
    role_arn,
    scratch_project,
    wait_for,
)
from tests.support.synth import merged

pytestmark = [pytest.mark.sandbox, pytest.mark.long]

BUCKET, PLANNER = "planned-state", role_arn("planner")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    settings = merged(
        reference_settings(), {**BASE, "state": {"bucket": BUCKET}, "ci": {"plan_role": PLANNER}}
    )
    with scratch_project(tmp_path_factory.mktemp("plan"), settings) as project:
        project.before = inventory(project)
        yield project


def plan(project, *options, principal=None):
    result = project.run("eksmith", "plan", "--format", "json", *options, principal=principal, check=False)
    assert "\n{\n" in result.stdout, result.stdout
    report, _ = json.JSONDecoder().raw_decode(result.stdout[result.stdout.index("\n{\n") + 1 :])
    stacks = {stack["name"].removeprefix(f"{project.name}-"): stack for stack in report["stacks"]}
    assert {name: stack["error"] for name, stack in stacks.items() if stack["error"]} == {}
    return result.returncode, stacks, report["risks"]


def bucket(project):
    s3 = project.aws("s3")
    keys = [each["Key"] for each in s3.list_objects_v2(Bucket=BUCKET).get("Contents", [])]
    return {key: s3.get_object(Bucket=BUCKET, Key=key)["Body"].read() for key in keys}


def deployed_counts(project):
    states = bucket(project)
    found = {stack: json.loads(states.get(f"{project.name}-{stack}.tfstate", "{}")) for stack in STACKS}
    return {
        stack: sum(len(each["instances"]) for each in state.get("resources", []) if each["mode"] == "managed")
        for stack, state in found.items()
    }


@contextmanager
def changed(project, changes):
    original = project.settings

    def write(settings):
        with project.editing() as edited:
            edited.clear()
            edited.update(settings)

    write(merged(original, changes))
    try:
        yield
    finally:
        write(original)


def test_an_empty_account_gets_a_plan_of_all_eight_stacks(project):
    code, stacks, risks = plan(project, "--detailed-exitcode")
    project.planned = {name: stack["add"] for name, stack in stacks.items()}
    assert (code, risks, set(stacks)) == (2, [], set(STACKS))
    assert {name for name, stack in stacks.items() if not stack["placeholders_from"]} == {"vpc"}
    assert bucket(project) == {}
    assert inventory(project) == project.before


def test_a_deploy_is_stopped_midway_while_a_second_is_refused(project):
    ec2 = project.aws("ec2")
    with project.started(*project.cdktf_command("deploy")) as (deploy, log):

        def vpc_is_being_made():
            assert deploy.poll() is None, log.read_text()
            return ec2.describe_vpcs(Filters=[{"Name": "tag:Name", "Values": [project.name]}])["Vpcs"]

        wait_for(vpc_is_being_made, "the VPC", COMMAND_SECONDS)
        second = project.terraform("vpc", "apply", "-auto-approve", "-no-color", check=False)
        deploy.send_signal(signal.SIGTERM)
        deploy.wait(COMMAND_SECONDS)
    assert second.returncode == 1
    assert "Error acquiring the state lock" in second.stdout
    assert 0 < deployed_counts(project)["vpc"] < project.planned["vpc"], log.read_text()
    assert not [key for key in bucket(project) if key.endswith(".tflock")]


def test_the_rerun_meets_an_aws_error(project):
    iam, taken = project.aws("iam"), f"{project.name}-karpenter-node"
    trust = {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "ec2.amazonaws.com"}}
    iam.create_role(
        RoleName=taken, AssumeRolePolicyDocument=json.dumps({"Version": "2012-10-17", "Statement": [trust]})
    )
    assert project.deploy(check=False).returncode != 0
    iam.delete_role(RoleName=taken)
    counts = deployed_counts(project)
    assert counts["vpc"] == project.planned["vpc"]
    assert 0 < counts["cluster"] < project.planned["cluster"]


def test_half_deployed_the_plan_is_of_what_is_left(project):
    _, stacks, risks = plan(project)
    done = deployed_counts(project)
    assert {name: done[name] + stack["add"] for name, stack in stacks.items()} == project.planned
    assert (risks, stacks["vpc"]["status"], stacks["cluster"]["placeholders_from"]) == ([], "no-changes", [])


def test_the_next_rerun_makes_what_was_first_planned_and_nothing_twice(project):
    project.deploy()
    assert deployed_counts(project) == project.planned
    made, states = only_in(inventory(project), project.before), b"".join(bucket(project).values()).decode()
    named_by_id = (
        "vpcs",
        "subnets",
        "internet gateways",
        "nat gateways",
        "addresses",
        "keys",
        "security groups",
    )
    assert [each for kind in named_by_id for each in made[kind] if each not in states] == []
    project.states = bucket(project)


@pytest.mark.parametrize("principal", [None, PLANNER], ids=["deployer", "plan-role"])
def test_once_deployed_there_are_no_changes(project, principal):
    code, stacks, risks = plan(project, "--detailed-exitcode", principal=principal)
    assert (code, risks) == (0, [])
    assert {(stack["status"], *stack["placeholders_from"]) for stack in stacks.values()} == {("no-changes",)}


def test_the_plan_roles_policy_has_every_call_that_its_plan_made(project):
    made = {call.action for call in project.sandbox.aws_calls() if call.caller == PLANNER}
    allowed = {action for actions in READS.values() for action in actions.split()}
    assert len(made) > 30
    assert made - allowed <= {"sts:GetCallerIdentity"}


def test_the_plan_role_can_write_nothing_in_the_cluster(project):
    with pytest.raises(KubernetesError) as refused:
        project.kubernetes(PLANNER).request("PATCH", AWS_AUTH_PATH, {"data": {"mapUsers": "[]"}})
    assert refused.value.status == 403


@pytest.mark.parametrize("name", ONE_OF_EACH_KIND)
def test_a_change_has_exactly_its_risks(project, name):
    changes, kinds = ONE_OF_EACH_KIND[name]
    with changed(project, changes):
        code, _, risks = plan(project, "--detailed-exitcode")
    assert (code, {risk["kind"] for risk in risks}) == (2, kinds), risks
    if name == "ssh-key":
        assert {risk["reason"].partition(":")[0] for risk in risks} == {"`access.ssh.keys` changed"}


def test_a_fork_gets_the_same_risks_from_two_files(project):
    (project.folder / "base.yaml").write_text(project.config.read_text())
    changes, _ = ONE_OF_EACH_KIND["ssh-key"]
    with changed(project, changes):
        no_keys = ["env", "AWS_SHARED_CREDENTIALS_FILE=/dev/null"]
        command = ["eksmith", "plan", "--offline", "--base", "base.yaml", "--fail-on", "node-roll"]
        result = project.run(*no_keys, *command, check=False)
    assert result.returncode == 1
    assert "[node-roll, karpenter-drift] `access.ssh.keys` changed" in result.stdout
    assert "failed" not in result.stdout


def test_what_would_block_a_destroy_is_listed(project):
    def blockers():
        result = project.run("eksmith", "doctor", "--before-destroy", "--format", "json", check=False)
        return result.returncode, {
            (each["kind"], each["id"]) for each in json.loads(result.stdout)["blockers"]
        }

    assert blockers() == (0, set())
    ec2, subnets = project.aws("ec2"), list(project.outputs("vpc")["private_subnet_ids"].values())
    balancer = project.aws("elbv2").create_load_balancer(
        Name="from-a-service", Subnets=subnets, Scheme="internal"
    )
    interface = ec2.create_network_interface(SubnetId=subnets[0], Description="aws-K8S-i-0aaaaaaaa")
    image = ec2.describe_images()["Images"][0]["ImageId"]
    instance = ec2.run_instances(ImageId=image, SubnetId=subnets[0], MinCount=1, MaxCount=1)
    assert blockers() == (
        1,
        {
            ("load balancer", balancer["LoadBalancers"][0]["LoadBalancerName"]),
            ("network interface", interface["NetworkInterface"]["NetworkInterfaceId"]),
            ("instance", instance["Instances"][0]["InstanceId"]),
        },
    )


def test_no_plan_wrote_state_or_dialled_a_placeholder(project):
    assert bucket(project) == project.states
    refused = project.sandbox.folder.logs / "refused.log"
    assert not refused.exists(), refused.read_text()
