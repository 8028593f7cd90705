"""`eksmith cost`. The prices here are AWS's published ones for us-east-1, written out and not read from the tables."""

import json
import subprocess
import sys
from datetime import date

import pytest
from typer.testing import CliRunner

from eksmith.cli import app
from eksmith.errors import UserError
from tests.support.config_files import SMALLEST, write
from tests.support.repository import REPOSITORY

HOURS = 730


@pytest.fixture(autouse=True)
def on(monkeypatch):
    def set_day(day):
        monkeypatch.setattr("eksmith.commands.cost.today", lambda: date.fromisoformat(day))

    set_day("2027-01-01")
    return set_day


def printed(file, *options):
    return CliRunner().invoke(app, ["cost", "--config", str(file), *options], catch_exceptions=False).stdout


def report_of(file, *options):
    return json.loads(printed(file, "--format", "json", *options))


def amounts(report, key="monthly_usd"):
    return {item["what"]: item[key] for item in report["items"]}


def with_cluster(settings):
    return SMALLEST.replace("cluster: {", f"cluster: {{{settings}, ")


def test_the_reference_platform_costs_the_sum_of_its_published_prices():
    expected = {
        ("atlas-dev-vpc", "NAT gateways"): 0.045 * HOURS,
        ("atlas-dev-vpc", "Public IPv4 addresses"): 0.005 * HOURS,
        ("atlas-dev-cluster", "Control plane"): 0.10 * HOURS,
        ("atlas-dev-cluster", "KMS keys"): 1,
        ("atlas-dev-nodes", "Node group system, instances"): 2 * 0.0416 * HOURS,
        ("atlas-dev-nodes", "Node group system, disks"): 2 * 50 * 0.08,
        ("atlas-dev-node-classes", "Karpenter pool default"): 0,
    }
    report = report_of(REPOSITORY / "platform.yaml")
    found = {(item["stack"], item["what"]): item["monthly_usd"] for item in report["items"]}
    assert found == pytest.approx(expected, abs=0.005)
    assert report["monthly_usd"] == round(sum(expected.values()), 2)
    assert amounts(report, "max_monthly_usd")["Node group system, instances"] == round(6 * 0.0416 * HOURS, 2)
    assert {"Traffic", "CloudWatch Logs"} <= {line.partition(":")[0] for line in report["not_priced"]}
    total = next(
        line for line in printed(REPOSITORY / "platform.yaml").splitlines() if line.startswith("Total")
    )
    assert f" ${sum(expected.values()):.2f} " in total


def test_only_the_end_of_standard_support_depends_on_the_day(tmp_path, on):
    file = write(tmp_path, start=with_cluster('version: "1.35"'))
    early = printed(file)
    on("2027-03-26")
    assert printed(file) == early
    assert "ends on 2027-03-27" in early
    on("2027-03-27")
    report = report_of(file)
    assert amounts(report)["Control plane"] + amounts(report)["Extended support"] == pytest.approx(
        0.60 * HOURS
    )
    assert report["savings"][0]["monthly_usd"] == 0.50 * HOURS
    file = write(tmp_path, start=with_cluster('version: "1.35", upgrade_policy: standard'))
    assert "Extended support" not in printed(file)


def test_a_disk_pays_for_what_is_beyond_its_baseline(tmp_path):
    group = """
        karpenter: false
        node_groups:
          a:
            min_size: 1
            instance_types: [m6i.large]
            disk_gib: 100
            disk_iops: 6000
            disk_throughput_mibps: 250
            volumes: {/dev/xvdf: {size_gib: 20, type: io2, iops: 1000}}
        """
    expected = 100 * 0.08 + 3000 * 0.005 + 125 * 0.04 + 20 * 0.125 + 1000 * 0.065
    assert amounts(report_of(write(tmp_path, group)))["Node group a, disks"] == expected


@pytest.mark.parametrize(
    ("settings", "nodes"),
    [("limits: {cpu: 21}", 10), ("limits: {cpu: 100, memory: 32Gi}", 4), ("spec: {limits: {cpu: 6}}", 3)],
)
def test_a_pool_ranges_up_to_its_tightest_limit(tmp_path, settings, nodes):
    file = write(tmp_path, f"karpenter: {{node_pools: {{a: {{instance_types: [m6i.large], {settings}}}}}}}")
    assert amounts(report_of(file), "max_monthly_usd")["Karpenter pool a"] == round(
        nodes * (0.096 * HOURS + 50 * 0.08), 2
    )


def test_a_pool_that_may_have_no_nodes_names_no_instance_type(tmp_path):
    items = report_of(write(tmp_path, "karpenter: {node_pools: {a: {limits: {cpu: 0}}}}"))["items"]
    assert (items[-1]["detail"], items[-1]["max_monthly_usd"]) == ("its limits or replicas allow no nodes", 0)


