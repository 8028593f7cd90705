"""`eksmith outdated`, from the tables and against the emulator. `check` and the reader judge what it writes."""

import json
import re
import subprocess
import sys
from datetime import date

import pytest
from typer.testing import CliRunner

from constructs_lib.catalog import CONTROLLERS
from constructs_lib.config import load_config
from constructs_lib.facts.releases import chart_releases
from constructs_lib.rules import require_valid
from eksmith.cli import app
from eksmith.errors import UserError
from eksmith.outdated import report
from eksmith.outdated.survey import survey
from eksmith.versions import is_newer
from tests.support.canned_aws import CannedAws
from tests.support.config_files import ADMIN, write
from tests.support.emulated_aws import MIME, encoded, unique
from tests.support.examples import CONFIGURATIONS
from tests.support.repository import REPOSITORY

OLD_PROXY = "v1.34.0-eksbuild.2"
SUFFIX = "20260101000000000000000001"
"""What Terraform adds to a group's name."""


def start(version="1.35", name="atlas", cluster=""):
    return (
        f"name: {name}\nregion: us-east-1\nauth: {{admins: [{ADMIN}]}}\n"
        f'cluster: {{public_access_cidrs: [203.0.113.0/24], version: "{version}"{cluster}}}\n'
    )


def run(*arguments):
    return CliRunner().invoke(app, ["outdated", *map(str, arguments)], catch_exceptions=False)


def rows(*arguments):
    platforms = json.loads(run(*arguments, "--format", "json").stdout)["platforms"]
    return {row["key"]: row for row in platforms[0]["components"]}


@pytest.fixture
def aws(aws, monkeypatch):
    monkeypatch.setattr("eksmith.doctor.reader.Reader.resources", lambda *_: [])  # it has no Kubernetes
    return aws


def test_write_changes_only_the_pins_and_is_then_quiet(tmp_path):
    text = f"""
        # Reviewed monthly.
        addons:
          kube-proxy:   {{version: {OLD_PROXY}}}  # with the cluster
        node_groups:
          system: {{ami_version: 'v20260601'}}
        karpenter:
          version: "1.13.0"
        controllers:
          cert_manager: {{version: v1.20.0}}
    """
    file = write(tmp_path, text, start=start("1.36"))
    file.write_bytes(before := file.read_bytes().replace(b"\n", b"\r\n"))
    assert (run(file, "--offline").exit_code, file.read_bytes()) == (3, before)

    assert run(file, "--offline", "--write").exit_code == 3

    config = load_config(file)
    require_valid(config)
    assert config.addons["kube-proxy"].version.startswith("v1.36.")
    moves = {
        OLD_PROXY: config.addons["kube-proxy"].version,
        "v20260601": "v20260714",
        "1.13.0": "1.14.1",
        "v1.20.0": "v1.21.1",
    }
    for old, new in moves.items():
        before = before.replace(old.encode(), new.encode())
    assert file.read_bytes() == before
    assert run(file, "--offline").exit_code == 0


@pytest.mark.parametrize(
    ("text", "key", "status"),
    [
        ("", "cluster.version", "behind"),
        ("", "addons.coredns.version", "unknown"),
        ("", "node_groups.system.ami_version", "unknown"),
        ("node_groups: {a: {ami_version: latest}}", "node_groups.a.ami_version", "automatic"),
        ("node_groups: {a: {ami_version: v20261201}}", "node_groups.a.ami_version", "unknown"),
        ("node_groups: {a: {ami_id: ami-0123456789abcdef0}}", "node_groups.a.ami_id", "unknown"),
        ("node_groups: {a: {ami: {name: mine-*, owners: [self]}}}", "node_groups.a.ami", "unknown"),
        ("node_groups: {a: {os: windows2022}}", "node_groups.a.ami_version", "unknown"),
        ("node_groups: {a: {os: al2, ami_version: v20250101}}", "node_groups.a.ami_version", "unknown"),
        (
            "node_groups: {a: {instance_types: [z99.large], ami_version: v20260601}}",
            "node_groups.a.ami_version",
            "unknown",
        ),
        (
            "karpenter: {node_classes: {a: {spec: {amiSelectorTerms: [{alias: al2023@v20260601}]}}}}",
            "karpenter.node_classes.a.spec",
            "unknown",
        ),
        ("karpenter: {version: 1.15.0}", "karpenter.version", "unknown"),
        (
            "karpenter: {version: 1.13.0, chart_repository: 'oci://m.example/k'}",
            "karpenter.version",
            "behind",
        ),
        ("addons: {vpc-cni: {version: v9.0.0-eksbuild.1}}", "addons.vpc-cni.version", "unknown"),
        ("addons: {acme_agent: {version: v1.0.0-eksbuild.1}}", "addons.acme_agent.version", "unknown"),
        ("charts: {a: {chart: 'oci://m.example/a', version: 1.0.0}}", "charts.a.version", "unknown"),
    ],
)
def test_what_write_leaves_alone_and_says_why(tmp_path, text, key, status):
    file = write(tmp_path, text, start=start())
    before = file.read_text()
    row = rows(file, "--offline", "--write")[key]
    assert (row["status"], row["proposed"], file.read_text()) == (status, None, before)
    assert row["notes"]


