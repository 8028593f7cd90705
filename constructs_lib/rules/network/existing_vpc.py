"""A VPC that eksmith uses and doesn't change."""

from collections.abc import Iterator

from constructs_lib.config.network import ExistingVpcConfig, NetworkConfig
from constructs_lib.rules.engine import Problem, rule


@rule(
    "existing-vpc-option",
    "error",
    "With `network.existing`, you can't set a key that applies only to a VPC that eksmith builds.",
    later="it would be ignored",
)
def options_for_a_new_vpc(network: NetworkConfig) -> Iterator[Problem]:
    if not (existing := network.existing):
        return
    other_zones = network.zones and set(network.zones) != set(existing.private_subnets)
    options = [
        ("zones", other_zones, "remove it: the zones are the keys of network.existing.private_subnets"),
        (
            "subnet_cidrs",
            network.subnet_cidrs,
            "remove it: the existing subnets already have their CIDR ranges",
        ),
        (
            "nat",
            network.nat == "per_zone",
            "remove it, or write none if the subnets can't reach the internet",
        ),
        (
            "endpoints",
            network.endpoints,
            "create the VPC endpoints where the VPC is managed, and list them in network.existing.endpoints",
        ),
        (
            "pod_cidr",
            network.pod_cidr,
            (
                "add the range and its subnets where the VPC is managed, and list them in"
                " network.existing.pod_subnets"
            ),
        ),
        ("ipv6", network.ipv6, "remove it, and add IPv6 ranges where the VPC is managed"),
        ("hostname_type", network.hostname_type != "ip-name", "remove it, and set it on the subnets"),
        ("flow_logs", network.flow_logs.enabled, "remove it, and turn flow logs on where the VPC is managed"),
        (
            "peering",
            network.peering,
            (
                "create the peering where the VPC is managed, and add the peer's range to"
                " cluster.private_access_cidrs"
            ),
        ),
    ]
    for key, is_set, fix in options:
        if is_set:
            yield Problem(
                (key,),
                "this key has no effect with network.existing, because eksmith doesn't change an existing VPC",
                fix,
            )


@rule(
    "existing-vpc-range",
    "warning",
    "With `network.existing`, `network.cidr` should be set to the VPC's range.",
    later="the plan would stop, unless the VPC happens to have the default range",
)
def assumed_range(network: NetworkConfig) -> Iterator[Problem]:
    if network.existing and "cidr" not in network.model_fields_set:
        yield Problem(
            ("cidr",),
            f"network.cidr isn't set, so eksmith assumes that the existing VPC's range is {network.cidr}",
            "set network.cidr to the VPC's CIDR range: `aws ec2 describe-vpcs` shows it",
        )


@rule(
    "existing-subnet-zone",
    "error",
    "An existing subnet can be listed under only one zone.",
    later="the plan would stop, because the subnet is in another zone",
)
def subnets_in_two_zones(existing: ExistingVpcConfig) -> Iterator[Problem]:
    zones: dict[str, str] = {}
    for key in ("private_subnets", "intra_subnets", "public_subnets", "pod_subnets"):
        for zone, subnet in getattr(existing, key).items():
            if (first := zones.setdefault(subnet, zone)) != zone:
                yield Problem(
                    (key, zone),
                    f"{subnet} is also listed under {first}, and a subnet is in only one zone",
                    "give each zone its own subnet",
                )
