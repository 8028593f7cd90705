"""What the scenario can't bring about. Calls with no canned reply are denied, so other checks are unknown."""

import json
import os
import re
from datetime import timedelta

import pytest
from botocore.exceptions import ClientError

from constructs_lib import load_config
from eksmith.aws import ApiUnavailableError, ClusterApi
from eksmith.doctor import Result, Status, examine
from eksmith.doctor.checks import CLUSTER_CHECKS, FIRST_CHECKS
from eksmith.doctor.checks.role_mapping import aws_auth_objection
from eksmith.doctor.report import result_lines
from tests.support.canned_aws import NOW, CannedAws, instance, listing
from tests.support.programs import stand_in
from tests.support.repository import REPOSITORY

CONFIG = load_config(REPOSITORY / "platform.yaml")
ROLE = "arn:aws:iam::123456789012:role/team/nodes"
CLUSTER = {
    "name": CONFIG.name,
    "status": "ACTIVE",
    "endpoint": "https://127.0.0.1:9",
    "certificateAuthority": {"data": ""},
    "resourcesVpcConfig": {
        "vpcId": "vpc-1",
        "subnetIds": [],
        "clusterSecurityGroupId": "sg-1",
        "endpointPrivateAccess": True,
    },
}
KEY_FAILURE = {"Code": "Client.InvalidKMSKey.InvalidState", "Message": "The KMS key is in an incorrect state"}


@pytest.fixture(autouse=True)
def no_kubernetes(monkeypatch):
    def refuse(*_):
        raise ApiUnavailableError("the Kubernetes API can't be reached")

    monkeypatch.setattr(ClusterApi, "connect", refuse)
    monkeypatch.setattr("eksmith.doctor.checks.workstation.outdated_aws_cli", lambda: None)
    monkeypatch.delenv("DOCKER_CONFIG", raising=False)


def canned(**replies):
    return CannedAws(**{"get_caller_identity": {}, "describe_cluster": {"cluster": CLUSTER}} | replies)


def problems(config=CONFIG, **replies):
    return {
        each.code: each for each in examine(canned(**replies), config, now=NOW) if each.status == "problem"
    }


def group_with(code):
    group = {"nodegroupName": "system-1", "status": "DEGRADED", "subnets": [], "nodeRole": ROLE}
    group["health"] = {"issues": [{"code": code, "message": "EKS's words"}]}
    return {"list_nodegroups": {"nodegroups": ["system-1"]}, "describe_nodegroup": {"nodegroup": group}}


def test_a_caller_who_may_read_nothing_passes_only_the_local_checks():
    results = examine(CannedAws(get_caller_identity={}), CONFIG, now=NOW)
    assert {each.code for each in results if each.status != "unknown"} == {"local-tools", "registry-login"}
    codes = {check.code for check in [*FIRST_CHECKS, *CLUSTER_CHECKS]}
    assert {each.code for each in results} == codes - {"fargate-role"}


def test_a_missing_cluster_is_the_only_problem():
    def absent(**_):
        raise ClientError({"Error": {"Code": "ResourceNotFoundException"}}, "DescribeCluster")

    assert list(problems(describe_cluster=absent)) == ["cluster-status"]


def test_instances_that_die_at_launch_explain_their_groups_health():
    dead = instance(1, state="terminated", StateReason=KEY_FAILURE)
    found = problems(describe_instances=listing(dead), **group_with("AsgInstanceLaunchFailures"))
    assert list(found) == ["launches"]
    assert found["launches"].evidence == [f"node group system-1: {KEY_FAILURE['Message']}"]
    assert "AsgInstanceLaunchFailures" in found["launches"].consequences[0]


def test_a_disabled_key_explains_them_in_turn():
    found = problems(
        describe_instances=listing(instance(1, state="terminated", StateReason=KEY_FAILURE)),
        get_ebs_default_kms_key_id={"KmsKeyId": "key"},
        describe_key={"KeyMetadata": {"KeyId": "key", "KeyState": "Disabled"}},
        **group_with("AsgInstanceLaunchFailures"),
    )
    assert list(found) == ["disk-key"]
    assert len(found["disk-key"].consequences) == 2


def test_a_failed_launch_is_forgotten_once_a_later_one_runs():
    dead = instance(1, minutes_old=40, state="terminated", StateReason=KEY_FAILURE)
    assert "launches" not in problems(describe_instances=listing(dead, instance(2)))


def test_a_groups_issue_that_nothing_explains_is_a_problem():
    found = problems(**group_with("Ec2LaunchTemplateVersionMismatch"))
    assert found["node-group-health"].evidence == ["EKS's words"]


def test_a_full_subnet():
    subnet = {"SubnetId": "subnet-1", "CidrBlock": "10.0.0.0/28", "AvailableIpAddressCount": 0}
    found = problems(describe_instances=listing(instance(1)), describe_subnets={"Subnets": [subnet]})
    assert found["subnets"].evidence == ["subnet-1 (10.0.0.0/28) has 0 free IP addresses"]


