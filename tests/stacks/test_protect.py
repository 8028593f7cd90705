import json
from functools import cache

import pytest

from constructs_lib import NetworkConfig
from tests.support.synth import reference, reference_stacks, synth
from tests.support.terraform import terraform

GUARD = "set_protect_to_false_and_deploy_first"
EXISTING = {
    "vpc_id": "vpc-0123456789abcdef0",
    "private_subnets": {"us-east-1a": "subnet-0123456789abcdef0", "us-east-1b": "subnet-0123456789abcdef1"},
}


@cache
def protected():
    return synth(reference(protect=True))


def guarded(stacks):
    return {
        (kind, address)
        for kind, stack in stacks.items()
        for address, block in stack.resources.items()
        if block.get("lifecycle", {}).get("prevent_destroy")
    }


def run_guard(folder, stack, command):
    """Terraform on a stack's guard alone, or on nothing if it has none."""
    guard = stack.all("terraform_data").get(GUARD)
    module = {"resource": {"terraform_data": {GUARD: guard}}} if guard else {}
    (folder / "main.tf.json").write_text(json.dumps(module))
    return terraform(folder, command, "-auto-approve", "-input=false", "-no-color", check=False)


def test_it_guards_the_cluster_the_vpc_and_every_stack():
    assert guarded(reference_stacks()) == set()
    assert guarded(protected()) == {
        ("vpc", "aws_vpc.vpc"),
        ("cluster", "aws_eks_cluster.cluster"),
        *((kind, f"terraform_data.{GUARD}") for kind in reference_stacks()),
    }


@pytest.mark.parametrize(("stacks", "expected"), [(protected, True), (reference_stacks, False)])
def test_eks_is_told_either_way(stacks, expected):
    assert stacks()["cluster"].one("aws_eks_cluster")["deletion_protection"] is expected


def test_terraform_refuses_the_first_stack_of_a_destroy_until_a_deploy_lifts_it(tmp_path):
    on, off = protected()["node-classes"], reference_stacks()["node-classes"]
    assert run_guard(tmp_path, on, "apply").returncode == 0
    refusal = run_guard(tmp_path, on, "destroy")
    assert refusal.returncode == 1
    assert GUARD in refusal.stderr
    assert "1 destroyed" in run_guard(tmp_path, off, "apply").stdout


def test_terraform_refuses_to_drop_the_vpc_for_an_existing_one(tmp_path):
    moved = synth(
        reference(protect=True, network={}).model_copy(update={"network": NetworkConfig(existing=EXISTING)})
    )
    assert run_guard(tmp_path, protected()["vpc"], "apply").returncode == 0
    assert "prevent_destroy" in run_guard(tmp_path, moved["vpc"], "apply").stderr
