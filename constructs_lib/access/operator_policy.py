"""A managed policy for the people who reach nodes."""

from collections.abc import Mapping, Sequence

from cdktf_cdktf_provider_aws.iam_policy import IamPolicy
from cdktf_cdktf_provider_aws.iam_role_policy_attachment import IamRolePolicyAttachment
from constructs import Construct

from constructs_lib.cluster.ref import ClusterRef
from constructs_lib.names import CLUSTER_TAG, fit
from constructs_lib.policies.cluster_instances import ClusterInstances
from constructs_lib.policies.document import Statement, document
from constructs_lib.terraform.ids import principal_id
from constructs_lib.terraform.text import expression, literal, term


def instances_of(
    cluster: ClusterRef, instance_tags: Mapping[str, str] | None, *, auto_mode: bool
) -> ClusterInstances:
    return ClusterInstances(
        partition=cluster.partition,
        region=cluster.region,
        account_id=cluster.account_id,
        cluster_name=cluster.name,
        tags=instance_tags or {CLUSTER_TAG: cluster.name},
        auto_mode=auto_mode,
    )


def operator_policy(
    scope: Construct,
    *,
    cluster: ClusterRef,
    route: str,
    statements: Sequence[Statement],
    role_arns: Sequence[str],
) -> IamPolicy:
    policy = IamPolicy(
        scope,
        "operator",
        name=fit(f"{cluster.resource_prefix}-{route}-operator", 128),
        policy=literal(document(statements)),
    )
    roles = {principal_id(arn, position): arn for position, arn in enumerate(role_arns)}
    for id, arn in roles.items():
        IamRolePolicyAttachment(policy, id, role=expression(f"basename({term(arn)})"), policy_arn=policy.arn)
    return policy
