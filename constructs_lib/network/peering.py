"""Peering to a management VPC. The private API's name resolves anywhere, so no resolver is needed."""

from collections.abc import Mapping

from cdktf_cdktf_provider_aws.route import Route
from cdktf_cdktf_provider_aws.vpc_peering_connection import VpcPeeringConnection
from constructs import Construct

from constructs_lib.config.network import PeeringConfig
from constructs_lib.terraform.ids import source_id


class Peering(Construct):
    """The connection, and routes both ways. `route_table_ids` are this VPC's, under names of your choice."""

    def __init__(
        self,
        scope: Construct,
        id: str,
        *,
        name: str,
        vpc_id: str,
        vpc_cidr: str,
        route_table_ids: Mapping[str, str],
        config: PeeringConfig,
    ) -> None:
        super().__init__(scope, id)
        self.connection = VpcPeeringConnection(
            self, "Default", vpc_id=vpc_id, peer_vpc_id=config.vpc_id, auto_accept=True, tags={"Name": name}
        )
        outward = {f"out_{key}": (table, config.cidr) for key, table in route_table_ids.items()}
        back = {f"back_{source_id(t, i)}": (t, vpc_cidr) for i, t in enumerate(config.route_table_ids)}
        self.routes = [
            Route(
                self,
                route_id,
                route_table_id=table,
                destination_cidr_block=destination,
                vpc_peering_connection_id=self.connection.id,
            )
            for route_id, (table, destination) in (outward | back).items()
        ]
