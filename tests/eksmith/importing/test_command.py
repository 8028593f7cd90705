import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from constructs_lib import load_config
from constructs_lib.rules import check_files
from eksmith.cli import app
from eksmith.errors import UserError
from tests.support.config_files import ADMIN, SMALLEST
from tests.support.eksctl_files import cluster_config
from tests.support.evaluation import parse_yaml
from tests.support.settings import role

TEXT = Path(__file__).with_name("karpenter.yaml").read_text(encoding="utf-8")
ANSWERS = (
    "--name",
    "atlas",
    "--region",
    "us-east-1",
    "--admin",
    ADMIN,
    "--public-access-cidr",
    "44.1.2.0/24",
)
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(25))


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(content, *options):
    Path("source.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return CliRunner().invoke(app, ["import", "source.yaml", *options])


def errors_in(text):
    Path("result.yaml").write_text(text, encoding="utf-8")
    return [each.path for each in check_files(Path("result.yaml")) if each.severity == "error"]


def test_a_whole_import_passes_check_and_says_that_it_is_a_new_cluster():
    result = run(TEXT, *ANSWERS)
    assert (result.exit_code, result.stderr) == (0, "")
    assert errors_in(result.stdout) == []
    assert "describes a new cluster" in result.stdout
    assert "`cluster.existing`" in result.stdout


def test_what_the_files_dont_say_is_asked_for():
    result = run(TEXT)
    asked = [line.split(": ")[1] for line in result.stderr.splitlines()]
    assert asked == ["name", "region", "auth.admins", "cluster.public_access_cidrs"]
    assert errors_in(result.stdout)


@pytest.mark.parametrize(
    "content",
    [
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        f"---\n{TEXT}\n---\n# nothing more\n",
        TEXT.replace('"${CLUSTER_NAME}"', "${CLUSTER_NAME}"),
        json.dumps({"kind": "List", "items": [parse_yaml(each) for each in TEXT.split("---\n")]}),
    ],
    ids=["notepad", "powershell", "empty-documents", "bare-placeholder", "kubectl-list"],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(content):
    assert run(content, *ANSWERS).stdout == run(TEXT, *ANSWERS).stdout != ""


@pytest.mark.parametrize(
    ("old", "new", "path", "reason"),
    [
        ("weight: 20", "wieght: 20", "NodePool/batch.spec.wieght", "did you mean weight?"),
        ("kind: NodePool", "kind: Nodepool", "Nodepool/batch", "spells this kind NodePool"),
        ("weight: 20", "weight: heavy", "NodePool/batch.spec.weight", "weight must be a whole number"),
        ("owner: Zoë", "owner: ${HOME}", "EC2NodeClass/batch.spec.tags.owner", "placeholder"),
        ("*discovery", "[{id: sg-0a}]", "EC2NodeClass/batch.spec.securityGroupSelectorTerms[0]", "new VPC"),
        ("---", "---\n{apiVersion: v1, kind: Pod, metadata: {name: a}}\n---", "Pod/a", "`manifests`"),
    ],
)
def test_what_is_left_out_is_listed_and_exits_with_3(old, new, path, reason):
    result = run(TEXT.replace(old, new), *ANSWERS, "--format", "json")
    report = json.loads(result.stdout)
    assert result.exit_code == 3
    assert [(each["path"], reason in each["reason"]) for each in report["unsupported"]] == [(path, True)]
    assert result.stderr.startswith("source.yaml:")
    assert f"# - {path}: " in report["yaml"]
    assert errors_in(report["yaml"]) == []


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ("", "Nothing to import"),
        (SMALLEST, "Nothing to import"),
        ("kind: [", "source.yaml:1"),
        (TEXT.replace("weight: 20", "weight: 20\n  weight: 30"), "weight"),
        (TEXT.replace("weight: 20", "{{- if .Values.weight }}"), "helm template"),
        (BOMB, "source.yaml"),
        ("[" * 5000, "source.yaml"),
        (b"\x00\xff\xfe\x80", "source.yaml"),
    ],
    ids=["empty", "our-own", "broken", "duplicate", "template", "aliases", "deep", "binary"],
)
def test_a_file_that_cant_be_read_prints_no_configuration(content, says):
    result = run(content)
    assert isinstance(result.exception, UserError)
    assert says in str(result.exception)
    assert result.stdout == ""


