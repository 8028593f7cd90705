"""Each blocker, planted on a cluster that has no configuration file."""

import pytest
from botocore.exceptions import ClientError

from eksmith.aws import ApiUnavailableError, Aws, ClusterApi
from tests.support.owned_cluster import SYSTEM_APPS, run_aws_commands, workload

CALLS = {
    "deprecationDetails": [
        {
            "usage": "/apis/old/v1beta1/things",
            "replacedWith": "/apis/old/v1/things",
            "clientStats": [{"userAgent": "argo"}],
        }
    ]
}


def blocker(cluster, target, code, *words):
    report = cluster.report(target)
    assert [(each["code"], each["status"]) for each in report["found"]] == [(code, "problem")]
    assert (report["verdict"], report["exit"]) == ("blocked", 3)
    [found] = report["found"]
    assert found["fix"]
    assert all(each in str(found) for each in words), found
    return found


def cure(cluster, target, found):
    run_aws_commands(found["fix"])
    assert cluster.report(target)["found"] == []


def test_a_sound_cluster_is_ready_and_has_a_step_for_each_version(cluster_at):
    cluster = cluster_at("1.34")
    cluster.aws.node_group(cluster.described)
    cluster.add_addon("kube-proxy", "v1.34.6-eksbuild.19")
    cluster.add_node("v1.32.9-eks-113cf36", osImage="Amazon Linux 2023.9.20251014")
    cluster.run_karpenter("1.9.0")
    cluster.add_budget(allowed=1)
    report = cluster.report("1.36")
    assert (report["verdict"], report["exit"], report["found"]) == ("ready", 0, [])
    assert [each["version"] for each in report["steps"]] == ["1.35", "1.36"]
    assert "Step 2: Move to Kubernetes 1.36." in cluster.run("1.36").stdout
    assert cluster.report("1.34")["verdict"] == "done"


@pytest.mark.parametrize(("status", "version"), [("ERROR", "1.35"), ("WARNING", "1.36")])
def test_a_deprecated_api_blocks_the_versions_that_lack_it(cluster_at, status, version):
    cluster = cluster_at("1.34")
    cluster.add_insight(status, version, categorySpecificSummary=CALLS)
    blocker(cluster, "1.36", "insights", "argo calls /apis/old/v1beta1/things", "Update your manifests.")
    assert cluster.report("1.35")["verdict"] == ("blocked" if version == "1.35" else "ready")


def test_a_managed_group_behind_the_control_plane(cluster_at):
    cluster = cluster_at("1.33")
    group = cluster.aws.node_group(cluster.described)["nodegroupName"]
    cluster.move_to("1.34")
    cure(cluster, "1.35", blocker(cluster, "1.35", "kubelet-skew", f"{group} is at 1.33"))


@pytest.mark.parametrize(
    ("version", "labels", "words"),
    [
        ("v1.31.4-eks-1", {}, "more than 3 minor versions behind 1.35"),
        ("v1.33.4-eks-1", {"eks.amazonaws.com/compute-type": "fargate"}, "Restart the pods"),
        ("v1.33.4-eks-1", {"eks.amazonaws.com/nodegroup": "web"}, "managed node group is behind"),
    ],
)
def test_a_kubelet_that_is_too_old(cluster_at, version, labels, words):
    cluster = cluster_at("1.34")
    cluster.add_node(version, labels)
    blocker(cluster, "1.35", "kubelet-skew", words, "n1")


def test_a_kube_proxy_that_is_too_old(cluster_at):
    cluster = cluster_at("1.34")
    image = "registry.example:5000/eks/kube-proxy:v1.31.2-minimal-eksbuild.3"
    cluster.objects[f"{SYSTEM_APPS}/daemonsets/kube-proxy"] = workload("kube-proxy", image=image)
    blocker(cluster, "1.35", "kube-proxy-skew", "v1.31.2")


def test_an_add_on_that_the_next_version_does_not_take(cluster_at):
    cluster = cluster_at("1.34")
    cluster.add_addon("coredns", "v1.11.1-eksbuild.4")
    found = {each["code"]: each for each in cluster.report("1.35")["found"]}
    assert {code: each["status"] for code, each in found.items()} == {
        "insights": "problem",
        "addon-versions": "problem",
    }
    cure(cluster, "1.35", found["addon-versions"])


def test_a_karpenter_that_is_too_old(cluster_at):
    cluster = cluster_at("1.34")
    cluster.run_karpenter("1.8.2")
    blocker(cluster, "1.35", "karpenter-version", "needs Karpenter 1.9")


@pytest.mark.parametrize("where", ["node group", "node", "node class"])
def test_amazon_linux_2(cluster_at, where):
    cluster = cluster_at("1.32")
    if where == "node group":
        cluster.aws.node_group(cluster.described, amiType="AL2_x86_64")
    elif where == "node":
        cluster.add_node("v1.32.1", osImage="Amazon Linux 2")
    else:
        old = {"metadata": {"name": "old"}, "spec": {"amiSelectorTerms": [{"alias": "al2@latest"}]}}
        cluster.objects["/apis/karpenter.k8s.aws/v1/ec2nodeclasses"] = [old]
    blocker(
        cluster,
        "1.33",
        "operating-system",
        f"the {where} n" if where != "node class" else "class old",
        "al2023",
    )


