"""Karpenter's EC2NodeClasses and NodePools."""

from collections.abc import Mapping, Sequence

from constructs import Construct

from constructs_lib.cluster.release_guard import guard_releases
from constructs_lib.config import NodeClassConfig, PlatformConfig
from constructs_lib.karpenter.node_class import NodeClass
from constructs_lib.karpenter.node_pool import NodePool
from constructs_lib.karpenter.restoration import restore_objects
from constructs_lib.names import node_role_name
from constructs_lib.rules.addons.pod_limits import with_pod_limit, without_xen
from constructs_lib.state.in_use import KARPENTER_IN_USE
from constructs_lib.terraform.dependencies import Dependency
from stacks.base import PlatformStack
from stacks.group_roles import add_group_roles, keep_class_roles, mark_class_role
from stacks.node_subnets import node_subnets
from stacks.typed_outputs import Outputs


class NodeClassesOutputs(Outputs):
    node_class_releases: Mapping[str, str] = {}
    """The name of each EC2NodeClass's Helm release, by the node class's name."""
    node_pool_releases: Mapping[str, str] = {}
    """The name of each NodePool's Helm release, by the node pool's name."""


class NodeClassesStack(PlatformStack[NodeClassesOutputs]):
    """The `node-classes` stack, with Karpenter's EC2NodeClasses and NodePools.

    Attributes:
        node_classes: Each `NodeClass`, by name.
        node_pools: Each `NodePool`, by name.
    """

    def __init__(self, scope: Construct, config: PlatformConfig) -> None:
        super().__init__(scope, config, "node-classes")
        self._add_cluster_providers()
        classes = config.karpenter.classes
        first = (
            [
                guard_releases(
                    self, self.cluster_ref, self.identity, after=[KARPENTER_IN_USE.create(self, config.name)]
                )
            ]
            if classes
            else []
        )
        self._own_roles = add_group_roles(self, classes)
        self.node_classes = {
            name: self._node_class(name, node_class, first) for name, node_class in classes.items()
        }
        self.node_pools = {
            name: NodePool(
                self,
                f"pool_{name}",
                name=name,
                node_class=self.node_classes[pool.node_class],
                config=without_xen(config, pool),
            )
            for name, pool in config.karpenter.pools.items()
        }
        if classes:
            restore_objects(
                self,
                [*self.node_classes.values(), *self.node_pools.values()],
                cluster_name=config.name,
                region=config.region,
                identity=self.identity,
                plan_role=config.ci.plan_role,
            )
            keep_class_roles(self, self._own_roles)
        self.export(
            node_class_releases={name: each.release.name for name, each in self.node_classes.items()},
            node_pool_releases={name: each.release.name for name, each in self.node_pools.items()},
        )

    def _node_class(self, name: str, config: NodeClassConfig, after: Sequence[Dependency]) -> NodeClass:
        platform, theirs = self.config, self.config.karpenter.existing
        if platform.cluster.existing:
            ours = node_role_name(platform.resource_prefix, "karpenter")
            profile = (theirs and theirs.instance_profile) or ours
        else:
            profile = self.read_key("cluster", "node_instance_profiles", "karpenter")
        cluster, security_groups = self._node_network()
        if role := self._own_roles.get(name):
            after = [*after, mark_class_role(self, name, role)]
        node_class = NodeClass(
            self,
            f"class_{name}",
            cluster=cluster,
            name=name,
            config=with_pod_limit(platform, config),
            instance_profile=profile,
            subnet_ids=node_subnets(self, config),
            role=role,
            vpc_id=self.read("vpc", "vpc_id"),
            security_group_ids=security_groups,
            ssh=platform.access.ssh,
            tags=platform.tags,
            disk_kms_key=platform.nodes.disk_kms_key,
            depends_on=after,
        )
        if theirs and theirs.node_role and not role:
            # The owner's controller may pass only this role, and makes the profile itself.
            del node_class.manifest["spec"]["instanceProfile"]
            node_class.manifest["spec"]["role"] = theirs.node_role
        return node_class
