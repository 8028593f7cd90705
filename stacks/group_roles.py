"""The roles of the node groups and classes that have their own.

Each is in the stack of its nodes. In an earlier one, a deploy would remove it while they still run.
"""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, cast

from cdktf_cdktf_provider_aws.data_aws_ssm_parameters_by_path import DataAwsSsmParametersByPath
from cdktf_cdktf_provider_aws.iam_role_policy import IamRolePolicy
from cdktf_cdktf_provider_aws.ssm_parameter import SsmParameter

import constructs_lib  # Its names load on first use, and few platforms use these.
from constructs_lib.config import MachineConfig
from constructs_lib.names import class_role_parameter, fit, group_role_name
from constructs_lib.node_kinds import kind_of
from constructs_lib.terraform.conditions import must_hold, refuse_unless
from stacks.base import PlatformStack

if TYPE_CHECKING:
    from constructs_lib.nodes.group_role import GroupRole


def add_group_roles(stack: PlatformStack, machines: Mapping[str, MachineConfig]) -> dict[str, "GroupRole"]:
    """By the name of the group or class. Those that name one existing role share it."""
    config, roles = stack.config, {}
    by_role: dict[str, GroupRole] = {}
    for name, machine in sorted(machines.items()):
        if not machine.has_own_role:
            continue
        role_name = group_role_name(config.resource_prefix, name, machine)
        if role_name not in by_role:
            by_role[role_name] = constructs_lib.GroupRole(
                stack,
                f"role_existing_{role_name}" if machine.role else f"role_{kind_of(machine).name}_{name}",
                cluster=stack.cluster_ref,
                name=name,
                config=machine,
                policies=config.nodes.policies,
                ssm=config.access.ssm,
                access_entry=config.cluster.existing or config.auth.mode != "config_map",
                permissions_boundary=config.aws.permissions_boundary,
            )
            if config.cluster.existing:
                _require_access_entries(stack, by_role[role_name])
                if machine.role and config.access.ssm.enabled:
                    _name_agent_policy_after_stack(stack, by_role[role_name])
        roles[name] = by_role[role_name]
    return roles


def _name_agent_policy_after_stack(stack: PlatformStack, role: "GroupRole") -> None:
    """If the owner's nodes have the role too, so does the `ssm` stack's policy, which must outlast this one."""
    policy = cast(IamRolePolicy, role.node.find_child("ssm"))
    policy.name = fit(f"{stack.config.resource_prefix}-{stack.kind}-ssm", 128)


def _require_access_entries(stack: PlatformStack, role: "GroupRole") -> None:
    from stacks.existing.lookups import live_cluster

    if role.entry:
        mode = f"{live_cluster(stack, stack.config)}.access_config[0].authentication_mode"
        message = (
            f"Nodes with the role {role.name} need an access entry, and this cluster uses only aws-auth."
            " Change its authentication mode to API_AND_CONFIG_MAP, or use the shared node role, and put"
            " the policies in nodes.policies."
        )
        condition = {"condition": f'${{{mode} != "CONFIG_MAP"}}', "error_message": message}
        role.entry.entry.add_override("lifecycle.precondition", [condition])


def role_arn(stack: PlatformStack, name: str, machine: MachineConfig, *, path: str = "") -> str:
    """For a stack that deploys before the role exists."""
    cluster, role = stack.cluster_ref, group_role_name(stack.config.resource_prefix, name, machine)
    return f"arn:{cluster.partition}:iam::{cluster.account_id}:role/{path}{role}"


def passable_arns(stack: PlatformStack) -> list[str]:
    """What Karpenter's controller may give to the nodes of classes. An existing role may have any path."""
    classes = stack.config.karpenter.classes
    by_role = {
        (group_role_name(stack.config.resource_prefix, name, each), path): role_arn(
            stack, name, each, path=path
        )
        for name, each in classes.items()
        if each.has_own_role
        for path in (("", "*/") if each.role else ("",))
    }
    return [by_role[key] for key in sorted(by_role)]


def mark_class_role(stack: PlatformStack, name: str, role: "GroupRole") -> SsmParameter:
    """The class depends on it, so it is there for as long as the class has nodes with this role."""
    return SsmParameter(
        stack,
        f"class_{name}_role_in_use",
        name=class_role_parameter(stack.config.name, name, role.name),
        description="Present while a node class has a role of its own",
        type="String",
        insecure_value=role.name,
    )


def keep_class_roles(stack: PlatformStack, roles: Mapping[str, "GroupRole"]) -> None:
    """Karpenter replaces a changed class's nodes after the deploy, by when their old role would be gone."""
    config = stack.config
    kept = [class_role_parameter(config.name, name, role.name) for name, role in sorted(roles.items())]
    class_of = 'split(".", basename(mark))[0]'
    leaving = (
        f'[for mark in self.names : {class_of} if endswith(mark, ".role")'
        f" && contains({json.dumps(sorted(config.karpenter.classes))}, {class_of})"
        f" && !contains({json.dumps(kept)}, mark)]"
    )
    message = (
        f'The node class ${{join(", ", {leaving})}} would lose its role while its nodes still use it.'
        " If you changed `role`, change it back. If you removed the last policy, set `own_role: true` to keep the role."
        " To move the nodes to another role, rename the node class."
    )
    marks = cast(DataAwsSsmParametersByPath, stack.node.find_child("karpenter_in_use"))
    marks.lifecycle = refuse_unless(must_hold(f"length({leaving}) == 0", message))
