"""Access entries."""

import re

from moto.core.utils import utcnow

from eksmith.sandbox.aws.call import Call, Document, Handlers
from eksmith.sandbox.aws.eks.errors import invalid_parameter, invalid_request
from eksmith.sandbox.aws.eks.store import Cluster, find_cluster
from eksmith.sandbox.aws.eks.tags import requested_tags

_BY_HOST, _BY_SESSION = "system:node:{{EC2PrivateDNSName}}", "system:node:{{SessionName}}"
# The username and groups that EKS gives each type of node entry.
_NODE_IDENTITIES = {
    "EC2": (_BY_SESSION, ["system:nodes"]),
    "EC2_LINUX": (_BY_HOST, ["system:nodes"]),
    "EC2_WINDOWS": (_BY_HOST, ["system:nodes", "eks:kube-proxy-windows"]),
    "FARGATE_LINUX": (_BY_SESSION, ["system:bootstrappers", "system:nodes", "system:node-proxier"]),
    "HYBRID_LINUX": (_BY_SESSION, ["system:nodes"]),
}
_RESERVED_USERNAME_PREFIXES = ("system:", "eks:", "aws:", "amazon:", "iam:")
_PRINCIPAL = re.compile(r"arn:([\w-]+):iam::(\d{12}):(?:root|(?:role|user)/.+)")


def cluster_with_entries(call: Call) -> Cluster:
    cluster = find_cluster(call)
    if cluster.mode == "CONFIG_MAP":
        raise invalid_request("Access entries need the API or API_AND_CONFIG_MAP authentication mode.")
    return cluster


def new_entry(cluster: Cluster, principal_arn: str, entry_type: str) -> Document:
    """An entry with EKS's default username and groups, and no policies."""
    _, partition, _, _, account, resource = principal_arn.split(":", 5)
    kind, name = resource.partition("/")[0], resource.rpartition("/")[2]
    session = f"arn:{partition}:sts::{account}:assumed-role/{name}/{{{{SessionName}}}}"
    username, groups = _NODE_IDENTITIES.get(entry_type, (session if kind == "role" else principal_arn, []))
    return {
        "clusterName": cluster.name,
        "principalArn": principal_arn,
        "accessEntryArn": cluster.child_arn("access-entry", f"{kind}/{account}/{name}"),
        "type": entry_type,
        "username": username,
        "kubernetesGroups": list(groups),
        "createdAt": utcnow(),
        "modifiedAt": utcnow(),
        "tags": {},
        "policies": {},
    }


def create_entry(call: Call) -> Document:
    cluster, principal = cluster_with_entries(call), call.params["principalArn"]
    entry_type = call.params.get("type") or "STANDARD"
    if entry_type != "STANDARD" and entry_type not in _NODE_IDENTITIES:
        raise invalid_parameter(f"The type must be one of STANDARD, {', '.join(_NODE_IDENTITIES)}.")
    _check_principal(call, principal, entry_type)
    entry = new_entry(cluster, principal, entry_type) | _identity(call, entry_type)
    entry["tags"] = requested_tags(call)
    cluster.access_entries.require_absent(principal)
    cluster.access_entries[principal] = entry
    return {"accessEntry": entry}


def describe_entry(call: Call) -> Document:
    return {"accessEntry": cluster_with_entries(call).access_entries.find(call.params["principalArn"])}


def list_entries(call: Call) -> Document:
    policy = call.params.get("associatedPolicyArn")
    entries = cluster_with_entries(call).access_entries
    return {"accessEntries": sorted(a for a, e in entries.items() if not policy or policy in e["policies"])}


def update_entry(call: Call) -> Document:
    entry = cluster_with_entries(call).access_entries.find(call.params["principalArn"])
    entry.update(_identity(call, entry["type"]), modifiedAt=utcnow())
    if entry["type"] == "STANDARD":  # The request's groups replace the old ones, even when it has none.
        entry["kubernetesGroups"] = call.params.get("kubernetesGroups", [])
    return {"accessEntry": entry}


def delete_entry(call: Call) -> Document:
    entries = cluster_with_entries(call).access_entries
    del entries[entries.find(call.params["principalArn"])["principalArn"]]
    return {}


def _check_principal(call: Call, arn: str, entry_type: str) -> None:
    match = _PRINCIPAL.fullmatch(arn)
    if not match or match[1] != call.partition:
        raise invalid_parameter(f"{arn} is not the ARN of an IAM role or user. Sessions can't have entries.")
    if ":role/aws-service-role/" in arn:
        raise invalid_parameter(f"{arn} is a service-linked role, which can't have an entry.")
    same_account = match[2] == call.account
    if entry_type != "STANDARD" and not (same_account and ":role/" in arn):
        raise invalid_parameter(f"An entry of type {entry_type} needs a role in the cluster's account.")
    # Who exists in another account is beyond what the sandbox can know.
    if same_account and not arn.endswith(":root"):
        principals = [*call.iam.get_roles(), *call.iam.users.values()]
        if all(principal.arn != arn for principal in principals):
            raise invalid_parameter(f"The principal {arn} was not found in IAM.")


def _identity(call: Call, entry_type: str) -> Document:
    identity = {key: value for key, value in call.pick("username", "kubernetesGroups").items() if value}
    if identity and entry_type != "STANDARD":
        raise invalid_parameter(f"An entry of type {entry_type} can't have {' or '.join(identity)}.")
    for group in identity.get("kubernetesGroups", []):
        if group.startswith("system:"):
            raise invalid_parameter(f"The group {group} starts with system:, which is reserved.")
    username = identity.get("username", "")
    if username.startswith(_RESERVED_USERNAME_PREFIXES):
        raise invalid_parameter(f"The username {username} starts with a reserved prefix.")
    before, placeholder, _ = username.partition("{{SessionName")
    if placeholder and ":" not in before:
        raise invalid_parameter(f"The username {username} needs a colon before the session name.")
    return identity


HANDLERS: Handlers = {
    "CreateAccessEntry": create_entry,
    "DescribeAccessEntry": describe_entry,
    "ListAccessEntries": list_entries,
    "UpdateAccessEntry": update_entry,
    "DeleteAccessEntry": delete_entry,
}
