"""`eksmith doctor` on the deployed platform: healthy, and with one fault at a time."""

import json
import os
import subprocess
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from unittest import mock

import pytest

from constructs_lib.policies.cluster_instances import ClusterInstances
from constructs_lib.policies.doctor import doctor_statements
from eksmith.access.naming import find_node
from eksmith.aws import open_platform
from eksmith.aws.target import Target
from eksmith.doctor import examine
from tests.support import faults
from tests.support.sandbox import ACCOUNT, role_arn

pytestmark = [pytest.mark.sandbox, pytest.mark.long]

APPLICATION_CHECKS = {"irsa", "pod-roles", "ingresses", "load-balancers", "volume-claims", "efs-mounts"}
NEED_THE_API = {
    "node-joined",
    "node-ready",
    "pending-csrs",
    "cluster-dns",
    "karpenter-controller",
    "node-class",
    "node-pool",
    *APPLICATION_CHECKS,
}


@pytest.fixture(scope="module")
def platform(project):
    # Doctor looks for Spot's role only if the file asks for Spot.
    with project.editing() as settings:
        settings["karpenter"]["node_pools"]["default"]["capacity_types"] = ["spot", "on_demand"]
    platform = faults.DeployedPlatform(project)
    platform.terminate_nodes()
    platform.results_as_deployed = diagnose(platform)
    platform.write_karpenter_status()
    with faults.no_agent_policy(platform), faults.without_ingress(platform, platform.cluster_group):
        platform.results_of_faults_without_instances = diagnose(platform)
    platform.start_nodes()
    return platform


def diagnose(platform, node=None, principal=None, minutes_on=10):
    """In this process, for speed, and by default once the nodes have had their time to boot."""
    with mock.patch.dict(os.environ, platform.project.environment(principal), clear=True):
        config, aws = open_platform(str(platform.project.config))
        chosen = find_node(Target.of(aws, config), node.instance_id) if node else None
        results = examine(aws, config, chosen, datetime.now(UTC) + timedelta(minutes=minutes_on))
    # Nothing in the sandbox gives a pod its role, so this check can't tell. test_applications.py covers it.
    return [each for each in results if (each.code, each.status) != ("pod-identity", "unknown")]


def command(platform, *arguments, principal=None):
    return subprocess.run(
        ["eksmith", "doctor", *arguments],
        env=platform.project.environment(principal),
        cwd=platform.project.folder,
        capture_output=True,
        text=True,
    )


def codes(results, status):
    return [result.code for result in results if result.status == status]


def role_with(platform, name, *, policy_arns=(), statements=()):
    platform.project.environment(role_arn(name))
    for arn in policy_arns:
        platform.iam.attach_role_policy(RoleName=name, PolicyArn=arn)
    if statements:
        policy = json.dumps({"Version": "2012-10-17", "Statement": statements})
        platform.iam.put_role_policy(RoleName=name, PolicyName="own", PolicyDocument=policy)
    return role_arn(name)


def test_with_no_instances_it_judges_what_would_launch(platform):
    assert codes(platform.results_as_deployed, "problem") == []
    assert set(codes(platform.results_as_deployed, "unknown")) == {
        "karpenter-controller",
        "node-class",
        "node-pool",
    }
    assert codes(platform.results_of_faults_without_instances, "problem") == ["ssm-policy", "security-groups"]


@pytest.mark.parametrize("name", faults.FAULTS)
def test_it_names_the_fault_and_no_other(platform, name):
    code, words, injected = faults.FAULTS[name]
    with injected(platform):
        results = diagnose(platform)
    assert codes(results, "problem") == [code], [each for each in results if each.status != "ok"]
    assert code not in codes(results, "ok")
    (problem,) = (result for result in results if result.status == "problem")
    assert words in " ".join([problem.summary, *problem.evidence, *problem.consequences])
    assert problem.evidence
    assert problem.fix


def test_a_healthy_platform_passes_every_check(platform):
    results = diagnose(platform)
    assert [result for result in results if result.status != "ok"] == []
    assert {code for code, _, _ in faults.FAULTS.values()} <= set(codes(results, "ok"))


def test_either_mapping_is_enough(platform):
    with faults.without_entry(platform):
        assert codes(diagnose(platform), "problem") == []


def test_unrelated_faults_are_all_reported(platform):
    with ExitStack() as stack:
        for fault in (faults.no_cni_policy, faults.no_spot_role, faults.karpenter_node_never_joined):
            stack.enter_context(fault(platform))
        results = diagnose(platform)
    assert codes(results, "problem") == ["node-policies", "spot-role", "node-joined"]


def test_one_node_is_not_blamed_for_anothers_fault(platform):
    with faults.no_agent_policy(platform):
        managed, karpenter = diagnose(platform, platform.managed), diagnose(platform, platform.karpenter)
    assert (codes(managed, "problem"), codes(karpenter, "problem")) == ([], ["ssm-policy"])


def test_a_node_that_is_still_booting_is_unknown(platform):
    with faults.karpenter_node_never_joined(platform):
        results = diagnose(platform, minutes_on=-60)
    assert (codes(results, "problem"), codes(results, "unknown")) == ([], ["node-joined"])