def test_without_nat_each_missing_endpoint_is_named():
    subnet = {"SubnetId": "subnet-1", "CidrBlock": "10.0.0.0/24", "AvailableIpAddressCount": 9}
    found = problems(
        load_config(REPOSITORY / "examples/private.yaml"),
        describe_instances=listing(instance(1)),
        describe_subnets={"Subnets": [subnet]},
        describe_vpc_endpoints={"VpcEndpoints": []},
        describe_route_tables={
            "RouteTables": [{"RouteTableId": "rtb-1", "Routes": [], "Associations": [{"Main": True}]}]
        },
    )
    assert {"s3: there is no endpoint", "ssmmessages: there is no endpoint"} <= set(
        found["vpc-endpoints"].evidence
    )
    assert "routes" not in found


def test_thousands_of_like_nodes_cost_no_more_questions_than_one_besides_their_agents():
    def run(count):
        profile = {"Arn": "arn:aws:iam::123456789012:instance-profile/eks-1"}
        aws = canned(
            describe_instances=listing(*(instance(n, IamInstanceProfile=profile) for n in range(count))),
            describe_instance_information={"InstanceInformationList": []},
        )
        found = [each for each in examine(aws, CONFIG, now=NOW) if each.status == "problem"]
        return [call for call in aws.calls if call != "describe_instance_information"], found

    calls, (problem,) = run(5000)
    assert calls == run(1)[0]
    assert (problem.code, len(problem.instances)) == ("ssm-agent", 5000)
    assert len(list(result_lines([problem]))) < 12


def test_a_missing_program(monkeypatch, tmp_path):
    monkeypatch.setattr("eksmith.access.tools.search_path", lambda: str(tmp_path))
    assert "session-manager-plugin" in " ".join(problems()["local-tools"].evidence)


@pytest.mark.parametrize(
    ("version", "is_reported"), [("1.2.398.0", True), ("1.2.764.0", False), ("1.2.1000.0", False)]
)
def test_a_session_manager_plugin_below_the_minimum(version, is_reported, monkeypatch, tmp_path):
    stand_in(tmp_path, "session-manager-plugin", version)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    assert ("local-tools" in problems()) == is_reported


def test_an_old_registry_login_is_named_and_never_quoted(monkeypatch, tmp_path):
    file = tmp_path / "config.json"
    file.write_text(json.dumps({"auths": {"public.ecr.aws": {"auth": "c2VjcmV0"}}}))
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    for hours, is_reported in ((1, False), (13, True)):
        os.utime(file, (0, (NOW - timedelta(hours=hours)).timestamp()))
        found = problems()
        assert ("registry-login" in found) == is_reported
        assert "c2VjcmV0" not in repr(found)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"rolearn": ROLE}, "with its path"),
        ({"rolearn": "arn:aws:iam::123456789012:role/other"}, "doesn't list"),
        ({"username": "admin"}, "gives nodes the username admin"),
        ({"groups": ["system:bootstrappers"]}, "out of the group"),
    ],
)
def test_aws_auth_mappings(change, words):
    sound = {
        "rolearn": ROLE.replace("team/", ""),
        "username": "system:node:{{EC2PrivateDNSName}}",
        "groups": ["system:nodes"],
    }
    assert aws_auth_objection(json.dumps([sound]), ROLE) is None
    assert words in aws_auth_objection(json.dumps([sound | change]), ROLE)


@pytest.mark.parametrize("text", ["- a: [", "rolearn: x", "- text"])
def test_a_malformed_aws_auth(text):
    assert "isn't a YAML list" in aws_auth_objection(text, ROLE)


def test_other_peoples_text_cannot_drive_the_terminal(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    result = Result(code="c", status=Status.PROBLEM, summary="\x1b[2J", evidence=["a\x1b]0;b\x07"])
    assert "\x1b" not in "".join(result_lines([result]))


def test_the_docs_list_every_code():
    section = (REPOSITORY / "docs/troubleshooting.md").read_text().partition("## Checks")[2]
    listed = re.findall(r"^\| `([a-z0-9-]+)` \|", section, re.M)
    assert listed == [check.code for check in [*FIRST_CHECKS, *CLUSTER_CHECKS]]


def test_ssh_is_not_advised_for_a_node_that_runs_no_sshd():
    image = {"ImageId": "ami-1", "Name": "Windows_Server-2022-English-Core-EKS_Optimized-1.33-2026.01.01"}
    profile = {"Arn": "arn:aws:iam::123456789012:instance-profile/nodes"}
    found = problems(
        describe_instances=listing(instance(1, Platform="windows", IamInstanceProfile=profile)),
        describe_images={"Images": [image]},
        describe_instance_information={"InstanceInformationList": []},
    )
    assert "no SSH server" in found["ssm-agent"].summary
    assert "eice" not in found["ssm-agent"].fix
