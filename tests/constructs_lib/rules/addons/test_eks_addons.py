import pytest

from constructs_lib.catalog import ADDONS
from constructs_lib.facts.addons import addon_builds
from tests.support.rule_cases import Case


def addon(name, settings):
    return {"addons": {name: settings}}


def with_role(name, account):
    return addon(name, {"role": {"service_account": account, "policies": "AmazonEKS_CNI_Policy"}})


def pinned(name, version):
    return addon(name, {"version": version})


EBS = "aws-ebs-csi-driver"
FARGATE = {"fargate_profiles": {"system": {"selectors": {"namespace": "kube-system"}}}}
NO_EC2 = {"node_groups": {}, "karpenter": False}

CASES = [
    Case("addon-disabled", addon("vpc-cni", False), addon("vpc-cni", False) | NO_EC2),
    Case("addon-disabled", addon("kube-proxy", False), addon("metrics-server", False)),
    Case("addon-disabled", addon("coredns", False) | NO_EC2, {}),
    Case("addon-role", with_role("coredns", "coredns"), with_role("external-dns", "external-dns")),
    Case("addon-role", with_role("vpc-cni", "vpc-cni"), with_role("vpc-cni", "aws-node")),
    Case(
        "addon-version",
        addon("coredns", {"version": "v1.11.4"}),
        addon("coredns", {"version": "v1.11.4-eksbuild.2"}),
    ),
    Case(
        "addon-version",
        addon("kube-proxy", {"version": "v1.37.0-eksbuild.1"}),
        addon("kube-proxy", {"version": "v1.36.2-eksbuild.1"}),
    ),
    Case(
        "addon-version",
        pinned("kube-proxy", "v1.32.0-eksbuild.2"),
        pinned("kube-proxy", "v1.33.0-eksbuild.2"),
        says="behind",
    ),
    Case("addon-version", pinned(EBS, "v1.64.0"), pinned("vendor_product", "v1.64.0")),
    Case(
        "addon-version-unlisted",
        pinned("coredns", "v1.11.4-eksbuild.2"),
        pinned("coredns", "v1.99.0-eksbuild.1"),
    ),
    Case(
        "addon-version-unlisted",
        pinned("vpc-cni", "v1.20.0-eksbuild.9"),
        pinned("vpc-cni", "v1.20.4-eksbuild.1"),
    ),
    Case(
        "addon-unknown",
        addon("metric-server", True),
        addon("metrics-server", True),
        says="mean metrics-server?",
    ),
    Case(
        "addon-unknown", addon("ebs-csi-driver", True), addon("kubecost_kubecost", True), says=f"mean {EBS}?"
    ),
    Case("addon-unknown", addon("vpc_cni", True), addon("vpc_cni", False), says="mean vpc-cni?"),
    Case("addon-prerequisite", addon("adot", True), {"addons": {"adot": True, "cert-manager": True}}),
    Case("addon-without-role", addon("external-dns", True), with_role("external-dns", "external-dns")),
    Case(
        "addon-without-role",
        with_role(EBS, "ebs-csi-controller"),
        addon(EBS, True),
        says="ebs-csi-controller-sa",
    ),
    Case(
        "addon-without-role",
        addon(EBS, True) | FARGATE,
        addon(EBS, {"default_role": False}) | FARGATE,
        says="irsa",
    ),
    Case(
        "addon-without-role",
        addon("aws-mountpoint-s3-csi-driver", True) | FARGATE,
        with_role("aws-mountpoint-s3-csi-driver", "s3-csi-driver-sa") | FARGATE,
        says="add `role`",
    ),
]


def test_the_catalog_has_every_addon_that_eks_lists():
    assert set(ADDONS) == set(addon_builds())


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case, tmp_path):
    case.run(tmp_path)
