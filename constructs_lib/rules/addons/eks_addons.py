"""EKS add-ons."""

import re
from collections.abc import Iterator

from constructs_lib.catalog import ADDONS, addon_entry, enabled_drivers, installs
from constructs_lib.catalog.roles import lacks_permissions, pod_identity_obstacle
from constructs_lib.config.findings import KeyPath
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.scalars import is_token
from constructs_lib.facts.addons import ADDONS_DATE, addon_builds, build_order, offered_versions
from constructs_lib.facts.versions import minor
from constructs_lib.reader.suggestions import nearest
from constructs_lib.rules.engine import Problem, rule
from constructs_lib.rules.values import is_older

_MOST_SKEW = 3


@rule(
    "addon-disabled",
    "warning",
    "The add-ons vpc-cni, kube-proxy and coredns should stay on.",
    later="the cluster would not work until you installed a replacement",
)
def disabled(platform: PlatformConfig) -> Iterator[Problem]:
    for name, entry in ADDONS.items():
        # Fargate has its own networking, in place of the DaemonSets.
        is_needed = not entry.before_nodes or platform.node_groups or platform.karpenter.classes
        is_built_in = platform.has_only_auto_mode_nodes and not platform.fargate_profiles
        if entry.without_it and name not in platform.enabled_addons and is_needed and not is_built_in:
            fix = "turn the add-on on, or install a replacement and suppress this warning"
            yield Problem(("addons", name), f"the add-on {name} is off. Without it, {entry.without_it}", fix)


@rule(
    "addon-role",
    "error",
    "An add-on can have an IAM role only for one of its own service accounts that calls AWS.",
    later="CreateAddon would answer InvalidParameterException",
)
def misplaced_roles(platform: PlatformConfig) -> Iterator[Problem]:
    for name, addon in platform.enabled_addons.items():
        path, entry = ("addons", name, "role"), addon_entry(name)
        if addon.role and not entry.takes_role:
            yield Problem(path, f"{name} doesn't use an IAM role", "remove `role`")
        elif addon.role and entry.service_account not in (None, addon.role.service_account):
            message = f"the add-on {name} doesn't call AWS with this service account"
            yield Problem((*path, "service_account"), message, f"use {entry.service_account}")


@rule(
    "addon-without-role",
    "warning",
    "An add-on that calls AWS should have an IAM role for its service account.",
    later="its pods would get no AWS credentials, since they can't use the node's IAM role",
)
def missing_roles(platform: PlatformConfig) -> Iterator[Problem]:
    for name, addon in platform.enabled_addons.items():
        entry = addon_entry(name)
        if not (entry.permissions and lacks_permissions(platform, name)):
            continue
        account = entry.permissions.service_account
        allowed = ", ".join(entry.permissions.policies) or entry.permissions.hint
        if addon.role:
            path = ("addons", name, "role", "service_account")
            yield Problem(
                path,
                f"{name} calls AWS with the service account {account}, but this IAM role is for another one",
                f"set service_account: {account}",
            )
        elif obstacle := pod_identity_obstacle(platform, name):
            fix = (
                "add an entry to workload_roles with via: irsa for the service account"
                f" {entry.namespace}/{account}, and give it {allowed}. Then annotate the service account"
                " with the role's ARN, as eks.amazonaws.com/role-arn"
            )
            yield Problem(
                ("addons", name),
                f"{name} needs an IAM role, and can't get one by Pod Identity: {obstacle}",
                fix,
            )
        elif not entry.permissions.policies:
            fix = f"add `role`, with service_account: {account} and statements that allow {allowed}"
            yield Problem(
                ("addons", name),
                f"{name} needs an IAM role, and eksmith has no default, since the permissions depend on"
                " your resources",
                fix,
            )


