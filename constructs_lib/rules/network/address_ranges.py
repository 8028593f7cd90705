"""The VPC's range, its subnets' and the Services'."""

from collections.abc import Iterator
from ipaddress import IPv4Network
from itertools import combinations

from constructs_lib.catalog import vpc_cni
from constructs_lib.config.cluster import ClusterConfig
from constructs_lib.config.findings import KeyPath, Rule
from constructs_lib.config.network import NetworkConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.scalars import is_token
from constructs_lib.config.subnets import (
    LONGEST_DERIVABLE_PREFIX,
    ZONE_SLOTS,
    has_cidrs,
    pod_subnet_cidr,
    zone_cidrs,
    zone_slot,
)
from constructs_lib.facts.instance_types import capacity_of
from constructs_lib.rules.addons.pod_limits import pod_limit
from constructs_lib.rules.engine import Problem, checks, rule
from constructs_lib.rules.values import BLOCK_SIZES, NEVER_A_VPC, RFC_1918, overlap, placed, within

_TIERS = ("private", "public", "intra")
_KEPT_BY_AWS = 5
"""How many addresses AWS reserves in every subnet."""

SUBNET_UNDERIVABLE = Rule(
    code="subnet-underivable",
    severity="error",
    summary=(
        "eksmith can calculate subnet ranges only for zones a to g or az1 to az7, in a /20 or larger"
        " VPC. Otherwise you must set `network.subnet_cidrs`."
    ),
)
SUBNET_OVERLAP = Rule(
    code="subnet-overlap",
    severity="error",
    summary="Subnets can't overlap, whether you set their CIDR ranges or eksmith calculates them.",
    later="EC2 would answer InvalidSubnet.Conflict",
)


@rule(
    "vpc-range",
    "error",
    "The VPC's CIDR range must be a /16 to a /28, and can't be one that AWS reserves.",
    later="EC2 would answer InvalidVpc.Range",
)
def vpc_range(network: NetworkConfig) -> Iterator[Problem]:
    if is_token(network.cidr):
        return
    vpc = IPv4Network(network.cidr)
    if vpc.prefixlen not in BLOCK_SIZES:
        yield Problem(
            ("cidr",),
            f"a VPC can't be a /{vpc.prefixlen}: AWS allows a /16 to a /28",
            "use a /16 to a /20, as in 10.0.0.0/16",
        )
    elif within(vpc, NEVER_A_VPC):
        yield Problem(
            ("cidr",),
            f"{vpc} is a reserved range, which a VPC can't use",
            "use a private range, such as 10.0.0.0/16",
        )


@rule(
    "subnet-range",
    "error",
    "A subnet's CIDR range must be inside the VPC's, and be a /16 to a /28.",
    later="EC2 would answer InvalidSubnet.Range",
)
def subnet_range(network: NetworkConfig) -> Iterator[Problem]:
    for zone, cidrs in network.subnet_cidrs.items():
        for tier in _TIERS:
            if is_token(cidr := getattr(cidrs, tier)):
                continue
            subnet, path = IPv4Network(cidr), ("subnet_cidrs", zone, tier)
            if subnet.prefixlen not in BLOCK_SIZES:
                yield Problem(path, f"a subnet can't be a /{subnet.prefixlen}", "use a /16 to a /28")
            elif not is_token(network.cidr) and not subnet.subnet_of(IPv4Network(network.cidr)):
                yield Problem(
                    path, f"{subnet} is outside the VPC", f"use a range inside network.cidr, {network.cidr}"
                )


def _underivable(network: NetworkConfig, zones: list[str]) -> Iterator[Problem]:
    derived = [(path, zone) for path, zone in placed(zones, "zones") if zone not in network.subnet_cidrs]
    if network.existing or not derived:
        return
    for path, zone in derived:
        if not 0 <= zone_slot(zone) < ZONE_SLOTS:
            fix = f"set its subnet ranges in network.subnet_cidrs.{zone}"
            yield Problem(
                path,
                f"eksmith can't calculate subnet ranges for {zone}, only for zones a to g and az1 to az7",
                fix,
            )
    if not is_token(network.cidr) and IPv4Network(network.cidr).prefixlen > LONGEST_DERIVABLE_PREFIX:
        names = ", ".join(zone for _, zone in derived)
        fix = f"use a /{LONGEST_DERIVABLE_PREFIX} or larger VPC, or set network.subnet_cidrs for {names}"
        yield Problem(
            ("cidr",), f"{network.cidr} is too small for eksmith to calculate subnet ranges in it", fix
        )


def _overlaps(network: NetworkConfig, zones: list[str]) -> Iterator[Problem]:
    subnets: list[tuple[KeyPath, str, str]] = []
    # Derived ranges go first, so that the finding points at a range that is in the file.
    for zone in (
        [] if network.existing else sorted(dict.fromkeys(zones), key=network.subnet_cidrs.__contains__)
    ):
        if has_cidrs(network, zone):  # otherwise subnet-underivable says why
            cidrs, is_given = zone_cidrs(network, zone), zone in network.subnet_cidrs
            for tier in _TIERS:
                path: KeyPath = ("subnet_cidrs", zone, tier) if is_given else ("zones", zones.index(zone))
                subnets.append((path, f"the {tier} subnet of {zone}", getattr(cidrs, tier)))
    reported = set()
    for (_, name, cidr), (path, _, own) in combinations(subnets, 2):
        if overlap(cidr, own) and path not in reported:
            reported.add(path)
            fix = "give this subnet an unused range in network.subnet_cidrs"
            yield Problem(path, f"{own} overlaps {name}, {cidr}", fix)


