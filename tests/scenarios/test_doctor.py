"""`eksmith doctor` on the deployed reference platform: healthy, and with one fault at a time."""

import json
import os
import subprocess
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from unittest import mock

import pytest

from constructs_lib.policies.doctor import doctor_statements
from constructs_lib.policies.operator import Fleet
from eksmith.access.naming import find_node
from eksmith.aws import open_platform
from eksmith.doctor import examine
from tests.support import faults
from tests.support.sandbox import ACCOUNT, role_arn, scratch_project

pytestmark = [pytest.mark.sandbox, pytest.mark.long]

NEED_THE_API = {
    "node-joined",
    "node-ready",
    "pending-csrs",
    "karpenter-controller",
    "node-class",
    "node-pool",
}


@pytest.fixture(scope="module")
def deployed(tmp_path_factory):
    with scratch_project(tmp_path_factory.mktemp("doctor")) as project:
        project.deploy()
        yield project


@pytest.fixture(scope="module")
def site(deployed):
    site = faults.Site(deployed)
    site.results_as_deployed = diagnose(site)
    site.play_karpenter()
    with faults.no_agent_policy(site), faults.without_ingress(site, site.cluster_group):
        site.results_of_faults_without_instances = diagnose(site)
    site.start_nodes()
    return site


def diagnose(site, node=None, principal=None, minutes_on=10):
    """In this process, for speed, and by default once the nodes have had their time to boot."""
    with mock.patch.dict(os.environ, site.project.environment(principal), clear=True):
        config, aws = open_platform(str(site.project.config))
        chosen = find_node(aws, config, node.instance_id) if node else None
        return examine(aws, config, chosen, datetime.now(UTC) + timedelta(minutes=minutes_on))


def command(site, *arguments, principal=None):
    return subprocess.run(
        ["eksmith", "doctor", *arguments],
        env=site.project.environment(principal),
        cwd=site.project.folder,
        capture_output=True,
        text=True,
    )


def codes(results, status):
    return [result.code for result in results if result.status == status]


def role_with(site, name, *, policy_arns=(), statements=()):
    site.project.environment(role_arn(name))
    for arn in policy_arns:
        site.iam.attach_role_policy(RoleName=name, PolicyArn=arn)
    if statements:
        policy = json.dumps({"Version": "2012-10-17", "Statement": statements})
        site.iam.put_role_policy(RoleName=name, PolicyName="own", PolicyDocument=policy)
    return role_arn(name)


def test_with_no_instances_it_judges_what_would_launch(site):
    assert codes(site.results_as_deployed, "problem") == []
    assert set(codes(site.results_as_deployed, "unknown")) == {
        "karpenter-controller",
        "node-class",
        "node-pool",
    }
    assert codes(site.results_of_faults_without_instances, "problem") == ["ssm-policy", "security-groups"]


@pytest.mark.parametrize("name", faults.FAULTS)
def test_it_names_the_fault_and_no_other(site, name):
    code, words, injected = faults.FAULTS[name]
    with injected(site):
        results = diagnose(site)
    assert codes(results, "problem") == [code], [each for each in results if each.status != "ok"]
    assert code not in codes(results, "ok")
    (problem,) = (result for result in results if result.status == "problem")
    assert words in " ".join([problem.summary, *problem.evidence, *problem.consequences])
    assert problem.evidence
    assert problem.fix


def test_a_healthy_platform_passes_every_check(site):
    results = diagnose(site)
    assert [result for result in results if result.status != "ok"] == []
    assert {code for code, _, _ in faults.FAULTS.values()} <= set(codes(results, "ok"))


def test_either_mapping_is_enough(site):
    with faults.without_entry(site):
        assert codes(diagnose(site), "problem") == []


def test_unrelated_faults_are_all_reported(site):
    with ExitStack() as stack:
        for fault in (faults.no_cni_policy, faults.no_spot_role, faults.karpenter_node_never_joined):
            stack.enter_context(fault(site))
        results = diagnose(site)
    assert codes(results, "problem") == ["node-policies", "spot-role", "node-joined"]


def test_one_node_is_not_blamed_for_anothers_fault(site):
    with faults.no_agent_policy(site):
        managed, karpenter = diagnose(site, site.managed), diagnose(site, site.karpenter)
    assert (codes(managed, "problem"), codes(karpenter, "problem")) == ([], ["ssm-policy"])


