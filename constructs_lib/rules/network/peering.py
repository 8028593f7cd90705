"""Peered VPCs."""

from collections.abc import Iterator
from itertools import combinations

from constructs_lib.config.findings import dotted
from constructs_lib.config.network import NetworkConfig, PeeringConfig
from constructs_lib.rules.engine import Problem, rule
from constructs_lib.rules.values import overlap, placed, repeats


@rule(
    "peer-overlap",
    "error",
    "A peered VPC's CIDR range can't overlap that of the cluster's VPC, or that of another peered VPC.",
    later="the peering connection would fail",
)
def overlapping_peers(network: NetworkConfig) -> Iterator[Problem]:
    for name, peer in network.peering.items():
        if overlap(peer.cidr, network.cidr):
            message = f"{peer.cidr} overlaps network.cidr, {network.cidr}"
            yield Problem(
                ("peering", name, "cidr"),
                message,
                "change network.cidr to a range that the peered VPC doesn't use",
            )
    for (first, one), (name, other) in combinations(network.peering.items(), 2):
        if overlap(one.cidr, other.cidr):
            yield Problem(
                ("peering", name, "cidr"),
                f"{other.cidr} overlaps network.peering.{first}.cidr, {one.cidr}",
                "narrow each peering's cidr to a part of its VPC that no other peering covers",
                later="EC2 would answer RouteAlreadyExists, or replies would go to the wrong VPC",
            )


@rule(
    "peer-duplicate",
    "error",
    "Two peerings can't name the same VPC or the same route table.",
    later=(
        "EC2 allows only one peering connection between two VPCs, and one route to a range in a route table"
    ),
)
def duplicate_peers(network: NetworkConfig) -> Iterator[Problem]:
    ids = [
        entry
        for name, peer in network.peering.items()
        for entry in [
            (("peering", name, "vpc_id"), peer.vpc_id),
            *placed(peer.route_table_ids, "peering", name, "route_table_ids"),
        ]
    ]
    for path, first, id in repeats(ids):
        if path[1] != first[1]:
            yield Problem(path, f"{id} is already listed in network.{dotted(first)}", "remove one of the two")


@rule(
    "peer-without-routes",
    "warning",
    "A VPC peering should list the route tables of the peered VPC.",
    later="connections from the peered VPC to the Kubernetes API would time out",
)
def peers_without_routes(peer: PeeringConfig) -> Iterator[Problem]:
    if not peer.route_table_ids:
        fix = "list the route tables of the peered VPC's subnets that you deploy from"
        yield Problem(
            ("route_table_ids",), "route_table_ids is empty, so the peered VPC gets no route to this one", fix
        )
