"""The versions of Kubernetes, Karpenter and the AWS provider."""

from collections.abc import Iterator

from constructs_lib.config.aws import AwsConfig
from constructs_lib.config.cluster import ClusterConfig
from constructs_lib.config.findings import Rule
from constructs_lib.config.karpenter import KarpenterConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.scalars import is_token
from constructs_lib.facts.versions import (
    NEWEST_KARPENTER,
    PINNED_AWS_PROVIDER,
    TABLE_DATE,
    eks_releases,
    numbers,
)
from constructs_lib.rules.engine import Problem, checks, rule
from constructs_lib.rules.values import is_older, supported_from

_VERSION = ("version",)

UNKNOWN = Rule(
    code="version-unknown",
    severity="warning",
    summary=(
        "The versions of Kubernetes and Karpenter should be ones that eksmith knows. Its list is from"
        f" {TABLE_DATE}."
    ),
    later="the deploy would fail if the version doesn't exist, or isn't compatible with the other versions",
)
KARPENTER = Rule(
    code="karpenter-version",
    severity="error",
    summary="Karpenter must be 1.0 or later, and support the cluster's version.",
    later="its CRDs or its controller would not work with this cluster",
)


def _newest() -> str:
    return max(eks_releases(), key=numbers)


@rule(
    "version-ended",
    "error",
    "EKS must still support the cluster's version.",
    later="CreateCluster would answer: unsupported Kubernetes version",
)
def ended(cluster: ClusterConfig) -> Iterator[Problem]:
    if is_older(cluster.version, oldest := supported_from()):
        fix = (
            f'use a version from "{oldest}" to "{_newest()}". Upgrade a running cluster by one minor'
            " version in each deploy"
        )
        yield Problem(_VERSION, f"EKS no longer supports Kubernetes {cluster.version}", fix)


@rule(
    "version-extended",
    "warning",
    "The cluster's version should be in standard support.",
    later=(
        "the control plane would cost six times as much, and AWS would upgrade it when extended support ends"
    ),
)
def extended(cluster: ClusterConfig) -> Iterator[Problem]:
    release = eks_releases().get(cluster.version)
    if release and release.standard_ends <= TABLE_DATE < release.extended_ends:
        message = (
            f"Kubernetes {cluster.version} is in extended support, from {release.standard_ends} to"
            f" {release.extended_ends}"
        )
        yield Problem(
            _VERSION,
            message,
            f'upgrade towards "{_newest()}", by one minor version in each deploy. `eksmith upgrade` checks'
            " each step",
        )


@checks(UNKNOWN)
def newer_cluster(cluster: ClusterConfig) -> Iterator[Problem]:
    if is_older(_newest(), cluster.version):
        fix = (
            "check that EKS offers it, and that your AMI releases and Karpenter support it. Then suppress"
            " this warning"
        )
        yield Problem(
            _VERSION,
            f"Kubernetes {cluster.version} is newer than {_newest()}, the newest version that eksmith knows",
            fix,
        )


@checks(UNKNOWN)
def newer_karpenter(karpenter: KarpenterConfig) -> Iterator[Problem]:
    if is_older(NEWEST_KARPENTER, karpenter.version, parts=2):
        fix = "check Karpenter's upgrade guide for new IAM permissions and CRD changes. Then suppress this warning"
        yield Problem(
            _VERSION,
            f"Karpenter {karpenter.version} is newer than {NEWEST_KARPENTER}, the newest version that"
            " eksmith knows",
            fix,
        )


@checks(KARPENTER)
def before_v1(karpenter: KarpenterConfig) -> Iterator[Problem]:
    if is_older(karpenter.version, "1"):
        yield Problem(
            _VERSION,
            f"Karpenter {karpenter.version} lacks the v1 APIs that eksmith uses, which came with"
            " Karpenter 1.0",
            f"use Karpenter {NEWEST_KARPENTER}.x",
        )


@checks(KARPENTER)
def older_than_cluster(karpenter: KarpenterConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if is_token(kubernetes := platform.cluster.version) or is_older(karpenter.version, "1"):
        return
    # A version beyond the table needs at least what the last one in it does.
    release = eks_releases().get(min(kubernetes, _newest(), key=numbers))
    if release and is_older(karpenter.version, release.least_karpenter):
        message = f"Karpenter {karpenter.version} doesn't support Kubernetes {kubernetes}"
        yield Problem(_VERSION, message, f"use Karpenter {release.least_karpenter} or later")


@rule(
    "provider-version",
    "error",
    f"The Terraform AWS provider must be version {PINNED_AWS_PROVIDER} or later.",
    later="Terraform may refuse arguments that the older provider lacks",
)
def older_provider(aws: AwsConfig) -> Iterator[Problem]:
    if aws.provider_version and is_older(aws.provider_version, PINNED_AWS_PROVIDER):
        message = f"eksmith needs version {PINNED_AWS_PROVIDER} or later of the Terraform AWS provider"
        yield Problem(("provider_version",), message, "remove it, or give a later version")
