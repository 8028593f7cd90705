"""The record of changes, which clients poll."""

import uuid

from moto.core.utils import utcnow

from eksmith.sandbox.aws.call import Call, Document, Handlers
from eksmith.sandbox.aws.eks.store import Cluster, find_cluster


def record_update(cluster: Cluster, update_type: str, subject: Document | None = None) -> Document:
    """`subject` holds the nodegroupName or addonName of what changed, unless that is the cluster."""
    update_id = str(uuid.uuid4())
    cluster.updates[update_id] = {
        "id": update_id,
        "status": "Successful",
        "type": update_type,
        "params": [],
        "createdAt": utcnow(),
        "errors": [],
        "subject": subject or {},
    }
    return {"update": cluster.updates[update_id]}


def describe_update(call: Call) -> Document:
    return {"update": find_cluster(call).updates.find(call.params["updateId"])}


def list_updates(call: Call) -> Document:
    subject = call.pick("nodegroupName", "addonName")
    return {"updateIds": [u["id"] for u in find_cluster(call).updates.values() if u["subject"] == subject]}


HANDLERS: Handlers = {"DescribeUpdate": describe_update, "ListUpdates": list_updates}
