"""A node group's or class's own role."""

from collections.abc import Iterator

from constructs_lib.config.findings import KeyPath, dotted
from constructs_lib.config.karpenter import NodeClassConfig
from constructs_lib.config.nodes import MachineConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.names import node_role_name
from constructs_lib.node_kinds import NODE_KINDS, eks_makes_entry, kind_of
from constructs_lib.node_os import os_of
from constructs_lib.rules.engine import Problem, rule
from constructs_lib.rules.iam.roles import machines_of, principal_arns

_ROLE_KEYS = ("role", "policies", "statements", "own_role")


def _role_key(machine: MachineConfig) -> KeyPath:
    """The key that gives these nodes their own role. For Windows nodes, that may be `os`."""
    return (next((key for key in _ROLE_KEYS if getattr(machine, key)), "os"),)


def _entry_needed(machine: MachineConfig) -> tuple[str, str, bool]:
    return kind_of(machine).name, os_of(machine).access_entry_type, eks_makes_entry(machine)


@rule(
    "node-role-twice",
    "error",
    "A node group or node class with an existing `role` can't also ask eksmith for a role or policies.",
    later="this key would be ignored, since eksmith doesn't change an existing role",
)
def existing_and_created(machine: MachineConfig) -> Iterator[Problem]:
    for key in _ROLE_KEYS[1:] if machine.role else ():
        if getattr(machine, key):
            fix = (
                "remove this key and attach the policies yourself, or remove `role` so that eksmith"
                " creates a role"
            )
            yield Problem(
                (key,),
                f"`{key}` is for an IAM role that eksmith creates, but `role` names an existing one",
                fix,
            )


@rule(
    "node-role-shared",
    "error",
    (
        "An existing IAM role for nodes can't be shared with another kind of node, or with a user of the cluster."
    ),
    later=(
        "EKS would refuse a second access entry for the role, or delete the shared one with the last"
        " managed node group"
    ),
)
def shared_roles(platform: PlatformConfig) -> Iterator[Problem]:
    taken = {arn.rpartition("/")[2]: dotted(at) for at, arn in principal_arns(platform) if ":role/" in arn}
    taken |= {node_role_name(platform.resource_prefix, kind): "eksmith" for kind in NODE_KINDS}
    first: dict[str, tuple[KeyPath, MachineConfig]] = {}
    for at, machine in machines_of(platform):
        if not machine.role:
            continue
        name = machine.role.rpartition("/")[2]
        other_at, other = first.setdefault(name, (at, machine))
        if name in taken:
            message = (
                f"{taken[name]} already gives this IAM role access to the cluster, and a role can have only"
                " one access entry"
            )
            yield Problem((*at, "role"), message, "use another role for these nodes, or remove this key")
        elif _entry_needed(other) != _entry_needed(machine):
            message = (
                f"{dotted(other_at)} uses this IAM role for another kind of node, and the two can't share"
                " an access entry"
            )
            yield Problem(
                (*at, "role"),
                message,
                "use separate IAM roles for managed, self-managed, Karpenter and Windows nodes",
            )


@rule(
    "node-role-aws-auth",
    "warning",
    (
        "Nodes with their own IAM role should have an access entry, which `auth.mode: config_map`"
        " doesn't allow."
    ),
    later="when you remove these nodes, their role would be removed from aws-auth before they are drained",
)
def only_aws_auth(machine: MachineConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if machine.has_own_role and platform.auth.mode == "config_map":
        fix = "set auth.mode: api_and_config_map, or drain these nodes before you remove them"
        yield Problem(
            _role_key(machine),
            "these nodes have their own IAM role, and in config_map mode only the aws-auth ConfigMap"
            " gives it access",
            fix,
        )


@rule(
    "node-role-not-passable",
    "warning",
    "With `karpenter.existing`, the controller needs iam:PassRole on a node class's own IAM role.",
    later="Karpenter would get UnauthorizedOperation for iam:PassRole, and launch no node",
)
def not_passable(node_class: NodeClassConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if node_class.has_own_role and platform.karpenter.existing:
        fix = "allow iam:PassRole on this role in the Karpenter controller's IAM policy, and suppress this warning"
        yield Problem(
            _role_key(node_class),
            "the existing Karpenter controller may lack iam:PassRole on this role",
            fix,
        )
