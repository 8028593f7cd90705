"""Who may use the Kubernetes API: access entries, aws-auth and OIDC providers."""

from constructs_lib.config.auth import ACCESS_POLICY_NAMES
from eksmith.importing.eksctl.source import Settings, Source, only, refuse_all, unless
from eksmith.importing.fields import Field
from eksmith.importing.result import given

_SHORT_NAMES = {name: short for short, name in ACCESS_POLICY_NAMES.items()}
_NODE_TYPES = {"EC2_LINUX": "linux", "EC2_WINDOWS": "windows", "FARGATE_LINUX": "fargate"}
_NODE_USERNAMES = {"system:node:{{EC2PrivateDNSName}}": "linux", "system:node:{{SessionName}}": "fargate"}
_NODE_GROUPS = {"system:bootstrappers", "system:nodes", "system:node-proxier", "eks:kube-proxy-windows"}


def principals(source: Source) -> None:
    modes = {mode.upper(): mode for mode in ("api", "api_and_config_map", "config_map")}
    mode = source.at("accessConfig", "authenticationMode").choice(modes)
    source.put("auth", mode=unless(mode, "api_and_config_map"))
    if source.at("accessConfig", "bootstrapClusterCreatorAdminPermissions").boolean() is False:
        source.result.note(
            "bootstrapClusterCreatorAdminPermissions: the IAM role that you deploy with must still be in "
            "`auth.admins`, because a deploy creates Kubernetes objects."
        )
    for entry in source.items("accessConfig", "accessEntries"):
        _entry(source, entry)
    for mapping in source.items("iamIdentityMappings"):
        _mapping(source, mapping)
    for provider in source.items("identityProviders"):
        _provider(source, provider)


def _entry(source: Source, entry: Field) -> None:
    arn = entry["principalARN"].text()
    if not arn:
        entry.refuse("this has no principalARN")
    elif entry["type"].text() in (None, "STANDARD"):
        settings = {
            "username": entry["kubernetesUsername"].text(),
            "groups": entry["kubernetesGroups"].texts(),
            "access_policies": list(filter(None, map(_policy, entry["accessPolicies"].items()))),
        }
        _add(source, entry, arn, settings)
    elif kind := entry["type"].choice(_NODE_TYPES):
        _add(source, entry, arn, {"node_type": kind})
    else:
        entry.refuse(f"eksmith creates only access entries of the types STANDARD, {', '.join(_NODE_TYPES)}")


def _policy(policy: Field) -> Settings | None:
    name = (policy["policyARN"].text() or "").rpartition("/")[2]
    scope, namespaces = policy["accessScope"]["type"].text(), policy["accessScope"]["namespaces"].texts()
    # An empty list would mean the whole cluster.
    if not name or scope != ("namespace" if namespaces else "cluster"):
        policy.refuse(
            "an access policy needs a policyARN, and an accessScope that is either the cluster or a list "
            "of namespaces"
        )
        return None
    return given({"policy": _SHORT_NAMES.get(name, name), "namespaces": namespaces})


def _mapping(source: Source, mapping: Field) -> None:
    # eksmith maps a principal once, whichever this says.
    mapping["noDuplicateARNs"].boolean()
    if mapping["serviceName"]:
        mapping.refuse(
            "eksmith doesn't create the RBAC objects for EMR on EKS; follow EMR's guide to cluster access "
            "after the deploy"
        )
    elif account := mapping["account"].text():
        source.result.section("auth").setdefault("accounts", []).append(account)
    elif arn := mapping["arn"].text():
        username, groups = mapping["username"].text(), mapping["groups"].texts()
        if username in _NODE_USERNAMES and groups and _NODE_GROUPS.issuperset(groups):
            kind = "windows" if "eks:kube-proxy-windows" in groups else _NODE_USERNAMES[username]
            _add(source, mapping, arn, {"node_type": kind})
        else:
            _add(source, mapping, arn, {"username": username, "groups": groups})
    else:
        mapping.refuse("this has neither an arn nor an account")


def _add(source: Source, item: Field, arn: str, settings: Settings) -> None:
    mapped = source.result.section("auth").setdefault("users" if ":user/" in arn else "roles", [])
    if any(each["arn"] == arn for each in mapped):
        item.refuse("an earlier item has the same ARN, and eksmith maps each IAM role or user only once")
    else:
        mapped.append({"arn": arn, **given(settings)})


def _provider(source: Source, provider: Field) -> None:
    if not (name := provider["name"].text()) or name in source.written("auth", "identity_providers"):
        provider.refuse("this identity provider needs a unique name")
        return
    only(provider["type"], "oidc", "EKS supports only OIDC identity providers")
    refuse_all(provider, {"tags": "an identity provider gets only the top-level `tags`"})
    source.put(
        "auth",
        "identity_providers",
        name,
        issuer_url=provider["issuerURL"].text(),
        client_id=provider["clientID"].text(),
        username_claim=provider["usernameClaim"].text(),
        username_prefix=provider["usernamePrefix"].text(),
        groups_claim=provider["groupsClaim"].text(),
        groups_prefix=provider["groupsPrefix"].text(),
        required_claims=provider["requiredClaims"].text_map(),
    )
