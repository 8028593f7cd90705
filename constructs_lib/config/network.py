"""The VPC: built here, or one that exists."""

from typing import Annotated, Literal

from constructs_lib.config.base import Feature, Many, Model
from constructs_lib.config.scalars import (
    Cidr,
    Name,
    RetentionDays,
    RouteTableId,
    SubnetId,
    VpcId,
    Zone,
    shaped,
    spelled,
)

EndpointService = Annotated[
    str, shaped(r"[a-z0-9]+([.-][a-z0-9]+)*", "a service's short name, such as logs or ecr.api")
]


class FlowLogsConfig(Feature):
    traffic: Annotated[Literal["all", "accept", "reject"], spelled("all", "accept", "reject")] = "all"
    """Which connections to record."""
    retention_days: RetentionDays = 90
    """How long CloudWatch keeps the records."""


class ZoneCidrs(Model):
    private: Cidr
    """For nodes and pods."""
    public: Cidr
    """For NAT gateways and internet-facing load balancers."""
    intra: Cidr
    """For the control plane's interfaces."""


class PeeringConfig(Model):
    vpc_id: VpcId
    """A VPC in the same account and region."""
    cidr: Cidr
    """That VPC's range. It may reach the private API endpoint."""
    route_table_ids: Many[RouteTableId]
    """That VPC's route tables, which get the route back."""


class ExistingVpcConfig(Model):
    vpc_id: VpcId
    """The VPC. `network.cidr` must be one of its ranges."""
    private_subnets: dict[Zone, SubnetId]
    """The nodes' subnet in each zone."""
    intra_subnets: dict[Zone, SubnetId] = {}
    """The control plane's subnet in each zone. Empty: the private subnets."""
    endpoints: Many[EndpointService] = []
    """The VPC endpoints it already has. With `nat: none`, these must cover what the platform needs."""


class NetworkConfig(Model):
    cidr: Cidr = "10.0.0.0/16"
    """The VPC's range. Changing it replaces the network and the cluster."""
    zones: Many[Zone] = []
    """Zone names or zone ids, not mixed. Empty: two zones of the region."""
    nat: Annotated[Literal["single", "per_zone", "none"], spelled("single", "per_zone", "none")] = "single"
    """How private subnets reach the internet. With `none`, they reach AWS through VPC endpoints."""
    subnet_cidrs: dict[Zone, ZoneCidrs] = {}
    """Ranges for a zone's subnets, in place of those derived from its suffix."""
    endpoints: Many[EndpointService] = []
    """Interface endpoints beyond those that `nat: none` derives."""
    flow_logs: FlowLogsConfig = FlowLogsConfig.model_construct(enabled=False)
    """VPC flow logs in CloudWatch."""
    peering: dict[Name, PeeringConfig] = {}
    """Management VPCs to peer with."""
    existing: ExistingVpcConfig | None = None
    """Use this VPC, and change nothing in it, in place of building one."""
