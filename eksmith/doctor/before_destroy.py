"""What is in the cluster's VPC that no destroy will remove, and that would therefore block it.

Ownership is read from AWS and not from state, so this needs no Terraform and works after a failed destroy too.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Any

from botocore.exceptions import ClientError

from constructs_lib.config import PlatformConfig
from constructs_lib.config.base import UnreadFieldError
from constructs_lib.names import CLUSTER_TAG, GROUP_TAG, RELAY_TAG
from constructs_lib.node_kinds import KARPENTER
from eksmith.access.inventory import Node, list_nodes
from eksmith.aws import Aws, is_denied
from eksmith.aws.cluster_api import describe_cluster
from eksmith.aws.target import Target
from eksmith.doctor.facts import Facts
from eksmith.doctor.reader import tags_of
from eksmith.doctor.torn_down import STACK_TAGS, is_torn_down, served_stacks
from eksmith.errors import UserError

# These go with an instance or a load balancer, which is listed itself.
_OWNED_INTERFACE_TYPES = {"trunk", "branch"}
_LOAD_BALANCERS_PREFIX = "ELB "
_MADE_OUTSIDE = "made outside the platform"

TagTest = Callable[[dict[str, str]], bool]


@dataclass(frozen=True)
class Blocker:
    kind: str
    id: str
    origin: str
    fix: str


def blockers(aws: Aws, config: PlatformConfig) -> list[Blocker]:
    return _as_the_deployer(lambda: _blockers(aws, config))


def blockers_of(target: Target) -> list[Blocker]:
    """The configuration says what a destroy removes. Without one, only what controllers created is listed."""
    if (config := target.config or target.sound_parts) is None:
        return _as_the_deployer(lambda: _made_by_controllers(target.aws, target.name))
    try:
        return blockers(target.aws, config)
    except UnreadFieldError:
        raise UserError(
            "--before-destroy can't run: the configuration has a mistake in a part that it reads. Find it with:"
            " `eksmith check`."
        ) from None


def _as_the_deployer(look: Callable[[], list[Blocker]]) -> list[Blocker]:
    """The operator policies don't allow these reads, so a denial needs other advice than usual."""
    try:
        return look()
    except ClientError as error:
        if not is_denied(error):
            raise
        raise UserError(
            f"AWS denied {error.operation_name}. Run this with the credentials that will run the destroy."
        ) from error


def _made_by_controllers(aws: Aws, name: str) -> list[Blocker]:
    """Only these are certain to be outside the state of the Terraform or eksctl that built the cluster."""
    vpc_id = describe_cluster(aws, name)["resourcesVpcConfig"]["vpcId"]
    in_vpc = [{"Name": "vpc-id", "Values": [vpc_id]}]
    of_controllers = [*in_vpc, {"Name": "group-name", "Values": ["k8s-*"]}]
    balancers = _load_balancers(aws, name, vpc_id, False, lambda _: False)
    return [
        *_protected_cluster(aws, name, "turn it off where the cluster is defined"),
        *(each for each in balancers if each.origin != _MADE_OUTSIDE),
        *(
            Blocker(
                "instance", node.instance_id, f"launched by the NodePool {node.group}", "delete that NodePool"
            )
            for node in list_nodes(Target(name, aws))
            if node.kind == KARPENTER.name and not node.is_auto_mode
        ),
        *_interfaces(aws, name, in_vpc, False),
        *_security_groups(aws, name, of_controllers, False, lambda _: False),
    ]


def _blockers(aws: Aws, config: PlatformConfig) -> list[Blocker]:
    """In a VPC that stays, only what belongs to this cluster counts."""
    if config.cluster.existing:
        raise UserError(
            "--before-destroy lists what keeps a cluster or a VPC from being deleted. With cluster.existing, a"
            " destroy deletes neither."
        )
    existing = config.network.existing
    vpc_id = existing.vpc_id if existing else _built_vpc(aws, config)
    in_vpc = [{"Name": "vpc-id", "Values": [vpc_id]}]
    everything = existing is None
    served = served_stacks(Facts(Target.of(aws, config), None, datetime.now(UTC)))
    goes_with_apps = partial(is_torn_down, config=config, served=served)
    unprotect = "set `cluster.deletion_protection` and `protect` to false, and deploy"
    return [
        *_protected_cluster(aws, config.name, unprotect),
        *_load_balancers(aws, config.name, vpc_id, everything, goes_with_apps),
        *_instances(aws, config, in_vpc, everything),
        *_interfaces(aws, config.name, in_vpc, everything),
        *_security_groups(aws, config.name, in_vpc, everything, goes_with_apps),
    ]


