"""What `cluster.existing` synthesizes. tests/scenarios/existing/ deploys it."""

import json
from functools import cache

import pytest

from constructs_lib import PlatformConfig
from constructs_lib.names import EXISTING_MARK
from constructs_lib.policies.plan import READS
from constructs_lib.terraform.ids import slug
from tests.support.synth import reference_stacks, synth
from tests.support.terraform import evaluate

MARK = f"terraform_data.{EXISTING_MARK}"


def stacks_of(**settings):
    return synth(PlatformConfig(name="legacy", region="us-east-1", cluster={"existing": True}, **settings))


def added(stacks):
    """Less the mark, and the steps that have a count of 0."""
    return {
        (kind, address): block
        for kind, stack in stacks.items()
        for address, block in stack.resources.items()
        if address != MARK and block.get("count") != 0
    }


@cache
def everything():
    return stacks_of(
        access={"ssm": {"transcripts": True}, "eice": True},
        karpenter=True,
        node_groups={"a": {}, "b": {"type": "self_managed"}},
        controllers={"ebs": True, "load_balancer": {"via": "irsa"}},
    )


def test_a_bare_file_adds_nothing_and_still_has_every_stack_and_output():
    stacks = stacks_of()
    assert added(stacks) == {}
    assert {kind: set(each.json["output"]) for kind, each in stacks.items()} == {
        kind: set(each.json["output"]) for kind, each in reference_stacks().items() if kind != "apps"
    }
    assert all(MARK in each.resources for each in stacks.values())


def test_session_manager_attaches_no_policy_that_the_owner_may_have_attached():
    assert set(added(stacks_of(access={"ssm": True}))) == {
        ("ssm", "aws_iam_role_policy.existing_nodes"),
        ("ssm", "aws_iam_policy.ssm_operator"),
    }


@pytest.mark.parametrize("name", ["legacy", "l" * 60])
def test_session_manager_doesnt_take_an_added_node_group_for_the_owners(tmp_path, name):
    config = PlatformConfig(
        name=name,
        region="us-east-1",
        cluster={"existing": True},
        access={"ssm": True},
        node_groups={"a": {}, "b": {"own_role": True}},
    )
    stacks = synth(config)
    roles = [f"{name[:20]}.theirs", *(each["name"] for each in stacks["nodes"].all("aws_iam_role").values())]
    groups = {role: {"node_role_arn": f"arn:aws:iam::123456789012:role/{role}"} for role in roles}
    found = stacks["ssm"].all("aws_iam_role_policy")["existing_nodes"]["for_each"]
    found = found.replace("data.aws_eks_node_group.existing", "local.groups")
    assert len(roles) == 3
    assert evaluate(tmp_path, {"roles": found}, locals_={"groups": groups}) == {"roles": roles[:1]}


@cache
def with_existing_roles():
    return stacks_of(
        access={"ssm": True},
        node_groups={"apart": {"role": "only-ours", "tags": {"team": "a"}}, "beside": {"role": "theirs"}},
        karpenter={"node_classes": {"default": {"role": "of-karpenter"}}},
    )


def test_nor_one_that_names_an_existing_role(tmp_path):
    stacks, iam = with_existing_roles(), "arn:aws:iam::123456789012:role"
    ours = stacks["nodes"].all("aws_eks_node_group")
    assert ours["group_apart"]["tags"]["team"] == "a"
    groups = {
        "apart": {"node_role_arn": f"{iam}/only-ours", "tags": ours["group_apart"]["tags"]},
        "beside": {"node_role_arn": f"{iam}/theirs", "tags": ours["group_beside"]["tags"]},
        "untagged": {"node_role_arn": f"{iam}/theirs", "tags": None},
        "tagged": {"node_role_arn": f"{iam}/other", "tags": {"team": "a"}},
    }
    found = stacks["ssm"].all("aws_iam_role_policy")["existing_nodes"]["for_each"]
    found = found.replace("data.aws_eks_node_group.existing", "local.groups")
    assert evaluate(tmp_path, found, locals_={"groups": groups}) == ["other", "theirs"]


def test_no_two_stacks_manage_one_inline_policy_on_a_role_of_the_owners():
    ids = {
        "ssm": "existing_nodes",
        "nodes": "role_existing_theirs_ssm",
        "node-classes": "role_existing_of-karpenter_ssm",
    }
    names = {with_existing_roles()[kind].all("aws_iam_role_policy")[id]["name"] for kind, id in ids.items()}
    assert len(names) == len(ids)


def test_nothing_of_the_owners_is_managed():
    types = {address.partition(".")[0] for _, address in added(everything())}
    theirs = ("aws_eks_cluster", "aws_vpc", "aws_subnet", "aws_route", "aws_iam_openid_connect_provider")
    assert types.isdisjoint(theirs)
    assert not any(each.startswith("kubernetes_config_map") for each in types)


def test_the_plan_role_may_read_every_type():
    modes = (stack.json.get(mode, {}) for stack in everything().values() for mode in ("resource", "data"))
    assert {type for blocks in modes for type in blocks if type.startswith("aws_")} <= set(READS)


def test_names_stay_clear_of_those_that_start_with_the_clusters():
    named = ("aws_iam_role.", "aws_iam_policy.", "aws_iam_instance", "aws_sqs", "aws_cloudwatch_event_rule")
    names = [
        block["name"] for (_, address), block in added(everything()).items() if address.startswith(named)
    ]
    assert len(names) > 10
    assert [name for name in names if not name.startswith("eksmith-legacy-")] == []


def test_karpenter_leaves_its_usual_service_account_to_the_owner():
    stack = everything()["karpenter"]
    [values] = stack.all("helm_release")["karpenter_controller_chart"]["values"]
    assert stack.one("aws_eks_pod_identity_association")["service_account"] == "eksmith-karpenter"
    assert '"name": "eksmith-karpenter"' in values


def test_no_release_or_add_on_of_the_owners_is_taken_over():
    stacks = everything().values()
    assert {each["upgrade_install"] for stack in stacks for each in stack.all("helm_release").values()} == {
        False
    }
    addons = [each for stack in stacks for each in stack.all("aws_eks_addon").values()]
    assert {each["resolve_conflicts_on_create"] for each in addons} == {"NONE"}


def test_the_cluster_is_checked_for_what_the_file_relies_on():
    assert set(everything()["cluster"].all("terraform_data")) == {
        EXISTING_MARK,
        "require_agent_check",
        "require_oidc_provider_check",
        "require_no_karpenter_check",
        f"copy_{slug('aws-ebs-csi-driver')}_check",
        f"release_{slug('/aws-load-balancer-controller')}_check",
    }


def test_a_destroy_deletes_no_ingress_or_claim():
    steps = everything()["apps"].all("terraform_data")

    def settings(key):
        [provisioner] = steps[f"{key}_teardown"]["provisioner"]
        return json.loads(provisioner["local-exec"]["environment"]["EKSMITH_TEARDOWN"])

    assert (settings("load_balancer")["destroy"], settings("ebs")["classes"]) == (False, [])


@pytest.mark.parametrize(("key", "field"), [("node_role", "role"), ("instance_profile", "instanceProfile")])
def test_a_karpenter_that_is_there_gets_only_classes_and_pools(key, field):
    stacks = stacks_of(karpenter={"existing": {key: "theirs"}, "node_classes": {"ours": {}}})
    assert {kind for kind, _ in added(stacks)} == {"cluster", "node-classes"}
    [values] = stacks["node-classes"].all("helm_release")["class_ours"]["values"]
    assert f'"{field}": "theirs"' in values
    assert values.count('"role"') + values.count('"instanceProfile"') == 1