@checks(SUBNET_UNDERIVABLE)
def underivable_in_listed_zones(network: NetworkConfig) -> Iterator[Problem]:
    return _underivable(network, network.zones)


@checks(SUBNET_UNDERIVABLE)
def underivable_in_default_zones(network: NetworkConfig, platform: PlatformConfig) -> Iterator[Problem]:
    return _underivable(network, [] if network.zones else platform.zones)


@checks(SUBNET_OVERLAP)
def overlaps_in_listed_zones(network: NetworkConfig) -> Iterator[Problem]:
    return _overlaps(network, network.zones)


@checks(SUBNET_OVERLAP)
def overlaps_in_default_zones(network: NetworkConfig, platform: PlatformConfig) -> Iterator[Problem]:
    return _overlaps(network, [] if network.zones else platform.zones)


def _addresses_when_full(instance_type: str, pod_limit: int | None) -> int:
    if (capacity := capacity_of(instance_type)) is None:
        return pod_limit or 1
    return (pod_limit or min(capacity.max_pods - 2, capacity.most_pods_advised)) + capacity.interfaces


def _subnet_of_pods(network: NetworkConfig, zone: str) -> tuple[KeyPath, str | None]:
    """The key that sizes it, and its range."""
    given = network.subnet_cidrs.get(zone)
    if network.pod_cidr:
        path = ("subnet_cidrs", zone, "pods") if given and given.pods else ("pod_cidr",)
        return path, pod_subnet_cidr(network, zone)
    private = zone_cidrs(network, zone).private if has_cidrs(network, zone) else None
    return ("subnet_cidrs", zone, "private") if given else ("cidr",), private


@rule(
    "subnet-room",
    "warning",
    (
        "Each subnet that pods use should have enough IP addresses for the node groups at `max_size`,"
        " with every node full of pods."
    ),
    later='pods would stay in ContainerCreating with "failed to assign an IP address to container"',
)
def subnet_room(network: NetworkConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if (
        network.existing
        or vpc_cni.ENTRY.name not in platform.enabled_addons
        or platform.cluster.ip_family == "ipv6"
    ):
        return
    for zone in platform.zones:
        needed = 0
        for group in platform.node_groups.values():
            if zone in (zones := set(group.zones or platform.zones)):
                nodes = -(-group.largest_size // len(zones))
                limit = pod_limit(platform, group)
                needed += nodes * max(
                    (_addresses_when_full(t, limit) for t in group.instance_types), default=0
                )
        path, cidr = _subnet_of_pods(network, zone)
        if cidr and not is_token(cidr):
            subnet = IPv4Network(cidr)
            if needed > (free := max(subnet.num_addresses - _KEPT_BY_AWS, 0)):
                yield Problem(
                    path,
                    f"the subnet {subnet} in {zone} has {free} IP addresses, and the node groups could"
                    f" need {needed} at their largest",
                    "use a larger CIDR range or more zones, or lower max_size in the node groups",
                )


@rule(
    "service-range",
    "error",
    "The CIDR range for Services must be a /12 to a /24 inside 10.0.0.0/8, 172.16.0.0/12 or 192.168.0.0/16.",
    later="Terraform or EKS would refuse service_ipv4_cidr",
)
def service_range(cluster: ClusterConfig) -> Iterator[Problem]:
    if is_token(cluster.service_cidr):
        return
    services, path = IPv4Network(cluster.service_cidr), ("service_cidr",)
    if not 12 <= services.prefixlen <= 24:
        yield Problem(
            path,
            f"EKS doesn't allow a /{services.prefixlen} as the CIDR range for Services",
            "use a /12 to a /24",
        )
    elif not within(services, RFC_1918):
        fix = f"use a range inside one of {', '.join(map(str, RFC_1918))}"
        yield Problem(path, f"{services} is not a private range, and EKS requires one for Services", fix)


@rule(
    "service-range-overlap",
    "error",
    "`cluster.service_cidr` can't overlap the VPC's CIDR range.",
    later="CreateCluster would answer InvalidParameterException",
)
def service_range_in_vpc(cluster: ClusterConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if cluster.ip_family == "ipv4" and overlap(cluster.service_cidr, vpc := platform.network.cidr):
        free = "172.20.0.0/16" if overlap(vpc, "10.100.0.0/16") else "10.100.0.0/16"
        message = f"{cluster.service_cidr} overlaps network.cidr, {vpc}"
        yield Problem(("service_cidr",), message, f"use a range outside the VPC, such as {free}")


@rule(
    "service-range-shadows",
    "warning",
    "`cluster.service_cidr` shouldn't overlap a peered VPC or `cluster.private_access_cidrs`.",
    later="pods could not reach a host in that network whose address a Service also has",
)
def service_range_in_neighbours(cluster: ClusterConfig, platform: PlatformConfig) -> Iterator[Problem]:
    neighbours = dict.fromkeys(cluster.private_access_cidrs, "cluster.private_access_cidrs")
    neighbours |= {peer.cidr: f"network.peering.{name}" for name, peer in platform.network.peering.items()}
    for cidr, where in neighbours.items():
        if cluster.ip_family == "ipv4" and overlap(cluster.service_cidr, cidr):
            message = f"{cluster.service_cidr} overlaps {cidr}, in {where}"
            yield Problem(
                ("service_cidr",),
                message,
                "choose another range before the first deploy, since changing it later replaces the cluster",
            )
