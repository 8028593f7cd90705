"""Which nodes depend on the SSM agent. A cluster's owner may have chosen another route instead."""

from eksmith.access.inventory import Node
from eksmith.access.opening import admit_endpoint, create_endpoint
from eksmith.access.route import Route
from eksmith.access.routes import RouteSurvey, State, agent_statuses
from eksmith.doctor.check import CannotTellError
from eksmith.doctor.facts import Facts
from eksmith.doctor.fixes import own_group
from eksmith.doctor.launch_settings import LaunchSettings


def wants_agents(facts: Facts) -> bool:
    return bool(facts.config and facts.config.access.ssm.enabled)


def agent_status(facts: Facts, node: Node) -> str:
    def ask() -> dict[str, str]:
        return agent_statuses(facts.aws, [each.instance_id for each in facts.running])

    return facts.read.once("agents", ask, service="ssm").get(node.instance_id, "not registered")


def _routes(facts: Facts) -> RouteSurvey:
    return facts.read.once("routes", lambda: RouteSurvey(facts.target, facts.running))


def runs_sshd(facts: Facts, node: Node) -> bool:
    return _routes(facts).machines.machine(node).runs_sshd


def is_unreachable(facts: Facts, node: Node) -> bool:
    """Whether no route to it is open. False on a cluster that eksmith built, whose routes are checked one by one."""
    if facts.built or node.is_auto_mode or agent_status(facts, node) == "Online":
        return False
    verdicts = [_routes(facts).verdict(node, route) for route in (Route.EICE, Route.DIRECT)]
    if any(each.state is State.OPEN for each in verdicts):
        return False
    if doubt := next((each.reason for each in verdicts if each.state is State.UNKNOWN), None):
        raise CannotTellError(
            f"the SSM agent isn't connected, and another route may be open: {doubt}",
            "Allow ec2:DescribeInstanceConnectEndpoints and ec2:DescribeSecurityGroups, or try `eksmith ssh NODE`.",
        )
    return True


def needs_agent(facts: Facts, launch: LaunchSettings) -> bool:
    if launch.is_auto_mode:
        return False
    if wants_agents(facts) and (facts.built or launch.is_ours):
        return True
    return any(is_unreachable(facts, node) for node in launch.nodes)


def open_endpoint_route(facts: Facts, node: Node) -> str:
    """The Instance Connect Endpoint needs no agent, no IAM role on the node and no route out."""
    group, endpoint = own_group(facts, node.security_group_ids), facts.vpc.connect_endpoint
    if endpoint:
        return admit_endpoint(facts.aws, group, next(iter(endpoint.get("SecurityGroupIds", [])), group))
    # A VPC can have only one endpoint, so every node's fix names the same subnet and security group.
    first = facts.running[0]
    peer = own_group(facts, first.security_group_ids)
    return f"{create_endpoint(facts.aws, first.subnet_id, peer)}\n{admit_endpoint(facts.aws, group, peer)}"
