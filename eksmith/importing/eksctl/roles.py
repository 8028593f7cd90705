"""Roles for pods: `iam.serviceAccounts` and `iam.podIdentityAssociations`."""

import re

from constructs_lib.catalog import addon_entry
from constructs_lib.catalog.entries import SYSTEM_NAMESPACE
from eksmith.importing.eksctl.policies import policies, statements
from eksmith.importing.eksctl.source import Settings, Source, refuse_all
from eksmith.importing.fields import Field
from eksmith.importing.result import given

_PRESETS = {
    "awsLoadBalancerController": "load_balancer",
    "ebsCSIController": "ebs",
    "efsCSIController": "efs",
    "externalDNS": "external_dns",
    "certManager": "cert_manager",
    "autoScaler": "cluster_autoscaler",
    "imageBuilder": "image_builder",
}
_PRESET_POLICIES = {
    "ebs": "AmazonEBSCSIDriverPolicy",
    "efs": "AmazonEFSCSIDriverPolicy",
    "image_builder": "AmazonEC2ContainerRegistryPowerUser",
}


def workload_roles(source: Source) -> None:
    for account in source.items("iam", "serviceAccounts"):
        _service_account(source, account)
    for association in source.items("iam", "podIdentityAssociations"):
        add_association(source, association)


def presets(bundles: Field) -> list[str]:
    return [preset for key, preset in _PRESETS.items() if bundles[key].boolean()]


def _service_account(source: Source, account: Field) -> None:
    metadata = account["metadata"]
    name, namespace = metadata["name"].text(), metadata["namespace"].text() or "default"
    # An add-on, and not eksctl, owns its service account in the end.
    is_created = not account["roleOnly"].boolean() and not _addon_of(source, namespace, name)
    settings = {
        "via": "irsa",
        "create_service_account": is_created or None,
        "role": account["attachRoleARN"].text(),
        "role_name": account["roleName"].text(),
        "presets": presets(account["wellKnownPolicies"]),
        "policies": policies(account["attachPolicyARNs"]),
        "statements": statements(account["attachPolicy"]),
        "permissions_boundary": account["permissionsBoundary"].text(),
        "tags": account["tags"].text_map(),
    }
    if is_created:
        settings |= {key: metadata[key].text_map() for key in ("labels", "annotations")}
    else:
        refuse_all(
            metadata, dict.fromkeys(("labels", "annotations"), "eksmith doesn't create this service account")
        )
    refuse_all(account, {"subjectPattern": "eksmith's IAM roles trust one service account, not a pattern"})
    if addon := _addon_of(source, namespace, name):
        if settings["role"]:
            account.refuse(
                f"the add-on {addon} owns this service account, and can't use an existing IAM role; list "
                "the role's policies in the add-on's `role`"
            )
            return
        settings["via"] = None
        source.result.note(f"The add-on {addon} gets its IAM role by Pod Identity, instead of IRSA.")
    elif settings["role"]:
        source.result.note(f"Add the new cluster's OIDC provider to the trust policy of {settings['role']}.")
    _add(source, account, namespace, name, given(settings))


def add_association(source: Source, association: Field, namespace: str | None = None) -> None:
    name, namespace = association["serviceAccountName"].text(), association["namespace"].text() or namespace
    is_created = association["createServiceAccount"].boolean() and not _addon_of(source, namespace, name)
    settings = {
        "create_service_account": is_created or None,
        "role": association["roleARN"].text(),
        "role_name": association["roleName"].text(),
        "presets": presets(association["wellKnownPolicies"]),
        "policies": policies(association["permissionPolicyARNs"]),
        "statements": statements(association["permissionPolicy"]),
        "permissions_boundary": association["permissionsBoundaryARN"].text(),
        "target_role": association["targetRoleARN"].text(),
        "disable_session_tags": association["disableSessionTags"].boolean() or None,
        "tags": association["tags"].text_map(),
    }
    refuse_all(association, {"permissionPolicyName": "eksmith names the inline policy itself"})
    if association["policy"].data():
        association.refuse(
            "eksmith doesn't support session policies, and without this one the pods would get more "
            "permissions; add a narrower role to `workload_roles`"
        )
    else:
        _add(source, association, namespace, name, given(settings))


def addon_account(addon: str) -> str | None:
    """The service account with which an add-on calls AWS."""
    entry = addon_entry(addon)
    return entry.permissions.service_account if entry.permissions else entry.service_account


def _addon_of(source: Source, namespace: str | None, account: str | None) -> str | None:
    for addon in ("vpc-cni", *source.written("addons")):
        if account and (addon_entry(addon).namespace or SYSTEM_NAMESPACE, addon_account(addon)) == (
            namespace,
            account,
        ):
            return addon
    return None


def as_addon_role(account: str, settings: Settings) -> Settings | None:
    """Returns the settings as an add-on's `role`, or None if they need a key that only a workload role has."""
    named = settings.get("presets", [])
    if set(settings) - {"presets", "policies", "statements"} or set(named) - set(_PRESET_POLICIES):
        return None
    attached = dict.fromkeys([*settings.get("policies", []), *(_PRESET_POLICIES[preset] for preset in named)])
    return given(
        {"service_account": account, "policies": list(attached), "statements": settings.get("statements")}
    )


def _add(source: Source, item: Field, namespace: str | None, account: str | None, settings: Settings) -> None:
    if not (namespace and account):
        item.refuse("this needs both a service account's name and its namespace")
        return
    addon = _addon_of(source, namespace, account)
    earlier = source.written("addons", addon, "role") if addon else None
    if addon and (role := as_addon_role(account, settings)) and earlier in ({}, role):
        source.put("addons", addon, role=role)
        return
    roles = source.written("workload_roles")
    if earlier or any(
        (each["namespace"], each["service_account"]) == (namespace, account) for each in roles.values()
    ):
        item.refuse("the file already gives this service account an IAM role, and it can have only one")
        return
    short, long = (
        re.sub(r"[^\w-]+", "-", text).strip("-_")[:60] for text in (account, f"{namespace}-{account}")
    )
    key = next(key for key in (short, long, f"{short}-{len(roles)}") if key not in roles)
    source.put("workload_roles", key, namespace=namespace, service_account=account, **settings)
    if "role_name" in settings:
        source.result.comments["workload_roles", key, "role_name"] = (
            "change this if the old cluster's role has the same name"
        )
