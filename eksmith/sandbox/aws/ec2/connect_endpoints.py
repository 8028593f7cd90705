"""Instance Connect Endpoints, which moto lacks."""

import secrets
from collections import defaultdict
from fnmatch import fnmatchcase
from typing import Any

from moto.core.utils import utcnow
from moto.ec2.models import ec2_backends
from moto.ec2.utils import EC2_PREFIX_TO_RESOURCE, EC2_RESOURCE_TO_PREFIX

from eksmith.sandbox.aws.call import AwsError, Call, Document, Handlers

_RESOURCE_TYPE = "instance-connect-endpoint"
_FILTERS = {
    "instance-connect-endpoint-id": "InstanceConnectEndpointId",
    "state": "State",
    "subnet-id": "SubnetId",
    "vpc-id": "VpcId",
}
_ENDPOINTS: dict[tuple[str, str], dict[str, Document]] = defaultdict(dict)


def register_resource_types() -> None:
    """Teach moto's tagging calls the `eice-` prefix."""
    EC2_RESOURCE_TO_PREFIX[_RESOURCE_TYPE] = "eice"
    EC2_PREFIX_TO_RESOURCE["eice"] = _RESOURCE_TYPE


def endpoints_in_region(call: Call) -> dict[str, Document]:
    return _ENDPOINTS[call.account, call.region]


def find_anywhere(endpoint_id: str) -> tuple[Any, Document]:
    """moto's EC2 in the endpoint's account and region, and the endpoint."""
    for (account, region), endpoints in _ENDPOINTS.items():
        if endpoint_id in endpoints:
            return ec2_backends[account][region], endpoints[endpoint_id]
    raise AwsError("InvalidInstanceConnectEndpointId.NotFound", f"There is no endpoint {endpoint_id}.")


def create_endpoint(call: Call) -> Document:
    subnet = call.ec2.get_subnet(call.params["SubnetId"])
    group_ids = _security_group_ids(call, subnet.vpc_id)
    tags = _requested_tags(call)
    if any(other["VpcId"] == subnet.vpc_id for other in endpoints_in_region(call).values()):
        message = f"{subnet.vpc_id} already has an Instance Connect Endpoint, and the quota is one per VPC."
        raise AwsError("ResourceLimitExceeded", message)
    endpoint_id = f"eice-{secrets.token_hex(9)[:17]}"
    call.ec2.create_tags([endpoint_id], tags)
    interface = call.ec2.create_network_interface(
        subnet, None, group_ids=group_ids, description=f"EC2 Instance Connect Endpoint {endpoint_id}"
    )
    host = f"{endpoint_id}.{secrets.token_hex(4)}.ec2-instance-connect-endpoint"
    endpoint = endpoints_in_region(call)[endpoint_id] = {
        "OwnerId": call.account,
        "InstanceConnectEndpointId": endpoint_id,
        "InstanceConnectEndpointArn": call.arn("ec2", f"{_RESOURCE_TYPE}/{endpoint_id}"),
        "State": "create-complete",
        # A reserved domain, so that no client opens a tunnel from here to real AWS.
        "DnsName": f"{host}.sandbox.invalid",
        "NetworkInterfaceIds": [interface.id],
        "VpcId": subnet.vpc_id,
        "SubnetId": subnet.id,
        "AvailabilityZone": subnet.availability_zone,
        "AvailabilityZoneId": subnet.availability_zone_id,
        "CreatedAt": utcnow(),
        "PreserveClientIp": call.params.get("PreserveClientIp", False),
        "IpAddressType": call.params.get("IpAddressType", "ipv4"),
        "SecurityGroupIds": group_ids,
    }
    return {"InstanceConnectEndpoint": _with_tags(call, endpoint)} | call.pick("ClientToken")


def describe_endpoints(call: Call) -> Document:
    ids = call.params.get("InstanceConnectEndpointIds") or list(endpoints_in_region(call))
    found = [_with_tags(call, _find(call, endpoint_id)) for endpoint_id in ids]
    filters = call.params.get("Filters", [])
    return {"InstanceConnectEndpoints": [e for e in found if all(_matches(e, f) for f in filters)]}


def modify_endpoint(call: Call) -> Document:
    endpoint = _find(call, call.params["InstanceConnectEndpointId"])
    if "SecurityGroupIds" in call.params:
        endpoint["SecurityGroupIds"] = _security_group_ids(call, endpoint["VpcId"])
    endpoint.update(call.pick("PreserveClientIp", "IpAddressType"))
    return {"Return": True}


def delete_endpoint(call: Call) -> Document:
    endpoint_id = call.params["InstanceConnectEndpointId"]
    endpoint = _with_tags(call, _find(call, endpoint_id))
    call.ec2.enis.pop(endpoint["NetworkInterfaceIds"][0], None)
    call.ec2.tags.pop(endpoint_id, None)
    del endpoints_in_region(call)[endpoint_id]
    return {"InstanceConnectEndpoint": endpoint | {"State": "delete-in-progress"}}


def _find(call: Call, endpoint_id: str) -> Document:
    if endpoint_id not in endpoints_in_region(call):
        raise AwsError("InvalidInstanceConnectEndpointId.NotFound", f"There is no endpoint {endpoint_id}.")
    return endpoints_in_region(call)[endpoint_id]


def _security_group_ids(call: Call, vpc_id: str) -> list[str]:
    ids: list[str] = call.params.get("SecurityGroupIds", [])
    for group_id in ids:
        group = call.ec2.get_security_group_from_id(group_id)
        if group is None or group.vpc_id != vpc_id:
            raise AwsError("InvalidGroup.NotFound", f"{vpc_id} has no security group {group_id}.")
    return ids or [call.ec2.get_security_group_from_name("default", vpc_id).id]


def _requested_tags(call: Call) -> dict[str, str]:
    tags = {}
    for specification in call.params.get("TagSpecifications", []):
        if specification.get("ResourceType") != _RESOURCE_TYPE:
            raise AwsError("InvalidParameterValue", f"Only {_RESOURCE_TYPE} can be tagged by this call.")
        tags.update({tag["Key"]: tag.get("Value", "") for tag in specification.get("Tags", [])})
    return tags


def _with_tags(call: Call, endpoint: Document) -> Document:
    tags = call.ec2.tags.get(endpoint["InstanceConnectEndpointId"], {})
    return endpoint | {"Tags": [{"Key": key, "Value": value} for key, value in tags.items()]}


def _matches(endpoint: Document, condition: Document) -> bool:
    name = condition.get("Name", "")
    tags = {tag["Key"]: tag["Value"] for tag in endpoint["Tags"]}
    actual: list[Any]
    if name in _FILTERS:
        actual = [endpoint[_FILTERS[name]]]
    elif name in ("tag-key", "tag-value"):
        actual = list(tags if name == "tag-key" else tags.values())
    elif name.startswith("tag:"):
        actual = [value for key, value in tags.items() if f"tag:{key}" == name]
    else:
        raise AwsError("InvalidParameterValue", f"Endpoints have no filter named {name!r}.")
    return any(fnmatchcase(value, pattern) for value in actual for pattern in condition.get("Values", []))


HANDLERS: Handlers = {
    "CreateInstanceConnectEndpoint": create_endpoint,
    "DescribeInstanceConnectEndpoints": describe_endpoints,
    "ModifyInstanceConnectEndpoint": modify_endpoint,
    "DeleteInstanceConnectEndpoint": delete_endpoint,
}
