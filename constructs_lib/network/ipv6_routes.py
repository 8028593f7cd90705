"""A dual-stack VPC's IPv6 routes to the internet."""

from collections.abc import Mapping

from cdktf_cdktf_provider_aws.egress_only_internet_gateway import EgressOnlyInternetGateway
from cdktf_cdktf_provider_aws.internet_gateway import InternetGateway
from cdktf_cdktf_provider_aws.route import Route
from cdktf_cdktf_provider_aws.route_table import RouteTable
from constructs import Construct

_ANYWHERE = "::/0"


def add_ipv6_routes(
    scope: Construct,
    *,
    name: str,
    internet_gateway: InternetGateway,
    public_table: RouteTable,
    private_tables: Mapping[str, RouteTable],
) -> None:
    """`private_tables`, by zone, get a gateway that lets no connection in. Pods reach IPv4 by NAT, so no DNS64."""
    Route(
        scope,
        "public_out_ipv6",
        route_table_id=public_table.id,
        destination_ipv6_cidr_block=_ANYWHERE,
        gateway_id=internet_gateway.id,
    )
    if not private_tables:
        return
    gateway = EgressOnlyInternetGateway(scope, "egress_only", vpc_id=public_table.vpc_id, tags={"Name": name})
    for zone, table in private_tables.items():
        Route(
            scope,
            f"private_{zone}_out_ipv6",
            route_table_id=table.id,
            destination_ipv6_cidr_block=_ANYWHERE,
            egress_only_gateway_id=gateway.id,
        )