def test_a_caller_without_permission_gets_unknown(platform):
    allowed = {"Effect": "Allow", "Action": ["eks:DescribeCluster", "ec2:DescribeInstances"], "Resource": "*"}
    stranger = role_with(platform, "stranger", statements=[allowed])
    with faults.no_agent_policy(platform), faults.no_default_route(platform):
        results = diagnose(platform, principal=stranger)
    assert codes(results, "problem") == []
    assert set(codes(results, "ok")) == {
        "local-tools",
        "registry-login",
        "cluster-status",
        "launches",
        "instance-state",
    }
    assert {"ssm-policy", "routes", *NEED_THE_API} <= set(codes(results, "unknown"))
    assert next(each for each in results if each.code == "ssm-policy").evidence[0].startswith("AWS denied ")


@pytest.mark.parametrize("stack", ["ssm", "eice"])
def test_either_operator_policy_allows_every_read(platform, stack):
    operator = role_with(
        platform, f"{stack}-operator", policy_arns=[platform.outputs(stack)["operator_policy_arn"]]
    )
    with faults.default_disk_key_of_the_accounts_own(platform), faults.entry_of_the_default_type(platform):
        results = diagnose(platform, principal=operator)
    with faults.no_spot_role(platform):
        assert codes(diagnose(platform, principal=operator), "problem") == ["spot-role"]
    assert codes(results, "problem") == ["role-mapping", "disk-key"]
    # Kubernetes doesn't know this role.
    assert set(codes(results, "unknown")) == {
        *NEED_THE_API,
        "node-class-selectors",
        "startup-taints",
        "bootstrap-data",
    }
    assert [
        call for call in platform.project.sandbox.aws_calls() if call.caller == operator and not call.allowed
    ] == []


def test_it_makes_only_reads_and_the_policy_has_no_others(platform):
    reader = role_with(platform, "reader", policy_arns=[platform.outputs("ssm")["operator_policy_arn"]])
    entry = {"clusterName": platform.name, "principalArn": reader}
    platform.eks.create_access_entry(**entry)
    # The API server refuses this role any write, which would show as an unknown.
    view = "arn:aws:eks::aws:cluster-access-policy/AmazonEKSAdminViewPolicy"
    platform.eks.associate_access_policy(**entry, policyArn=view, accessScope={"type": "cluster"})
    with platform.project.editing() as settings:
        settings["node_groups"]["own"] = {"type": "self_managed"}
    with faults.default_disk_key_of_the_accounts_own(platform), faults.entry_of_the_default_type(platform):
        results = diagnose(platform, principal=reader)
    with platform.project.editing() as settings:
        del settings["node_groups"]["own"]

    assert codes(results, "unknown") == []
    made = {call.action for call in platform.project.sandbox.aws_calls() if call.caller == reader}
    assert all(action.partition(":")[2].startswith(("Describe", "Get", "List")) for action in made)
    instances = ClusterInstances(
        partition="aws", region="us-east-1", account_id=ACCOUNT, cluster_name=platform.name, tags={}
    )
    granted = {action for statement in doctor_statements(instances) for action in statement["Action"]}
    after_a_failure = {
        "ec2:GetConsoleOutput",
        "autoscaling:DescribeScalingActivities",
        "ec2:DescribeInternetGateways",
    }
    for_pods = {
        "eks:ListPodIdentityAssociations",
        "eks:DescribePodIdentityAssociation",
        "iam:GetOpenIDConnectProvider",
        "elasticfilesystem:DescribeMountTargets",
        "elasticfilesystem:DescribeMountTargetSecurityGroups",
        "ec2:DescribeNetworkInterfaceAttribute",
    }
    for_ipv6 = {"iam:GetPolicy", "iam:GetPolicyVersion", "iam:GetRolePolicy", "iam:ListRolePolicies"}
    occasional = after_a_failure | for_pods | for_ipv6
    assert made - {"sts:GetCallerIdentity", *occasional} == granted - occasional


def test_the_command_exits_with_1_on_a_problem(platform):
    healthy = command(platform, "--format", "json")
    with faults.no_dns_host_names(platform):
        faulty = command(platform)
    assert (healthy.returncode, json.loads(healthy.stdout)["ok"]) == (0, True), healthy.stderr
    assert faulty.returncode == 1
    assert "problem[vpc-dns]" in faulty.stdout
    assert f"fix: Run `cdktf deploy {platform.name}-vpc" in faulty.stdout


def test_logs_come_over_ssh_or_else_from_the_console(platform):
    operator = role_with(platform, "on-call", policy_arns=[platform.outputs("ssm")["operator_policy_arn"]])
    arguments = (platform.karpenter.name, "--logs", "--format", "json")
    reachable = command(platform, *arguments, principal=operator)
    with faults.no_agent_policy(platform), faults.no_rule_for_port_22(platform):
        cut_off = command(platform, *arguments, principal=operator)

    logs = json.loads(reachable.stdout)["logs"]
    assert (logs["source"], list(logs["sections"])) == ("ssh", ["cloud-init", "nodeadm", "kubelet"]), logs
    assert "User data has finished" in logs["sections"]["cloud-init"]
    assert platform.karpenter.kubelet_log in logs["sections"]["kubelet"]
    logs = json.loads(cut_off.stdout)["logs"]
    assert logs["source"] == "console"
    assert "No route" in logs["ssh_failure"]
    assert f"Booting {platform.karpenter.name}" in logs["sections"]["console"]
