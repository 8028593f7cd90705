"""The resource that IAM authorizes a read against, and its tags, for reads that a policy can confine."""

from collections.abc import Mapping

from moto.efs.models import efs_backends

from eksmith.sandbox.aws.call import Call

_EKS_CLUSTER_READS = (
    "DescribeCluster",
    "DescribeInsight",
    "ListAccessEntries",
    "ListAddons",
    "ListInsights",
    "ListNodegroups",
    "ListPodIdentityAssociations",
)
_ANY_ID = "00000000-0000-0000-0000-000000000000"


def read_target(call: Call, action: str) -> tuple[str, Mapping[str, str]] | None:
    """None for any other call."""
    service, _, operation = action.partition(":")
    params = call.params
    if action in ("ec2:DescribeInstanceAttribute", "ec2:GetConsoleOutput"):
        id = params["InstanceId"]
        return call.arn("ec2", f"instance/{id}"), dict(call.ec2.tags.get(id, {}))
    if action == "ec2:DescribeVpcAttribute":
        return call.arn("ec2", f"vpc/{params['VpcId']}"), {}
    if action in ("kms:DescribeKey", "kms:GetKeyPolicy", "kms:ListGrants"):
        key = params["KeyId"]
        return key if key.startswith("arn:") else call.arn("kms", f"key/{key}"), {}
    if action in ("iam:GetRole", "iam:GetRolePolicy", "iam:ListAttachedRolePolicies", "iam:ListRolePolicies"):
        name = params["RoleName"]
        arns = (role.arn for role in call.iam.roles.values() if role.name == name)
        return next(arns, f"arn:{call.partition}:iam::{call.account}:role/{name}"), {}
    if action in ("iam:GetPolicy", "iam:GetPolicyVersion"):
        return params["PolicyArn"], {}
    if action == "ssm:GetParameter" and params["Name"].startswith("/aws/service/"):
        return f"arn:{call.partition}:ssm:{call.region}::parameter{params['Name']}", {}
    if action == "iam:GetInstanceProfile":
        return (
            f"arn:{call.partition}:iam::{call.account}:instance-profile/{params['InstanceProfileName']}",
            {},
        )
    if service == "elasticfilesystem" and operation.startswith("Describe"):
        target = efs_backends[call.account][call.region].mount_targets_by_id.get(
            params.get("MountTargetId", "")
        )
        file_system = target.file_system_id if target else params.get("FileSystemId", "*")
        return call.arn(service, f"file-system/{file_system}"), {}
    if service == "eks" and (resource := _eks_resource(operation, params)):
        return call.arn("eks", resource), {}
    return None


def _eks_resource(operation: str, params: Mapping[str, str]) -> str | None:
    cluster = params.get("clusterName") or params.get("name")
    if operation in _EKS_CLUSTER_READS:
        return f"cluster/{cluster}"
    if operation == "DescribeNodegroup":
        return f"nodegroup/{cluster}/{params['nodegroupName']}/{_ANY_ID}"
    if operation == "DescribePodIdentityAssociation":
        return f"podidentityassociation/{cluster}/{params['associationId']}"
    if operation == "DescribeAddon":
        return f"addon/{cluster}/{params['addonName']}/{_ANY_ID}"
    if operation in ("DescribeAccessEntry", "ListAssociatedAccessPolicies"):
        account, _, principal = params["principalArn"].partition("::")[2].partition(":")
        kind, *_, name = principal.split("/")
        return f"access-entry/{cluster}/{kind}/{account}/{name}/{_ANY_ID}"
    return None
