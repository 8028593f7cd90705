"""Which zones a network has, and which range each subnet gets.

The VPC is cut into eighths. A zone's suffix (a to g, or az1 to az7) picks one of the first seven as its
private subnet, and a slice of the last as its public and intra subnets. No range depends on other zones.
"""

from ipaddress import IPv4Network

from constructs_lib.config.network import NetworkConfig, ZoneCidrs

ZONE_SLOTS = 7
LONGEST_DERIVABLE_PREFIX = 20
"""In a smaller VPC, the intra subnets would fall below AWS's minimum of /28."""

ZONE_IDS_WITHOUT_EKS = ("cac1-az3", "use1-az3", "usw1-az2")
"""No control plane may use these. Source: the EKS user guide, "VPC and subnet requirements"."""

# Most accounts have no zone b in Tokyo, and which two letters they have in California varies.
_DEFAULT_ZONES = {
    "ap-northeast-1": ["ap-northeast-1a", "ap-northeast-1c"],
    "us-west-1": ["usw1-az1", "usw1-az3"],
}


def is_zone_id(zone: str) -> bool:
    return zone[-1].isdigit()


def zone_slot(zone: str) -> int:
    return int(zone.rpartition("-az")[2]) - 1 if is_zone_id(zone) else ord(zone[-1]) - ord("a")


def zones_of(network: NetworkConfig, region: str) -> list[str]:
    """Sorted, so that reordering the file changes nothing."""
    if network.existing:
        return sorted(network.existing.private_subnets)
    return sorted(set(network.zones or _DEFAULT_ZONES.get(region, [f"{region}a", f"{region}b"])))


def zone_cidrs(network: NetworkConfig, zone: str) -> ZoneCidrs:
    """Raises ValueError where no range can be derived and none is given."""
    if zone in network.subnet_cidrs:
        return network.subnet_cidrs[zone]
    vpc, slot = IPv4Network(network.cidr), zone_slot(zone)
    if not 0 <= slot < ZONE_SLOTS or vpc.prefixlen > LONGEST_DERIVABLE_PREFIX:
        raise ValueError(f"no subnet ranges can be derived for {zone} in {vpc}: give network.subnet_cidrs")

    def part(extra_bits: int, index: int) -> str:
        start = int(vpc.network_address) + index * (vpc.num_addresses >> extra_bits)
        return str(IPv4Network((start, vpc.prefixlen + extra_bits)))

    return ZoneCidrs(private=part(3, slot), public=part(7, 112 + slot), intra=part(8, 240 + slot))