def test_the_owners_control_plane_and_karpenter_stay(tmp_path):
    text = (
        'cluster: {existing: true, version: "1.35"}\nkarpenter: {version: 1.9.0, existing: {node_role: n}}\n'
    )
    file = write(tmp_path, text, start="name: legacy\nregion: us-east-1\n")
    found = rows(file, "--offline", "--write")
    assert file.read_text().endswith(text)
    for key in ("cluster.version", "karpenter.version"):
        assert (found[key]["status"], found[key]["notes"]) == ("behind", ["The cluster's owner upgrades it."])


def test_a_version_that_check_would_refuse_is_not_proposed(tmp_path, monkeypatch):
    monkeypatch.setattr("eksmith.versions.offers.offered_versions", lambda *_: ["v1.36.0-eksbuild.1"])
    file = write(tmp_path, f"addons: {{kube-proxy: {{version: {OLD_PROXY}}}}}", start=start("1.35"))
    row = rows(file, "--offline")["addons.kube-proxy.version"]
    assert row["proposed"] is None
    assert "newer than the cluster's Kubernetes version, 1.35" in row["notes"][-1]


@pytest.mark.parametrize("location", ["dev.yaml", "."])
def test_a_shared_base_moves_only_where_every_platform_can_follow(tmp_path, location):
    pins = f"addons: {{kube-proxy: {{version: {OLD_PROXY}}}}}\nkarpenter: {{version: 1.13.0}}\n"
    base = write(tmp_path, pins, start="", name="base.yaml")
    dev = write(tmp_path, "extends: base.yaml", start=start("1.36", "dev"), name="dev.yaml")
    prod = write(tmp_path, "extends: base.yaml", start=start("1.35", "prod"), name="prod.yaml")
    run(tmp_path / location, "--offline", "--write")
    proxies = [load_config(file).addons["kube-proxy"].version[:5] for file in (dev, prod)]
    assert proxies == ["v1.36", "v1.35" if location == "." else "v1.34"]
    assert (OLD_PROXY in base.read_text()) == (location != ".")
    assert "kube-proxy" not in prod.read_text()
    require_valid(load_config(prod))


def test_a_base_in_another_folder_is_edited_for_platforms_of_one_version(tmp_path):
    base = write(tmp_path, "karpenter: {version: 1.13.0}  # shared\n", start="", name="base.yaml")
    files = []
    for name in ("dev", "prod"):
        (tmp_path / name).mkdir()
        files.append(write(tmp_path / name, "extends: ../base.yaml", start=start("1.36", name)))
    before = [file.read_text() for file in files]
    run(files[0], "--offline", "--write")
    assert base.read_text() == "karpenter: {version: 1.14.1}  # shared\n"
    assert [file.read_text() for file in files] == before


def test_groups_that_share_an_anchor_move_together(tmp_path):
    text = "node_groups:\n  a: {ami_version: &ami v20260601}\n  b: {ami_version: *ami}\n"
    file = write(tmp_path, text, start=start("1.36"))
    run(file, "--offline", "--write")
    assert file.read_text().endswith(text.replace("v20260601", "v20260714"))


