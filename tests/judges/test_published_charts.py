"""Our values and policies against those that the charts' projects publish.

EKSMITH_TEST_CHARTS names a folder with a folder for each chart, which holds its values.yaml.
The repository has no copy of the charts, so without that variable pytest skips the two tests that read them.
"""

import json
import os
from functools import cache
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from constructs_lib import PlatformConfig
from constructs_lib.catalog import CONTROLLERS
from constructs_lib.policies.load_balancer import load_balancer_statements
from tests.support.controllers import EVERY_CONTROLLER, GPU_GROUPS, grants
from tests.support.rule_cases import MINIMAL
from tests.support.synth import synth

FOLDER = Path(os.environ.get("EKSMITH_TEST_CHARTS") or os.devnull)
CHARTS = [entry.name for entry in CONTROLLERS.values() if (FOLDER / entry.name / "values.yaml").exists()]
assert CHARTS or str(FOLDER) == os.devnull, f"{FOLDER} has no CHART/values.yaml"
POLICIES = {
    partition: file
    for partition, suffix in {"aws": "", "aws-cn": "_cn", "aws-us-gov": "_us-gov"}.items()
    if (file := FOLDER / "aws-load-balancer-controller" / f"iam_policy{suffix}.json").exists()
}


@cache
def releases():
    """Of a plain platform, and of one that takes every other branch."""
    unusual = {"region": "us-gov-west-1", "network": {"nat": "none"}}
    unusual["auth"] = {"admins": "arn:aws-us-gov:iam::123456789012:role/admin"}
    by_irsa = {"fargate_profiles": {"dns": {"selectors": {"namespace": "*-*s"}}}}
    by_irsa["controllers"] = EVERY_CONTROLLER | {"load_balancer": {"via": "irsa"}}
    shared = MINIMAL | {"controllers": EVERY_CONTROLLER, "node_groups": GPU_GROUPS}
    stacks = [synth(PlatformConfig(**shared | changes)) for changes in ({}, unusual | by_irsa)]
    return [
        each for kinds in stacks for stack in kinds.values() for each in stack.all("helm_release").values()
    ]


def unknown_keys(ours, theirs, path=""):
    """Where the chart's default is empty, the keys are free."""
    for key, value in ours.items():
        if key not in theirs:
            yield path + key
        elif isinstance(value, dict) and theirs[key]:
            yield from unknown_keys(value, theirs[key], f"{path}{key}.")


def test_a_misspelt_key_is_found():
    theirs = {"webhook": {"port": 1}, "annotations": {}}
    assert list(unknown_keys({"webhook": {"prot": 2}, "annotations": {"a": "b"}}, theirs)) == ["webhook.prot"]


@pytest.mark.parametrize("chart", CHARTS)
def test_each_value_that_we_set_is_one_of_the_charts(chart):
    theirs = YAML(typ="safe").load(FOLDER / chart / "values.yaml")
    found = [json.loads(each["values"][0]) for each in releases() if each["name"] == chart]
    assert len(found) == 2
    # cert-manager's values.yaml has its optional keys as comments, and its schema defines them.
    schema = FOLDER / chart / "values.schema.json"
    defined = json.loads(schema.read_text()).get("$defs", {}) if schema.exists() else {}
    unknown = [key for ours in found for key in unknown_keys(ours, theirs)]
    assert [key for key in unknown if f"helm-values.{key}" not in defined] == []


@pytest.mark.parametrize("partition", POLICIES)
def test_the_load_balancer_policy_allows_what_the_published_one_does_and_no_more(partition):
    published = json.loads(POLICIES[partition].read_text())["Statement"]
    assert grants(load_balancer_statements(partition)) == grants(published)
