"""What AWS still has of a smoke test's platform, whatever Terraform's state says.

It asks each service directly, since the tagging API goes on listing deleted resources. Subnets, route tables,
security groups and endpoints can't outlast their VPC, nor node groups and add-ons their cluster.
"""

from collections.abc import Iterator
from typing import Any

from botocore.exceptions import ClientError

from eksmith.access.inventory import list_instances
from eksmith.aws import Aws
from eksmith.aws.failures import error_code, is_denied
from eksmith.aws.target import Target
from eksmith.smoke_test.configuration import TAG

_BY_TAG = (
    ("VPC", "describe_vpcs", "Vpcs", "VpcId"),
    ("internet gateway", "describe_internet_gateways", "InternetGateways", "InternetGatewayId"),
    ("NAT gateway", "describe_nat_gateways", "NatGateways", "NatGatewayId"),
    ("launch template", "describe_launch_templates", "LaunchTemplates", "LaunchTemplateId"),
    ("EBS volume", "describe_volumes", "Volumes", "VolumeId"),
)


def leftovers(target: Target) -> list[tuple[str, str]]:
    """The kind, and the name or id, of each."""
    return [
        *(("instance", each.instance_id) for each in list_instances(target)),
        *_tagged(target.aws, target.name),
        *_named(target.aws, target.name),
        *_keys(target.aws, target.name),
    ]


def _tagged(aws: Aws, name: str) -> Iterator[tuple[str, str]]:
    filters = [{"Name": f"tag:{TAG}", "Values": [name]}]
    for kind, operation, key, id_key in _BY_TAG:
        for each in aws.paged("ec2", operation, key, Filters=filters):
            # EC2 lists a deleted or failed NAT gateway for about an hour, and bills for neither.
            if each.get("State") not in ("deleted", "failed"):
                yield kind, each[id_key]
    for each in aws.client("ec2").describe_addresses(Filters=filters)["Addresses"]:
        yield "Elastic IP address", each["AllocationId"]
    iam = aws.client("iam")
    for each in iam.list_open_id_connect_providers()["OpenIDConnectProviderList"]:
        tags = iam.list_open_id_connect_provider_tags(OpenIDConnectProviderArn=each["Arn"])["Tags"]
        if {"Key": TAG, "Value": name} in tags:
            yield "OIDC provider", each["Arn"]


def _named(aws: Aws, name: str) -> Iterator[tuple[str, str]]:
    """The name is random, so whatever contains it is the test's."""

    def names(service: str, operation: str, key: str, field: str, **arguments: Any) -> Iterator[str]:
        return (each[field] for each in aws.paged(service, operation, key, **arguments))

    found = {
        "EKS cluster": aws.paged("eks", "list_clusters", "clusters"),
        "IAM role": names("iam", "list_roles", "Roles", "RoleName"),
        "IAM policy": names("iam", "list_policies", "Policies", "PolicyName", Scope="Local"),
        "instance profile": names("iam", "list_instance_profiles", "InstanceProfiles", "InstanceProfileName"),
        "log group": names(
            "logs", "describe_log_groups", "logGroups", "logGroupName", logGroupNamePrefix=f"/aws/eks/{name}/"
        ),
        "SQS queue": aws.paged("sqs", "list_queues", "QueueUrls"),
        "EventBridge rule": names("events", "list_rules", "Rules", "Name"),
        "SSM parameter": names(
            "ssm", "get_parameters_by_path", "Parameters", "Name", Path=f"/eksmith/{name}", Recursive=True
        ),
    }
    return ((kind, each) for kind, listed in found.items() for each in listed if name in each)


def _keys(aws: Aws, name: str) -> Iterator[tuple[str, str]]:
    """KMS deletes no key at once, so one that is scheduled for deletion counts as gone."""
    for listed in aws.paged("kms", "list_keys", "Keys"):
        try:
            key = aws.client("kms").describe_key(KeyId=listed["KeyId"])["KeyMetadata"]
        except ClientError as error:
            # Not the test's key, whose policy lets the account describe it.
            if is_denied(error) or error_code(error) == "NotFoundException":
                continue
            raise
        if name in key.get("Description", "") and key["KeyState"] != "PendingDeletion":
            yield "KMS key", key["KeyId"]
