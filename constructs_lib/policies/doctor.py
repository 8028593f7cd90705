"""The reads that `eksmith doctor` makes, limited to this cluster wherever IAM allows."""

from fnmatch import fnmatchcase

from constructs_lib.names import node_role_name, role_name
from constructs_lib.node_kinds import EC2_KINDS
from constructs_lib.policies.cluster_instances import ClusterInstances
from constructs_lib.policies.document import Statement, allow

_WITHOUT_RESOURCE = (
    "autoscaling:DescribeAutoScalingGroups",
    "autoscaling:DescribeScalingActivities",
    "ec2:DescribeImages",
    "ec2:DescribeInstanceConnectEndpoints",
    "ec2:DescribeInstances",
    "ec2:DescribeInternetGateways",
    "ec2:DescribeLaunchTemplateVersions",
    "ec2:DescribeNatGateways",
    "ec2:DescribeNetworkAcls",
    "ec2:DescribeNetworkInterfaceAttribute",  # EFS calls it as you, for a mount target's security groups.
    "ec2:DescribeRouteTables",
    "ec2:DescribeSecurityGroups",
    "ec2:DescribeSubnets",
    "ec2:DescribeVpcEndpoints",
    "ec2:GetEbsDefaultKmsKeyId",
    "ssm:DescribeInstanceInformation",
)
_NAME_PREFIX_LENGTH = 40
"""`fit` never shortens a role's name to less than this."""
_CLUSTER_READS = (
    "eks:DescribeAccessEntry",
    "eks:DescribeAddon",
    "eks:DescribeCluster",
    "eks:DescribeNodegroup",
    "eks:DescribePodIdentityAssociation",
    "eks:ListAccessEntries",
    "eks:ListAddons",
    "eks:ListAssociatedAccessPolicies",
    "eks:ListNodegroups",
    "eks:ListPodIdentityAssociations",
)


def _with_pattern(names: list[str], pattern: str) -> list[str]:
    """Leaves out the names that the pattern matches. With a long cluster name, they would exceed IAM's size limit."""
    return [*(name for name in names if not fnmatchcase(name, pattern)), pattern]


def _auto_mode_statements(instances: ClusterInstances) -> list[Statement]:
    """Source: the EKS user guide, "Troubleshoot EKS Auto Mode"."""
    if not instances.auto_mode:
        return []
    return [
        allow(
            "AutoModeConsole",
            ["ec2:GetConsoleOutput"],
            [instances.arn("ec2", "instance/*")],
            {"StringEquals": {"aws:ResourceTag/eks:eks-cluster-name": instances.cluster_name}},
        )
    ]


def doctor_statements(instances: ClusterInstances) -> list[Statement]:
    name, iam = instances.cluster_name, f"arn:{instances.partition}:iam::{instances.account_id}"
    relay = role_name(name, "relay")
    roles = [*(node_role_name(name, kind) for kind in EC2_KINDS), relay]
    profiles = [*(node_role_name(name, k.name) for k in EC2_KINDS.values() if not k.managed_by_eks), relay]
    # A node group or node class may have its own role, or its own instance profile for an existing role.
    own = f"{name}."[:_NAME_PREFIX_LENGTH] + "*"
    roles = _with_pattern([*roles, role_name(name, "cluster")], own)
    profiles = _with_pattern([*profiles, role_name(name, "nodes.*")], own)
    kinds = ("access-entry", "addon", "nodegroup", "podidentityassociation")
    parts = [f"cluster/{name}", *(f"{kind}/{name}/*" for kind in kinds)]
    # The roles that eksmith makes for pods start with the cluster's name, or with as much of it as fits.
    pod_roles = f"{iam}:role/{f'{name}-'[:_NAME_PREFIX_LENGTH]}*"
    # IAM authorizes a role that doesn't exist by its name alone, without the path.
    spot_role = [
        f"{iam}:role/{path}AWSServiceRoleForEC2Spot" for path in ("", "aws-service-role/spot.amazonaws.com/")
    ]
    return [
        allow(
            "DoctorRegion",
            _WITHOUT_RESOURCE,
            ["*"],
            {"StringEquals": {"aws:RequestedRegion": instances.region}},
        ),
        allow("DoctorCluster", _CLUSTER_READS, [instances.arn("eks", part) for part in parts]),
        allow(
            "DoctorNodes",
            ["ec2:DescribeInstanceAttribute", "ec2:GetConsoleOutput"],
            [instances.arn("ec2", "instance/*")],
            {"StringEquals": instances.tagged("aws:ResourceTag")},
        ),
        *_auto_mode_statements(instances),
        allow("DoctorVpc", ["ec2:DescribeVpcAttribute"], [instances.arn("ec2", "vpc/*")]),
        allow(
            "DoctorRoles",
            # In an IPv6 cluster, the CNI's permissions are in an inline policy.
            ["iam:GetRole", "iam:GetRolePolicy", "iam:ListAttachedRolePolicies", "iam:ListRolePolicies"],
            [*(f"{iam}:role/{role}" for role in roles), *spot_role],
        ),
        # Before doctor says that a role lacks a permission, it reads the role's other policies.
        allow(
            "DoctorAwsPolicies",
            ["iam:GetPolicy", "iam:GetPolicyVersion"],
            [f"arn:{instances.partition}:iam::aws:policy/*"],
        ),
        allow(
            "DoctorPods",
            [
                "elasticfilesystem:DescribeMountTargetSecurityGroups",
                "elasticfilesystem:DescribeMountTargets",
                "iam:GetOpenIDConnectProvider",
                "iam:GetRole",
            ],
            [instances.arn("elasticfilesystem", "file-system/*"), f"{iam}:oidc-provider/*", pod_roles],
        ),
        # EKS chooses the name of a managed node group's instance profile.
        allow(
            "DoctorProfiles",
            ["iam:GetInstanceProfile"],
            [f"{iam}:instance-profile/{profile}" for profile in ["eks-*", *profiles]],
        ),
        # The account's default EBS key isn't known until it is asked for.
        allow(
            "DoctorDiskKey",
            ["kms:DescribeKey", "kms:GetKeyPolicy", "kms:ListGrants"],
            [instances.arn("kms", "key/*")],
        ),
    ]
