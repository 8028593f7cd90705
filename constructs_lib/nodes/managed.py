"""An EKS managed node group."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from cdktf import Token
from cdktf_cdktf_provider_aws.data_aws_ssm_parameter import DataAwsSsmParameter
from cdktf_cdktf_provider_aws.eks_node_group import (
    EksNodeGroup,
    EksNodeGroupLaunchTemplate,
    EksNodeGroupScalingConfig,
    EksNodeGroupTaint,
    EksNodeGroupTimeouts,
    EksNodeGroupUpdateConfig,
)
from constructs import Construct

from constructs_lib.catalog.cluster_autoscaler import windows_tags
from constructs_lib.cluster.ref import ClusterRef
from constructs_lib.config.access import SshConfig
from constructs_lib.config.nodes import NodeGroupConfig, sorted_taints
from constructs_lib.names import fit
from constructs_lib.network.subnet_choice import Subnets, subnets_in_zones
from constructs_lib.node_os import os_of
from constructs_lib.node_os.machines import ami_hardware_of
from constructs_lib.nodes.launch_template import node_launch_template
from constructs_lib.nodes.machine import MachineConstruct
from constructs_lib.nodes.repair import repair_settings
from constructs_lib.nodes.sizing import group_lifecycle, warn_of_ignored_size
from constructs_lib.terraform.dependencies import Dependency, dependables
from constructs_lib.terraform.ids import require_known
from constructs_lib.terraform.text import literal_map

if TYPE_CHECKING:
    from constructs_lib.nodes.group_role import GroupRole

_SIZE = "scaling_config[0].desired_size"
_PROVIDER_MINUTES = 60
# EKS gives new nodes 15 minutes to join and a node 15 to drain, then waits one more. Source: the EKS user
# guide, "Understand each phase of node updates". The rest is room for replacements to start.
_LAUNCH_MINUTES, _DRAIN_MINUTES = 20, 20
_MOST_AT_ONCE = 100


class ManagedNodeGroup(MachineConstruct):
    """An EKS managed node group with its launch template.

    When a change replaces the node group, the new one is created before the old one is deleted.

    Args:
        name: The start of the node group's name. Terraform adds a suffix.
        node_role_arn: The ARN of a `NodeRole` of the kind `managed`.
        config: The settings of one item of `node_groups`.
        autoscaled: Whether to add the tags that Cluster Autoscaler needs to scale a Windows node group up from
            zero. A Linux node group needs none.

    Attributes:
        node_group: The `aws_eks_node_group`.
        launch_template: The `aws_launch_template`.
    """

    def __init__(
        self,
        scope: Construct,
        id: str,
        *,
        cluster: ClusterRef,
        name: str,
        node_role_arn: str,
        subnet_ids: Subnets,
        config: NodeGroupConfig | None = None,
        security_group_ids: Sequence[str] = (),
        ssh: SshConfig | None = None,
        tags: Mapping[str, str] | None = None,
        disk_kms_key: str | None = None,
        role: "GroupRole | None" = None,
        vpc_id: str | None = None,
        autoscaled: bool = False,
        depends_on: Sequence[Dependency] = (),
    ) -> None:
        super().__init__(scope, id)
        after = dependables(self, depends_on)
        config, ssh = config or NodeGroupConfig(), ssh or SshConfig()
        at = ("node_groups", require_known(name, "a node group's name"))
        self._check_machine(config, at, ssh)
        if config.type != "managed":
            raise ValueError(f"node_groups.{name}.type is {config.type}: use SelfManagedNodeGroup")
        subnets, zone_checks = subnets_in_zones(self, config.chosen_subnets or subnet_ids, config.zones, at)
        after += self._use_role(role, cluster, name, config)
        security_group_ids = self._security_groups(security_group_ids, cluster, config, at, vpc_id)
        ssh = config.ssh_settings(ssh)
        self.launch_template = node_launch_template(
            self,
            cluster=cluster,
            name=name,
            config=config,
            security_group_ids=security_group_ids,
            ssh=ssh,
            tags=tags or {},
            disk_kms_key=disk_kms_key,
        )
        system, hardware = os_of(config), ami_hardware_of(config)
        version, release = config.version or cluster.version, None
        if config.ami_version == "latest":
            parameter = system.newest_release_parameter(hardware, version)
            release = DataAwsSsmParameter(self, "release", name=parameter).insecure_value
        by_share = config.max_unavailable_percentage
        self.node_group = EksNodeGroup(
            self,
            "Default",
            cluster_name=cluster.id,
            node_group_name_prefix=fit(name, 36) + "-",
            node_role_arn=self.role.arn if self.role else node_role_arn,
            subnet_ids=subnets,
            # Left out, the old type would stay, and a group on EKS's AMI can't be updated to a custom one.
            ami_type="CUSTOM" if config.joins_by_itself else system.ami_type(hardware),
            # With an AMI in the template, EKS refuses a version.
            version=None if config.joins_by_itself else version,
            release_version=release,
            # A Capacity Block's type is in the template, and EKS refuses it in both places.
            instance_types=None if config.uses_capacity_block else config.instance_types,
            capacity_type="CAPACITY_BLOCK" if config.uses_capacity_block else config.capacity_type.upper(),
            node_repair_config=repair_settings(config.repair),
            launch_template=EksNodeGroupLaunchTemplate(
                id=self.launch_template.id, version=Token.as_string(self.launch_template.latest_version)
            ),
            scaling_config=EksNodeGroupScalingConfig(
                min_size=config.min_size, desired_size=config.initial_size, max_size=config.largest_size
            ),
            update_config=EksNodeGroupUpdateConfig(
                max_unavailable=None if by_share else config.max_unavailable or 1,
                max_unavailable_percentage=by_share,
            ),
            labels=literal_map(config.labels) or None,
            taint=[
                EksNodeGroupTaint(key=taint.key, value=taint.value or None, effect=_eks_effect(taint.effect))
                for taint in sorted_taints(config.taints)
            ],
            tags=literal_map(config.tags) or None,
            depends_on=[*zone_checks, *after],
            timeouts=_timeouts(config),
            lifecycle=group_lifecycle(name, config, _SIZE),
        )
        warn_of_ignored_size(self, name, config, self.node_group, _SIZE)
        if autoscaled and config.is_windows:
            self._tag_auto_scaling_group(windows_tags(config))

    def _tag_auto_scaling_group(self, tags: Mapping[str, str]) -> None:
        """EKS creates it, and doesn't copy the node group's tags to it."""
        from cdktf_cdktf_provider_aws.autoscaling_group_tag import (
            AutoscalingGroupTagA,
            AutoscalingGroupTagTag,
        )

        name = self.node_group.get_string_attribute("resources[0].autoscaling_groups[0].name")
        for key, value in tags.items():
            AutoscalingGroupTagA(
                self,
                f"autoscaler_{key.rpartition('/')[2]}",
                autoscaling_group_name=name,
                tag=AutoscalingGroupTagTag(key=key, value=value, propagate_at_launch=False),
            )


def _timeouts(config: NodeGroupConfig) -> EksNodeGroupTimeouts | None:
    """Long enough for the slowest roll of the full group that EKS would still finish."""
    by_share = config.largest_size * (config.max_unavailable_percentage or 0) // 100
    at_once = min(max(config.max_unavailable or by_share, 1), _MOST_AT_ONCE)
    minutes = _LAUNCH_MINUTES + _DRAIN_MINUTES * math.ceil(config.largest_size / at_once)
    return EksNodeGroupTimeouts(update=f"{minutes}m") if minutes > _PROVIDER_MINUTES else None


def _eks_effect(effect: str) -> str:
    """NoSchedule is NO_SCHEDULE to the EKS API."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", effect).upper()