def test_into_keeps_comments_and_other_pools_and_can_be_repeated():
    own = f"""# Ours.
{SMALLEST}karpenter:
  node_pools:
    web: {{weight: 3}} # for the shop
    batch:
      # was tried in May
      instance_types: [m5.large]
"""
    Path("platform.yaml").write_text(own)
    merged = run(TEXT, "--into", "platform.yaml").stdout
    assert Path("platform.yaml").read_text() == own
    for comment in ("# Ours.", "# for the shop", "# was tried in May"):
        assert comment in merged
    pools = parse_yaml(merged)["karpenter"]["node_pools"]
    assert pools["web"] == {"weight": 3}
    assert pools["batch"] == parse_yaml(run(TEXT).stdout)["karpenter"]["node_pools"]["batch"]
    assert "karpenter.node_pools.batch.instance_types" in merged
    assert errors_in(merged) == []
    Path("platform.yaml").write_text(merged, encoding="utf-8")
    again = run(TEXT, "--into", "platform.yaml").stdout
    assert parse_yaml(again) == parse_yaml(merged)
    assert again.count("Carried over with a difference") == 1


def test_v1beta1_keeps_its_meaning():
    beta = """
apiVersion: karpenter.sh/v1beta1
kind: NodePool
metadata: {name: old}
spec:
  disruption: {consolidationPolicy: WhenUnderutilized, expireAfter: 24h}
  template: {spec: {nodeClassRef: {name: old}, kubelet: {maxPods: 20}, requirements: []}}
---
apiVersion: karpenter.k8s.aws/v1beta1
kind: EC2NodeClass
metadata: {name: old}
spec: {amiFamily: Bottlerocket}
"""
    result = run(beta, *ANSWERS)
    karpenter = parse_yaml(result.stdout)["karpenter"]
    assert result.exit_code == 0
    assert karpenter["node_pools"]["old"]["expire_after"] == "24h"
    assert karpenter["node_classes"]["old"]["kubelet"] == {"max_pods": 20}
    assert karpenter["node_classes"]["old"]["metadata"] == {"hop_limit": 2}


def merged_with(own, **keys):
    """`own`, after an eksctl file with these keys is imported into it."""
    Path("platform.yaml").write_text(own)
    Path("merged.yaml").write_text(run(json.dumps(cluster_config(**keys)), "--into", "platform.yaml").stdout)
    return load_config("merged.yaml")


@pytest.mark.parametrize(
    "keys", [{"managedNodeGroups": [{"name": "web"}]}, {"autoModeConfig": {"enabled": True}}], ids=str
)
def test_into_keeps_the_nodes_that_the_file_has_by_default(keys):
    after, before = merged_with(SMALLEST, **keys), load_config("platform.yaml")
    assert after.node_groups["system"].model_dump() == before.node_groups["system"].model_dump()
    assert after.karpenter.enabled


def test_into_adds_no_nodes_that_the_file_lacked():
    own = "name: shop\nregion: eu-west-1\ncluster: {existing: true}\n"
    assert list(merged_with(own, managedNodeGroups=[{"name": "web"}]).node_groups) == ["web"]


@pytest.mark.parametrize(
    "web",
    [
        "\n    capacity_type: spot # cheap\n    min_size: 1\n    subnets:\n      - public",
        " {capacity_type: spot, min_size: 1, subnets: public}",
        ' {"min_size": 1, "capacity_type": "spot",\n    "subnets": ["public"]}',
    ],
    ids=["block", "flow", "json"],
)
def test_an_imported_node_group_replaces_one_of_its_name(web):
    groups = [{"name": "web", "privateNetworking": True}]
    group = merged_with(f"{SMALLEST}node_groups:\n  web:{web}\n", managedNodeGroups=groups).node_groups["web"]
    assert (group.capacity_type, group.subnets, group.min_size) == ("on_demand", ["private"], 2)
    assert "node_groups.web.capacity_type" in Path("merged.yaml").read_text()


def test_into_keeps_the_settings_of_a_feature_that_the_import_turns_on():
    own = f"{SMALLEST}addons:\n  coredns: {{values: {{replicaCount: 3}}}}\n  kube-proxy: {{enabled: false}}\n"
    addons = merged_with(own, addons=[{"name": "coredns"}, {"name": "kube-proxy"}]).addons
    assert (addons["coredns"].values, addons["kube-proxy"].enabled) == ({"replicaCount": 3}, True)


def test_into_takes_access_from_nobody():
    roles = [{"arn": role("kept"), "groups": ["a"]}, {"arn": role("both"), "groups": ["a"]}]
    own = json.dumps(parse_yaml(SMALLEST) | {"auth": {"admins": [ADMIN], "roles": roles}})
    auth = merged_with(own, iamIdentityMappings=[{"arn": role("both"), "groups": ["b"]}]).auth
    assert [(each.arn, each.groups) for each in auth.roles] == [(role("kept"), ["a"]), (role("both"), ["b"])]


def test_hidden_files_in_a_folder_are_skipped():
    Path("source.yaml").write_text(TEXT, encoding="utf-8")
    Path("._source.yaml").write_bytes(b"\x00\x05\x16\x07\xff")  # as macOS leaves in an archive
    assert CliRunner().invoke(app, ["import", ".", *ANSWERS]).exit_code == 0
