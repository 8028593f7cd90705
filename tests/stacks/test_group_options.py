"""What one group or class has for itself. The judges validate the same example, and submit its objects."""

import json

import pytest

from tests.support.examples import SHARES_EXAMPLES, stacks_of
from tests.support.repository import REPOSITORY
from tests.support.synth import reference, synth
from tests.support.validation import diagnostics

pytestmark = [SHARES_EXAMPLES]

BLOCK = {
    "instance_types": ["p5.48xlarge"],
    "zones": ["us-east-1a"],
    "capacity_reservation": {"ids": ["cr-0123456789abcdef0"], "capacity_block": True},
}
OVERRIDE = {"condition": "Ready", "reason": "KubeletNotReady", "wait_minutes": 10, "action": "no_action"}
OWN = {"type": "self_managed"}


def example(kind):
    stacks = stacks_of(REPOSITORY / "examples/group-options.yaml")
    return next(each for each in stacks if each.folder.name == f"group-options-{kind}")


RARER_GROUPS = {
    "block": BLOCK | {"repair": {"overrides": [OVERRIDE]}},
    "own-block": BLOCK | OWN | {"role": "theirs"},
    "public": OWN
    | {
        "subnets": "public",
        "role": "arn:aws:iam::123456789012:role/path/theirs",
        "ssh": {},
        "placement": {"group": "${racks}", "tenancy": "dedicated"},
        "mixed": {"on_demand_percentage": 50, "spot_pools": 2, "spot_max_price": 0.017},
        "load_balancers": ["classic"],
        "suspended_processes": ["AZRebalance"],
    },
}


@pytest.fixture(scope="module")
def rarer(tmp_path_factory):
    classes = {"default": {"subnets": "public", "role": "pool-nodes", "ssh": {"from_cidrs": ["10.9.0.0/16"]}}}
    config = reference(node_groups=RARER_GROUPS, karpenter={"node_classes": classes})
    return synth(config, tmp_path_factory.mktemp("rarer"))


def test_nodes_wait_for_all_that_their_role_needs():
    nodes, classes = example("nodes"), example("node-classes")
    for stack, user, role in [
        (nodes, "aws_eks_node_group.group_edge", "role_managed_edge"),
        (nodes, "aws_autoscaling_group.group_batch", "role_existing_batch-nodes"),
        (classes, "helm_release.class_default", "role_karpenter_default"),
    ]:
        parts = {address: block for address, block in stack.resources.items() if f".{role}" in address}
        assert set(parts) <= set(stack.resources[user]["depends_on"])
        assert "SSMManagedInstanceCore" in json.dumps(parts) or "ssmmessages:" in json.dumps(parts)
        # EKS makes a managed group's entry, and a second would fail.
        assert (f"aws_eks_access_entry.{role}_entry" in parts) == ("eks_node_group" not in user)


def test_earlier_stacks_name_the_roles_that_later_ones_create():
    of_group = example("nodes").resources["aws_iam_role.role_managed_edge"]["name"]
    of_class = example("node-classes").one("aws_iam_role")["name"]
    rows = example("auth").one("kubernetes_config_map_v1")["data"]["mapRoles"]
    assert all(f":role/{name}" in rows for name in (of_group, of_class, "batch-nodes"))
    assert f":role/{of_class}" in example("karpenter").one("aws_iam_role_policy")["policy"]


def test_only_the_group_that_asks_is_public_and_has_its_key_pair():
    nodes = example("nodes")
    groups, templates = nodes.all("aws_eks_node_group"), nodes.all("aws_launch_template")
    assert [id for id, each in groups.items() if "public_subnet_ids" in str(each)] == ["group_edge"]
    assert [id for id, each in templates.items() if each.get("key_name")] == ["group_edge_template"]
    assert len(templates["group_edge_template"]["vpc_security_group_ids"]) == 4
    subnets = example("vpc").all("aws_subnet")
    with_addresses = {id for id, each in subnets.items() if each.get("map_public_ip_on_launch")}
    assert with_addresses == {id for id in subnets if "public" in id} != set()


def test_a_capacity_blocks_type_is_in_its_template_alone(rarer):
    nodes = rarer["nodes"]
    managed = nodes.all("aws_eks_node_group")["group_block"]
    assert (managed["capacity_type"], managed.get("instance_types")) == ("CAPACITY_BLOCK", None)
    assert "mixed_instances_policy" not in nodes.all("aws_autoscaling_group")["group_own-block"]
    for name in ("block", "own-block"):
        template = nodes.all("aws_launch_template")[f"group_{name}_template"]
        assert template["instance_type"] == "p5.48xlarge"
        assert template["instance_market_options"] == {"market_type": "capacity-block"}


def test_groups_that_name_one_role_share_its_entry(rarer):
    assert len(rarer["nodes"].all("aws_eks_access_entry")) == 1
    assert rarer["auth"].one("kubernetes_config_map_v1")["data"]["mapRoles"].count(":role/theirs") == 1


def test_a_public_auto_scaling_group_has_its_security_groups_on_its_interface(rarer):
    template = rarer["nodes"].all("aws_launch_template")["group_public_template"]
    (interface,) = template["network_interfaces"]
    assert (interface["associate_public_ip_address"], len(interface["security_groups"])) == ("true", 2)
    assert "vpc_security_group_ids" not in template


@pytest.mark.long
def test_terraform_accepts_the_rarer_options(rarer, tmp_path):
    assert diagnostics(tmp_path, [rarer["nodes"], rarer["node-classes"]]) == []
