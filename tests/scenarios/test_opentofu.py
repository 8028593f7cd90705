"""The reference platform's whole life under OpenTofu. Each test is a step."""

import json

import pytest

from tests.support.aws_inventory import inventory
from tests.support.cluster_facts import NODE_POOLS, names_in
from tests.support.deploy_steps import assert_destroy_leaves, replanned
from tests.support.sandbox import STACKS, scratch_project

pytestmark = [pytest.mark.sandbox, pytest.mark.long]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with scratch_project(tmp_path_factory.mktemp("opentofu")) as project:
        project.engine = "tofu"
        project.before = inventory(project)
        project.deploy()
        yield project


def test_opentofu_deployed_every_stack(project):
    for stack in STACKS:
        providers = {resource["provider"] for resource in project.state(stack)["resources"]}
        assert 'provider["registry.opentofu.org/hashicorp/aws"]' in providers or stack == "node-classes"
        assert not any("registry.terraform.io" in provider for provider in providers)
    assert names_in(project.kubernetes(), NODE_POOLS) == ["default"]


def test_second_plans_are_empty(project):
    assert replanned(project) == {}


def test_eksmith_plan_names_a_node_roll(project, tmp_path):
    with project.editing() as settings:
        settings["node_groups"]["system"]["disk_gib"] = 80
    report = tmp_path / "plan.json"
    project.run("sh", "-c", 'eksmith plan --format json > "$0"', str(report))
    assert [risk["kind"] for risk in json.loads(report.read_text())["risks"]] == ["node-roll"]


def test_destroy_leaves_nothing(project):
    assert_destroy_leaves(project, project.before)
