"""Which of the three routes into each node are open, from what AWS says. No connection is tried."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any

from botocore.exceptions import ClientError

from constructs_lib.config import PlatformConfig
from eksmith.access import opening
from eksmith.access.connect_endpoints import current_endpoint, is_broken
from eksmith.access.inventory import Node
from eksmith.access.machines import MachineSurvey
from eksmith.access.route import Route
from eksmith.access.security_groups import SSH_PORT, Group, admits, describe_groups, rules_for
from eksmith.access.tools import route_obstacle
from eksmith.aws import Aws, is_denied
from eksmith.aws.target import Target
from eksmith.errors import UserError

_AGENTS_A_PAGE = 50


class State(StrEnum):
    OPEN = "open"
    CLOSED = "closed"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Verdict:
    state: State
    reason: str = ""


_OPEN = Verdict(State.OPEN)


def _closed(reason: str) -> Verdict:
    return Verdict(State.CLOSED, reason)


_NO_ENDPOINT = _closed("the VPC has no Instance Connect Endpoint")
_NO_RULE = _closed("no rule in the node's security groups allows port 22 from the endpoint")


class RouteSurvey:
    """Asks AWS once for all of `nodes`, and only about the routes that it is asked about."""

    def __init__(self, target: Target, nodes: Sequence[Node]) -> None:
        self._aws, self._target, self._nodes = target.aws, target, nodes
        self.machines = MachineSurvey(target, nodes)
        self._subnet_ranges: dict[str, str] = {}
        self._denied: dict[Route, Verdict] = {}

    def verdict(self, node: Node, route: Route) -> Verdict:
        if node.state != "running":
            return _closed(f"the instance is {node.state}")
        if node.is_auto_mode:
            return _closed("EKS Auto Mode allows neither SSH nor Session Manager")
        if route is not Route.SSM and not self.machines.machine(node).runs_sshd:
            why = "it is a Windows node" if node.is_windows else "its admin container is off"
            return _closed(f"{why}, so it runs no sshd")
        if route in self._denied:
            return self._denied[route]
        judges: dict[Route, Callable[[Node], Verdict]] = {
            Route.SSM: self._session_manager,
            Route.EICE: self._endpoint,
            Route.DIRECT: self._direct,
        }
        try:
            return judges[route](node)
        except ClientError as error:
            if not is_denied(error):
                raise
            self._denied[route] = Verdict(State.UNKNOWN, f"AWS denied {error.operation_name}")
            return self._denied[route]

    def choose(self, node: Node, wanted: Route | None, jump_host: str | None = None) -> Route:
        """The wanted route unless it is known to be closed; otherwise the first that is open from here."""
        if node.is_auto_mode:
            raise UserError(
                f"{node.name} is an EKS Auto Mode node, which has no shell: AWS allows neither SSH nor Session"
                f" Manager. {self.remedy(node)}"
            )
        if jump_host:
            if wanted not in (None, Route.DIRECT):
                raise UserError(f"--jump works only with --via direct. Leave out --jump or --via {wanted}.")
            # The jump host needs no rule of its own if it is another node, so the rules prove nothing.
            return Route.DIRECT
        reasons, obstacles = {}, []
        for route in [wanted] if wanted else Route:
            verdict = self.verdict(node, route)
            reasons[route] = verdict.reason
            if verdict.state is State.OPEN or (wanted and verdict.state is State.UNKNOWN):
                if (obstacle := route_obstacle(route)) is None:
                    return route
                obstacles.append(obstacle)
        if obstacles:
            raise UserError(obstacles[0])
        why = "; ".join(f"{route}: {reason}" for route, reason in reasons.items())
        raise UserError(f"No route to {node.name} ({why}). {self.remedy(node, wanted)}")

    def remedy(self, node: Node, wanted: Route | None = None) -> str:
        """What to do when the `wanted` route, or every route, isn't open."""
        ask_doctor = f"Run `eksmith doctor {node.instance_id}`."
        if node.is_auto_mode:
            debug = f"kubectl debug node/{node.name} -it --profile=sysadmin --image=IMAGE"
            return f"Save its logs with `eksmith logs {node.name}`, or start a pod on it with `{debug}`."
        if node.state != "running":
            if self._target.is_built_by_eksmith:
                return ask_doctor
            return (
                opening.start_instance(self._aws, node) if node.state == "stopped" else "Choose another node."
            )
        verdicts = {route: self.verdict(node, route) for route in Route}
        if found := [route for route, each in verdicts.items() if each.state is State.OPEN]:
            return f"Use --via {found[0]}, which is open."
        if found := [route for route, each in verdicts.items() if each.state is State.UNKNOWN]:
            return f"Try --via {found[0]}, which may be open."
        if self._target.is_built_by_eksmith:
            return ask_doctor
        group = next(iter(node.security_group_ids), "SECURITY_GROUP_ID")
        endpoint = self._endpoints.get(node.vpc_id) if verdicts[Route.EICE] == _NO_RULE else None
        if endpoint and endpoint.get("SecurityGroupIds") and wanted is not Route.SSM:
            return opening.admit_endpoint(self._aws, group, endpoint["SecurityGroupIds"][0])
        if wanted is not Route.EICE and (change := opening.allow_session_manager(self._aws, node)):
            return change
        if verdicts[Route.EICE] != _NO_ENDPOINT:
            return ask_doctor
        create = opening.create_endpoint(self._aws, node.subnet_id, group)
        return f"{create} {opening.admit_endpoint(self._aws, group, group)}"

    def endpoint_id(self, node: Node) -> str:
        if node.vpc_id not in self._endpoints:
            raise UserError(f"{node.vpc_id} has no Instance Connect Endpoint. Deploy with access.eice: true.")
        return str(self._endpoints[node.vpc_id]["InstanceConnectEndpointId"])

    def _is_off(self, enabled: Callable[[PlatformConfig], bool]) -> bool:
        """On a cluster built elsewhere, a route may be open whatever the file adds."""
        return self._target.is_built_by_eksmith and not self._target.setting(enabled, True)

    def _session_manager(self, node: Node) -> Verdict:
        if self._is_off(lambda config: config.access.ssm.enabled):
            return _closed("access.ssm is off")
        status = self._agents.get(node.instance_id)
        return _OPEN if status == "Online" else _closed(f"its SSM agent is {status or 'not registered'}")

    def _endpoint(self, node: Node) -> Verdict:
        if self._is_off(lambda config: config.access.eice.enabled):
            return _closed("access.eice is off")
        endpoint = self._endpoints.get(node.vpc_id)
        if endpoint is None:
            return _NO_ENDPOINT
        if is_broken(endpoint) or endpoint["State"] == "create-in-progress":
            return _closed(f"the endpoint is {endpoint['State']}")
        own_ids = endpoint.get("SecurityGroupIds", [])
        groups = self._groups_of(node.security_group_ids)
        if not admits(groups, SSH_PORT, peer_groups=own_ids) and not self._admits_subnet(node, endpoint):
            # A rule for a range may cover the endpoint's address, which operators may not read.
            if self._ranges_admitted(node):
                return Verdict(
                    State.UNKNOWN, "port 22 is open to address ranges, which may not cover the endpoint"
                )
            return _NO_RULE
        may_leave = admits(
            self._groups_of(own_ids),
            SSH_PORT,
            peer_groups=node.security_group_ids,
            peer_cidr=node.private_ip,
            direction="IpPermissionsEgress",
        )
        return (
            _OPEN if may_leave else _closed("the endpoint's security group has no outbound rule for port 22")
        )

    def _direct(self, node: Node) -> Verdict:
        if self._ranges_admitted(node):
            return _OPEN
        if self._is_off(lambda config: bool(config.access.ssh.from_cidrs)):
            return _closed("access.ssh.from_cidrs lists no address range")
        return _closed("no security group rule allows port 22 from an address range")

    def _admits_subnet(self, node: Node, endpoint: Mapping[str, Any]) -> bool:
        """A rule for the VPC's own range, which is common, covers the endpoint too."""
        groups, subnet = self._groups_of(node.security_group_ids), endpoint.get("SubnetId")
        if not subnet or endpoint.get("PreserveClientIp") or not self._ranges_admitted(node):
            return False
        if subnet not in self._subnet_ranges:
            (found,) = self._aws.client("ec2").describe_subnets(SubnetIds=[subnet])["Subnets"]
            self._subnet_ranges[subnet] = found.get("CidrBlock", "")
        return admits(groups, SSH_PORT, peer_cidr=self._subnet_ranges[subnet])

    def _ranges_admitted(self, node: Node) -> bool:
        rules = rules_for(self._groups_of(node.security_group_ids), SSH_PORT)
        return any(rule.get("IpRanges") or rule.get("PrefixListIds") for rule in rules)

    def _groups_of(self, ids: Sequence[str]) -> list[Group]:
        if missing := [id for id in ids if id not in self._groups]:
            found = describe_groups(self._aws, missing)
            self._groups.update({id: found.get(id, {}) for id in missing})
        return [self._groups[id] for id in ids]

    @cached_property
    def _groups(self) -> dict[str, Group]:
        return describe_groups(self._aws, (id for node in self._nodes for id in node.security_group_ids))

    @cached_property
    def _endpoints(self) -> Mapping[str, Any]:
        vpcs = {"Name": "vpc-id", "Values": sorted({node.vpc_id for node in self._nodes if node.vpc_id})}
        found = list(
            self._aws.paged(
                "ec2", "describe_instance_connect_endpoints", "InstanceConnectEndpoints", Filters=[vpcs]
            )
        )
        current = (current_endpoint(each for each in found if each["VpcId"] == id) for id in vpcs["Values"])
        return {each["VpcId"]: each for each in current if each}

    @cached_property
    def _agents(self) -> Mapping[str, str]:
        return agent_statuses(
            self._aws, [node.instance_id for node in self._nodes if node.state == "running"]
        )


def agent_statuses(aws: Aws, instance_ids: Sequence[str]) -> dict[str, str]:
    """The ping status of each instance whose SSM agent has ever registered."""

    def ask(ids: Sequence[str]) -> list[Any]:
        return list(
            aws.paged(
                "ssm",
                "describe_instance_information",
                "InstanceInformationList",
                Filters=[{"Key": "InstanceIds", "Values": list(ids)}],
                PaginationConfig={"PageSize": _AGENTS_A_PAGE},
            )
        )

    batches = [
        instance_ids[start : start + _AGENTS_A_PAGE] for start in range(0, len(instance_ids), _AGENTS_A_PAGE)
    ]
    with ThreadPoolExecutor(4) as pool:
        return {each["InstanceId"]: each["PingStatus"] for batch in pool.map(ask, batches) for each in batch}
