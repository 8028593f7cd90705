import re

import pytest

from constructs_lib.config import NodeGroupConfig, PlatformConfig
from constructs_lib.config.base import Model
from constructs_lib.reader.annotations import key_paths
from constructs_lib.reader.suggestions import other_tools, suggest
from tests.support.config_files import refusals, write
from tests.support.repository import REPOSITORY
from tests.support.rule_cases import findings_of


def fix_for(path, folder):
    settings = "x"
    for step in reversed(path.split(".")):
        settings = {step: settings}
    (fix,) = [finding.fix for finding in findings_of(settings, folder) if finding.code == "unknown-key"]
    return fix


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("nmae", "mean name?"),
        ("region;", "mean region?"),
        ("nodegroup", "mean node_groups?"),
        ("cluster.verison", "mean version?"),
        ("cluster.log_retention", "mean log_retention_days?"),
        ("cluster.tags", "mean tags?"),
        ("nodes.policy", "mean policies?"),
        ("node_groups.a.instanceType", "mean instance_types?"),
        ("node_groups.a.lables", "mean labels?"),
        ("node_groups.a.ingress", "mean nodes.ingress?"),
        ("node_groups.a.name", "the key above it"),
        ("node_groups.a.desiredCapacity", "mean desired_size?"),
        ("node_groups.a.disk_size", "mean disk_gib?"),
        ("node_groups.a.ami_type", "mean os?"),
        ("node_groups.a.spot", "capacity_type: spot"),
        ("karpenter.node_classes.a.volumeSize", "mean disk_gib?"),
        ("managedNodeGroups", "mean node_groups?"),
        ("vpc", "mean network?"),
        ("version", "mean cluster.version?"),
        ("cluster.cluster_version", "mean version?"),
        ("cluster.endpoint_private_access", "always on"),
        ("addons.coredns.configuration_values", "mean values?"),
    ],
)
def test_a_slip_or_another_tools_name_leads_to_our_key(tmp_path, path, words):
    assert words in fix_for(path, tmp_path)


@pytest.mark.parametrize(
    "path",
    [
        "node_groups.a.max_surge",
        "node_groups.a.instance_tags",
        "node_groups.a.disk_mib",
        "node_groups.a.limits",
        "node_groups.a.enabled",
        "karpenter.node_classes.a.kubelet.min_pods",
        "cluster.service_role",
        "network.subnet_ids",
        "auth.rules",
    ],
)
def test_no_key_of_another_meaning_is_suggested(tmp_path, path):
    assert "did you mean" not in fix_for(path, tmp_path)


def test_a_list_of_named_groups_is_shown_its_form(tmp_path):
    (finding,) = refusals(write(tmp_path, "node_groups:\n- name: web\n"))
    assert "make each name a key" in finding.fix


def models(base=Model):
    return {base.__name__: base} | {k: v for each in base.__subclasses__() for k, v in models(each).items()}


def test_the_table_of_other_tools_names_only_keys_that_exist():
    paths = {".".join(path) for path in key_paths(PlatformConfig)}
    assert other_tools()
    for name, table in other_tools().items():
        beside = {key for model in models(models()[name]).values() for key in model.model_fields}
        assert set(table.get("keys", ())) - paths - beside == set()


def test_a_node_groups_key_from_another_tool_leads_to_the_key_that_the_manual_gives():
    page = (REPOSITORY / "docs/comparison.md").read_text()
    table = page.partition("## Node groups")[2].partition("\n## ")[0]
    rows = [re.findall(r"`(?:iam\.)?(\w+)", row) for row in re.findall(r"(?m)^\| `.*", table)]
    ours = NodeGroupConfig.model_fields.keys()
    assert len(rows) > 20
    for theirs in {key for row in rows for key in row} - ours:
        meant = {key for row in rows if theirs in row for key in row} & ours
        assert meant & set(re.findall(r"\w+", suggest(theirs, NodeGroupConfig, ("node_groups", "a")).fix)), (
            theirs
        )