def test_a_node_that_is_still_booting_is_unknown(site):
    with faults.karpenter_node_never_joined(site):
        results = diagnose(site, minutes_on=-60)
    assert (codes(results, "problem"), codes(results, "unknown")) == ([], ["node-joined"])


def test_a_caller_without_permission_gets_unknown(site):
    allowed = {"Effect": "Allow", "Action": ["eks:DescribeCluster", "ec2:DescribeInstances"], "Resource": "*"}
    stranger = role_with(site, "stranger", statements=[allowed])
    with faults.no_agent_policy(site), faults.no_default_route(site):
        results = diagnose(site, principal=stranger)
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
def test_either_operator_policy_allows_every_read(site, stack):
    operator = role_with(site, f"{stack}-operator", policy_arns=[site.outputs(stack)["operator_policy_arn"]])
    with faults.default_disk_key_of_the_accounts_own(site), faults.entry_of_the_default_type(site):
        results = diagnose(site, principal=operator)
    with faults.no_spot_role(site):
        assert codes(diagnose(site, principal=operator), "problem") == ["spot-role"]
    assert codes(results, "problem") == ["role-mapping", "disk-key"]
    # Kubernetes doesn't know this role.
    assert set(codes(results, "unknown")) == {
        *NEED_THE_API,
        "node-class-selectors",
        "startup-taints",
        "bootstrap-data",
    }
    assert [
        call for call in site.project.sandbox.aws_calls() if call.caller == operator and not call.allowed
    ] == []


def test_it_makes_only_reads_and_the_policy_has_no_others(site):
    reader = role_with(site, "reader", policy_arns=[site.outputs("ssm")["operator_policy_arn"]])
    entry = {"clusterName": site.name, "principalArn": reader}
    site.eks.create_access_entry(**entry)
    # The API server refuses this role any write, which would show as an unknown.
    view = "arn:aws:eks::aws:cluster-access-policy/AmazonEKSAdminViewPolicy"
    site.eks.associate_access_policy(**entry, policyArn=view, accessScope={"type": "cluster"})
    with site.project.editing() as settings:
        settings["node_groups"]["own"] = {"type": "self_managed"}
    with faults.default_disk_key_of_the_accounts_own(site), faults.entry_of_the_default_type(site):
        results = diagnose(site, principal=reader)
    with site.project.editing() as settings:
        del settings["node_groups"]["own"]

    assert codes(results, "unknown") == []
    made = {call.action for call in site.project.sandbox.aws_calls() if call.caller == reader}
    assert all(action.partition(":")[2].startswith(("Describe", "Get", "List")) for action in made)
    fleet = Fleet(partition="aws", region="us-east-1", account_id=ACCOUNT, cluster_name=site.name, tags={})
    granted = {action for statement in doctor_statements(fleet) for action in statement["Action"]}
    assert made - {"sts:GetCallerIdentity"} == granted - {"ec2:GetConsoleOutput"}


def test_the_command_exits_with_1_on_a_problem(site):
    healthy = command(site, "--format", "json")
    with faults.no_dns_host_names(site):
        faulty = command(site)
    assert (healthy.returncode, json.loads(healthy.stdout)["ok"]) == (0, True), healthy.stderr
    assert faulty.returncode == 1
    assert "problem[vpc-dns]" in faulty.stdout
    assert f"fix: Run `cdktf deploy {site.name}-vpc" in faulty.stdout


def test_logs_come_over_ssh_or_else_from_the_console(site):
    operator = role_with(site, "on-call", policy_arns=[site.outputs("ssm")["operator_policy_arn"]])
    arguments = (site.karpenter.name, "--logs", "--format", "json")
    reachable = command(site, *arguments, principal=operator)
    with faults.no_agent_policy(site), faults.no_rule_for_port_22(site):
        cut_off = command(site, *arguments, principal=operator)

    logs = json.loads(reachable.stdout)["logs"]
    assert (logs["source"], list(logs["sections"])) == ("ssh", ["cloud-init", "nodeadm", "kubelet"]), logs
    assert "User data has finished" in logs["sections"]["cloud-init"]
    assert site.karpenter.kubelet_log in logs["sections"]["kubelet"]
    logs = json.loads(cut_off.stdout)["logs"]
    assert logs["source"] == "console"
    assert "No route" in logs["ssh_failure"]
    assert f"Booting {site.karpenter.name}" in logs["sections"]["console"]
