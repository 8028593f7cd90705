"""The mark that keeps the apps stack in the app for as long as it holds anything."""

import re

import pytest
from cdktf import TerraformResource
from ruamel.yaml import YAML

from tests.support.comparison import synthesized
from tests.support.synth import reference

MARK = "aws_ssm_parameter.in_use"


def documents(extend=lambda app, platform: None, **changes):
    stacks = synthesized(reference(**changes), extend)
    return {stack.name.removeprefix("atlas-dev-"): stack.document for stack in stacks}


@pytest.mark.parametrize("protect", [False, True])
def test_empty_keys_lift_the_mark_and_are_not_refused(protect):
    stacks = documents(charts={}, protect=protect)
    assert "aws_ssm_parameter" not in stacks["apps"].get("resource", {})
    assert "apps_in_use" not in stacks["vpc"]["data"].get("aws_ssm_parameters_by_path", {})


def test_the_first_stack_looks_for_the_mark_that_any_resource_sets():
    def extend(_, platform):
        TerraformResource(platform.apps, "own", terraform_resource_type="terraform_data")

    resources = documents(extend, charts={})["apps"]["resource"]
    assert resources["terraform_data"]["own"]["depends_on"] == [MARK]
    search = documents()["vpc"]["data"]["aws_ssm_parameters_by_path"]["apps_in_use"]
    assert resources["aws_ssm_parameter"]["in_use"]["name"].startswith(f"{search['path']}/")
    (condition,) = search["lifecycle"]["postcondition"]
    assert "add the line `charts: {}`, deploy" in condition["error_message"]


def test_the_refusal_has_a_line_that_lifts_the_mark_with_gpu_nodes():
    groups = {"system": {}, "gpu": {"instance_types": ["g5.xlarge"]}}
    search = documents(node_groups=groups)["vpc"]["data"]["aws_ssm_parameters_by_path"]["apps_in_use"]
    (condition,) = search["lifecycle"]["postcondition"]
    usual, with_gpus = (
        documents(node_groups=groups, **YAML(typ="safe").load(line))["apps"].get("resource", {})
        for line in re.findall("`(.+?)`", condition["error_message"])
    )
    assert "aws_ssm_parameter" in usual
    assert "aws_ssm_parameter" not in with_gpus
