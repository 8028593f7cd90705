"""What an instance can reach and be reached by: security groups, routes and the SSM agent."""

import ipaddress
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

from moto.iam.models import iam_backends

from eksmith.sandbox.aws.ec2.subnets import route_tables_of
from eksmith.sandbox.aws.permissions.callers import policies_of
from eksmith.sandbox.aws.permissions.policies import allows

SSH_PORT, HTTPS_PORT = 22, 443
_AGENT_ACTIONS = (
    "ssm:UpdateInstanceInformation",
    *(f"ssmmessages:{verb}{kind}Channel" for verb in ("Create", "Open") for kind in ("Control", "Data")),
)


@dataclass(frozen=True)
class Interface:
    address: str
    group_ids: Sequence[str]

    @classmethod
    def of(cls, instance: Any) -> Self:
        return cls(instance.private_ip, [group.id for group in instance.security_groups])

    @classmethod
    def in_subnet(cls, ec2: Any, subnet_id: str, group_ids: Sequence[str]) -> Self:
        """For a service's interface, to which the emulator gives no address."""
        return cls(str(ipaddress.ip_network(ec2.get_subnet(subnet_id).cidr_block)[4]), group_ids)


def why_unreachable(ec2: Any, source: Interface, target: Interface, port: int) -> str | None:
    """Which side's security groups stop a TCP connection, or None."""
    if not any(_matches(rule, target) for rule in _rules(ec2, source, port, "egress_rules")):
        return f"no rule of {', '.join(source.group_ids)} allows outbound traffic to port {port}"
    if not any(_matches(rule, source) for rule in _rules(ec2, target, port, "ingress_rules")):
        return f"no rule of {', '.join(target.group_ids)} admits it to port {port}"
    return None


def admits_a_range(instance: Any, port: int) -> bool:
    rules = _rules(instance.ec2_backend, Interface.of(instance), port, "ingress_rules")
    return any(rule.ip_range.get("CidrIp") or rule.prefix_list_id for rule in rules)


def role_of(instance: Any) -> str | None:
    """The ARN of the role in its instance profile."""
    ec2 = instance.ec2_backend
    association = ec2.iam_instance_profile_associations.get(instance.id)
    name = association.iam_instance_profile.name if association else ""
    profile = iam_backends[ec2.account_id][ec2.partition].instance_profiles.get(name)
    return str(profile.roles[0].arn) if profile and profile.roles else None


def agent_is_online(instance: Any) -> bool:
    role = role_of(instance)
    if instance.state != "running" or role is None:
        return False
    policies = policies_of(role)
    return all(allows(policies, action, "*", {}) for action in _AGENT_ACTIONS) and all(
        _reaches_service(instance, service) for service in ("ssm", "ssmmessages")
    )


def _reaches_service(instance: Any, service: str) -> bool:
    ec2, own = instance.ec2_backend, Interface.of(instance)
    for endpoint in ec2.vpc_end_points.values():
        serves = endpoint.service_name.endswith(f".{service}") and endpoint.state != "deleted"
        # Its private name hides the public one, so there is no falling back on a NAT gateway.
        if serves and endpoint.vpc_id == instance.vpc_id and endpoint.private_dns_enabled:
            return any(
                why_unreachable(
                    ec2, own, Interface.in_subnet(ec2, id, endpoint.security_group_ids), HTTPS_PORT
                )
                is None
                for id in endpoint.subnet_ids
            )
    outbound = _rules(ec2, own, HTTPS_PORT, "egress_rules")
    return any(rule.ip_range.get("CidrIp") == "0.0.0.0/0" for rule in outbound) and _has_default_route(
        instance
    )


def _has_default_route(instance: Any) -> bool:
    ec2 = instance.ec2_backend
    return any(
        (route.nat_gateway and route.nat_gateway.state == "available")
        or route.transit_gateway
        or route.instance
        or route.interface
        or (route.gateway and instance.public_ip)
        for table in route_tables_of(ec2, ec2.get_subnet(instance.subnet_id))
        for route in table._routes.values()
        if route.destination_cidr_block == "0.0.0.0/0"
    )


def _rules(ec2: Any, interface: Interface, port: int, direction: str) -> Iterator[Any]:
    for group in filter(None, map(ec2.get_security_group_from_id, interface.group_ids)):
        for rule in getattr(group, direction):
            if rule.ip_protocol == "-1" or (
                rule.ip_protocol == "tcp" and rule.from_port <= port <= rule.to_port
            ):
                yield rule


def _matches(rule: Any, peer: Interface) -> bool:
    if cidr := rule.ip_range.get("CidrIp"):
        return ipaddress.ip_address(peer.address) in ipaddress.ip_network(cidr, strict=False)
    return rule.source_group.get("GroupId") in peer.group_ids
