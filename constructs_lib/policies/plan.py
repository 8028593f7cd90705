"""The reads that a plan makes: the AWS provider refreshing eksmith's resources, and the state."""

from collections.abc import Iterable, Sequence

from constructs_lib.config.aws import StateConfig
from constructs_lib.facts.arns import parameter_arn, partition_of
from constructs_lib.facts.prices import PRICED_REGION
from constructs_lib.facts.registries import EcrNamespace
from constructs_lib.names import RELAY_TAG, shell_document_name
from constructs_lib.policies.document import Statement, allow

READS = {
    "aws_ami": "ec2:DescribeImages",
    "aws_ami_ids": "ec2:DescribeImages",
    "aws_autoscaling_group": "autoscaling:DescribeAutoScalingGroups",
    "aws_autoscaling_group_tag": "autoscaling:DescribeTags",
    "aws_availability_zones": "ec2:DescribeAvailabilityZones",
    "aws_caller_identity": "",
    "aws_cloudwatch_event_rule": "events:DescribeRule events:ListTagsForResource",
    "aws_cloudwatch_event_target": "events:ListTargetsByRule",
    "aws_cloudwatch_log_group": "logs:DescribeLogGroups logs:ListTagsForResource",
    "aws_cloudwatch_log_groups": "logs:DescribeLogGroups",
    "aws_default_security_group": "ec2:DescribeSecurityGroups",
    "aws_ec2_instance_connect_endpoint": "ec2:DescribeInstanceConnectEndpoints",
    "aws_efs_file_system": "elasticfilesystem:DescribeFileSystems elasticfilesystem:DescribeLifecycleConfiguration",
    "aws_efs_mount_target": "ec2:DescribeNetworkInterfaceAttribute ec2:DescribeSubnets"
    " elasticfilesystem:DescribeMountTargetSecurityGroups elasticfilesystem:DescribeMountTargets",
    "aws_egress_only_internet_gateway": "ec2:DescribeEgressOnlyInternetGateways",
    "aws_eip": "ec2:DescribeAddresses ec2:DescribeAddressesAttribute",
    "aws_eks_access_entry": "eks:DescribeAccessEntry",
    "aws_eks_access_policy_association": "eks:ListAssociatedAccessPolicies",
    # The last three are for `eksmith plan`, which asks whether EKS would accept the add-on.
    "aws_eks_addon": "eks:DescribeAddon eks:DescribePodIdentityAssociation"
    " eks:DescribeAddonConfiguration eks:DescribeAddonVersions eks:ListPodIdentityAssociations",
    "aws_eks_cluster": "eks:DescribeCluster",
    "aws_eks_clusters": "",  # The state guard skips it for the plan role.
    "aws_eks_fargate_profile": "eks:DescribeFargateProfile",
    "aws_eks_identity_provider_config": "eks:DescribeIdentityProviderConfig",
    "aws_eks_node_group": "eks:DescribeNodegroup",
    "aws_eks_node_groups": "eks:ListNodegroups",
    "aws_eks_pod_identity_association": "eks:DescribePodIdentityAssociation",
    "aws_flow_log": "ec2:DescribeFlowLogs",
    "aws_iam_instance_profile": "iam:GetInstanceProfile iam:GetRole",
    "aws_iam_openid_connect_provider": "iam:GetOpenIDConnectProvider",
    "aws_iam_policy": "iam:GetPolicy iam:GetPolicyVersion",
    "aws_iam_role": "iam:GetRole iam:GetRolePolicy iam:ListAttachedRolePolicies iam:ListRolePolicies",
    "aws_iam_role_policy": "iam:GetRolePolicy",
    "aws_iam_role_policy_attachment": "iam:ListAttachedRolePolicies",
    "aws_instance": "ec2:DescribeImages ec2:DescribeInstanceAttribute ec2:DescribeInstanceCreditSpecifications"
    " ec2:DescribeInstanceTypes ec2:DescribeInstances ec2:DescribeTags ec2:DescribeVolumes ec2:DescribeVpcs",
    "aws_instances": "ec2:DescribeInstances",
    "aws_internet_gateway": "ec2:DescribeInternetGateways",
    "aws_key_pair": "ec2:DescribeKeyPairs",
    "aws_kms_alias": "kms:ListAliases",
    "aws_kms_grant": "kms:ListGrants",
    "aws_kms_key": "kms:DescribeKey kms:GetKeyPolicy kms:GetKeyRotationStatus kms:ListResourceTags",
    "aws_launch_template": "ec2:DescribeInstanceTypes ec2:DescribeLaunchTemplateVersions ec2:DescribeLaunchTemplates",
    "aws_nat_gateway": "ec2:DescribeNatGateways",
    "aws_partition": "",
    "aws_placement_group": "ec2:DescribePlacementGroups",
    "aws_route": "ec2:DescribeRouteTables",
    "aws_route_table": "ec2:DescribeRouteTables",
    "aws_route_table_association": "ec2:DescribeRouteTables",
    "aws_s3_objects": "",  # Only in the state's bucket, which has a statement of its own.
    "aws_security_group": "ec2:DescribeSecurityGroups",
    "aws_security_groups": "ec2:DescribeSecurityGroups",
    "aws_sqs_queue": "sqs:GetQueueAttributes sqs:ListQueueTags",
    "aws_ssm_document": "ssm:DescribeDocument ssm:DescribeDocumentPermission ssm:GetDocument ssm:ListTagsForResource",
    "aws_ssm_parameter": "ssm:DescribeParameters ssm:GetParameter ssm:GetParameters ssm:ListTagsForResource",
    "aws_ssm_parameters_by_path": "ssm:GetParametersByPath",
    "aws_subnet": "ec2:DescribeSubnets",
    "aws_subnets": "ec2:DescribeSubnets",
    "aws_vpc": "ec2:DescribeNetworkAcls ec2:DescribeRouteTables ec2:DescribeSecurityGroups"
    " ec2:DescribeVpcAttribute ec2:DescribeVpcs",
    "aws_vpc_endpoint": "ec2:DescribePrefixLists ec2:DescribeVpcEndpoints",
    "aws_vpc_endpoint_service": "ec2:DescribeVpcEndpointServices",
    "aws_vpc_ipv4_cidr_block_association": "ec2:DescribeVpcs",
    "aws_vpc_peering_connection": "ec2:DescribeVpcPeeringConnections",
    "aws_vpc_security_group_egress_rule": "ec2:DescribeSecurityGroupRules",
    "aws_vpc_security_group_ingress_rule": "ec2:DescribeSecurityGroupRules",
    "aws_vpcs": "ec2:DescribeVpcs",
}
"""For each type of resource or data source, the actions that Terraform needs to read it, separated by spaces."""

