"""The VPC, its subnets and its NAT gateways."""

from collections.abc import Iterator

from eksmith.plan.model import Plan, Resource, Risk, leaves
from eksmith.plan.risk_kind import RiskKind
from eksmith.plan.risks.causes import VPC_RANGE
from eksmith.plan.risks.wording import changed, joined, risk
from eksmith.plan.values.documents import helm_values

_OCCUPANTS = (
    "aws_autoscaling_group",
    "aws_ec2_instance_connect_endpoint",
    "aws_eks_cluster",
    "aws_eks_fargate_profile",
    "aws_eks_node_group",
    "aws_instance",
    "helm_release",
)


def risks(plan: Plan) -> Iterator[Risk]:
    lost_vpcs = [vpc for vpc in plan.of_type("aws_vpc") if vpc.is_lost]
    for vpc in lost_vpcs:
        cause = changed([VPC_RANGE]) if vpc.action == "replace" else ""
        yield risk(
            RiskKind.NETWORK_REPLACEMENT, vpc, cause, "the VPC is deleted, with its subnets and gateways"
        )
    for resource in plan.of_type("aws_subnet", "aws_nat_gateway"):
        goes_with_vpc = any(
            resource.stack == vpc.stack or resource.old("vpc_id") == vpc.old("id") for vpc in lost_vpcs
        )
        if not resource.is_lost or goes_with_vpc:
            continue
        if resource.type == "aws_nat_gateway":
            effect = "a NAT gateway is deleted: its connections drop, and its public address may be lost"
            yield risk(RiskKind.NETWORK_REPLACEMENT, resource, "`network.nat` or its zone changed", effect)
        else:
            yield from _subnet(plan, resource)


def _ids_in(resource: Resource) -> set[object]:
    return {*leaves(resource.before), *leaves(helm_values(resource.old("values")))}


def _subnet(plan: Plan, subnet: Resource) -> Iterator[Risk]:
    zone = subnet.old("availability_zone") or subnet.old("availability_zone_id")
    cause = f"zone {zone} is removed" if subnet.action == "destroy" else f"the ranges of zone {zone} changed"
    if "_pods_" in subnet.logical_id:
        cause = "`network.pod_cidr` or its zones changed"
    if subnet.action == "destroy":
        yield risk(RiskKind.REMOVAL, subnet, cause, f"subnet {subnet.old('cidr_block')} is deleted")
    else:
        yield risk(
            RiskKind.NETWORK_REPLACEMENT, subnet, cause, f"subnet {subnet.old('cidr_block')} is replaced"
        )
    # Later stacks would leave the subnet, but they deploy after it is deleted.
    occupants = [
        resource.address
        for stack in plan.following(subnet.stack)[1:]
        for resource in stack.resources
        if resource.type in _OCCUPANTS and subnet.old("id") in _ids_in(resource)
    ]
    if occupants:
        effect = (
            f"subnet {subnet.old('cidr_block')} is in use by {joined(occupants)}, which must leave it first"
        )
        yield risk(RiskKind.WILL_FAIL, subnet, cause, effect)