@pytest.mark.parametrize(
    ("cluster", "more", "listed", "no_item"),
    [
        (
            "",
            "node_groups: {a: {}, b: {capacity_type: spot}}",
            "Node group b, spot instances",
            "Node group b, instances",
        ),
        (
            "",
            "node_groups: {a: {instance_types: [z99.large], architecture: x86_64}}",
            "Node group a, z99.large",
            "Node group a, instances",
        ),
        (
            "",
            "node_groups: {a: {instance_types: [m6i.large], placement: {tenancy: dedicated}}}",
            "Node group a, instances",
            "Node group a, instances",
        ),
        ("", "node_groups: {a: {}, w: {os: windows2022}}", "Node group w, Windows licences", None),
        ("", "karpenter: {node_pools: {a: {}}}", "Karpenter pool a", "Karpenter pool a"),
        (
            "",
            "karpenter: {node_pools: {a: {capacity_types: [spot], limits: {cpu: 8}}}}",
            "Karpenter pool a, spot instances",
            "Karpenter pool a",
        ),
        ("", "fargate_profiles: {a: {selectors: [{namespace: a}]}}", "Fargate", None),
        ("", "controllers: {load_balancer: true}", "Load balancers", None),
        ("", "controllers: {efs: true}", "EFS", None),
        ("", "controllers: {ebs: true}", "Pods' EBS volumes", None),
        (
            "",
            "overrides: {vpc: {aws_nat_gateway.vpc_nat: {tags: {a: b}}}}",
            "overrides.vpc.aws_nat_gateway.vpc_nat",
            None,
        ),
        ("", "", "Resources that your own program adds", None),
        ("auto_mode: true", "", "Auto Mode", None),
        ("scaling_tier: tier-xl", "", "The control plane's scaling tier", None),
    ],
)
def test_what_has_no_price_is_listed_and_is_no_item(tmp_path, cluster, more, listed, no_item):
    report = report_of(write(tmp_path, more, start=with_cluster(cluster) if cluster else SMALLEST))
    assert listed in [line.partition(":")[0] for line in report["not_priced"]]
    assert no_item not in amounts(report)
    assert all(amounts(report).values())


def test_an_existing_cluster_is_listed_and_not_priced(tmp_path):
    report = report_of(write(tmp_path, start="name: atlas\nregion: us-east-1\ncluster: {existing: true}\n"))
    assert report["items"] == []
    assert {"The existing cluster", "The existing VPC"} <= {
        line.partition(":")[0] for line in report["not_priced"]
    }


@pytest.mark.parametrize(
    ("network", "hourly"),
    [("nat: per_zone", 0.045 + 0.005), ("endpoints: [sts, logs]", 2 * 2 * 0.01), ("nat: single", None)],
)
def test_savings(tmp_path, network, hourly):
    report = report_of(write(tmp_path, f"network: {{zones: [us-east-1a, us-east-1b], {network}}}"))
    assert [each["monthly_usd"] for each in report["savings"]] == (
        [round(hourly * HOURS, 2)] if hourly else []
    )


def test_endpoints_that_cost_more_than_nat_are_pointed_out():
    (saving,) = report_of(REPOSITORY / "examples/private.yaml")["savings"]
    assert saving["monthly_usd"] == round((9 * 2 * 0.01 - 0.045 - 0.005) * HOURS, 2)


def test_a_mistake_in_the_file_is_explained(tmp_path):
    with pytest.raises(UserError, match="node_grups"):
        printed(write(tmp_path, "node_grups: {}"))


def test_another_region_without_credentials_is_labelled(tmp_path, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    file = write(tmp_path, start=SMALLEST.replace("us-east-1", "eu-west-1"))
    assert "These are us-east-1's list prices" in printed(file)
    (source,) = report_of(file)["prices"]
    assert (source["region"], source["priced_as"]) == ("eu-west-1", "us-east-1")
    assert "credentials" in source["why_not_own"]


def test_it_loads_neither_cdktf_nor_boto3():
    code = (
        "import sys; from eksmith.cli import app; app(['cost'], standalone_mode=False); print(*sys.modules)"
    )
    result = subprocess.run(
        [sys.executable, "-c", code], cwd=REPOSITORY, capture_output=True, text=True, check=True
    )
    assert "Control plane" in result.stdout
    assert not {"jsii", "boto3"} & set(result.stdout.split())


def test_the_app_shows_overrides_and_a_programs_own_resources(tmp_path, monkeypatch):
    file = write(
        tmp_path, "overrides: {nodes: {aws_eks_node_group.group_system: {instance_types: [m6i.large]}}}"
    )
    (tmp_path / "cdktf.json").write_text(json.dumps({"app": f"{sys.executable} main.py"}))
    (tmp_path / "main.py").write_text(
        "from constructs_lib import load_config\n"
        "from stacks import Platform\n"
        "from cdktf import App\n"
        "app = App()\n"
        "own = Platform(app, load_config()).add_stack('own')\n"
        "own.add_override('resource.aws_eip.three', {'count': 3})\n"
        "own.add_override('resource.aws_db_instance.orders', {'instance_class': 'db.m6i.large'})\n"
        "app.synth()\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(REPOSITORY))
    report = report_of(file, "--app")
    assert amounts(report)["Node group system, instances"] == round(2 * 0.096 * HOURS, 2)
    assert [item["monthly_usd"] for item in report["items"] if item["stack"] == "atlas-own"] == [
        round(3 * 0.005 * HOURS, 2)
    ]
    assert any(line.startswith("aws_db_instance.orders in atlas-own") for line in report["not_priced"])
