"""EKS add-ons."""

from constructs_lib.catalog import addon_entry
from constructs_lib.config.findings import ConfigError, quoted
from constructs_lib.config.workloads import STANDARD_ADDONS
from constructs_lib.facts.addons import addon_builds, offered_versions
from constructs_lib.reader import yaml_tree
from constructs_lib.reader.kubernetes_yaml import data_of
from eksmith.importing.eksctl import roles
from eksmith.importing.eksctl.policies import policies, statements
from eksmith.importing.eksctl.source import Settings, Source, refuse_all
from eksmith.importing.fields import Field
from eksmith.importing.result import given

_AGENT = "eks-pod-identity-agent"
_UNSUPPORTED = {
    "serviceAccountRoleARN": (
        "that IAM role trusts the old cluster's OIDC provider; list the role's policies in the add-on's "
        "`role`"
    ),
    "namespaceConfig": "eksmith always installs an add-on in its default namespace",
    **dict.fromkeys(("publishers", "types", "owners"), "eksmith finds an add-on by its name alone"),
}


def listed(source: Source) -> None:
    # Either way, an add-on that needs a role gets the one that AWS recommends.
    source.at("addonsConfig", "autoApplyPodIdentityAssociations").boolean()
    source.at("addonsConfig", "disableDefaultAddons").boolean()
    for addon in source.items("addons"):
        if not source.is_new("addons", addon):
            continue
        name = str(addon["name"].text())
        refuse_all(addon, _UNSUPPORTED)
        addon["useDefaultPodIdentityAssociations"].boolean()
        if (addon["resolveConflicts"].text() or "overwrite").lower() != "overwrite":
            addon["resolveConflicts"].refuse(
                "a deploy always overwrites changes that were made by hand; put them in the add-on's `values`"
            )
        settings = {
            "version": _version(source, name, addon["version"]),
            "values": _values(addon["configurationValues"]),
            "role": _role(source, name, addon),
            "tags": addon["tags"].text_map(),
        }
        source.add("addons", addon["name"], given(settings))
        for association in addon["podIdentityAssociations"].items():
            roles.add_association(source, association, addon_entry(name).namespace)
        if not source.written("addons", name):
            source.result.section("addons")[name] = True


def _version(source: Source, name: str, field: Field) -> str | None:
    """eksctl reads `latest`, or part of a version, as the newest match on the day that it runs."""
    if not (wanted := field.text()) or "-eksbuild." in wanted or field.has_placeholder:
        return f"v{wanted}" if wanted and wanted[0].isdigit() else wanted or None
    offered = offered_versions(name, source.kubernetes)
    builds = offered if wanted == "latest" else offered or list(addon_builds().get(name, {}))
    if matches := [version for version in builds if wanted == "latest" or wanted in version]:
        source.result.comments["addons", name, "version"] = (
            f"the newest version that eksmith knows for {quoted(wanted)}"
        )
        return matches[-1]
    if wanted == "latest" and name in addon_builds() and not offered:
        source.result.note(
            "Add-ons at `latest` get EKS's default version, because eksmith knows no add-on versions for "
            f"Kubernetes {source.kubernetes}. To pin them, raise metadata.version and import again."
        )
    else:
        field.refuse(
            f"eksmith knows no matching version for Kubernetes {source.kubernetes}; write the full version, "
            "with its -eksbuild suffix"
        )
    return None


def _values(field: Field) -> Settings | None:
    if not (text := field.text()):
        return None
    try:
        trees, duplicates = yaml_tree.parse_all(text, field.record.file)
        documents = [data_of(tree, field.record.file) for tree in trees]
    except ConfigError:
        documents, duplicates = [], []
    if duplicates or len(documents) != 1 or not isinstance(documents[0], dict):
        field.refuse("this must be one JSON or YAML mapping")
        return None
    return documents[0]


def _role(source: Source, name: str, addon: Field) -> Settings | None:
    """Returns the add-on's `role`, with the policies that eksctl would attach by IRSA."""
    settings = given(
        {
            "presets": roles.presets(addon["wellKnownPolicies"]),
            "policies": policies(addon["attachPolicyARNs"]),
            "statements": statements(addon["attachPolicy"]),
        }
    )
    if not settings:
        return None
    account = roles.addon_account(name)
    if role := roles.as_addon_role(account, settings) if account else None:
        source.result.note(f"The add-on {name} gets its IAM role by Pod Identity, instead of IRSA.")
        return role
    reason = (
        "eksmith can't convert this add-on's IAM role; add a role for its service account to `workload_roles`"
    )
    refuse_all(addon, dict.fromkeys(("wellKnownPolicies", "attachPolicyARNs", "attachPolicy"), reason))
    return None


def defaults(source: Source) -> None:
    result, addons = source.result, source.result.section("addons")
    has_auto_mode = "auto_mode" in source.written("cluster")
    has_nodes = bool(source.written("node_groups")) or has_auto_mode
    if source.at("addonsConfig", "disableDefaultAddons").peek() is True:
        if source.written("node_groups") or not has_auto_mode:
            addons |= {name: False for name in STANDARD_ADDONS if name not in (*addons, _AGENT)}
    elif has_nodes and source.partition == "aws":
        addons.setdefault("metrics-server", True)
    elif not has_nodes and not source.written("fargate_profiles") and "coredns" not in addons:
        addons["coredns"] = False
        result.comments["addons", "coredns"] = (
            "there are no nodes to run it; remove this line when you add some"
        )
    if not addons:
        del result.settings["addons"]
