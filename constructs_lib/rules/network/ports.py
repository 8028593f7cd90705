"""Security-group rules: `nodes.ingress`, `access.ssh.from_cidrs` and those of the private API."""

from collections.abc import Iterator

from constructs_lib.config.access import SshConfig
from constructs_lib.config.all_nodes import IngressRuleConfig, NodesConfig
from constructs_lib.config.findings import KeyPath, Rule, dotted
from constructs_lib.config.node_options import NodeSshConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.scalars import is_token
from constructs_lib.rules.engine import Problem, checks, rule
from constructs_lib.rules.values import is_the_world, placed, ranges, repeats

_RULE_QUOTA = 60
_Opening = tuple[str, tuple[int, int], str]
"""A protocol, ports and a source: what makes two rules the same to AWS."""

OPEN_TO_WORLD = Rule(
    code="port-open-to-world",
    severity="warning",
    summary="No port on the nodes should be open to every IP address.",
    later="anything that gets a route to the nodes, or a load balancer in front of them, could connect",
)
DUPLICATE = Rule(
    code="ingress-duplicate",
    severity="error",
    summary="Two security group rules can't open the same ports to the same source.",
    later="EC2 would answer InvalidPermission.Duplicate",
)


@rule(
    "ingress-ports",
    "error",
    "A port can be at most 65535, and a port range must have the lower port first.",
    later="EC2 would answer InvalidParameterValue",
)
def port_range(ingress: IngressRuleConfig) -> Iterator[Problem]:
    if is_token(ingress.ports):
        return
    first, last = ingress.port_range
    if max(first, last) > 65535:
        yield Problem(("ports",), f"there is no port {max(first, last)}", "use ports up to 65535")
    elif first > last:
        yield Problem(("ports",), "this port range has the higher port first", f"write {last}-{first}")


@rule(
    "ingress-without-source",
    "error",
    "A rule in `nodes.ingress` must have a source.",
    later="the ports would stay closed",
)
def without_source(ingress: IngressRuleConfig) -> Iterator[Problem]:
    if not (ingress.from_cidrs or ingress.from_security_groups):
        yield Problem(
            (), "this rule has no source, so it allows no traffic", "add from_cidrs or from_security_groups"
        )


def _open_to_world(cidrs: list[str], ports: str) -> Iterator[Problem]:
    for path, network in ranges(cidrs, "from_cidrs"):
        if is_the_world(network):
            yield Problem(
                path,
                f"{network} opens {ports} on the nodes to every IP address",
                "list only the CIDR ranges that need to connect",
            )


@checks(OPEN_TO_WORLD)
def ingress_open_to_world(ingress: IngressRuleConfig) -> Iterator[Problem]:
    return _open_to_world(ingress.from_cidrs, f"{ingress.protocol} {ingress.ports}")


@checks(OPEN_TO_WORLD)
def ssh_open_to_world(ssh: SshConfig | NodeSshConfig) -> Iterator[Problem]:
    return _open_to_world(ssh.from_cidrs, "SSH")


def _openings(nodes: NodesConfig) -> Iterator[tuple[KeyPath, _Opening]]:
    for name, ingress in nodes.ingress.items():
        if is_token(ingress.ports):
            continue
        for key in ("from_cidrs", "from_security_groups"):
            for path, source in placed(getattr(ingress, key), "ingress", name, key):
                yield path, (ingress.protocol, ingress.port_range, source)


@checks(DUPLICATE)
def duplicate_rules(nodes: NodesConfig) -> Iterator[Problem]:
    for path, first, _ in repeats(_openings(nodes)):
        if path[1] != first[1]:  # within one rule, a source is written once however often it is listed
            yield Problem(
                path,
                f"nodes.{dotted(first)} already opens the same ports to this source",
                "remove one of the two",
            )


@checks(DUPLICATE)
def duplicates_of_ssh(nodes: NodesConfig, platform: PlatformConfig) -> Iterator[Problem]:
    admitted = dict.fromkeys(platform.access.ssh.from_cidrs, "access.ssh.from_cidrs")
    if platform.access.eice.enabled and (endpoint := platform.access.eice.existing):
        admitted[endpoint.security_group_id] = "access.eice.existing"
    for path, (protocol, ports, source) in _openings(nodes):
        if (protocol, ports) == ("tcp", (22, 22)) and source in admitted:
            yield Problem(path, f"{admitted[source]} already opens port 22 to this source", "remove it here")


@rule(
    "ingress-quota",
    "warning",
    f"A security group should have at most {_RULE_QUOTA} inbound rules, which is AWS's default quota."
    " Each source counts as one rule.",
    later="EC2 would answer RulesPerSecurityGroupLimitExceeded",
)
def rule_quota(platform: PlatformConfig) -> Iterator[Problem]:
    access = platform.access
    ssh = len(set(access.ssh.from_cidrs))
    others = len({opening for _, opening in _openings(platform.nodes)})
    api = {*platform.cluster.private_access_cidrs, *(peer.cidr for peer in platform.network.peering.values())}
    counts: dict[KeyPath, int] = {
        ("nodes", "ingress") if others else ("access", "ssh", "from_cidrs"): ssh
        + others
        + access.eice.enabled,
        ("cluster", "private_access_cidrs"): len(api) + (access.ssm.enabled and access.ssm.relay.enabled),
    }
    for path, count in counts.items():
        if count > _RULE_QUOTA:
            fix = "merge CIDR ranges, or have AWS raise the quota and suppress this warning"
            yield Problem(
                path,
                f"one security group would have {count} inbound rules, and AWS's default quota is {_RULE_QUOTA}",
                fix,
            )
