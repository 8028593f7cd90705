"""Node groups and Fargate profiles, then what has to run on them."""

from collections.abc import Mapping
from typing import Any

from cdktf import ITerraformDependable
from constructs import Construct

import constructs_lib  # Its names load on first use, and few platforms use these.
from constructs_lib.catalog import addon_entry, comes_with_apps
from constructs_lib.catalog.cluster_autoscaler import kept_off_windows
from constructs_lib.catalog.roles import with_default_role
from constructs_lib.cluster.addon import Addon
from constructs_lib.cluster.node_role import NodeRole
from constructs_lib.cluster.release_guard import guard_releases
from constructs_lib.config import PlatformConfig
from constructs_lib.names import GROUP_TAG
from constructs_lib.node_kinds import MANAGED, SELF_MANAGED, NodeKind, kind_of
from constructs_lib.nodes.disk_key import grant_disk_key
from constructs_lib.nodes.managed import ManagedNodeGroup
from constructs_lib.rules.addons.pod_limits import with_pod_limit
from constructs_lib.terraform.dependencies import Dependency
from constructs_lib.terraform.text import literal_map
from stacks.addons import add_addons, has_role_from_program
from stacks.base import PlatformStack
from stacks.group_roles import add_group_roles
from stacks.node_subnets import node_subnets
from stacks.typed_outputs import Outputs


class NodesOutputs(Outputs):
    node_group_names: Mapping[str, str] = {}
    """Each managed node group's full name in EKS, by its name in `node_groups`."""
    auto_scaling_group_names: Mapping[str, str] = {}
    """Each self-managed node group's Auto Scaling group, by its name in `node_groups`."""
    launch_template_ids: Mapping[str, str] = {}
    """Each node group's launch template id, by its name in `node_groups`."""
    fargate_profile_arns: Mapping[str, str] = {}
    """Each Fargate profile's ARN, by name."""
    cluster_autoscaler_role_arn: str = ""
    """The ARN of Cluster Autoscaler's IAM role. Empty if `cluster_autoscaler` is off."""


