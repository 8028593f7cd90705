"""The roles that add-ons get without being asked."""

import json

from constructs_lib.catalog import addon_entry, has_pod_identity_agent, pod_identity_agent
from constructs_lib.catalog.entries import SYSTEM_NAMESPACE
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.workloads import AddonConfig, PodRoleConfig

_SIGNS_OF_CREDENTIALS = ("eks.amazonaws.com/role-arn", "AWS_ROLE_ARN", "AWS_ACCESS_KEY_ID")


def lacks_permissions(platform: PlatformConfig, name: str) -> bool:
    """Whether the add-on needs a role, and the file neither gives its service account one nor declines."""
    entry, addon = addon_entry(name), platform.enabled_addons[name]
    if (needed := entry.permissions) is None or not addon.default_role:
        return False
    accounts = {(role.namespace, role.service_account) for role in platform.workload_roles.values()}
    if addon.role:
        accounts.add((entry.namespace or SYSTEM_NAMESPACE, addon.role.service_account))
    node_policies = {policy.rpartition("/")[2] for policy in platform.nodes.policies}
    written = json.dumps([addon.values, addon.secret_values])
    return not (
        (entry.namespace, needed.service_account) in accounts
        or (needed.on_host_network and node_policies.issuperset(needed.policies))
        or any(sign in written for sign in _SIGNS_OF_CREDENTIALS)
    )


def pod_identity_obstacle(platform: PlatformConfig, name: str) -> str | None:
    """Why the add-on's pods can't get a role by Pod Identity, if they can't."""
    entry = addon_entry(name)
    if not has_pod_identity_agent(platform):
        return f"{pod_identity_agent.ENTRY.name} is off"
    account = entry.permissions.service_account if entry.permissions else ""
    if not entry.stays_off_fargate(account, platform.enabled_addons[name].values):
        for key, profile in platform.fargate_profiles.items():
            if profile.runs(entry.namespace or SYSTEM_NAMESPACE, {}):
                return f"fargate_profiles.{key} runs its pods on Fargate, which has no Pod Identity"
    return None


def with_default_role(platform: PlatformConfig, name: str) -> AddonConfig:
    """The add-on's section, with the role that AWS recommends if it needs one and can use it."""
    addon, needed = platform.enabled_addons[name], addon_entry(name).permissions
    if addon.role or not (needed and needed.policies and lacks_permissions(platform, name)):
        return addon
    if pod_identity_obstacle(platform, name):
        return addon
    role = PodRoleConfig(service_account=needed.service_account, policies=list(needed.policies))
    return addon.model_copy(update={"role": role})
