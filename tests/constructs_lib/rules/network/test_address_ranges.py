import pytest

from tests.support.rule_cases import Case
from tests.support.settings import (
    ZONES,
    cluster,
    existing_vpc,
    network,
    peer,
)


def cidrs(private, public="10.0.250.0/24", intra="10.0.251.0/28"):
    return {"private": private, "public": public, "intra": intra}


def given(*ranges, **more):
    return network(subnet_cidrs={"us-east-1a": cidrs(*ranges, **more)})


SMALL = {
    "us-east-1a": cidrs("10.0.0.0/24", "10.0.2.0/28", "10.0.2.16/28"),
    "us-east-1b": cidrs("10.0.1.0/24", "10.0.2.32/28", "10.0.2.48/28"),
}
LOCAL = "us-east-1-bos-1a"


def group(size):
    return network(cidr="10.0.0.0/20") | {"node_groups": {"a": {"max_size": size}}}


CASES = [
    Case("vpc-range", network(cidr="10.0.0.0/15"), network(cidr="10.0.0.0/16")),
    Case("vpc-range", network(cidr="10.0.0.0/29"), network(cidr="10.0.0.0/28")),
    Case("vpc-range", network(cidr="169.254.0.0/16"), network(cidr="100.64.0.0/16")),
    Case("subnet-range", given("10.1.0.0/24"), given("10.0.0.0/24"), says="outside"),
    Case(
        "subnet-range",
        given("10.0.0.0/24", intra="10.0.251.0/29"),
        given("10.0.0.0/24"),
        at="network.subnet_cidrs.us-east-1a.intra",
    ),
    Case("subnet-underivable", network(cidr="10.0.0.0/21"), network(cidr="10.0.0.0/20"), at="network.cidr"),
    Case(
        "subnet-underivable",
        network(cidr="10.0.0.0/22", zones=ZONES),
        network(cidr="10.0.0.0/22", subnet_cidrs=SMALL),
    ),
    Case(
        "subnet-underivable",
        network(zones=["us-east-1a", "us-east-1h"]),
        network(zones=["us-east-1a", "us-east-1g"]),
    ),
    Case(
        "subnet-underivable",
        network(zones=["use1-az1", "use1-az8"]),
        network(cidr="10.0.0.0/24", existing=existing_vpc()),
    ),
    Case(
        "subnet-overlap",
        given("10.0.32.0/24"),
        given("10.0.0.0/24"),
        at="network.subnet_cidrs.us-east-1a.private",
        says="private subnet of us-east-1b",
    ),
    Case("subnet-overlap", given("10.0.250.0/25"), network(zones=[*ZONES, ZONES[0]])),
    Case(
        "subnet-overlap",
        network(zones=[*ZONES, LOCAL]),
        network(zones=[*ZONES, LOCAL], subnet_cidrs={LOCAL: cidrs("10.0.64.0/19")}),
        at="network.zones[2]",
    ),
    # A full t3.medium has 18 addresses, and a /23 has room for 28 of them.
    Case("subnet-room", group(57), group(56), says="has 507 IP addresses"),
    Case("service-range", cluster(service_cidr="10.0.0.0/11"), cluster(service_cidr="172.16.0.0/12")),
    Case("service-range", cluster(service_cidr="172.20.0.0/25"), cluster(service_cidr="172.20.0.0/24")),
    Case("service-range", cluster(service_cidr="100.64.0.0/16"), cluster(service_cidr="192.168.0.0/16")),
    Case("service-range-overlap", network(cidr="172.20.0.0/16"), network(cidr="172.21.0.0/16")),
    Case(
        "service-range-shadows",
        cluster(private_access_cidrs="172.16.0.0/12"),
        cluster(private_access_cidrs="10.0.0.0/8"),
    ),
    Case(
        "service-range-shadows",
        network(peering={"a": peer(cidr="172.20.0.0/24")}),
        network(peering={"a": peer()}),
    ),
]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case, tmp_path):
    case.run(tmp_path)
