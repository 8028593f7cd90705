"""How pods get their roles."""

from collections.abc import Iterator
from dataclasses import dataclass

from constructs_lib.catalog import (
    CONTROLLERS,
    addon_entry,
    enabled_controllers,
    has_pod_identity_agent,
    pod_identity_agent,
)
from constructs_lib.catalog.app_controllers import app_controllers
from constructs_lib.catalog.roles import with_default_role
from constructs_lib.config.findings import KeyPath, dotted
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.rules.engine import Problem, rule
from constructs_lib.rules.values import repeats

_AGENT = pod_identity_agent.ENTRY.name


@dataclass(frozen=True)
class _Account:
    """A service account that gets a role."""

    path: KeyPath
    namespace: str | None
    """None for an add-on that eksmith doesn't know."""
    name: str
    by_pod_identity: bool = True


def _accounts(platform: PlatformConfig) -> Iterator[_Account]:
    for entry in enabled_controllers(platform):
        if entry.adds_nodes:
            yield _Account(entry.path, entry.namespace, entry.name)
    for each in app_controllers(platform):
        if each.service_account:
            yield _Account(each.path, each.namespace, each.service_account, not each.uses_irsa)
    for name, addon in platform.enabled_addons.items():
        if addon.role:
            yield _Account(("addons", name, "role"), addon_entry(name).namespace, addon.role.service_account)
    for name, role in platform.workload_roles.items():
        yield _Account(
            ("workload_roles", name), role.namespace, role.service_account, role.via == "pod_identity"
        )
    for name, chart in platform.charts.items():
        if own := chart.role:
            yield _Account(
                ("charts", name, "role"), chart.namespace, own.service_account, own.via == "pod_identity"
            )


def pod_identity_methods(platform: PlatformConfig) -> set[str]:
    """Which of `pod_identity` and `irsa` the platform's roles use."""
    methods = {"pod_identity" if each.by_pod_identity else "irsa" for each in _accounts(platform)}
    by_default = any(with_default_role(platform, name).role for name in platform.enabled_addons)
    return methods | ({"pod_identity"} if by_default else set())


def _shared(accounts: list[_Account]) -> Iterator[tuple[KeyPath, KeyPath, str]]:
    return repeats((each.path, f"{each.namespace}/{each.name}") for each in accounts if each.namespace)


def _associated(platform: PlatformConfig) -> list[_Account]:
    return [each for each in _accounts(platform) if each.by_pod_identity]


@rule(
    "pod-identity-duplicate",
    "error",
    "A service account can get only one IAM role by Pod Identity. A controller's service account already has one.",
    later="EKS would answer ResourceInUseException",
)
def duplicate_associations(platform: PlatformConfig) -> Iterator[Problem]:
    for path, first, account in _shared(_associated(platform)):
        fix = "put all the policies on one role, or use another service account"
        yield Problem(
            path, f"the service account {account} already gets an IAM role from {dotted(first)}", fix
        )


@rule(
    "service-account-shared",
    "warning",
    "A service account that gets an IAM role by IRSA should have no other role.",
    later="its pods would use only one of the roles",
)
def shared_accounts(platform: PlatformConfig) -> Iterator[Problem]:
    refused = {path for path, _, _ in _shared(_associated(platform))}
    for path, first, account in _shared(list(_accounts(platform))):
        if path not in refused:
            yield Problem(
                path,
                f"the service account {account} already gets an IAM role from {dotted(first)}",
                "put all the policies on one role, or use another service account",
            )


@rule(
    "pod-identity-agent-missing",
    "error",
    "The add-on eks-pod-identity-agent must be on if anything, such as Karpenter, uses Pod Identity.",
    later="the pods would get no credentials",
)
def missing_agent(platform: PlatformConfig) -> Iterator[Problem]:
    may_be_there = platform.has_only_auto_mode_nodes or (
        platform.cluster.existing and has_pod_identity_agent(platform)
    )
    if _AGENT not in platform.enabled_addons and not may_be_there and (accounts := _associated(platform)):
        users = ", ".join(dotted(each.path) for each in accounts)
        fix = "turn the add-on on. In workload_roles, charts and controllers, you can set via: irsa instead"
        yield Problem(
            ("addons", _AGENT),
            f"the Pod Identity agent is off, but {users} can't get AWS credentials without it",
            fix,
        )


def _stays_on_ec2(account: _Account, platform: PlatformConfig) -> bool:
    """Whether it is the service account of an add-on's DaemonSet."""
    addons = platform.enabled_addons
    if account.path[0] == "addons":
        name = str(account.path[1])
        return addon_entry(name).stays_off_fargate(account.name, addons[name].values)
    return any(
        entry.namespace == account.namespace and account.name in entry.daemon_set_accounts
        for entry in map(addon_entry, addons)
    )


@rule(
    "pod-identity-on-fargate",
    "error",
    "Pods on Fargate can't get an IAM role by Pod Identity. They must use IRSA.",
    later="Fargate runs no Pod Identity agent, so the pods would get no credentials",
)
def on_fargate(platform: PlatformConfig) -> Iterator[Problem]:
    for each in _associated(platform):
        # The controllers have a rule of their own.
        if (
            not each.namespace
            or each.path[0] in ("controllers", *CONTROLLERS)
            or _stays_on_ec2(each, platform)
        ):
            continue
        for name, profile in platform.fargate_profiles.items():
            if profile.runs(each.namespace, {}):
                fix = "add labels to the Fargate profile's selectors, so that these pods run on EC2 nodes"
                fix = f"set via: irsa, or {fix}" if each.path[0] in ("workload_roles", "charts") else fix
                yield Problem(
                    each.path,
                    f"Pod Identity doesn't work on Fargate, and fargate_profiles.{name} selects the"
                    f" namespace {each.namespace}",
                    fix,
                )
