"""Auto Mode alone, with a cluster role and workload roles that are the user's own."""

import json

import pytest

from constructs_lib import PlatformConfig
from tests.support.rule_cases import MINIMAL, merged
from tests.support.settings import role
from tests.support.synth import synth
from tests.support.terraform import evaluate_in

BOUNDARY = "arn:aws:iam::123456789012:policy/boundary"
SETTINGS = {
    "aws": {"permissions_boundary": BOUNDARY},
    "cluster": {"auto_mode": True, "role": role("team/eks"), "security_groups": ["sg-00000001"]},
    "auth": {"accounts": ["000000000123"]},
    "workload_roles": {
        "own": {"namespace": "a", "service_account": "a", "role": role("own"), "disable_session_tags": True},
        "new": {
            "namespace": "a",
            "service_account": "b",
            "presets": ["external_dns", "cert_manager"],
            "hosted_zones": ["Z1"],
            "target_role": role("far", "210987654321"),
            "permissions_boundary": f"{BOUNDARY}-of-pods",
        },
    },
    "suppress": {"cluster-role-policies": "attached"},
}


@pytest.fixture(scope="module")
def stacks():
    return synth(PlatformConfig(**merged(MINIMAL, SETTINGS)))


def test_auto_mode_alone_has_no_group_add_on_or_karpenter(stacks):
    assert [kind for kind in ("nodes", "karpenter", "node-classes") if stacks[kind].resources] == []
    assert stacks["cluster"].all("aws_eks_addon") == {}


@pytest.mark.parametrize("kind", ["ssm", "eice"])
def test_operators_may_read_the_console_of_auto_modes_nodes(stacks, kind, tmp_path):
    known = {"aws_ec2_instance_connect_endpoint.eice.id": "eice-0123456789abcdef0"}
    policy = evaluate_in(stacks[kind], tmp_path, stacks[kind].one("aws_iam_policy")["policy"], known)
    statements = json.loads(policy)["Statement"]
    conditions = [each["Condition"] for each in statements if "ec2:GetConsoleOutput" in each["Action"]]
    assert {"StringEquals": {"aws:ResourceTag/eks:eks-cluster-name": MINIMAL["name"]}} in conditions


def test_the_users_roles_are_used_and_not_created(stacks):
    cluster = stacks["cluster"].one("aws_eks_cluster")
    assert cluster["role_arn"] == role("team/eks")
    assert stacks["cluster"].one("aws_iam_role", "data")["name"] == "eks"
    assert "sg-00000001" in cluster["vpc_config"]["security_group_ids"]
    assert stacks["cluster"].all("aws_eks_pod_identity_association")["workload_own_pods"]["role_arn"] == role(
        "own"
    )
    assert not {"cluster_role", "workload_own"} & stacks["cluster"].all("aws_iam_role").keys()


def test_every_role_has_a_boundary_and_a_workloads_own_wins(stacks):
    boundaries = {
        id: each["permissions_boundary"] for id, each in stacks["cluster"].all("aws_iam_role").items()
    }
    assert boundaries.pop("workload_new") == f"{BOUNDARY}-of-pods"
    assert set(boundaries.values()) == {BOUNDARY}


def test_presets_keep_to_their_zones_and_the_role_may_assume_its_target(stacks):
    policy = stacks["cluster"].all("aws_iam_role_policy")["workload_new_inline"]["policy"]
    statements = json.loads(policy)["Statement"]

    def resources(action):
        return {resource for each in statements if action in each["Action"] for resource in each["Resource"]}

    assert resources("route53:ChangeResourceRecordSets") == {"arn:aws:route53:::hostedzone/Z1"}
    assert resources("sts:AssumeRole") == {role("far", "210987654321")}
    assert not any("Sid" in each for each in statements)


def test_an_account_keeps_its_leading_zeros_in_aws_auth(stacks):
    assert stacks["auth"].one("kubernetes_config_map_v1")["data"]["mapAccounts"] == '- "000000000123"\n'
