"""What EKS refuses in a cluster's settings, on creation and on update alike."""

from collections.abc import Sequence
from ipaddress import IPv4Network, ip_network
from typing import Any

from eksmith.sandbox.aws import versions
from eksmith.sandbox.aws.call import AwsError, Call, Document
from eksmith.sandbox.aws.eks import references
from eksmith.sandbox.aws.eks.errors import invalid_parameter

_UNSUPPORTED_ZONE_IDS = {"use1-az3", "usw1-az2", "cac1-az3"}
_PRIVATE_RANGES = [IPv4Network(cidr) for cidr in ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16")]
_MAX_PUBLIC_ACCESS_CIDRS = 40
_MAX_SECURITY_GROUPS = 5


def check_version(version: str, support_type: str) -> None:
    if version not in versions.SUPPORTED:
        offered = ", ".join(versions.SUPPORTED)
        raise invalid_parameter(f"Kubernetes version {version} is unsupported. EKS offers {offered}.")
    if support_type == "STANDARD" and version in versions.EXTENDED_SUPPORT:
        raise invalid_parameter(f"Kubernetes version {version} needs the EXTENDED upgrade policy.")


def check_vpc_config(call: Call, config: Document) -> list[Any]:
    """Returns the subnets."""
    subnets = references.find_subnets(call, config["subnetIds"], config.get("vpcId"))
    for subnet in subnets:
        if subnet.availability_zone_id in _UNSUPPORTED_ZONE_IDS:
            zone = f"{subnet.availability_zone} ({subnet.availability_zone_id})"
            raise AwsError("UnsupportedAvailabilityZoneException", f"EKS has no control planes in {zone}.")
    if len({subnet.availability_zone for subnet in subnets}) < 2:
        raise invalid_parameter("The subnets must be in at least two zones.")
    if len(config["securityGroupIds"]) > _MAX_SECURITY_GROUPS:
        raise invalid_parameter(f"A cluster can have at most {_MAX_SECURITY_GROUPS} security groups.")
    references.check_security_groups(call, config["securityGroupIds"], subnets[0].vpc_id)
    if not (config["endpointPublicAccess"] or config["endpointPrivateAccess"]):
        raise invalid_parameter("The public and private endpoints can't both be off.")
    _check_public_access_cidrs(config["publicAccessCidrs"])
    return subnets


def service_cidr(call: Call, requested: str | None, vpc_id: str) -> str:
    associations = call.ec2.get_vpc(vpc_id).get_cidr_block_association_set()
    vpc_ranges = [IPv4Network(association["cidr_block"], strict=False) for association in associations]
    if not requested:
        in_ten = any(block.subnet_of(_PRIVATE_RANGES[0]) for block in vpc_ranges)
        return "172.20.0.0/16" if in_ten else "10.100.0.0/16"
    network = _network(requested)
    if not isinstance(network, IPv4Network) or not _is_private(network) or not 12 <= network.prefixlen <= 24:
        raise invalid_parameter(f"The service range {requested} must be private, and from /12 to /24.")
    if any(network.overlaps(block) for block in vpc_ranges):
        raise invalid_parameter(f"The service range {requested} overlaps the VPC.")
    return requested


def check_encryption(call: Call, configs: Sequence[Document]) -> None:
    for config in configs:
        if config.get("resources", ["secrets"]) != ["secrets"]:
            raise invalid_parameter("Only secrets can be named in the encryption configuration.")
        references.check_key(call, config.get("provider", {}).get("keyArn", ""))


def _check_public_access_cidrs(cidrs: Sequence[str]) -> None:
    if len(cidrs) > _MAX_PUBLIC_ACCESS_CIDRS:
        raise invalid_parameter(f"publicAccessCidrs can have at most {_MAX_PUBLIC_ACCESS_CIDRS} ranges.")
    for cidr in cidrs:
        if _is_private(_network(cidr)):
            raise invalid_parameter(f"publicAccessCidrs can't include the private range {cidr}.")


def _network(cidr: str) -> Any:
    try:
        return ip_network(cidr)
    except ValueError as error:
        raise invalid_parameter(f"{cidr} is not a CIDR range.") from error


def _is_private(network: Any) -> bool:
    return isinstance(network, IPv4Network) and any(network.subnet_of(block) for block in _PRIVATE_RANGES)
