"""Access policies, and their association with entries."""

from moto.core.utils import utcnow

from eksmith.sandbox.aws.call import Call, Document, Handlers
from eksmith.sandbox.aws.eks.access_entries import cluster_with_entries
from eksmith.sandbox.aws.eks.errors import invalid_parameter, not_found

_POLICY_NAMES = (
    "AmazonEKSAdminPolicy",
    "AmazonEKSAdminViewPolicy",
    "AmazonEKSAutoNodePolicy",
    "AmazonEKSClusterAdminPolicy",
    "AmazonEKSEditPolicy",
    "AmazonEKSSecretReaderPolicy",
    "AmazonEKSViewPolicy",
)


def policy_arn(partition: str, name: str) -> str:
    return f"arn:{partition}:eks::aws:cluster-access-policy/{name}"


def grant(entry: Document, arn: str, scope: Document) -> Document:
    association = {
        "policyArn": arn,
        "accessScope": {"namespaces": []} | scope,
        "associatedAt": entry["policies"].get(arn, {}).get("associatedAt", utcnow()),
        "modifiedAt": utcnow(),
    }
    entry["policies"][arn] = association
    return association


def list_policies(call: Call) -> Document:
    return {"accessPolicies": [{"name": n, "arn": policy_arn(call.partition, n)} for n in _POLICY_NAMES]}


def associate_policy(call: Call) -> Document:
    entry, arn, scope = _entry(call), call.params["policyArn"], call.params["accessScope"]
    if entry["type"] not in ("STANDARD", "EC2"):
        raise invalid_parameter(f"An entry of type {entry['type']} can't have access policies.")
    if not arn.startswith(policy_arn(call.partition, "")):
        raise invalid_parameter(f"{arn} is not the ARN of an EKS access policy.")
    if arn.rpartition("/")[2] not in _POLICY_NAMES:
        raise not_found(f"There is no access policy {arn}.")
    if "type" not in scope or (scope["type"] == "namespace") != bool(scope.get("namespaces")):
        raise invalid_parameter("The scope must be cluster with no namespaces, or namespace with some.")
    return call.pick("clusterName", "principalArn") | {"associatedAccessPolicy": grant(entry, arn, scope)}


def list_associated_policies(call: Call) -> Document:
    associations = list(_entry(call)["policies"].values())
    return call.pick("clusterName", "principalArn") | {"associatedAccessPolicies": associations}


def disassociate_policy(call: Call) -> Document:
    if _entry(call)["policies"].pop(call.params["policyArn"], None) is None:
        raise not_found(f"The entry has no policy {call.params['policyArn']}.")
    return {}


def _entry(call: Call) -> Document:
    return cluster_with_entries(call).access_entries.find(call.params["principalArn"])


HANDLERS: Handlers = {
    "ListAccessPolicies": list_policies,
    "AssociateAccessPolicy": associate_policy,
    "ListAssociatedAccessPolicies": list_associated_policies,
    "DisassociateAccessPolicy": disassociate_policy,
}
