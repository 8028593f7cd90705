"""The VPC's DNS, and the nodes' subnets and routes."""

from collections.abc import Iterator

from eksmith.doctor.check import CannotTellError, Check, Fault
from eksmith.doctor.facts import Facts
from eksmith.doctor.fixes import aws_command, restore_network
from eksmith.doctor.launch_settings import LaunchSettings
from eksmith.doctor.way_out import WayOut, default_route, way_out


def has_default_route(facts: Facts, subnet_id: str) -> bool:
    return default_route(facts.vpc.route_table(subnet_id)) is not None


def is_isolated(facts: Facts, subnet_id: str) -> bool:
    """Whether its nodes are meant to reach AWS through VPC endpoints alone."""
    if facts.built:
        return facts.built.network.nat == "none"
    return not has_default_route(facts, subnet_id) and any(
        each["ServiceName"].endswith((".ecr.api", ".ecr.dkr", ".ec2")) for each in facts.vpc.endpoints
    )


def _judge_dns(facts: Facts, vpc_id: str) -> Iterator[Fault]:
    for attribute in ("DnsSupport", "DnsHostnames"):
        reply = facts.read.one("ec2", "describe_vpc_attribute", VpcId=vpc_id, Attribute=f"enable{attribute}")
        if not reply[f"Enable{attribute}"]["Value"]:
            option = {f"enable_dns_{attribute.removeprefix('Dns').lower()}": '{"Value":true}'}
            command = aws_command(facts, "ec2 modify-vpc-attribute", vpc_id=vpc_id, **option)
            yield Fault(
                "Nodes can't join: DNS is turned off in the VPC.",
                [f"enable{attribute} is false on {vpc_id}"],
                restore_network(facts, f"Turn it on with: {command}."),
            )


def _with_subnets(facts: Facts) -> Iterator[LaunchSettings]:
    return (launch for launch in facts.launches() if launch.subnet_id)


def _judge_subnet(facts: Facts, launch: LaunchSettings) -> Iterator[Fault]:
    subnet = facts.vpc.subnets.get(launch.subnet_id)
    if subnet is None:
        evidence = f"{launch} uses {launch.subnet_id}, which isn't in {facts.vpc.id}"
        fix = "Run `cdktf deploy '*'`." if launch.is_ours else f"Move {launch} to a subnet of {facts.vpc.id}."
        yield Fault(
            "Nodes can't join: their subnet isn't in the cluster's VPC.", [evidence], fix, launch.scope
        )
    elif subnet["AvailableIpAddressCount"] == 0:
        evidence = f"{launch.subnet_id} ({subnet['CidrBlock']}) has 0 free IP addresses"
        fix = "Free some addresses by lowering the CNI's WARM_IP_TARGET, or give the nodes another subnet."
        yield Fault(
            "New nodes and pods can't start: their subnet has no free IP address.",
            [evidence],
            fix,
            launch.scope,
        )


def routed_launches(facts: Facts) -> Iterator[LaunchSettings]:
    """Those that are meant to reach the internet."""
    if not (facts.built and facts.built.network.nat == "none"):
        yield from (launch for launch in facts.placed_launches() if not is_isolated(facts, launch.subnet_id))


def _route_fix(facts: Facts, launch: LaunchSettings, path: WayOut) -> str:
    vpc = facts.vpc
    if not path.dead_end:
        command = aws_command(
            facts, "ec2 modify-subnet-attribute", subnet_id=launch.subnet_id, map_public_ip_on_launch=[]
        )
        return f"Move the nodes to a private subnet. Or give new nodes public addresses with: {command}."
    table = vpc.route_table(path.dead_end)
    working = [each for each in vpc.nat_gateways.values() if each["State"] == "available"]
    is_public = (path.dead_end == launch.subnet_id and launch.has_public_address) or any(
        vpc.route_table(each["SubnetId"]) == table for each in working if each.get("SubnetId")
    )
    if launch.has_public_address is None:
        is_public = is_public or vpc.subnets[path.dead_end].get("MapPublicIpOnLaunch")
    if is_public:
        kind, option, targets = "an internet gateway", "gateway_id", vpc.internet_gateway_ids
    else:
        zones = {id: each.get("AvailabilityZone") for id, each in vpc.subnets.items()}
        working.sort(key=lambda each: zones.get(each.get("SubnetId")) != zones[path.dead_end])
        kind, option, targets = "a NAT gateway", "nat_gateway_id", [each["NatGatewayId"] for each in working]
    if not targets:
        return f"Give {vpc.id} {kind}, and route 0.0.0.0/0 to it in {table['RouteTableId']}."
    route = default_route(table)
    command = aws_command(
        facts,
        "ec2 replace-route" if route else "ec2 create-route",
        route_table_id=table["RouteTableId"],
        destination_cidr_block=route["DestinationCidrBlock"] if route else "0.0.0.0/0",
        **{option: targets[0]},
    )
    return f"Route the traffic to {kind} with: {command}."


def _is_proven(facts: Facts, target: str) -> bool:
    """Whether a node behind it is Ready, which takes images from a registry."""

    def ask() -> bool:
        subnets = {
            node.subnet_id for node in facts.running if facts.is_ready(node)
        } & facts.vpc.subnets.keys()
        return any(
            way_out(facts.vpc, each, has_public_address=None).leaves_sight_at == target for each in subnets
        )

    return facts.read.once(("proven route", target), ask)


def _judge_route(facts: Facts, launch: LaunchSettings) -> Iterator[Fault]:
    path = way_out(facts.vpc, launch.subnet_id, has_public_address=launch.has_public_address)
    target = path.leaves_sight_at
    if path.obstacle and not has_default_route(facts, launch.subnet_id):
        # Another VPC may hold the endpoints, or a proxy.
        routes = facts.vpc.route_table(launch.subnet_id)["Routes"]
        hubs = (each.get("TransitGatewayId") or each.get("VpcPeeringConnectionId") for each in routes)
        if any(hubs) and any(
            facts.is_ready(node) for node in facts.running if node.subnet_id == launch.subnet_id
        ):
            return
    if path.obstacle:
        yield Fault(
            "Nodes can't reach AWS's APIs or pull images: their subnet has no working route to the internet.",
            [path.obstacle],
            restore_network(facts, _route_fix(facts, launch, path)),
            launch.scope,
        )
    elif target and not _is_proven(facts, target):
        reason = f"traffic from {launch.subnet_id} goes to {target}, and eksmith can't see beyond that"
        raise CannotTellError(reason, "Trace it with VPC Reachability Analyzer.")


CHECKS = [
    Check(
        "vpc-dns",
        "the VPC has DNS resolution and DNS hostnames turned on",
        lambda facts: [facts.vpc.id],
        _judge_dns,
    ),
    Check("subnets", "nodes' subnets exist and have free addresses", _with_subnets, _judge_subnet),
    Check("routes", "nodes have a route to the internet", routed_launches, _judge_route),
]
