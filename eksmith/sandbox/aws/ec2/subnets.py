"""Subnets: moto garbles the state of an IPv6 range, and forgets how instances are to be named."""

from typing import Any

from moto.ec2.responses._base_response import EC2BaseResponse
from werkzeug.wrappers import Response

from eksmith.sandbox.aws.call import AwsError, Call, Document, Handlers

_BY_ASSOCIATION = "ipv6-cidr-block-association.association-id"


def unwrap_range_states() -> None:
    transformers: Any = EC2BaseResponse.RESPONSE_KEY_PATH_TO_TRANSFORMER
    transformers["Ipv6CidrBlockState.State"] = lambda s: s["State"] if isinstance(s, dict) else s


def modify_attribute(call: Call) -> Response:
    subnet = call.ec2.get_subnet(call.params["SubnetId"])
    assigns = call.params.get("AssignIpv6AddressOnCreation", {}).get("Value")
    if assigns and not subnet.ipv6_cidr_block_association_set:
        raise AwsError("InvalidParameterValue", f"{subnet.id} has no IPv6 range to assign addresses from.")
    names = subnet.private_dns_name_options_on_launch
    if kind := call.params.get("PrivateDnsHostnameTypeOnLaunch"):
        names["HostnameType"] = kind
    if record := call.params.get("EnableResourceNameDnsAAAARecordOnLaunch"):
        names["EnableResourceNameDnsAAAARecord"] = record["Value"]
    return call.forward()


def describe(call: Call) -> Document | Response:
    """Terraform waits for a range that it adds to a subnet by a filter that moto lacks."""
    filters = call.params.get("Filters", [])
    if [each["Name"] for each in filters] != [_BY_ASSOCIATION]:
        return call.forward()
    found = filter(None, map(call.ec2.get_subnet_from_ipv6_association, filters[0]["Values"]))
    return {"Subnets": [_with_ranges(subnet) for subnet in found]}


def route_tables_of(ec2: Any, subnet: Any) -> list[Any]:
    """The subnet's own, or else its VPC's main one."""
    tables = [table for table in ec2.route_tables.values() if table.vpc_id == subnet.vpc_id]
    own = [table for table in tables if any(a.get("SubnetId") == subnet.id for a in table.associations)]
    return own or [table for table in tables if table.main_association_id]


def _with_ranges(subnet: Any) -> Document:
    ranges = [
        {
            "AssociationId": id,
            "Ipv6CidrBlock": each["ipv6CidrBlock"],
            "Ipv6CidrBlockState": each["ipv6CidrBlockState"],
        }
        for id, each in subnet.ipv6_cidr_block_associations.items()
    ]
    return {"SubnetId": subnet.id, "VpcId": subnet.vpc_id, "Ipv6CidrBlockAssociationSet": ranges}


HANDLERS: Handlers = {"DescribeSubnets": describe, "ModifySubnetAttribute": modify_attribute}