# These return contents and not just settings, so each is limited to eksmith's resources and public ones.
_PARAMETERS = ("ssm:GetParameter", "ssm:GetParameters", "ssm:GetParametersByPath")
_DOCUMENTS = ("ssm:GetDocument",)
_USER_DATA = ("ec2:DescribeInstanceAttribute",)


def plan_statements(
    region: str,
    state: StateConfig,
    chart_repositories: Sequence[str] = (),
    ami_parameters: Sequence[str] = (),
) -> list[Statement]:
    partition = partition_of(region)
    settings = _actions(READS.values()) - {*_PARAMETERS, *_DOCUMENTS, *_USER_DATA}
    iam = {action for action in settings if action.startswith("iam:")}
    ssm = f"arn:{partition}:ssm:{region}"
    parameters = [f"{ssm}::parameter/aws/service/*", f"{ssm}:*:parameter/eksmith/*"]
    parameters += [parameter_arn(partition, region, each) for each in ami_parameters]
    return [
        allow("Settings", sorted(settings - iam), ["*"], {"StringEquals": {"aws:RequestedRegion": region}}),
        allow("Iam", sorted(iam), ["*"]),
        allow("Parameters", _PARAMETERS, parameters),
        allow("Documents", _DOCUMENTS, [f"{ssm}:*:document/{shell_document_name('*')}"]),
        allow(
            "Relay",
            _USER_DATA,
            [f"arn:{partition}:ec2:{region}:*:instance/*"],
            {"StringEquals": {f"aws:ResourceTag/{RELAY_TAG}": "true"}},
        ),
        *_price_statements(region),
        *_state_statements(partition, state),
        *_chart_statements(chart_repositories),
    ]


def _price_statements(region: str) -> list[Statement]:
    """Only where a plan asks for prices. The price list is public, and us-east-1 serves it for every region."""
    asks = region != PRICED_REGION and partition_of(region) == "aws"
    return [allow("Prices", ["pricing:GetProducts"], ["*"])] if asks else []


def _chart_statements(repositories: Sequence[str]) -> list[Statement]:
    """Every plan downloads its charts. The same actions pull images, so they are limited to these repositories."""
    arns = set()
    for repository in repositories:
        namespace = EcrNamespace.parse(repository)
        if namespace is None:
            raise ValueError(
                f"chart_repositories has {repository!r}, which isn't in private ECR."
                " Write it as oci://ACCOUNT.dkr.ecr.REGION.amazonaws.com/PATH, and leave other repositories out"
            )
        arns.add(namespace.repository_arns)
    return (
        [allow("Charts", ["ecr:BatchGetImage", "ecr:GetDownloadUrlForLayer"], sorted(arns))] if arns else []
    )


def _actions(lines: Iterable[str]) -> set[str]:
    return {action for line in lines for action in line.split()}


def _state_statements(partition: str, state: StateConfig) -> list[Statement]:
    bucket = f"arn:{partition}:s3:::{state.bucket}"
    keys = f"{state.prefix.rstrip('/')}/*.tfstate".lstrip("/")
    statements = [
        allow("ReadState", ["s3:GetObject"], [f"{bucket}/{keys}"]),
        # Without it, S3 answers "denied" and not "missing" for a stack that was never deployed.
        allow("FindState", ["s3:ListBucket"], [bucket]),
    ]
    if state.kms_key:
        through_s3 = {"StringLike": {"kms:ViaService": "s3.*"}}
        statements.append(allow("DecryptState", ["kms:Decrypt"], [state.kms_key], through_s3))
    return statements
