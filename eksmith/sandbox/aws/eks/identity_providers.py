"""OIDC identity providers. They are stored only: the API server doesn't accept their tokens."""

from eksmith.sandbox.aws.call import AwsError, Call, Document, Handlers
from eksmith.sandbox.aws.eks.errors import invalid_parameter
from eksmith.sandbox.aws.eks.store import find_cluster
from eksmith.sandbox.aws.eks.tags import requested_tags
from eksmith.sandbox.aws.eks.updates import record_update


def associate_provider(call: Call) -> Document:
    cluster, oidc = find_cluster(call), call.params["oidc"]
    name = oidc["identityProviderConfigName"]
    cluster.identity_providers.require_absent(name)
    if cluster.identity_providers:
        raise AwsError(
            "ResourceLimitExceededException", "A cluster can have only one OIDC identity provider."
        )
    if not oidc["issuerUrl"].startswith("https://"):
        raise invalid_parameter("The issuer URL must start with https://.")
    for prefix in ("usernamePrefix", "groupsPrefix"):
        if "system:" in oidc.get(prefix, ""):
            raise invalid_parameter(f"{prefix} can't contain system:.")
    provider = cluster.identity_providers[name] = oidc | {
        "identityProviderConfigArn": cluster.child_arn("identityproviderconfig", f"oidc/{name}"),
        "clusterName": cluster.name,
        "status": "ACTIVE",
        "tags": requested_tags(call),
    }
    return record_update(cluster, "AssociateIdentityProviderConfig") | {"tags": provider["tags"]}


def describe_provider(call: Call) -> Document:
    name = call.params["identityProviderConfig"]["name"]
    return {"identityProviderConfig": {"oidc": find_cluster(call).identity_providers.find(name)}}


def list_providers(call: Call) -> Document:
    names = find_cluster(call).identity_providers
    return {"identityProviderConfigs": [{"type": "oidc", "name": name} for name in names]}


def disassociate_provider(call: Call) -> Document:
    cluster = find_cluster(call)
    provider = cluster.identity_providers.find(call.params["identityProviderConfig"]["name"])
    del cluster.identity_providers[provider["identityProviderConfigName"]]
    return record_update(cluster, "DisassociateIdentityProviderConfig")


HANDLERS: Handlers = {
    "AssociateIdentityProviderConfig": associate_provider,
    "DescribeIdentityProviderConfig": describe_provider,
    "ListIdentityProviderConfigs": list_providers,
    "DisassociateIdentityProviderConfig": disassociate_provider,
}
