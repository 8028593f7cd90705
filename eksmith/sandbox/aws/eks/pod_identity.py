"""Pod Identity associations."""

import secrets

from moto.core.utils import utcnow

from eksmith.sandbox.aws.call import Call, Document, Handlers
from eksmith.sandbox.aws.eks import references
from eksmith.sandbox.aws.eks.errors import in_use, invalid_request
from eksmith.sandbox.aws.eks.store import Cluster, find_cluster
from eksmith.sandbox.aws.eks.tags import requested_tags

_SETTINGS = ("roleArn", "disableSessionTags", "targetRoleArn", "policy")


def new_association(
    call: Call, cluster: Cluster, request: Document, owner_arn: str | None = None
) -> Document:
    """Checked, but not yet stored. `owner_arn` is the add-on that asks, which may replace its own."""
    _check_role(call, request)
    account = (request["namespace"], request["serviceAccount"])
    for other in cluster.pod_identities.values():
        replaced = owner_arn is not None and other["ownerArn"] == owner_arn
        if (other["namespace"], other["serviceAccount"]) == account and not replaced:
            raise in_use(f"The service account {'/'.join(account)} already has an association.")
    association_id = f"a-{secrets.token_hex(9)[:17]}"
    return {
        "clusterName": cluster.name,
        "associationId": association_id,
        "associationArn": call.arn("eks", f"podidentityassociation/{cluster.name}/{association_id}"),
        "ownerArn": owner_arn,
        "disableSessionTags": False,
        "createdAt": utcnow(),
        "modifiedAt": utcnow(),
        "tags": {},
    } | request


def create_association(call: Call) -> Document:
    cluster = find_cluster(call)
    request = call.pick("namespace", "serviceAccount", *_SETTINGS) | {"tags": requested_tags(call)}
    association = new_association(call, cluster, request)
    cluster.pod_identities[association["associationId"]] = association
    return {"association": association}


def describe_association(call: Call) -> Document:
    return {"association": find_cluster(call).pod_identities.find(call.params["associationId"])}


def list_associations(call: Call) -> Document:
    wanted = call.pick("namespace", "serviceAccount").items()
    associations = find_cluster(call).pod_identities.values()
    return {"associations": [a for a in associations if all(a[key] == value for key, value in wanted)]}


def update_association(call: Call) -> Document:
    association = _unowned(call)
    _check_role(call, association | call.pick(*_SETTINGS))
    association.update(call.pick(*_SETTINGS), modifiedAt=utcnow())
    return {"association": association}


def delete_association(call: Call) -> Document:
    return {"association": find_cluster(call).pod_identities.pop(_unowned(call)["associationId"])}


def _unowned(call: Call) -> Document:
    association = find_cluster(call).pod_identities.find(call.params["associationId"])
    if association["ownerArn"]:
        raise invalid_request(f"Change this association through its add-on, {association['ownerArn']}.")
    return association


def _check_role(call: Call, association: Document) -> None:
    tagging = [] if association.get("disableSessionTags") else ["sts:TagSession"]
    references.check_role(call, association["roleArn"], "pods.eks", ["sts:AssumeRole", *tagging])


HANDLERS: Handlers = {
    "CreatePodIdentityAssociation": create_association,
    "DescribePodIdentityAssociation": describe_association,
    "ListPodIdentityAssociations": list_associations,
    "UpdatePodIdentityAssociation": update_association,
    "DeletePodIdentityAssociation": delete_association,
}
