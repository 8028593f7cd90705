"""The reads that `eksmith upgrade` and `eksmith outdated` make, beyond those of `eksmith doctor`."""

from constructs_lib.policies.cluster_instances import ClusterInstances
from constructs_lib.policies.document import Statement, allow


def upgrade_statements(instances: ClusterInstances) -> list[Statement]:
    return [
        allow(
            "Insights",
            ["eks:DescribeInsight", "eks:ListInsights"],
            [instances.arn("eks", f"cluster/{instances.cluster_name}")],
        ),
        # These list what EKS offers to everyone, so they have no resource.
        allow("Versions", ["eks:DescribeAddonVersions", "eks:DescribeClusterVersions"], ["*"]),
        # With no account in the ARN, it matches only AWS's public parameters.
        allow(
            "Amis",
            ["ssm:GetParameter"],
            [f"arn:{instances.partition}:ssm:{instances.region}::parameter/aws/service/*"],
        ),
    ]
