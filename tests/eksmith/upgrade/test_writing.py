"""`--write`, on a file whose deploys are imitated by AWS calls. tests/scenarios/dual_stack makes real ones."""

from pathlib import Path

import pytest

from constructs_lib.config import load_config
from constructs_lib.facts.addons import offered_versions
from eksmith.aws import ApiUnavailableError, ClusterApi
from tests.support.config_files import ADMIN

ADDONS = {
    "coredns": "v1.11.1-eksbuild.4",
    "kube-proxy": "v1.34.6-eksbuild.19",
    "vpc-cni": "v1.23.0-eksbuild.1",
    "eks-pod-identity-agent": "v1.3.7-eksbuild.2",
}
FILE = Path("platform.yaml")


@pytest.fixture
def platform(cluster_at):
    def build(rest="karpenter: false\n", *, version="1.34", group_at="1.34"):
        cluster = cluster_at(group_at)
        cluster.aws.node_group(cluster.described, nodegroupName="system-1")
        if group_at != "1.34":
            cluster.move_to("1.34")
        for name, installed in ADDONS.items():
            cluster.add_addon(name, installed)
        FILE.write_text(
            f"name: {cluster.name}\nregion: us-east-1\nauth: {{admins: [{ADMIN}]}}\n"
            f'cluster:\n  version: "{version}"  # ask first\n  public_access_cidrs: [44.1.2.0/24]\n{rest}'
        )
        return cluster

    return build


def deploy(cluster, *, nodes=True):
    config = load_config(FILE)
    if config.cluster.version != cluster.stored.version:
        cluster.move_to(config.cluster.version)
    for name, addon in config.enabled_addons.items():
        if addon.version:
            cluster.eks.update_addon(clusterName=cluster.name, addonName=name, addonVersion=addon.version)
    if nodes and not config.node_groups["system"].version:
        cluster.eks.update_nodegroup_version(clusterName=cluster.name, nodegroupName="system-1")


def keys(step):
    return {each["key"] for each in step["changes"]}


def writes_nothing(cluster, *options):
    before = FILE.read_bytes()
    report = cluster.report("1.36", "--write", *options)
    assert (report["written"], FILE.read_bytes()) == (False, before)
    return report["verdict"], report["exit"]


def test_each_step_waits_until_the_last_is_wholly_deployed(platform):
    cluster = platform()
    first, second = cluster.report("1.36", "--write")["steps"]
    # An add-on without a pin gets one only when it would fall behind.
    assert keys(first) == {"cluster.version", "addons.coredns.version", "addons.kube-proxy.version"}
    assert "addons.eks-pod-identity-agent.version" in keys(second)
    assert 'version: "1.35"  # ask first' in FILE.read_text()
    assert writes_nothing(cluster) == ("not-deployed", 0)
    deploy(cluster, nodes=False)
    assert writes_nothing(cluster) == ("not-deployed", 0)
    deploy(cluster)
    cluster.stored.node_groups["system-1"]["status"] = "UPDATING"
    assert writes_nothing(cluster) == ("not-deployed", 0)
    cluster.stored.node_groups["system-1"]["status"] = "ACTIVE"
    assert '+  version: "1.36"' in cluster.run("1.36", "--write").stdout
    deploy(cluster)
    assert writes_nothing(cluster) == ("done", 0)


def test_no_flag_passes_a_blocker(platform):
    cluster = platform()
    cluster.add_budget()
    assert writes_nothing(cluster, "--allow-unknown") == ("blocked", 3)


def test_an_unknown_is_passed_only_when_asked_and_only_once(platform):
    cluster = platform()
    cluster.add_insight("UNKNOWN", "1.35")
    assert writes_nothing(cluster) == ("unknown", 4)
    assert cluster.report("1.36", "--write", "--allow-unknown")["written"]
    assert writes_nothing(cluster, "--allow-unknown") == ("unknown", 4)


def test_an_old_karpenter_goes_first_in_a_deploy_of_its_own(platform, monkeypatch):
    cluster = platform("karpenter: {version: 1.8.2, node_classes: {}, node_pools: {}}\n")
    cluster.run_karpenter("1.8.2")
    steps = cluster.report("1.36", "--write")["steps"]
    assert [each["version"] for each in steps] == ["1.34", "1.35", "1.36"]
    assert (keys(steps[0]), steps[0]["rolls_nodes"]) == ({"karpenter.version"}, False)
    assert writes_nothing(cluster) == ("not-deployed", 0)

    def refuse(*_):
        raise ApiUnavailableError("the Kubernetes API can't be reached")

    with monkeypatch.context() as patch:
        patch.setattr(ClusterApi, "connect", refuse)
        assert writes_nothing(cluster, "--allow-unknown") == ("unknown", 4)
    cluster.run_karpenter(load_config(FILE).karpenter.version)
    assert cluster.report("1.36", "--write")["written"]


