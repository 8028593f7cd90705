"""The subnets and security groups that a node group or class chooses."""

from collections.abc import Iterator

from constructs_lib.config.findings import Rule
from constructs_lib.config.nodes import MachineConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.rules.engine import Problem, checks, rule
from constructs_lib.rules.values import placed

_GROUPS_AN_INTERFACE = 5
_HERE = ("subnets",)

SUBNETS = Rule(
    code="node-subnets",
    severity="error",
    summary=(
        "`subnets` must be `private`, `public` or a list of subnet ids, and the VPC must have those subnets."
    ),
    later="the nodes would have no subnet to launch in",
)


@checks(SUBNETS)
def one_form(machine: MachineConfig) -> Iterator[Problem]:
    if not machine.subnets:
        yield Problem(
            _HERE,
            "no subnet is listed for these nodes",
            "write private, public or subnet ids, or remove the key",
        )
    elif len(set(machine.subnets)) > max(len(machine.chosen_subnets), 1):
        yield Problem(
            _HERE,
            "private or public can't be combined with another value",
            "keep one of them, or list only subnet ids",
        )


@checks(SUBNETS)
def in_the_vpc(machine: MachineConfig, platform: PlatformConfig) -> Iterator[Problem]:
    existing = platform.network.existing
    if not (existing or platform.cluster.existing):
        if machine.chosen_subnets:
            fix = (
                "write private or public, and use zones to choose among those subnets. Subnet ids need"
                " network.existing"
            )
            yield Problem(
                _HERE, "you can't give subnet ids, because eksmith creates this VPC and its subnets", fix
            )
    elif machine.is_public and not (existing and existing.public_subnets):
        fix = "list them under network.existing.public_subnets, or give their ids here"
        yield Problem(
            _HERE,
            "these nodes ask for public subnets, and eksmith doesn't know those of the existing VPC",
            fix,
        )
    elif machine.is_public and existing:
        for at, zone in placed(getattr(machine, "zones", []), "zones"):
            if zone not in existing.public_subnets:
                fix = "add that zone's subnet to network.existing.public_subnets, or remove this zone"
                yield Problem(at, f"there is no public subnet in {zone}", fix)


@rule(
    "public-nodes-not-peered",
    "warning",
    "Nodes that need a peered VPC should be in private subnets, because public subnets have no route to it.",
    later="their pods' connections to the peered VPC would time out",
)
def not_peered(machine: MachineConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if machine.is_public and platform.network.peering:
        fix = "use private subnets. If these nodes don't need the peered VPC, suppress this warning"
        yield Problem(
            _HERE,
            "these nodes are in public subnets, which have no route to the VPCs in network.peering",
            fix,
        )


@rule(
    "security-group-quota",
    "warning",
    f"A node should have at most {_GROUPS_AN_INTERFACE} security groups, counting eksmith's. That is"
    " AWS's default quota.",
    later="EC2 would answer SecurityGroupsPerInterfaceLimitExceeded",
)
def group_quota(machine: MachineConfig, platform: PlatformConfig) -> Iterator[Problem]:
    own = (1 if platform.cluster.existing else 2) + bool(machine.ssh and machine.ssh.opens_port)
    if (count := own + len(set(machine.security_groups))) > _GROUPS_AN_INTERFACE:
        message = (
            f"each node would have {count} security groups, counting {own} from eksmith, and AWS's default"
            f" quota is {_GROUPS_AN_INTERFACE}"
        )
        yield Problem(
            ("security_groups",),
            message,
            "list fewer security groups, or have AWS raise the quota and suppress this warning",
        )
