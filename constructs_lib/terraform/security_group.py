"""A security group with no rules."""

from cdktf_cdktf_provider_aws.security_group import SecurityGroup
from constructs import Construct


def empty_security_group(
    scope: Construct, id: str, *, cluster_name: str, purpose: str, description: str, vpc_id: str
) -> SecurityGroup:
    return SecurityGroup(
        scope,
        id,
        # The purpose goes first, since EC2 refuses a name that starts with sg-, as a cluster's may.
        name_prefix=f"{purpose}-{cluster_name}-",
        description=description,
        vpc_id=vpc_id,
        tags={"Name": f"{cluster_name}-{purpose}"},
    )
