"""The control plane's role, security groups, upgrade policy and scaling tier."""

from collections.abc import Iterator

from constructs_lib.catalog import addon_entry
from constructs_lib.config.cluster import ClusterConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.values import overlay
from constructs_lib.facts.auto_mode import CLUSTER_POLICIES
from constructs_lib.facts.versions import PINNED_AWS_PROVIDER, TABLE_DATE, eks_releases
from constructs_lib.rules.engine import Problem, rule

_MOST_SECURITY_GROUPS = 4
"""EKS allows five, and one is eksmith's."""
_TIERS_OF_NEWER_PROVIDERS = ("tier-8xl",)


@rule(
    "cluster-security-groups",
    "error",
    f"`cluster.security_groups` can list at most {_MOST_SECURITY_GROUPS} security groups.",
    later="EKS would answer InvalidParameterException",
)
def too_many_groups(cluster: ClusterConfig) -> Iterator[Problem]:
    if (count := len(set(cluster.security_groups))) > _MOST_SECURITY_GROUPS:
        message = (
            f"the control plane would have {count + 1} security groups, counting eksmith's, and EKS allows 5"
        )
        yield Problem(
            ("security_groups",), message, f"list at most {_MOST_SECURITY_GROUPS}, by merging their rules"
        )


@rule(
    "upgrade-policy",
    "error",
    "With `upgrade_policy: standard`, the cluster's version must be in standard support.",
    later="EKS would refuse it: the policy can't be standard once extended support has begun",
)
def standard_too_late(cluster: ClusterConfig) -> Iterator[Problem]:
    release = eks_releases().get(cluster.version)
    if cluster.upgrade_policy == "standard" and release and release.standard_ends <= TABLE_DATE:
        message = f"standard support for {cluster.version} ended on {release.standard_ends}"
        yield Problem(
            ("upgrade_policy",), message, "set upgrade_policy: extended, or upgrade cluster.version first"
        )


@rule(
    "scaling-tier",
    "error",
    "The version of the Terraform AWS provider must support the control plane's scaling tier.",
    later="terraform validate would refuse it",
)
def tier_of_newer_provider(cluster: ClusterConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if cluster.scaling_tier in _TIERS_OF_NEWER_PROVIDERS and not platform.aws.provider_version:
        message = f"version {PINNED_AWS_PROVIDER} of the Terraform AWS provider doesn't support {cluster.scaling_tier}"
        yield Problem(
            ("scaling_tier",), message, "set aws.provider_version to a newer version, or use tier-4xl"
        )


@rule(
    "cluster-role-policies",
    "warning",
    "An existing IAM role in `cluster.role` should have the policies that Auto Mode and the add-ons need.",
    later="the cluster would be created, and then launch no node or give pods no address",
)
def policies_of_own_role(cluster: ClusterConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if not cluster.role:
        return
    needed = set(CLUSTER_POLICIES if cluster.has_auto_mode else ())
    for name, addon in platform.enabled_addons.items():
        entry = addon_entry(name)
        values = overlay(entry.network_values(platform, {}), addon.values)
        needed.update(entry.cluster_policies(entry.default_values(platform) | values))
    if needed:
        message = (
            f"this IAM role needs {', '.join(sorted(needed))}, and eksmith attaches no policies to an"
            " existing role"
        )
        yield Problem(
            ("role",),
            message,
            "attach them with `aws iam attach-role-policy`, and then suppress this warning",
        )