def test_without_credentials_it_says_how_old_the_tables_are_and_starts_no_node(tmp_path, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    file = write(tmp_path, "karpenter: {version: 1.13.0}", start=start())
    command = [sys.executable, "-X", "importtime", "-m", "eksmith", "outdated", file, "--write"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 3
    assert re.search(r"add-ons: \d+ days old \(20\d\d-", result.stdout)
    assert "There are no AWS credentials" in result.stderr
    assert "botocore" in result.stderr
    assert not re.search(r"\| +(jsii|cdktf)$", result.stderr, re.M)


def test_it_reads_every_example():
    for example in CONFIGURATIONS:
        assert rows(example, "--offline")["cluster.version"]["newest"], example


def test_the_gpu_plugin_that_eksmith_adds_by_itself_is_listed(tmp_path):
    file = write(tmp_path, "node_groups: {a: {}, gpu: {instance_types: [g5.xlarge]}}\ncharts: {}")
    assert rows(file, "--offline")["controllers.nvidia_device_plugin.version"]["chosen_by"] == "default"


def test_no_default_chart_is_newer_than_the_table():
    for entry in CONTROLLERS.values():
        assert not is_newer(entry.section().version, chart_releases()[entry.name])


@pytest.mark.parametrize(
    ("day", "cluster", "words"),
    [
        ("2027-03-17", "", r"ends on 2027-03-27, in 10 days.\n.* \$438 a month instead of \$73"),
        ("2027-03-17", ", upgrade_policy: standard", "EKS will then upgrade the cluster itself"),
        ("2027-03-27", "", r"ended on 2027-03-27.\n.* costs \$438 .* ends on 2028-03-27"),
        ("2027-03-27", ", upgrade_policy: standard", r"ended on 2027-03-27.\nEKS may upgrade the cluster"),
        ("2028-03-27", "", "All support for Kubernetes 1.35 ended"),
    ],
)
def test_the_end_of_support(tmp_path, day, cluster, words):
    file = write(tmp_path, start=start("1.35", cluster=cluster))
    text = "\n".join(report.lines(survey(file, load_config(file), None), date.fromisoformat(day)))
    assert re.search(words, text)


def test_a_live_platform(aws, tmp_path):
    cluster = aws.cluster(version="1.35")
    name = cluster["name"]
    aws.eks.create_addon(clusterName=name, addonName="kube-proxy", addonVersion=OLD_PROXY)
    aws.eks.create_addon(clusterName=name, addonName="vpc-cni", addonVersion="v9.0.0-eksbuild.1")
    folder = "/aws/service/eks/optimized-ami/1.35/amazon-linux-2023/x86_64/standard"
    parameter = f"{folder}/amazon-eks-node-al2023-x86_64-standard-1.35-v20260714/image_id"
    image = aws.client("ssm").get_parameter(Name=parameter)["Parameter"]["Value"]
    template = {"id": aws.template(ImageId=image, UserData=encoded(MIME))}
    aws.node_group(cluster, nodegroupName=f"a-{SUFFIX}", releaseVersion="1.35.0-20260601")
    aws.node_group(cluster, nodegroupName=f"a-b-{SUFFIX}", launchTemplate=template)
    aws.node_group(cluster, nodegroupName=f"iis-{SUFFIX}", amiType="WINDOWS_CORE_2022_x86_64")
    for key, value in (("eksmith:node-group", "own"), ("karpenter.k8s.aws/ec2nodeclass", "default")):
        tags = [{"Key": "eksmith:cluster", "Value": name}, {"Key": key, "Value": value}]
        tagged = [{"ResourceType": "instance", "Tags": tags}]
        aws.ec2.run_instances(ImageId=image, MinCount=1, MaxCount=1, TagSpecifications=tagged)
    text = """
        addons: {vpc-cni: {version: v1.20.4-eksbuild.1}}
        node_groups: {a: {}, a-b: {ami_version: v20260714}, own: {type: self_managed}, iis: {os: windows2022}}
    """
    file = write(tmp_path, text, start=start("1.35", name))

    found = rows(file, "--write")

    offered = aws.eks.describe_addon_versions(addonName="kube-proxy", kubernetesVersion="1.35")
    proxy = offered["addons"][0]["addonVersions"][0]["addonVersion"]
    expected = {
        "cluster.version": (["1.35"], "behind", None),
        "node_groups.a.ami_version": (["v20260601"], "behind", None),  # a pin would replace it
        "node_groups.a-b.ami_version": (["v20260714"], "behind", "v20260923"),
        "node_groups.own.ami_version": (["v20260714"], "behind", "v20260923"),
        "node_groups.iis.ami_version": (["2026.09.15"], "current", None),
        "karpenter.node_classes.default.ami_version": (["v20260714"], "behind", "v20260923"),
        "addons.kube-proxy.version": ([OLD_PROXY], "behind", proxy),
        "addons.vpc-cni.version": (["v9.0.0-eksbuild.1"], "behind", None),  # it would be a downgrade
        "addons.coredns.version": ([], "unknown", None),
    }
    assert {
        key: tuple(found[key][each] for each in ("live", "status", "proposed")) for key in expected
    } == expected
    config = load_config(file)
    assert config.addons["kube-proxy"].version == proxy
    assert list(config.karpenter.pools) == ["default"]
    assert [group.ami_version for group in config.node_groups.values()] == [
        None,
        "v20260923",
        "v20260923",
        None,
    ]
    assert rows(file)["addons.kube-proxy.version"]["status"] == "pending"
    aws.eks.update_addon(clusterName=name, addonName="kube-proxy", addonVersion=proxy)
    assert rows(file)["addons.kube-proxy.version"]["status"] == "current"
    support = json.loads(run(file, "--format", "json").stdout)["platforms"][0]["support"]
    assert (support["source"], support["standard_ends"]) == ("aws", "2027-03-27")


def test_nothing_moves_while_the_cluster_is_ahead_of_the_file(aws, tmp_path):
    name = aws.cluster(version="1.36")["name"]
    file = write(tmp_path, f"addons: {{kube-proxy: {{version: {OLD_PROXY}}}}}", start=start("1.35", name))
    assert "The cluster runs 1.36" in run(file, "--write").stdout
    assert OLD_PROXY in file.read_text()


def test_an_existing_cluster_is_judged_by_its_own_version_and_not_the_default(aws, tmp_path):
    name = aws.cluster(version="1.34")["name"]
    text = f"cluster: {{existing: true}}\naddons: {{kube-proxy: {{version: {OLD_PROXY}}}}}"
    file = write(tmp_path, text, start=f"name: {name}\nregion: us-east-1\n")
    assert {row["status"] for row in rows(file, "--offline", "--write").values()} == {"unknown"}
    found = rows(file)
    assert found["cluster.version"]["status"] == "behind"
    assert found["addons.kube-proxy.version"]["proposed"].startswith("v1.34.")


def test_credentials_that_dont_fit_are_an_error(aws, tmp_path):
    elsewhere = "aws: {allowed_accounts: ['111111111111']}"
    file = write(tmp_path, elsewhere, start=start(name=unique()))
    with pytest.raises(UserError, match=r"for account 123456789012.*--offline"):
        run(file)
    with pytest.raises(UserError, match="nobody"):
        run(file, "--profile", "nobody")
    write(tmp_path, start=start(name=unique()), name="second.yaml")
    platforms = json.loads(run(tmp_path, "--format", "json").stdout)["platforms"]
    assert [each["asked_aws"] for each in platforms] == [False, True]


def test_what_aws_denies_is_unknown_and_its_permission_is_documented(tmp_path):
    text = "node_groups: {a: {}, b: {type: self_managed}}\nkarpenter: true"
    config = load_config(file := write(tmp_path, text, start=start("1.36")))
    denied = set()
    for replies in ({}, {"describe_cluster": {"cluster": {"version": "1.36", "status": "CREATING"}}}):
        found = survey(file, config, CannedAws(**replies))
        assert {row.status for row in found.rows} == {"unknown"}
        reasons = " ".join(f"{row.live.reason} {row.newest.reason}" for row in found.rows)
        denied |= set(re.findall(r"denied (\w+:\w+)", reasons))
    page = (REPOSITORY / "docs/outdated.md").read_text()
    assert len(denied) == 7
    assert [action for action in denied if f"`{action}`" not in page] == []


def test_a_charts_live_version_is_its_label(tmp_path, monkeypatch):
    labels = ["karpenter-1.13.0", "karpenter-dashboard-2.0.0"]
    deployments = [{"metadata": {}}, *({"metadata": {"labels": {"helm.sh/chart": each}}} for each in labels)]
    monkeypatch.setattr("eksmith.doctor.reader.Reader.resources", lambda _, path: deployments)
    file = write(tmp_path, "karpenter: true")
    aws = CannedAws(describe_cluster={"cluster": {"version": "1.36"}})
    row = survey(file, load_config(file), aws).rows[-1]
    assert (row.running, row.status) == (["1.13.0"], "pending")


def test_a_file_with_a_mistake_is_an_error(tmp_path):
    with pytest.raises(UserError, match="karpentr"):
        run(write(tmp_path, "karpentr: true"), "--offline")
