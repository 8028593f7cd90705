"""The add-ons that EKS offers. Their versions here are stand-ins, and any well-formed one is accepted."""

import re

from eksmith.sandbox.aws import versions
from eksmith.sandbox.aws.call import Call, Document
from eksmith.sandbox.aws.eks.errors import invalid_parameter

# Each add-on's namespace.
_ADDONS = {
    **dict.fromkeys(
        (
            "aws-ebs-csi-driver",
            "aws-efs-csi-driver",
            "aws-fsx-csi-driver",
            "aws-mountpoint-s3-csi-driver",
            "coredns",
            "eks-node-monitoring-agent",
            "eks-pod-identity-agent",
            "kube-proxy",
            "metrics-server",
            "snapshot-controller",
            "vpc-cni",
        ),
        "kube-system",
    ),
    "adot": "opentelemetry-operator-system",
    "amazon-cloudwatch-observability": "amazon-cloudwatch",
    "aws-guardduty-agent": "amazon-guardduty",
    "aws-network-flow-monitoring-agent": "amazon-network-flow-monitor",
    "aws-secrets-store-csi-driver-provider": "aws-secrets-manager",
    "cert-manager": "cert-manager",
    "external-dns": "external-dns",
    "fluent-bit": "fluent-bit",
    "kube-state-metrics": "kube-state-metrics",
    "prometheus-node-exporter": "prometheus-node-exporter",
}
_VERSION = re.compile(r"v\d+\.\d+\.\d+(-\w+)?-eksbuild\.\d+")


def default_namespace(name: str) -> str:
    if name in _ADDONS:
        return _ADDONS[name]
    if "_" in name:  # Marketplace add-ons are named vendor_product.
        return name.partition("_")[0]
    raise invalid_parameter(f"The add-on {name} is unknown. The sandbox has {', '.join(sorted(_ADDONS))}.")


def default_version(name: str, cluster_version: str) -> str:
    return _versions(name, cluster_version)[-1]


def check_version(version: str) -> None:
    if not _VERSION.fullmatch(version):
        raise invalid_parameter(f"{version} is not an add-on version, such as v1.2.3-eksbuild.1.")


def describe_addon_versions(call: Call) -> Document:
    name, version = call.params.get("addonName"), call.params.get("kubernetesVersion")
    cluster_versions = [v for v in reversed(versions.SUPPORTED) if version in (None, v)]
    names = [n for n in sorted(_ADDONS) if name in (None, n)] if cluster_versions else []
    return {"addons": [_describe(n, cluster_versions) for n in names]}


def _versions(name: str, cluster_version: str) -> tuple[str, str]:
    """The newest version, then the default one."""
    base = cluster_version if name == "kube-proxy" else "1.0"
    return f"v{base}.0-eksbuild.2", f"v{base}.0-eksbuild.1"


def _describe(name: str, cluster_versions: list[str]) -> Document:
    compatibilities: dict[str, list[Document]] = {}
    for cluster_version in cluster_versions:
        for version in _versions(name, cluster_version):
            is_default = version == default_version(name, cluster_version)
            compatibilities.setdefault(version, []).append(
                {"clusterVersion": cluster_version, "platformVersions": ["*"], "defaultVersion": is_default}
            )
    return {
        "addonName": name,
        "defaultNamespace": _ADDONS[name],
        "addonVersions": [
            {"addonVersion": version, "architecture": ["amd64", "arm64"], "compatibilities": compatible}
            for version, compatible in compatibilities.items()
        ],
    }
