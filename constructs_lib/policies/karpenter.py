"""What Karpenter's controller may do, and who may write to its queue.

Node classes name an instance profile that Terraform made, so the controller can't create or change one.
"""

from collections.abc import Sequence

from constructs_lib.facts.arns import parameter_arn
from constructs_lib.policies.document import Statement, allow, ec2_service

_LAUNCH = ["ec2:RunInstances", "ec2:CreateFleet"]
_CREATE = [*_LAUNCH, "ec2:CreateLaunchTemplate"]
_DESCRIBED = (
    "CapacityReservations",
    "Images",
    "Instances",
    "InstanceStatus",
    "InstanceTypeOfferings",
    "InstanceTypes",
    "LaunchTemplates",
    "PlacementGroups",
    "SecurityGroups",
    "SpotPriceHistory",
    "Subnets",
)


def controller_statements(
    *,
    partition: str,
    region: str,
    cluster_name: str,
    cluster_arn: str,
    node_role_arn: str,
    queue_arn: str,
    disk_kms_key: str | None = None,
    create_spot_role: bool = False,
    class_role_arns: Sequence[str] = (),
    class_keys: Sequence[str] = (),
    ami_parameters: Sequence[str] = (),
    zonal_shift: bool = False,
) -> list[Statement]:
    statements = [
        *_instance_statements(partition, region, cluster_name),
        allow(
            "PassNodeRole",
            ["iam:PassRole"],
            [node_role_arn, *class_role_arns],
            {"StringEquals": {"iam:PassedToService": ec2_service(partition)}},
        ),
        # An EC2NodeClass's finalizer looks for instance profiles to clean up, and would hang if it were denied.
        allow("ReadProfiles", ["iam:GetInstanceProfile"], [f"arn:{partition}:iam::*:instance-profile/*"]),
        allow("ListProfiles", ["iam:ListInstanceProfiles"], ["*"]),
        allow("ReadCluster", ["eks:DescribeCluster"], [cluster_arn]),
        allow("ReadQueue", ["sqs:DeleteMessage", "sqs:GetQueueUrl", "sqs:ReceiveMessage"], [queue_arn]),
        allow(
            "ReadEc2",
            [f"ec2:Describe{things}" for things in _DESCRIBED],
            ["*"],
            {"StringEquals": {"aws:RequestedRegion": region}},
        ),
        allow("ReadAmis", ["ssm:GetParameter"], [f"arn:{partition}:ssm:{region}::parameter/aws/service/*"]),
        allow("ReadPrices", ["pricing:GetProducts"], ["*"]),
    ]
    if keys := sorted({*filter(None, [disk_kms_key]), *class_keys}):
        statements += _disk_key_statements(keys)
    if parameters := sorted({parameter_arn(partition, region, each) for each in ami_parameters}):
        statements.append(allow("ReadOwnAmis", ["ssm:GetParameter"], parameters))
    if zonal_shift:
        of_cluster = {"StringEquals": {"arc-zonal-shift:ResourceIdentifier": cluster_arn}}
        statements.append(allow("ReadZonalShifts", ["arc-zonal-shift:GetManagedResource"], ["*"], of_cluster))
    if create_spot_role:
        statements.append(
            allow(
                "CreateSpotRole",
                ["iam:CreateServiceLinkedRole"],
                [f"arn:{partition}:iam::*:role/aws-service-role/spot.amazonaws.com/*"],
                {"StringEquals": {"iam:AWSServiceName": "spot.amazonaws.com"}},
            )
        )
    return statements


def _instance_statements(partition: str, region: str, cluster_name: str) -> list[Statement]:
    def arns(*kinds: str, account: str = "*") -> list[str]:
        return [f"arn:{partition}:ec2:{region}:{account}:{kind}/*" for kind in kinds]

    created = arns(
        "fleet", "instance", "volume", "network-interface", "launch-template", "spot-instances-request"
    )
    named_cluster = {"aws:RequestTag/eks:eks-cluster-name": cluster_name}
    tagged_ours = {f"aws:RequestTag/kubernetes.io/cluster/{cluster_name}": "owned", **named_cluster}
    tagged_with_pool = {"aws:RequestTag/karpenter.sh/nodepool": "*"}
    is_ours = {
        "StringEquals": {f"aws:ResourceTag/kubernetes.io/cluster/{cluster_name}": "owned"},
        "StringLike": {"aws:ResourceTag/karpenter.sh/nodepool": "*"},
    }
    launch_inputs = arns("image", "snapshot", account="")
    launch_inputs += arns("security-group", "subnet", "capacity-reservation", "placement-group")
    return [
        allow("UseLaunchInputs", _LAUNCH, launch_inputs),
        allow("UseOwnTemplates", _LAUNCH, arns("launch-template"), is_ours),
        allow(
            "CreateTagged", _CREATE, created, {"StringEquals": tagged_ours, "StringLike": tagged_with_pool}
        ),
        allow(
            "TagOnCreate",
            ["ec2:CreateTags"],
            created,
            {
                "StringEquals": {
                    **tagged_ours,
                    "ec2:CreateAction": [a.removeprefix("ec2:") for a in _CREATE],
                },
                "StringLike": tagged_with_pool,
            },
        ),
        allow(
            "TagOwnInstances",
            ["ec2:CreateTags"],
            arns("instance"),
            {
                **is_ours,
                "StringEqualsIfExists": named_cluster,
                "ForAllValues:StringEquals": {
                    "aws:TagKeys": ["eks:eks-cluster-name", "karpenter.sh/nodeclaim", "Name"]
                },
            },
        ),
        allow(
            "DeleteOwn",
            ["ec2:TerminateInstances", "ec2:DeleteLaunchTemplate"],
            arns("instance", "launch-template"),
            is_ours,
        ),
    ]


def _disk_key_statements(key_arns: list[str]) -> list[Statement]:
    use = ["kms:Decrypt", "kms:DescribeKey", "kms:Encrypt", "kms:GenerateDataKey*", "kms:ReEncrypt*"]
    return [
        allow("UseDiskKey", use, key_arns, {"StringLike": {"kms:ViaService": "ec2.*"}}),
        allow("GrantDiskKey", ["kms:CreateGrant"], key_arns, {"Bool": {"kms:GrantIsForAWSResource": "true"}}),
    ]


def queue_statements(queue_arn: str) -> list[Statement]:
    senders = {"Service": ["events.amazonaws.com", "sqs.amazonaws.com"]}
    return [
        allow("AcceptEvents", ["sqs:SendMessage"], [queue_arn]) | {"Principal": senders},
        allow("RequireTls", ["sqs:*"], [queue_arn], {"Bool": {"aws:SecureTransport": "false"}})
        | {"Effect": "Deny", "Principal": "*"},
    ]
