import pytest

from tests.support.rule_cases import Case
from tests.support.settings import (
    workload,
    workloads,
)

IRSA = workload(via="irsa")
EBS = {"addons": {"aws-ebs-csi-driver": {"role": {"service_account": "ebs", "policies": "ReadOnlyAccess"}}}}
NO_AGENT = {"addons": {"eks-pod-identity-agent": False}}


def system(account):
    return workloads(a=workload(namespace="kube-system", service_account=account))


def fargate(namespace, **labels):
    return {"fargate_profiles": {"f": {"selectors": {"namespace": namespace, "labels": labels}}}}


def with_role(addon, account, **values):
    role = {"service_account": account, "policies": "ReadOnlyAccess"}
    return fargate("*") | {"addons": {addon: {"role": role, "values": values}}}


CASES = [
    Case(
        "pod-identity-duplicate",
        workloads(a=workload(), b=workload()),
        workloads(a=workload(), b=workload(namespace="b")),
        says="workload_roles.a",
    ),
    Case("pod-identity-duplicate", system("karpenter"), system("karpenter") | {"karpenter": False}),
    Case(
        "pod-identity-duplicate",
        system("cluster-autoscaler") | {"cluster_autoscaler": True},
        system("cluster-autoscaler"),
    ),
    Case("pod-identity-duplicate", system("ebs") | EBS, system("other") | EBS),
    Case("service-account-shared", workloads(a=workload(), b=IRSA), workloads(a=workload(), b=workload())),
    Case(
        "pod-identity-agent-missing",
        NO_AGENT,
        NO_AGENT | {"karpenter": False} | workloads(a=IRSA),
        says="karpenter",
    ),
    Case(
        "pod-identity-on-fargate",
        fargate("app*") | workloads(a=workload()),
        fargate("app*") | workloads(a=IRSA),
    ),
    Case(
        "pod-identity-on-fargate",
        fargate("kube-system") | EBS,
        fargate("kube-system", **{"k8s-app": "kube-dns"}) | EBS,
        at="addons.aws-ebs-csi-driver.role",
    ),
    Case(
        "pod-identity-on-fargate",
        with_role("fluent-bit", "logs", kind="Deployment"),
        with_role("fluent-bit", "logs"),
    ),
    Case(
        "pod-identity-on-fargate",
        with_role("amazon-cloudwatch-observability", "amazon-cloudwatch-observability-controller-manager"),
        with_role("amazon-cloudwatch-observability", "cloudwatch-agent"),
    ),
    Case(
        "pod-identity-on-fargate",
        with_role("aws-mountpoint-s3-csi-driver", "s3-csi-driver-controller-sa"),
        with_role("aws-mountpoint-s3-csi-driver", "s3-csi-driver-sa"),
    ),
    Case(
        "pod-identity-on-fargate",
        fargate("*") | system("efs-csi-controller-sa") | {"addons": {"aws-efs-csi-driver": True}},
        fargate("*") | system("efs-csi-node-sa") | {"addons": {"aws-efs-csi-driver": True}},
    ),
]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case, tmp_path):
    case.run(tmp_path)