def test_a_control_plane_subnet_without_five_addresses(cluster_at):
    cluster = cluster_at("1.34")
    ec2, aws = cluster.aws.ec2, cluster.aws
    small = ec2.create_subnet(VpcId=aws.vpc_id, CidrBlock="10.0.9.0/28", AvailabilityZoneId="use1-az1")
    subnet = small["Subnet"]["SubnetId"]
    cluster.eks.update_cluster_config(
        name=cluster.name, resourcesVpcConfig={"subnetIds": [subnet, aws.subnets[1]]}
    )
    for _ in range(6):  # of 11
        ec2.create_network_interface(SubnetId=subnet)
    assert cluster.report("1.35")["found"] == []
    ec2.create_network_interface(SubnetId=subnet)
    blocker(cluster, "1.35", "free-addresses", f"{subnet} has 4")


def test_a_disruption_budget_that_allows_no_eviction(cluster_at):
    cluster = cluster_at("1.34")
    cluster.add_budget()
    blocker(cluster, "1.35", "disruption-budgets", "shop/web")
    cluster.add_budget(healthy=0, unhealthyPodEvictionPolicy="AlwaysAllow")
    assert cluster.report("1.35")["found"] == []


@pytest.mark.parametrize(("status", "code"), [("UPDATING", "cluster-idle"), ("FAILED", "cluster-status")])
def test_a_cluster_that_is_not_active(cluster_at, status, code):
    cluster = cluster_at("1.34")
    cluster.stored.description["status"] = status
    blocker(cluster, "1.35", code, status)


def unknown_codes(cluster):
    report = cluster.report("1.35")
    assert (report["verdict"], report["exit"]) == ("unknown", 4)
    codes = {each["code"] for each in report["found"]}
    assert not codes & {each["code"] for each in report["results"] if each["status"] == "ok"}
    return codes


def test_without_the_kubernetes_api_its_checks_are_unknown(cluster_at, monkeypatch):
    def refuse(*_):
        raise ApiUnavailableError("the Kubernetes API can't be reached")

    cluster = cluster_at("1.34")
    monkeypatch.setattr(ClusterApi, "connect", refuse)
    expected = {
        "kubelet-skew",
        "operating-system",
        "kube-proxy-skew",
        "karpenter-version",
        "disruption-budgets",
    }
    assert unknown_codes(cluster) == expected


@pytest.mark.parametrize(
    ("denied", "code"),
    [
        ("list_insights", "insights"),
        ("describe_addon_versions", "addon-versions"),
        ("describe_subnets", "free-addresses"),
    ],
)
def test_a_denied_call_is_unknown(cluster_at, monkeypatch, denied, code):
    def paged(self, service, operation, *rest, **arguments):
        if operation == denied:
            raise ClientError({"Error": {"Code": "AccessDeniedException"}}, operation)
        return real(self, service, operation, *rest, **arguments)

    cluster, real = cluster_at("1.34"), Aws.paged
    cluster.add_addon("vpc-cni", "v1.23.0-eksbuild.1")
    monkeypatch.setattr(Aws, "paged", paged)
    assert unknown_codes(cluster) == {code}


def test_what_has_not_been_judged_yet_is_unknown(cluster_at):
    cluster = cluster_at("1.34")
    cluster.add_insight("UNKNOWN", "1.35")
    cluster.add_budget(allowed=1, observed=0)
    cluster.add_node("")
    cluster.run_karpenter("latest")
    assert unknown_codes(cluster) == {"insights", "disruption-budgets", "kubelet-skew", "karpenter-version"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["1.33"], "already runs Kubernetes 1.34"),
        (["1.99"], "The newest is 1.36"),
        (["1.35.2"], "not a Kubernetes minor version"),
        (["1.35", "--write"], "--write needs the file"),
    ],
)
def test_a_request_that_cannot_be_met_is_refused(cluster_at, arguments, words):
    assert words in str(cluster_at("1.34").run(*arguments).exception)


def test_an_add_on_that_has_no_version_for_a_later_step(cluster_at, monkeypatch):
    def paged(self, *call, **arguments):
        return iter([]) if arguments.get("kubernetesVersion") == "1.36" else real(self, *call, **arguments)

    cluster, real = cluster_at("1.34"), Aws.paged
    cluster.add_addon("vpc-cni", "v1.23.0-eksbuild.1")
    monkeypatch.setattr(Aws, "paged", paged)
    blocker(cluster, "1.36", "addon-versions", "no version of the add-on vpc-cni for Kubernetes 1.36")


def test_a_control_plane_subnet_that_is_gone(cluster_at):
    cluster = cluster_at("1.34")
    cluster.stored.vpc_config["subnetIds"] = [*cluster.aws.subnets, "subnet-0123456789abcdef0"]
    blocker(cluster, "1.35", "free-addresses", "subnet-0123456789abcdef0 doesn't exist")
