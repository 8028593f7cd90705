"""The Instance Connect Endpoint, and its path to port 22."""

from collections.abc import Iterator

from constructs_lib.node_kinds import EC2_KINDS
from eksmith.access.connect_endpoints import is_broken
from eksmith.access.security_groups import SSH_PORT, Direction
from eksmith.doctor.check import CannotTellError, Check, Fault
from eksmith.doctor.checks.network_acls import between, judge_crossings
from eksmith.doctor.checks.security_groups import lets_through
from eksmith.doctor.facts import Facts
from eksmith.doctor.fixes import allow_port, own_group, redeploy
from eksmith.doctor.launch_settings import LaunchSettings
from eksmith.doctor.vpc import hidden_by_owner


def _vpcs(facts: Facts) -> list[str]:
    applies = facts.config and facts.config.access.eice.enabled and facts.concerns(*EC2_KINDS)
    return [facts.vpc.id] if applies else []


def _judge_endpoint(facts: Facts, vpc_id: str) -> Iterator[Fault]:
    endpoint, fix = facts.vpc.connect_endpoint, f"Run {redeploy(facts, 'eice')}."
    if facts.config and facts.config.access.eice.existing:
        fix = "Restore the endpoint, or remove access.eice.existing so that a deploy makes one."
        if endpoint is None and facts.is_vpc_shared:
            raise hidden_by_owner("its Instance Connect Endpoint")
    if endpoint is None:
        yield Fault(
            "You can't SSH through Instance Connect: the VPC has no Instance Connect Endpoint.",
            [f"{vpc_id} has none"],
            fix,
        )
        return
    state = f"{endpoint['InstanceConnectEndpointId']} is {endpoint['State']}"
    if endpoint["State"] == "create-in-progress":
        raise CannotTellError(state, "Run doctor again in a few minutes.")
    if is_broken(endpoint):
        evidence = list(filter(None, [state, endpoint.get("StateMessage")]))
        yield Fault(
            "You can't SSH through Instance Connect: the endpoint has failed or is being deleted.",
            evidence,
            fix,
        )


def _reachable(facts: Facts) -> Iterator[LaunchSettings]:
    if _vpcs(facts) and facts.vpc.connect_endpoint:
        yield from (
            launch for launch in facts.placed_launches() if launch.kind != "relay" and not launch.is_auto_mode
        )


def _judge_rule(facts: Facts, launch: LaunchSettings) -> Iterator[Fault]:
    endpoint, nodes = facts.vpc.connect_endpoint, launch.security_group_ids
    own, subnet = endpoint.get("SecurityGroupIds", []), endpoint["SubnetId"]
    summary = "You can't SSH through Instance Connect: a security group blocks port 22 from the endpoint to the nodes."
    node_group, endpoint_group = own_group(facts, nodes), own_group(facts, own)

    def fix(group: str, direction: Direction, peer: str) -> str:
        if facts.built and launch.is_ours:
            return f"Run {redeploy(facts, 'eice')}. Check that the instances have the node security group."
        return f"Allow it with: {allow_port(facts, group, direction, SSH_PORT, peer)}."

    if not lets_through(facts, nodes, "IpPermissions", SSH_PORT, own, [subnet]):
        evidence = f"no rule of {', '.join(nodes)} allows inbound port 22 from {', '.join(own)}"
        yield Fault(summary, [evidence], fix(node_group, "IpPermissions", endpoint_group), launch.scope)
    if not lets_through(facts, own, "IpPermissionsEgress", SSH_PORT, nodes, [launch.subnet_id]):
        evidence = f"no rule of {', '.join(own)} allows outbound port 22 to {', '.join(nodes)}"
        yield Fault(summary, [evidence], fix(endpoint_group, "IpPermissionsEgress", node_group), launch.scope)
    crossings = between(facts.vpc, subnet, launch.subnet_id, SSH_PORT, "the Instance Connect Endpoint")
    yield from judge_crossings(facts, crossings, launch, follows=["network-acls"])


CHECKS = [
    Check("eice-endpoint", "the Instance Connect Endpoint is up", _vpcs, _judge_endpoint),
    Check(
        "eice-rule", "the Instance Connect Endpoint can reach port 22 of the nodes", _reachable, _judge_rule
    ),
]
