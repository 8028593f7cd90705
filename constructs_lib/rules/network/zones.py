"""Availability Zones, wherever they are listed."""

import re
from collections.abc import Iterator

from constructs_lib.config.cluster import ClusterConfig
from constructs_lib.config.fargate import FargateProfileConfig
from constructs_lib.config.findings import KeyPath
from constructs_lib.config.karpenter import NodeClassConfig
from constructs_lib.config.network import NetworkConfig
from constructs_lib.config.nodes import NodeGroupConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.scalars import is_token
from constructs_lib.facts.zones import ZONE_IDS_WITHOUT_EKS, is_zone_id
from constructs_lib.rules.engine import Problem, rule
from constructs_lib.rules.values import placed, repeats

_PARTITIONS_WITH_KNOWN_IDS = ("aws", "aws-cn", "aws-us-gov")


def _network_zones(network: NetworkConfig) -> Iterator[tuple[KeyPath, str]]:
    if network.existing is None:
        yield from placed(network.zones, "zones")
        return
    for key in ("private_subnets", "intra_subnets"):
        for zone in getattr(network.existing, key):
            if not is_token(zone):
                yield ("existing", key, zone), zone


def _control_plane_source(platform: PlatformConfig) -> KeyPath:
    if platform.cluster.zones:
        return ("cluster", "zones")
    if existing := platform.network.existing:
        return ("network", "existing", "intra_subnets" if existing.intra_subnets else "private_subnets")
    return ("network", "zones")


def _id_prefix(region: str) -> str:
    """As `apse1` for ap-southeast-1, and `usgw1` for us-gov-west-1."""
    area, *words, number = region.split("-")
    parts = (part for word in words for part in re.findall(r"north|south|.+", word))
    return f"{area}{''.join(part[0] for part in parts)}{number}"


def _is_local(zone: str) -> bool:
    """As us-west-2-lax-1a and usw2-lax1-az1."""
    return zone.count("-") > 1 if is_zone_id(zone) else re.search(r"-\d+-", zone) is not None


@rule(
    "zone-count",
    "error",
    "The control plane needs at least two Availability Zones, and the nodes need at least one.",
    later="EKS would answer: Subnets specified must be in at least two different AZs",
)
def too_few(platform: PlatformConfig) -> Iterator[Problem]:
    if len(zones := platform.control_plane_zones) < 2:
        message = f"the control plane would have {f'only {zones[0]}' if zones else 'no zone'}"
        yield Problem(
            _control_plane_source(platform),
            message,
            "list at least two Availability Zones, which EKS requires",
        )
    elif not platform.zones:
        path = ("network", "existing", "private_subnets")
        yield Problem(
            path,
            "the nodes have no subnet",
            "list the id of each zone's private subnet",
            later="no node could start",
        )


@rule(
    "zone-mixed",
    "error",
    "The network's zones must be all zone names, such as us-east-1a, or all zone ids, such as use1-az1.",
    later="two entries could be the same zone, since zone names map to different ids in each AWS account",
)
def mixed(network: NetworkConfig) -> Iterator[Problem]:
    zones = list(_network_zones(network))
    for path, zone in zones[1:]:
        if is_zone_id(zone) != is_zone_id(first := zones[0][1]):
            fix = "use only names or only ids: `aws ec2 describe-availability-zones` lists both"
            yield Problem(path, f"{first} and {zone} mix a zone name with a zone id", fix)


@rule(
    "zone-region",
    "error",
    "Every Availability Zone must be in `region`.",
    later="the plan would find no such zone",
)
def of_another_region(network: NetworkConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if is_token(region := platform.region):
        return
    for path, zone in _network_zones(network):
        if is_zone_id(zone):
            example = f"{_id_prefix(region)}-az1"
            known = platform.partition in _PARTITIONS_WITH_KNOWN_IDS
            fits = not known or zone.startswith(f"{_id_prefix(region)}-")
        else:
            example, fits = f"{region}a", re.fullmatch(rf"{region}([a-z]|-.+)", zone) is not None
        if not fits:
            yield Problem(path, f"{zone} is not in {region}", f"use that region's zones, such as {example}")


@rule(
    "zone-refused",
    "error",
    f"The control plane can't be in a Local Zone, or in any of {', '.join(ZONE_IDS_WITHOUT_EKS)}.",
    later="EKS would answer UnsupportedAvailabilityZoneException",
)
def refused(platform: PlatformConfig) -> Iterator[Problem]:
    for zone in platform.control_plane_zones:
        if zone in ZONE_IDS_WITHOUT_EKS or _is_local(zone):
            fix = "use another zone, or list two or more of your other zones in cluster.zones"
            yield Problem(
                _control_plane_source(platform), f"EKS doesn't support a control plane in {zone}", fix
            )


@rule(
    "zone-unknown",
    "error",
    "Each zone that the control plane, nodes or Fargate use must be one of the network's zones.",
)
def outside_the_network(platform: PlatformConfig) -> Iterator[Problem]:
    network = platform.network

    def outside(
        used: Iterator[tuple[KeyPath, str]], zones: list[str], subnets: str = "private_subnets"
    ) -> Iterator[Problem]:
        where = f"network.existing.{subnets}" if network.existing else "network.zones"
        for path, zone in used:
            if zone not in zones and not any(map(is_token, zones)):
                fix = f"choose from {', '.join(zones)}, or add it to {where}"
                yield Problem(path, f"{zone} is not in {where}, so it has no subnet to use", fix)

    intra = sorted(network.existing.intra_subnets) if network.existing else []
    of_cluster = placed(platform.cluster.zones, "cluster", "zones")
    yield from outside(of_cluster, intra, "intra_subnets") if intra else outside(of_cluster, platform.zones)
    if not network.existing:
        given = ((("network", "subnet_cidrs", zone), zone) for zone in network.subnet_cidrs)
        yield from outside(given, platform.zones)
    for name, group in platform.node_groups.items():
        yield from outside(placed(group.zones, "node_groups", name, "zones"), platform.zones)
    for name, profile in platform.fargate_profiles.items():
        yield from outside(placed(profile.zones, "fargate_profiles", name, "zones"), platform.zones)
    for name, node_class in platform.karpenter.classes.items():
        yield from outside(
            placed(node_class.zones, "karpenter", "node_classes", name, "zones"), platform.zones
        )


@rule(
    "zone-repeated",
    "warning",
    "A zone should be listed only once.",
    later="it would count once, leaving fewer zones than the list suggests",
)
def repeated(
    section: NetworkConfig | ClusterConfig | NodeGroupConfig | NodeClassConfig | FargateProfileConfig,
) -> Iterator[Problem]:
    for path, _, zone in repeats(placed(section.zones, "zones")):
        yield Problem(path, f"{zone} is already listed", "name another zone, or remove it")
