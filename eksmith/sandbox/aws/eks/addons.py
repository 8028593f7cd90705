"""Add-ons. They are stored only: nothing is installed in the API server."""

from moto.core.utils import utcnow
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from eksmith.sandbox.aws.call import Call, Document, Handlers
from eksmith.sandbox.aws.eks import addon_catalog, references
from eksmith.sandbox.aws.eks.errors import invalid_parameter
from eksmith.sandbox.aws.eks.pod_identity import new_association
from eksmith.sandbox.aws.eks.store import Cluster, find_cluster
from eksmith.sandbox.aws.eks.tags import requested_tags
from eksmith.sandbox.aws.eks.updates import record_update


def create_addon(call: Call) -> Document:
    cluster, name = find_cluster(call), call.params["addonName"]
    namespace = addon_catalog.default_namespace(name)
    cluster.addons.require_absent(name)
    addon = {
        "addonName": name,
        "clusterName": cluster.name,
        "addonArn": cluster.child_arn("addon", name),
        "addonVersion": addon_catalog.default_version(name, cluster.version),
        "namespaceConfig": {"namespace": namespace} | call.params.get("namespaceConfig", {}),
        "status": "ACTIVE",
        "health": {"issues": []},
        "createdAt": utcnow(),
        "tags": requested_tags(call),
    }
    _configure(call, cluster, addon)
    cluster.addons[name] = addon
    return {"addon": addon}


def describe_addon(call: Call) -> Document:
    return {"addon": find_cluster(call).addons.find(call.params["addonName"])}


def list_addons(call: Call) -> Document:
    return {"addons": sorted(find_cluster(call).addons)}


def update_addon(call: Call) -> Document:
    cluster = find_cluster(call)
    _configure(call, cluster, cluster.addons.find(call.params["addonName"]))
    return record_update(cluster, "AddonUpdate", call.pick("addonName"))


def delete_addon(call: Call) -> Document:
    cluster = find_cluster(call)
    addon = cluster.addons.find(call.params["addonName"])
    _replace_associations(cluster, addon, [])
    del cluster.addons[addon["addonName"]]
    return {"addon": addon | {"status": "DELETING"}}


def _configure(call: Call, cluster: Cluster, addon: Document) -> None:
    params = call.params
    if "addonVersion" in params:
        addon_catalog.check_version(params["addonVersion"])
    if params.get("serviceAccountRoleArn"):
        references.find_role(call, params["serviceAccountRoleArn"])
    if params.get("configurationValues"):
        _check_configuration(params["configurationValues"])
    if "podIdentityAssociations" in params:
        associations = [
            new_association(call, cluster, request | addon["namespaceConfig"], addon["addonArn"])
            for request in params["podIdentityAssociations"]
        ]
        _replace_associations(cluster, addon, associations)
    addon.update(
        call.pick("addonVersion", "serviceAccountRoleArn", "configurationValues"), modifiedAt=utcnow()
    )


def _check_configuration(text: str) -> None:
    try:
        values = YAML(typ="safe", pure=True).load(text)
    except YAMLError:
        values = None
    if not isinstance(values, dict):
        raise invalid_parameter("configurationValues must be a JSON or YAML object.")


def _replace_associations(cluster: Cluster, addon: Document, associations: list[Document]) -> None:
    for association_id, old in list(cluster.pod_identities.items()):
        if old["ownerArn"] == addon["addonArn"]:
            del cluster.pod_identities[association_id]
    cluster.pod_identities.update({new["associationId"]: new for new in associations})
    addon["podIdentityAssociations"] = [new["associationArn"] for new in associations]


HANDLERS: Handlers = {
    "CreateAddon": create_addon,
    "DescribeAddon": describe_addon,
    "DescribeAddonConfiguration": addon_catalog.describe_addon_configuration,
    "DescribeAddonVersions": addon_catalog.describe_addon_versions,
    "ListAddons": list_addons,
    "UpdateAddon": update_addon,
    "DeleteAddon": delete_addon,
}
