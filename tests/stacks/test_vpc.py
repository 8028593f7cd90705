from ipaddress import IPv4Network
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from constructs_lib import NetworkConfig
from constructs_lib.config.subnets import zone_cidrs
from tests.support.synth import reference, reference_stacks, synth


@given(st.integers(16, 20), st.integers(0, 255))
def test_the_subnets_of_all_zones_fit_the_vpc_without_overlap(length, second_octet):
    network = NetworkConfig(cidr=f"10.{second_octet}.0.0/{length}")
    by_name = [zone_cidrs(network, f"us-east-1{letter}") for letter in "abcdefg"]
    assert by_name == [zone_cidrs(network, f"use1-az{number}") for number in range(1, 8)]
    ranges = [IPv4Network(cidr) for zone in by_name for cidr in (zone.private, zone.public, zone.intra)]
    assert all(each.subnet_of(IPv4Network(network.cidr)) and each.prefixlen <= 28 for each in ranges)
    assert not any(one.overlaps(other) for one, other in combinations(ranges, 2))


def test_only_private_subnets_are_discovered_and_only_they_route_through_nat():
    vpc = reference_stacks()["vpc"]
    subnets = vpc.all("aws_subnet")
    tags = {
        tier: set(subnets[f"vpc_{tier}_us-east-1b"]["tags"]) - {"Name"}
        for tier in ("public", "private", "intra")
    }
    assert tags == {
        "public": {"kubernetes.io/role/elb"},
        "private": {"kubernetes.io/role/internal-elb", "karpenter.sh/discovery"},
        "intra": set(),
    }
    assert subnets["vpc_private_us-east-1b"]["cidr_block"] == "10.0.32.0/19"
    assert {
        route["route_table_id"]: route.get("nat_gateway_id") for route in vpc.all("aws_route").values()
    } == {
        "${aws_route_table.vpc_public_routes.id}": None,
        "${aws_route_table.vpc_private_us-east-1a_routes.id}": "${aws_nat_gateway.vpc_nat.id}",
        "${aws_route_table.vpc_private_us-east-1b_routes.id}": "${aws_nat_gateway.vpc_nat.id}",
    }


def test_each_zone_uses_its_own_nat_and_peering_routes_both_ways():
    peer = {"vpc_id": "vpc-0aaaaaaaa", "cidr": "10.9.0.0/16", "route_table_ids": ["rtb-0aaaaaaaa"]}
    stacks = synth(reference(network={"nat": "per_zone", "flow_logs": True, "peering": {"ops": peer}}))
    routes = stacks["vpc"].all("aws_route")
    for zone in ("us-east-1a", "us-east-1b"):
        assert (
            routes[f"vpc_private_{zone}_out"]["nat_gateway_id"] == f"${{aws_nat_gateway.vpc_nat_{zone}.id}}"
        )
        assert zone in stacks["vpc"].all("aws_nat_gateway")[f"vpc_nat_{zone}"]["subnet_id"]
    assert routes["vpc_peer_ops_out_intra"]["destination_cidr_block"] == "10.9.0.0/16"
    assert routes["vpc_peer_ops_back_rtb-0aaaaaaaa"]["destination_cidr_block"] == "10.0.0.0/16"
    rule = stacks["cluster"].one("aws_vpc_security_group_ingress_rule")
    assert (rule["cidr_ipv4"], rule["from_port"]) == ("10.9.0.0/16", 443)
    assert rule["security_group_id"] == "${aws_security_group.cluster_api.id}"
    assert stacks["vpc"].one("aws_flow_log")["traffic_type"] == "ALL"


@pytest.mark.long
def test_without_nat_the_endpoints_follow_the_features():
    def endpoints(**changes):
        vpc = synth(reference(network={"nat": "none"}, **changes))["vpc"]
        assert not vpc.all("aws_nat_gateway")
        names = [block["tags"]["Name"] for block in vpc.all("aws_vpc_endpoint").values()]
        return {name.removeprefix("atlas-dev-") for name in names}

    always = {"s3", "ec2", "ecr.api", "ecr.dkr", "eks", "eks-auth", "sts"}
    assert endpoints(karpenter=False, access={"ssm": False}) == always
    mirror = {
        "controller": {"image": {"repository": "123456789012.dkr.ecr.us-east-1.amazonaws.com/karpenter"}}
    }
    assert endpoints(karpenter={"values": mirror}) == always | {"ssm", "ssmmessages", "sqs"}