def _protected_cluster(aws: Aws, name: str, fix: str) -> Iterator[Blocker]:
    eks = aws.client("eks")
    # A destroy that failed at the VPC has deleted the cluster already.
    with suppress(eks.exceptions.ResourceNotFoundException):
        if eks.describe_cluster(name=name)["cluster"].get("deletionProtection"):
            yield Blocker("cluster", name, "has deletion protection", fix)


def _built_vpc(aws: Aws, config: PlatformConfig) -> str:
    filters = [
        {"Name": "tag:Name", "Values": [config.name]},
        {"Name": "cidr", "Values": [config.network.cidr]},
    ]
    vpcs = list(aws.paged("ec2", "describe_vpcs", "Vpcs", Filters=filters))
    if len(vpcs) != 1:
        raise UserError(
            f"Can't tell which VPC to look in: {len(vpcs) or 'no'} VPCs in {config.region} are named"
            f" {config.name}. Check the region and profile."
        )
    return str(vpcs[0]["VpcId"])


def _is_of_cluster(tags: dict[str, str], name: str) -> bool:
    naming = (CLUSTER_TAG, "elbv2.k8s.aws/cluster", "cluster.k8s.amazonaws.com/name")
    return f"kubernetes.io/cluster/{name}" in tags or name in map(tags.get, naming)


def _is_of_auto_mode(tags: dict[str, str], name: str) -> bool:
    """For load balancers and security groups. Karpenter's instances have this tag too."""
    return tags.get("eks:eks-cluster-name") == name


def _load_balancers(
    aws: Aws, name: str, vpc_id: str, everything: bool, goes_with_apps: TagTest
) -> Iterator[Blocker]:
    found = [
        (each["LoadBalancerName"], aws.client("elbv2").describe_tags(ResourceArns=[each["LoadBalancerArn"]]))
        for each in aws.paged("elbv2", "describe_load_balancers", "LoadBalancers")
        if each["VpcId"] == vpc_id
    ]
    found += [
        (
            each["LoadBalancerName"],
            aws.client("elb").describe_tags(LoadBalancerNames=[each["LoadBalancerName"]]),
        )
        for each in aws.paged("elb", "describe_load_balancers", "LoadBalancerDescriptions")
        if each.get("VPCId") == vpc_id
    ]
    for balancer, reply in found:
        tags = tags_of(reply["TagDescriptions"][0])
        if goes_with_apps(tags) or _is_of_auto_mode(tags, name):
            if _is_protected(aws, reply["TagDescriptions"][0]["ResourceArn"]):
                fix = "set deletion_protection.enabled=false in its Service's or Ingress's load-balancer-attributes"
                yield Blocker("load balancer", balancer, "has deletion protection", fix)
            continue
        owners = ("kubernetes.io/service-name", *STACK_TAGS.values())
        if owner := next(filter(None, map(tags.get, owners)), None):
            origin, fix = (
                f"made for {owner}",
                "delete that Service, Ingress or Gateway while its controller still runs",
            )
        else:
            origin, fix = _MADE_OUTSIDE, "delete it"
        if everything or _is_of_cluster(tags, name):
            yield Blocker("load balancer", balancer, origin, fix)


def _is_protected(aws: Aws, arn: str) -> bool:
    attributes = aws.client("elbv2").describe_load_balancer_attributes(LoadBalancerArn=arn)["Attributes"]
    return {"Key": "deletion_protection.enabled", "Value": "true"} in attributes


def _instances(
    aws: Aws, config: PlatformConfig, in_vpc: Sequence[Any], everything: bool
) -> Iterator[Blocker]:
    alive = {"Name": "instance-state-name", "Values": ["pending", "running", "stopping", "stopped"]}
    for reservation in aws.paged(
        "ec2", "describe_instances", "Reservations", Filters=[*in_vpc, alive], **aws.with_managed_instances()
    ):
        for instance in reservation["Instances"]:
            tags = tags_of(instance)
            pool = tags.get("karpenter.sh/nodepool")
            is_ours = _is_of_cluster(tags, config.name)
            # A destroy ends these through their group, their pool, or the ssm stack.
            if is_ours and (pool in config.karpenter.pools or GROUP_TAG in tags or RELAY_TAG in tags):
                continue
            # EKS deletes Auto Mode's nodes with the cluster.
            if _is_of_auto_mode(tags, config.name) and Node.of(instance).is_auto_mode:
                continue
            if pool and is_ours:
                origin, fix = (
                    f"launched by the NodePool {pool}, which is not in the configuration",
                    "delete that NodePool",
                )
            else:
                origin, fix = (
                    "launched outside the platform",
                    "terminate it, or delete the Auto Scaling group that launched it",
                )
            if everything or is_ours:
                yield Blocker("instance", instance["InstanceId"], origin, fix)


