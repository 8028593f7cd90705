"""Lets Auto Scaling launch nodes whose disks use a customer-managed key."""

from typing import TYPE_CHECKING

from constructs import Construct

from constructs_lib.cluster.ref import ClusterRef
from constructs_lib.config.nodes import NodeGroupConfig
from constructs_lib.node_os.disks import own_keys

if TYPE_CHECKING:
    from cdktf_cdktf_provider_aws.kms_grant import KmsGrant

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


def grant_disk_key(
    scope: Construct, id: str, *, cluster: ClusterRef, key_arn: str, name: str = "node-disks"
) -> "KmsGrant":
    """Without it, instances are terminated as they launch. Managed groups launch the same way."""
    from cdktf_cdktf_provider_aws.kms_grant import KmsGrant

    role = "role/aws-service-role/autoscaling.amazonaws.com/AWSServiceRoleForAutoScaling"
    return KmsGrant(
        scope,
        id,
        name=f"{cluster.name}-{name}",
        key_id=key_arn,
        grantee_principal=f"arn:{cluster.partition}:iam::{cluster.account_id}:{role}",
        operations=_OPERATIONS,
    )


def grant_own_keys(
    scope: Construct, *, cluster: ClusterRef, name: str, group: NodeGroupConfig
) -> "list[KmsGrant]":
    """Each has its own name. KMS treats identical grants as one, so removing either would revoke both."""
    grants = []
    for path, key in own_keys(group):
        id = "disk_key" + "".join(str(device).replace("/", "_") for device in path[1:2])
        grants.append(grant_disk_key(scope, id, cluster=cluster, key_arn=key, name=f"{name}:{id}"))
    return grants