def test_a_class_gets_an_ami_for_the_next_version_first(platform):
    cluster = platform("karpenter: {node_classes: {default: {ami_version: v20250915}}}\n")
    cluster.run_karpenter("1.14.1")
    old = {"metadata": {"name": "default"}, "spec": {"amiSelectorTerms": [{"alias": "al2023@v20250915"}]}}
    cluster.objects["/apis/karpenter.k8s.aws/v1/ec2nodeclasses"] = [old]
    first = cluster.report("1.36", "--write")["steps"][0]
    assert keys(first) == {"karpenter.node_classes.default.ami_version"}
    assert writes_nothing(cluster) == ("not-deployed", 0)


def test_a_group_that_is_held_behind_goes_first(platform):
    cluster = platform('karpenter: false\nnode_groups: {system: {version: "1.33"}}\n', group_at="1.33")
    steps = cluster.report("1.35", "--write")["steps"]
    assert [each["version"] for each in steps] == ["1.34", "1.35"]
    assert load_config(FILE).node_groups["system"].version is None
    assert writes_nothing(cluster) == ("not-deployed", 0)
    deploy(cluster)
    assert cluster.report("1.35")["verdict"] == "ready"


def test_a_self_managed_group_is_judged_by_the_ami_in_its_template(platform):
    cluster = platform("karpenter: false\nnode_groups: {system: {}, edge: {type: self_managed}}\n")
    aws = cluster.aws
    for kubernetes, expected in (("1.33", "not-deployed"), ("1.34", "ready")):
        path = f"/aws/service/eks/optimized-ami/{kubernetes}/amazon-linux-2023/x86_64/standard/recommended/image_id"
        image = aws.client("ssm").get_parameter(Name=path)["Parameter"]["Value"]
        group = {"AutoScalingGroupName": f"{cluster.name}-edge-1"}
        aws.client("autoscaling").create_auto_scaling_group(
            **group,
            MinSize=0,
            MaxSize=1,
            VPCZoneIdentifier=aws.subnets[0],
            LaunchTemplate={
                "LaunchTemplateId": aws.template(ImageId=image, InstanceType="m5.large"),
                "Version": "1",
            },
            Tags=[{"Key": f"kubernetes.io/cluster/{cluster.name}", "Value": "owned"}],
        )
        assert cluster.report("1.35")["verdict"] == expected
        aws.client("autoscaling").delete_auto_scaling_group(**group)


def test_a_file_that_eks_has_overtaken_catches_up_first(platform):
    cluster = platform(version="1.33", group_at="1.33")
    assert cluster.report("1.36", "--write")["written"]
    assert load_config(FILE).cluster.version == "1.34"


def test_a_version_that_was_raised_by_hand_gets_no_credit_for_steps(platform):
    rest = 'karpenter: {node_classes: {}, node_pools: {}}\nnode_groups: {system: {version: "1.33"}}\n'
    cluster = platform(rest, version="1.35", group_at="1.33")
    cluster.run_karpenter("1.8.2")
    problems = {each["code"] for each in cluster.report("1.35")["found"] if each["status"] == "problem"}
    assert problems == {"addon-versions", "insights", "karpenter-version", "kubelet-skew"}
    assert writes_nothing(cluster) == ("blocked", 3)


def test_the_fix_for_a_csi_driver_names_its_key_under_controllers(platform):
    cluster = platform("karpenter: false\ncontrollers: {ebs: true}\n", version="1.35")
    suited = offered_versions("aws-ebs-csi-driver", "1.35")
    cluster.add_addon(
        "aws-ebs-csi-driver", min(set(offered_versions("aws-ebs-csi-driver", "1.34")) - set(suited))
    )
    fixes = [
        each["fix"] for each in cluster.report("1.35")["found"] if "aws-ebs-csi-driver" in each["summary"]
    ]
    assert [fix.partition(" to ")[0] for fix in fixes] == ["Set controllers.ebs.version"]


def test_a_hold_at_the_present_version_moves_the_control_plane_alone(platform):
    cluster = platform('karpenter: false\nnode_groups: {system: {version: "1.34"}}\n')
    steps = cluster.report("1.35")["steps"]
    assert [(each["version"], each["rolls_nodes"]) for each in steps] == [("1.35", False), ("1.35", True)]


def test_a_file_that_skips_a_version_is_refused(platform):
    assert "one minor version at a time" in str(platform(version="1.36").run("1.36").exception)


def test_a_step_that_check_would_refuse_is_a_blocker(platform):
    rest = "karpenter: {version: 1.9.0, chart_repository: 'oci://mirror.example/k', node_classes: {}, node_pools: {}}\n"
    cluster = platform(rest)
    cluster.run_karpenter("1.9.0")
    assert {each["code"] for each in cluster.report("1.36")["found"]} == {"steps", "karpenter-version"}
    assert writes_nothing(cluster) == ("blocked", 3)


def test_a_base_that_other_clusters_may_share_is_left_alone(platform):
    cluster = platform()
    base = FILE.rename("base.yaml")
    before = base.read_bytes()
    FILE.write_text("extends: base.yaml\n")
    assert cluster.report("1.35", "--write")["written"]
    assert (load_config(FILE).cluster.version, base.read_bytes()) == ("1.35", before)
