import pytest

from eksmith.doctor.reader import Reader
from eksmith.doctor.vpc import Vpc
from eksmith.doctor.way_out import way_out
from tests.support.canned_aws import CannedAws

NAT, GATEWAY = {"NatGatewayId": "nat-1"}, {"GatewayId": "igw-1"}


def path(own, *, main=GATEWAY, nat_state="available", has_public_address=None):
    """From subnet-1. The NAT gateway's subnet has no table of its own."""

    def table(id, link, route):
        routes = [{"DestinationCidrBlock": "0.0.0.0/0", "State": "active"} | route] if route else []
        return {"RouteTableId": id, "Associations": [link], "Routes": routes}

    tables = [table("rtb-main", {"Main": True}, main), table("rtb-own", {"SubnetId": "subnet-1"}, own)]
    aws = CannedAws(
        describe_route_tables={"RouteTables": tables},
        describe_subnets={"Subnets": [{"SubnetId": "subnet-1", "MapPublicIpOnLaunch": False}]},
        describe_nat_gateways={
            "NatGateways": [{"NatGatewayId": "nat-1", "SubnetId": "subnet-2", "State": nat_state}]
        },
    )
    return way_out(Vpc(Reader(aws, "atlas"), "vpc-1"), "subnet-1", has_public_address=has_public_address)


@pytest.mark.parametrize(
    ("own", "options", "words"),
    [
        (None, {}, "rtb-own has no route"),
        (NAT | {"State": "blackhole"}, {}, "nat-1, which is gone"),
        (NAT, {"nat_state": "failed"}, "nat-1 is failed"),
        (NAT, {"main": None}, "rtb-main has no route"),
        (NAT, {"main": NAT}, "its subnet leads to nat-1"),
        (GATEWAY, {}, "no public address"),
    ],
)
def test_a_dead_end_is_named(own, options, words):
    assert words in path(own, **options).obstacle


def test_a_nat_gateway_or_a_public_address_is_a_way_out():
    for found in (path(NAT), path(GATEWAY, has_public_address=True)):
        assert (found.obstacle, found.leaves_sight_at) == ("", "")


def test_a_transit_gateway_or_a_firewall_is_neither_passed_nor_failed():
    assert path({"TransitGatewayId": "tgw-1"}).leaves_sight_at == "tgw-1"
    assert path(NAT, main={"GatewayId": "vpce-1"}).leaves_sight_at == "vpce-1"