@rule(
    "addon-unknown",
    "warning",
    "An add-on should be one of AWS's, a community add-on, or one from AWS Marketplace.",
    later="EKS would refuse the name, after the cluster and its nodes had been built",
)
def unknown_names(platform: PlatformConfig) -> Iterator[Problem]:
    for name in platform.enabled_addons:
        if name in ADDONS:
            continue
        longer = [known for known in ADDONS if len(name) > 2 and f"-{name}-" in f"-{known}-"]
        meant = longer[0] if len(longer) == 1 else nearest(name, ADDONS, 0.85)
        if meant or "_" not in name:  # Marketplace add-ons are named vendor_product.
            fix = (
                "check the name with `aws eks describe-addon-versions`. If the add-on is listed, suppress"
                " this warning"
            )
            message = f"this is not in eksmith's list of EKS add-ons, which is from {ADDONS_DATE}"
            yield Problem(("addons", name), message, f"did you mean {meant}?" if meant else fix)


@rule(
    "addon-prerequisite",
    "warning",
    "An add-on that depends on another, as adot does on cert-manager, needs that one installed too.",
    later="EKS would fail to create the add-on, after the cluster and its nodes had been built",
)
def prerequisites(platform: PlatformConfig) -> Iterator[Problem]:
    for name in platform.enabled_addons:
        for needed in addon_entry(name).needs:
            if not installs(platform, needed):
                fix = (
                    f"add `{needed}: true` to addons. If you install it first in another way, suppress this"
                    " warning"
                )
                yield Problem(
                    ("addons", name), f"{name} needs {needed}, and nothing in this file installs it", fix
                )


def _pins(platform: PlatformConfig) -> Iterator[tuple[KeyPath, str, str]]:
    pins: list[tuple[KeyPath, str, str | None]] = [
        *((("addons", name), name, addon.version) for name, addon in platform.enabled_addons.items()),
        *(
            (each.path, entry.name, each.config_in(platform).version)
            for entry, each in enabled_drivers(platform)
        ),
    ]
    for path, name, version in pins:
        if version and not is_token(version):
            yield (*path, "version"), name, version


def _other_version(name: str, kubernetes: str) -> str:
    command = f"aws eks describe-addon-versions --addon-name {name}"
    if not (offered := offered_versions(name, kubernetes)):
        return f"choose a version from `{command}`"
    return f"use {offered[-1]}, or another version from `{command} --kubernetes-version {kubernetes}`"


def _impossible(name: str, version: str, kubernetes: str) -> str | None:
    if name in ADDONS and not re.search(r"-eksbuild\.\d+$", version):
        return "an add-on's version must end in its EKS build, as in v1.19.2-eksbuild.1"
    if not addon_entry(name).follows_kubernetes or is_token(kubernetes):
        return None
    if is_older(kubernetes, version, parts=2):
        return f"{name} {version} is newer than the cluster's Kubernetes version, {kubernetes}"
    if is_older(version, f"1.{max(minor(kubernetes) - _MOST_SKEW, 0)}", parts=2):
        return f"{name} {version} is more than {_MOST_SKEW} minor versions behind Kubernetes {kubernetes}"
    return None


@rule(
    "addon-version",
    "error",
    "An add-on's version must end in its EKS build. kube-proxy must have the cluster's minor version,"
    " or be at most three behind.",
    later="CreateAddon would answer: Addon version specified is not supported",
)
def versions(platform: PlatformConfig) -> Iterator[Problem]:
    kubernetes = platform.cluster.version
    for path, name, version in _pins(platform):
        if message := _impossible(name, version, kubernetes):
            yield Problem(path, message, _other_version(name, kubernetes))


# Only a warning, since an add-on that is installed keeps its version when the cluster is upgraded.
@rule(
    "addon-version-unlisted",
    "warning",
    "EKS should offer an add-on's version for the cluster's Kubernetes version.",
    later="EKS would refuse to install that version. If it is already installed, it would run unsupported",
)
def unlisted_versions(platform: PlatformConfig) -> Iterator[Problem]:
    kubernetes = platform.cluster.version
    for path, name, version in _pins(platform):
        offered = offered_versions(name, kubernetes)
        if not offered or version in offered or _impossible(name, version, kubernetes):
            continue
        # A build may have come out since the table was made: a later one of a listed minor version, or a new minor.
        same_minor = [each for each in offered if build_order(each)[:2] == build_order(version)[:2]]
        newest = (same_minor or list(addon_builds()[name]))[-1]
        if build_order(version) <= build_order(newest):
            message = f"EKS doesn't offer {name} {version} for Kubernetes {kubernetes}"
            yield Problem(path, message, _other_version(name, kubernetes))
