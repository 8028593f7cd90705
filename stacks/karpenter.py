"""Karpenter's controller."""

from functools import partial

from constructs import Construct

from constructs_lib.cluster.node_role import NodeRole
from constructs_lib.cluster.release_guard import guard_releases
from constructs_lib.config import PlatformConfig
from constructs_lib.karpenter.controller import Karpenter
from constructs_lib.karpenter.in_use import keep_while_objects_remain
from constructs_lib.node_kinds import NodeKind
from constructs_lib.rules.addons.pod_limits import with_reserved_interfaces
from constructs_lib.state.in_use import KARPENTER_IN_USE
from constructs_lib.terraform.dependencies import Dependency
from stacks.base import PlatformStack
from stacks.group_roles import passable_arns
from stacks.typed_outputs import Outputs


class KarpenterOutputs(Outputs):
    version: str = ""
    """Karpenter's version. Empty if eksmith doesn't install Karpenter."""
    controller_role_arn: str = ""
    """The ARN of the controller's IAM role. Empty if eksmith doesn't install Karpenter."""
    interruption_queue_name: str = ""
    """The name of the SQS queue for interruption events. Empty if eksmith doesn't install Karpenter."""


class KarpenterStack(PlatformStack[KarpenterOutputs]):
    """The `karpenter` stack, with Karpenter's controller.

    Attributes:
        karpenter: The `Karpenter`, or None if eksmith doesn't install it.
        node_roles: With `cluster.existing`, the `NodeRole` of Karpenter's nodes, by kind. Otherwise the
            `cluster` stack has it.
    """

    def __init__(self, scope: Construct, config: PlatformConfig) -> None:
        super().__init__(scope, config, "karpenter")
        self._add_cluster_providers()
        self.karpenter: Karpenter | None = None
        keep = partial(
            keep_while_objects_remain,
            self,
            cluster_name=config.name,
            region=config.region,
            identity=self.identity,
        )
        self.node_roles: dict[NodeKind, NodeRole] = {}
        joining: list[Dependency] = []
        if config.cluster.existing:
            from stacks.existing.node_roles import add_node_role

            role, joining = add_node_role(self, "karpenter", is_used=config.karpenter.is_installed)
            self.node_roles = {"karpenter": role} if role else {}
        if not config.karpenter.is_installed:
            if not config.karpenter.enabled:
                KARPENTER_IN_USE.refuse_while_present(self, config.name)
            keep(None)
            self.export()
            return
        own = self.node_roles.get("karpenter")
        self.karpenter = Karpenter(
            self,
            "karpenter",
            cluster=self.cluster_ref,
            node_role_arn=own.arn if own else self.read_key("cluster", "node_role_arns", "karpenter"),
            class_role_arns=passable_arns(self),
            config=with_reserved_interfaces(config),
            isolated=config.network.nat == "none",
            disk_kms_key=config.nodes.disk_kms_key,
            keep_crds=config.cluster.has_auto_mode,
            permissions_boundary=config.aws.permissions_boundary,
            depends_on=[guard_releases(self, self.cluster_ref, self.identity), *joining],
        )
        if config.cluster.auto_mode and not config.cluster.has_auto_mode:
            # Helm would refuse to install over any CRD that Auto Mode left when it was turned off.
            self.karpenter.crds.take_ownership = True
        keep(self.karpenter.release)
        self.export(
            version=config.karpenter.version,
            controller_role_arn=self.karpenter.role.arn,
            interruption_queue_name=self.karpenter.interruptions.queue.name,
        )