class NodesStack(PlatformStack[NodesOutputs]):
    """The `nodes` stack, with node groups, Fargate profiles and the add-ons that need nodes.

    Attributes:
        managed_groups: Each `ManagedNodeGroup`, by name.
        self_managed_groups: Each `SelfManagedNodeGroup`, by name.
        fargate_profiles: Each `FargateProfile`, by name.
        addons: Each `Addon` that is installed after nodes, by name.
        cluster_autoscaler: The `ClusterAutoscaler`, or None.
        node_roles: With `cluster.existing`, each `NodeRole` by kind. Otherwise the `cluster` stack has them.
    """

    def __init__(self, scope: Construct, config: PlatformConfig) -> None:
        super().__init__(scope, config, "nodes")
        self._add_cluster_providers()
        self.managed_groups: dict[str, ManagedNodeGroup] = {}
        self.self_managed_groups: dict[str, constructs_lib.SelfManagedNodeGroup] = {}
        self.node_roles: dict[NodeKind, NodeRole] = {}
        self._add_groups()
        self.fargate_profiles = {
            name: constructs_lib.FargateProfile(
                self,
                f"fargate_{name}",
                cluster=self.cluster_ref,
                name=name,
                config=profile,
                pod_execution_role_arn=self.read_key("cluster", "node_role_arns", "fargate"),
                subnet_ids=self.private_subnets(profile.zones),
            )
            for name, profile in sorted(config.fargate_profiles.items())
        }
        capacity: list[ITerraformDependable] = [
            *(group.node_group for group in self.managed_groups.values()),
            *(group.auto_scaling_group for group in self.self_managed_groups.values()),
            *(profile.profile for profile in self.fargate_profiles.values()),
        ]
        self.addons: dict[str, Addon] = {}
        self._add_addons(capacity)
        self.cluster_autoscaler: constructs_lib.ClusterAutoscaler | None = None
        if config.cluster_autoscaler.enabled:
            dns = [self.addons["coredns"].addon] if "coredns" in self.addons else []
            self.cluster_autoscaler = constructs_lib.ClusterAutoscaler(
                self,
                "cluster_autoscaler",
                cluster=self.cluster_ref,
                config=kept_off_windows(config),
                permissions_boundary=config.aws.permissions_boundary,
                depends_on=[guard_releases(self, self.cluster_ref, self.identity), *capacity, *dns],
            )
        self._export()

    def prepare_stack(self) -> None:
        """CDKTF calls this at synth. An add-on loses its default role if the program gave it another."""
        for name, addon in self.addons.items():
            is_default = addon.role and not self.config.enabled_addons[name].role
            if is_default and has_role_from_program(self, name, addon):
                addon._remove_role()
        super().prepare_stack()

    def _add_addons(self, capacity: list[ITerraformDependable]) -> None:
        names = [name for name in self.config.enabled_addons if not addon_entry(name).before_nodes]
        early = [name for name in names if not comes_with_apps(self.config, name)]
        self.addons = add_addons(self, early, capacity)

    def _leave_addons_to_apps(self) -> None:
        """Code may have added the controller or the chart that an add-on needs."""
        for name in [name for name in self.addons if comes_with_apps(self.config, name)]:
            self.node.try_remove_child(self.addons.pop(name).node.id)

    def _remove_needless_roles(self) -> None:
        """A service account can have only one Pod Identity association, and code may have given it another."""
        for name, addon in self.addons.items():
            if with_default_role(self.config, name).role is None:
                addon._remove_role()

    def _add_groups(self) -> None:
        config, key = self.config, self.config.nodes.disk_kms_key
        grants = [grant_disk_key(self, "disk_key", cluster=self.cluster_ref, key_arn=key)] if key else []
        joining = self._add_roles() if config.cluster.existing else {}
        self._own_roles = add_group_roles(self, config.node_groups)
        for name, group in sorted(config.node_groups.items()):
            kind = kind_of(group).name
            own, (cluster, security_groups) = self.node_roles.get(kind), self._node_network()
            shared: dict[str, Any] = {
                "cluster": cluster,
                "name": name,
                "config": with_pod_limit(config, group),
                "subnet_ids": node_subnets(self, group),
                "role": self._own_roles.get(name),
                "vpc_id": self.read("vpc", "vpc_id"),
                "security_group_ids": security_groups,
                "ssh": config.access.ssh,
                "tags": config.tags,
                "disk_kms_key": key,
                "autoscaled": config.cluster_autoscaler.enabled,
                "depends_on": [*grants, *joining.get(kind, ())],
            }
            if group.type == "managed":
                role = own.arn if own else self.read_key("cluster", "node_role_arns", kind)
                self.managed_groups[name] = ManagedNodeGroup(
                    self, f"group_{name}", node_role_arn=role, **shared
                )
                if config.cluster.existing and group.role:
                    # The lookups of the owner's node groups leave out those with this tag.
                    self.managed_groups[name].node_group.tags = literal_map(group.tags | {GROUP_TAG: name})
            else:
                profile = (
                    own.instance_profile_name
                    if own
                    else self.read_key("cluster", "node_instance_profiles", kind)
                )
                self.self_managed_groups[name] = constructs_lib.SelfManagedNodeGroup(
                    self, f"group_{name}", instance_profile=profile, **shared
                )

    def _add_roles(self) -> dict[NodeKind, list[Dependency]]:
        """Returns what each kind of node group must depend on."""
        from stacks.existing.node_roles import add_node_role

        used, joining = {kind_of(group) for group in self.config.node_groups.values()}, {}
        for kind in (MANAGED, SELF_MANAGED):
            role, joining[kind.name] = add_node_role(self, kind.name, is_used=kind in used)
            if role:
                self.node_roles[kind.name] = role
        return joining

    def _export(self) -> None:
        managed, own = self.managed_groups, self.self_managed_groups
        self.export(
            node_group_names={name: group.node_group.node_group_name for name, group in managed.items()},
            auto_scaling_group_names={name: group.auto_scaling_group.name for name, group in own.items()},
            launch_template_ids={name: group.launch_template.id for name, group in (managed | own).items()},
            fargate_profile_arns={name: each.profile.arn for name, each in self.fargate_profiles.items()},
            cluster_autoscaler_role_arn=self.cluster_autoscaler.role.arn if self.cluster_autoscaler else "",
        )