def _own_interfaces(aws: Aws, name: str, in_vpc: Sequence[Any]) -> Iterator[str]:
    """Those of the gateways and endpoints that the stacks made, and named after the platform."""
    listings = {
        "describe_nat_gateways": "NatGateways",
        "describe_vpc_endpoints": "VpcEndpoints",
        "describe_instance_connect_endpoints": "InstanceConnectEndpoints",
    }
    for operation, key in listings.items():
        for owner in aws.paged("ec2", operation, key, Filters=in_vpc):
            if f"{tags_of(owner).get('Name')}-".startswith(f"{name}-"):
                yield from owner.get("NetworkInterfaceIds", [])
                yield from (
                    each.get("NetworkInterfaceId", "") for each in owner.get("NatGatewayAddresses", [])
                )


def _interfaces(aws: Aws, name: str, in_vpc: Sequence[Any], everything: bool) -> Iterator[Blocker]:
    own = set(_own_interfaces(aws, name, in_vpc))
    for interface in aws.paged("ec2", "describe_network_interfaces", "NetworkInterfaces", Filters=in_vpc):
        description = interface.get("Description", "")
        goes_with_its_owner = (
            interface.get("Attachment", {}).get("InstanceId")
            or interface.get("InterfaceType") in _OWNED_INTERFACE_TYPES
            or interface["NetworkInterfaceId"] in own
            or description.startswith(_LOAD_BALANCERS_PREFIX)
            or description == f"Amazon EKS {name}"
            or "fargate-ip-" in description
            # The mount targets of `controllers.efs`, which have no tags.
            or any(_is_stacks_group(each, name, "efs") for each in interface.get("Groups", []))
        )
        tags = tags_of({"Tags": interface.get("TagSet", [])})
        if not goes_with_its_owner and (everything or _is_of_cluster(tags, name)):
            fix = (
                "delete it"
                if interface["Status"] == "available"
                else "delete the resource that it is attached to"
            )
            yield Blocker(
                "network interface", interface["NetworkInterfaceId"], description or "no description", fix
            )


def _is_stacks_group(group: Any, name: str, purpose: str = "[a-z]+|ssh-.+") -> bool:
    """By its name: the purpose, the cluster, and the suffix that Terraform adds."""
    return bool(re.fullmatch(rf"({purpose})-{re.escape(name)}-[0-9a-f]{{26}}", group.get("GroupName", "")))


def _goes_with_a_stack(group: Any, name: str) -> bool:
    is_of_eks = re.fullmatch(rf"eks-cluster-sg-{re.escape(name)}-[^-]+", group["GroupName"])
    return bool(is_of_eks) or _is_stacks_group(group, name)


def _security_groups(
    aws: Aws, name: str, in_vpc: Sequence[Any], everything: bool, goes_with_apps: TagTest
) -> Iterator[Blocker]:
    """EC2 deletes neither a VPC that has groups, nor a group that another's rule names."""
    groups = list(aws.paged("ec2", "describe_security_groups", "SecurityGroups", Filters=in_vpc))
    own = {group["GroupId"] for group in groups if _goes_with_a_stack(group, name)}
    for group in (
        each for each in groups if each["GroupId"] not in own and not goes_with_apps(tags_of(each))
    ):
        rules = [*group.get("IpPermissions", []), *group.get("IpPermissionsEgress", [])]
        named = own & {pair["GroupId"] for rule in rules for pair in rule.get("UserIdGroupPairs", [])}
        if _is_of_auto_mode(tags_of(group), name):
            continue
        if _is_of_cluster(tags_of(group), name):
            origin = f"{group['GroupName']}, made by a controller"
            fix = (
                "delete its Service, Ingress or Gateway, or delete the security group if that is already gone"
            )
        elif everything and group["GroupName"] != "default":
            origin, fix = f"{group['GroupName']}, made outside the platform", "delete it"
        elif named:
            origin, fix = f"has a rule that refers to {', '.join(sorted(named))}", "remove that rule"
        else:
            continue
        yield Blocker("security group", group["GroupId"], origin, fix)
