"""The VPC: its zones and subnets, its outbound routes, and how operators reach nodes."""

from constructs_lib.catalog.endpoints import required_endpoints
from constructs_lib.config import PlatformConfig
from constructs_lib.config.subnets import pod_subnet_cidr, zone_cidrs
from eksmith.graph.mermaid import edge, group, node


def network_lines(config: PlatformConfig) -> list[str]:
    network = config.network
    title = f"{network.existing.vpc_id if network.existing else 'VPC'} {network.cidr}"
    if _is_looked_up(config):
        title = f"the VPC of {config.name}"
    inside = [
        line
        for zone in sorted({*config.zones, *config.control_plane_zones})
        for line in group(_id("zone", zone), zone, _zone(config, zone))
    ]
    if endpoints := _endpoints(config):
        inside.append(node("endpoints", "VPC endpoints", *endpoints))
    return [
        *group("network", title, inside),
        *_control_plane(config),
        *_outbound_routes(config),
        *_node_access(config),
    ]


def _is_looked_up(config: PlatformConfig) -> bool:
    return config.cluster.existing and not config.network.existing


def _id(kind: str, zone: str) -> str:
    return f"{kind}_{zone.replace('-', '_')}"


def _subnets(config: PlatformConfig, zone: str) -> dict[str, str]:
    """Each tier's range or, in a VPC that exists, its subnet's id."""
    if existing := config.network.existing:
        tiers = {
            "private": existing.private_subnets,
            "intra": existing.intra_subnets,
            "pods": existing.pod_subnets,
        }
        return {tier: ids[zone] for tier, ids in tiers.items() if zone in ids}
    if _is_looked_up(config):
        return {"private": "subnet"}
    cidrs = zone_cidrs(config.network, zone)
    pods = {"pods": cidr} if (cidr := pod_subnet_cidr(config.network, zone)) else {}
    return {"public": cidrs.public, "private": cidrs.private, "intra": cidrs.intra, **pods}


def _nat_zones(config: PlatformConfig) -> dict[str, str]:
    """For each zone, where its gateway is."""
    if config.cluster.existing or config.network.existing or config.network.nat == "none":
        return {}
    return {zone: zone if config.network.nat == "per_zone" else config.home_zone for zone in config.zones}


def _zone(config: PlatformConfig, zone: str) -> list[str]:
    access, subnets = config.access, _subnets(config, zone)
    contents = {"public": ["NAT gateway"] if zone in _nat_zones(config).values() else []}
    lines = [
        node(_id(tier, zone), f"{tier} {where}", *contents.get(tier, ())) for tier, where in subnets.items()
    ]
    if zone == config.home_zone:
        if access.eice.enabled and not access.eice.existing:
            lines.append(node("connect", "Instance Connect Endpoint"))
        if access.ssm.enabled and access.ssm.relay.enabled:
            lines.append(node("relay", "relay host"))
    return lines


def _endpoints(config: PlatformConfig) -> list[str]:
    if config.network.existing:
        return sorted(set(config.network.existing.endpoints))
    return sorted({"s3", *config.network.endpoints, *required_endpoints(config)})


def _control_plane(config: PlatformConfig) -> list[str]:
    if config.cluster.existing:
        return [node("api", "Kubernetes API", "built elsewhere")]
    public = sorted(set(config.cluster.public_access_cidrs))
    lines = [node("api", "Kubernetes API", *([f"public to {cidr}" for cidr in public] or ["private only"]))]
    for zone in config.control_plane_zones:
        lines.append(edge("api", _id("intra" if "intra" in _subnets(config, zone) else "private", zone)))
    return lines


def _outbound_routes(config: PlatformConfig) -> list[str]:
    network, nat_zones = config.network, _nat_zones(config)
    lines = [edge(_id("private", zone), _id("public", nat), dotted=True) for zone, nat in nat_zones.items()]
    if network.nat != "none":
        lines.append(node("internet", "internet"))
        if config.cluster.existing or network.existing:
            lines.append(edge("network", "internet", "its own routes", dotted=True))
        lines += [edge(_id("public", z), "internet", dotted=True) for z in sorted(set(nat_zones.values()))]
    if _endpoints(config):
        lines += [edge(_id("private", zone), "endpoints", dotted=True) for zone in config.zones]
    for position, (name, peer) in enumerate(sorted(network.peering.items())):
        lines += [
            node(f"peer_{position}", name, f"{peer.vpc_id} {peer.cidr}"),
            edge(f"peer_{position}", "network", "peering", dotted=True),
        ]
    return lines


def _node_access(config: PlatformConfig) -> list[str]:
    access, lines, routes = config.access, [], {}
    if access.ssm.enabled:
        routes["sessions"] = "agent"
        lines.append(node("sessions", "Session Manager"))
        if access.ssm.relay.enabled:
            lines += [edge("sessions", "relay", "agent"), edge("relay", "api", "port 443")]
    if access.eice.enabled:
        routes["connect"] = "port 22"
        if access.eice.existing:
            lines.append(node("connect", "Instance Connect Endpoint", access.eice.existing.id))
    if access.ssh.from_cidrs:
        routes["direct"] = "port 22"
        lines.append(node("direct", "direct SSH from", *sorted(set(access.ssh.from_cidrs))))
    if routes:
        lines.append(node("operator", "operator"))
    for route, label in routes.items():
        lines += [
            edge("operator", route),
            *(edge(route, _id("private", zone), label) for zone in config.zones),
        ]
    return lines
