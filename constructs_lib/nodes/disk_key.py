"""Lets Auto Scaling launch nodes whose disks use a customer-managed key."""

from cdktf_cdktf_provider_aws.kms_grant import KmsGrant
from constructs import Construct

from constructs_lib.cluster.ref import ClusterRef

_OPERATIONS = [
    "CreateGrant",
    "Decrypt",
    "DescribeKey",
    "Encrypt",
    "GenerateDataKey",
    "GenerateDataKeyWithoutPlaintext",
    "ReEncryptFrom",
    "ReEncryptTo",
]


def grant_disk_key(scope: Construct, id: str, *, cluster: ClusterRef, key_arn: str) -> KmsGrant:
    """Without it, instances are terminated as they launch. Managed groups launch the same way."""
    role = "role/aws-service-role/autoscaling.amazonaws.com/AWSServiceRoleForAutoScaling"
    return KmsGrant(
        scope,
        id,
        name=f"{cluster.name}-node-disks",
        key_id=key_arn,
        grantee_principal=f"arn:{cluster.partition}:iam::{cluster.account_id}:{role}",
        operations=_OPERATIONS,
    )
