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
HostnameType = Annotated[Literal["ip-name", "resource-name"], spelled("ip-name", "resource-name")]


class FlowLogsConfig(Feature):
    traffic: Annotated[Literal["all", "accept", "reject"], spelled("all", "accept", "reject")] = "all"
    """Which traffic to log: all of it, only accepted traffic, or only rejected traffic."""
    retention_days: RetentionDays = 90
    """How many days CloudWatch Logs keeps the flow logs."""


class PodSecurityGroupsConfig(Feature):
    enforcing_mode: Annotated[Literal["standard", "strict"], spelled("standard", "strict")] = "standard"
    """With `standard`, a pod's security groups don't apply to traffic to its own node, and traffic that leaves the
    VPC uses the node's security groups. With `strict`, the pod's security groups apply to all of its traffic, and
    NodeLocal DNSCache doesn't work. A change applies only to new pods."""


class ZoneCidrs(Model):
    private: Cidr
    """The CIDR range of the private subnet, for nodes and pods."""
    public: Cidr
    """The CIDR range of the public subnet, for NAT gateways and internet-facing load balancers."""
    intra: Cidr
    """The CIDR range of the intra subnet, which has no internet access, for the control plane's network
    interfaces."""
    pods: Cidr | None = None
    """The CIDR range of the pod subnet, which must be inside `network.pod_cidr`. If you leave it out, the zone
    gets one eighth of that range: the first eighth for zone a or az1, the second for b or az2, and so on."""


class PeeringConfig(Model):
    vpc_id: VpcId
    """The id of the VPC to peer with. It must be in the same AWS account and region."""
    cidr: Cidr
    """The CIDR range of that VPC. Addresses in it may reach the private endpoint of the Kubernetes API."""
    route_table_ids: Many[RouteTableId]
    """The route tables of that VPC. eksmith gives each of them a route to the cluster's VPC."""


class ExistingVpcConfig(Model):
    vpc_id: VpcId
    """The id of the VPC. Set `network.cidr` to one of its CIDR ranges."""
    private_subnets: dict[Zone, SubnetId]
    """The id of the private subnet for nodes in each Availability Zone."""
    intra_subnets: dict[Zone, SubnetId] = {}
    """The id of the subnet for the control plane in each Availability Zone. If you leave it out, the control plane
    uses `private_subnets`."""
    public_subnets: dict[Zone, SubnetId] = {}
    """The id of the public subnet in each Availability Zone. Nodes with `subnets: public` need them."""
    pod_subnets: dict[Zone, SubnetId] = {}
    """The id of the subnet for pods in each Availability Zone. Use it instead of `network.pod_cidr`. Running nodes
    must be replaced before their pods use these subnets."""
    endpoints: Many[EndpointService] = []
    """The services for which the VPC already has VPC endpoints, such as `ecr.api`. With `nat: none`, the list must
    include every service that the platform needs."""


class NetworkConfig(Model):
    cidr: Cidr = "10.0.0.0/16"
    """The CIDR range of the VPC. Changing it replaces the VPC and the cluster."""
    zones: Many[Zone] = []
    """The Availability Zones to create subnets in. Use either zone names or zone ids, but not both. The default is
    two zones of the region. Before you add a zone, set `cluster.zones` and each node group's `zones` to the current
    zones. The control plane's zones can't change, and a change of zones replaces a managed node group."""
    nat: Annotated[Literal["single", "per_zone", "none"], spelled("single", "per_zone", "none")] = "single"
    """How the private subnets reach the internet. `single` creates one NAT gateway, and `per_zone` creates one in
    each zone. `none` gives them no internet access, and creates VPC endpoints for the AWS services that the
    platform needs."""
    subnet_cidrs: dict[Zone, ZoneCidrs] = {}
    """The CIDR ranges of the subnets in each zone. For a zone that you leave out, eksmith derives them from `cidr`.
    Changing a subnet's range replaces the subnet."""
    pod_cidr: Cidr | None = None
    """A secondary CIDR range for the VPC, such as 100.64.0.0/16, from which pods get their addresses. AWS calls
    this custom networking. If you leave it out, pods use the nodes' subnets. Set it before the first deploy if you
    can, because running nodes must be replaced to use it."""
    prefix_delegation: bool = False
    """Lets each node run more pods, by giving it IP addresses in blocks of 16. The pod limit becomes 110, or 250 in
    a node group whose instances have 30 or more CPUs. Changing it rolls the nodes whose pod limit eksmith sets."""
    pod_security_groups: PodSecurityGroupsConfig = PodSecurityGroupsConfig.model_construct(enabled=False)
    """Turns on security groups for pods, which you then assign with a SecurityGroupPolicy. They don't work on
    instance types of the t family."""
    ipv6: bool = False
    """Adds IPv6 ranges and routes to the VPC and its subnets. `cluster.ip_family: ipv6` does that without this key.
    Turning it on replaces nothing, but you can't turn it off while the subnets exist."""
    hostname_type: HostnameType = "ip-name"
    """Whether new nodes are named after their IP address (`ip-name`) or their instance id (`resource-name`). To go
    back, write `ip-name`. If you only remove the key, the subnets keep their setting."""
    endpoints: Many[EndpointService] = []
    """More AWS services to create interface VPC endpoints for, such as `logs`. You need not list those that
    `nat: none` creates."""
    flow_logs: FlowLogsConfig = FlowLogsConfig.model_construct(enabled=False)
    """Sends VPC flow logs to CloudWatch Logs."""
    peering: dict[Name, PeeringConfig] = {}
    """The VPCs to peer with, such as a management VPC, each under a name of your choice."""
    existing: ExistingVpcConfig | None = None
    """Uses a VPC that already exists, and leaves its subnets and routes as they are. If you leave it out, eksmith
    creates a VPC."""

    @property
    def has_pod_subnets(self) -> bool:
        return bool(self.existing.pod_subnets if self.existing else self.pod_cidr)
