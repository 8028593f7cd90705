"""Builds the stacks of one configuration, with shortcuts to their constructs."""

from typing import TYPE_CHECKING, Any, TypeVar

from cdktf import App
from cdktf_cdktf_provider_aws.eks_cluster import EksCluster
from cdktf_cdktf_provider_aws.iam_openid_connect_provider import IamOpenidConnectProvider
from cdktf_cdktf_provider_aws.vpc_security_group_ingress_rule import VpcSecurityGroupIngressRule
from constructs import Construct

import constructs_lib  # Its names load on first use, and few platforms use some of these.
from constructs_lib.catalog.app_controllers import describe, target_of
from constructs_lib.catalog.endpoints import required_endpoints
from constructs_lib.config import (
    Finding,
    HelmChartConfig,
    IngressRuleConfig,
    ManifestConfig,
    NamespaceConfig,
    PlatformConfig,
    RoleMapping,
    WorkloadRoleConfig,
)
from constructs_lib.config.base import Model
from constructs_lib.config.controllers import ControllerConfig
from constructs_lib.node_kinds import EC2_KINDS
from constructs_lib.rules import require_valid
from constructs_lib.stack_registry import built_in_stacks
from constructs_lib.state.in_use import APPS_IN_USE
from constructs_lib.terraform.base import show_warning, warnings_already_given
from constructs_lib.terraform.dependencies import follow
from constructs_lib.terraform.role import Role
from stacks.auth import AuthStack
from stacks.base import Own, PlatformStack
from stacks.cluster import ClusterStack
from stacks.eice import EiceStack
from stacks.karpenter import KarpenterStack
from stacks.local_state import warn_of_local_state
from stacks.node_classes import NodeClassesStack
from stacks.nodes import NodesStack
from stacks.order import After, class_of, stacks_of
from stacks.ssm import SsmStack
from stacks.vpc import VpcStack

if TYPE_CHECKING:
    from stacks.apps import AppsStack

Section = TypeVar("Section", bound=Model)


class Platform:
    """Adds the built-in stacks of one configuration to a CDKTF app.

    The constructor and the `add_` methods run the rules. They raise `ConfigError` for an error, and print
    warnings to stderr. With `cluster.existing`, the attributes for what eksmith didn't build, such as
    `eks_cluster`, don't exist.

    Args:
        app: The CDKTF app.
        config: The platform's configuration.

    Attributes:
        vpc, cluster, ssm, eice, auth, nodes, karpenter, node_classes: The built-in stacks.
        apps: The `apps` stack. It exists only if the configuration needs it, or an `add_` method has added to
            it.
        config: The configuration, including what the `add_` methods added.
        warnings: The warnings that the rules found.
    """

    vpc: VpcStack
    cluster: ClusterStack
    ssm: SsmStack
    eice: EiceStack
    auth: AuthStack
    nodes: NodesStack
    karpenter: KarpenterStack
    node_classes: NodeClassesStack
    apps: "AppsStack"

    def __init__(self, app: Construct, config: PlatformConfig) -> None:
        self._app, self._stacks = app, stacks_of(app, config)
        self.config = config
        self.warnings: list[Finding] = require_valid(config)
        with warnings_already_given():
            for kind, stack in built_in_stacks(config).items():
                setattr(self, kind.replace("-", "_"), class_of(stack)(app, config))
        if config.overrides:
            from stacks.overrides import require_valid_overrides

            require_valid_overrides(self.stacks)
        for warning in self.warnings:
            show_warning(self.vpc, str(warning))
        if config.state:
            warn_of_local_state(App.of(app))

    @property
    def stacks(self) -> list[PlatformStack]:
        """Every stack, including your own, in an order in which they can be deployed."""
        return list(
            ({kind: self._stacks[kind] for kind in built_in_stacks(self.config)} | self._stacks).values()
        )

    @property
    def network(self) -> "constructs_lib.Network | constructs_lib.ExistingNetwork":
        """The `Network`, or the `ExistingNetwork`."""
        return self.vpc.network

    @property
    def eks_cluster(self) -> EksCluster:
        """The `aws_eks_cluster`."""
        return self.cluster.cluster.cluster

    @property
    def cluster_role(self) -> Role:
        """The control plane's `Role`."""
        return self.cluster.cluster.role

    @property
    def oidc_provider(self) -> IamOpenidConnectProvider:
        """The cluster's `aws_iam_openid_connect_provider`."""
        return self.cluster.cluster.oidc_provider

    @property
    def node_security_group(self) -> "constructs_lib.NodeSecurityGroup":
        """The `NodeSecurityGroup` that every node group and node class uses."""
        return self.cluster.node_security_group

    @property
    def node_roles(self) -> "dict[str, constructs_lib.NodeRole]":
        """Each shared `NodeRole`, by kind: `managed`, `self-managed`, `karpenter` and `fargate`."""
        roles = self.cluster.node_roles | self.nodes.node_roles | self.karpenter.node_roles
        return {str(kind): role for kind, role in roles.items()}

    @property
    def workload_roles(self) -> "dict[str, constructs_lib.WorkloadRole]":
        """Each `WorkloadRole`, by name."""
        return dict(self.cluster.workload_roles)

    @property
    def addons(self) -> "dict[str, constructs_lib.Addon]":
        """Each `Addon` of the key `addons`, by name, whichever stack it is in."""
        return self.cluster.addons | self.nodes.addons | (self.apps.addons if self.config.has_apps else {})

    @property
    def managed_groups(self) -> "dict[str, constructs_lib.ManagedNodeGroup]":
        """Each `ManagedNodeGroup`, by name."""
        return dict(self.nodes.managed_groups)

    @property
    def self_managed_groups(self) -> "dict[str, constructs_lib.SelfManagedNodeGroup]":
        """Each `SelfManagedNodeGroup`, by name."""
        return dict(self.nodes.self_managed_groups)

    @property
    def fargate_profiles(self) -> "dict[str, constructs_lib.FargateProfile]":
        """Each `FargateProfile`, by name."""
        return dict(self.nodes.fargate_profiles)

    @property
    def node_pools(self) -> "dict[str, constructs_lib.NodePool]":
        """Each `NodePool`, by name."""
        return dict(self.node_classes.node_pools)

    def add_stack(
        self, name: str, *, after: After | None = None, outputs: type[Own] | None = None
    ) -> PlatformStack[Own]:
        """Adds your own stack, `<platform>-<name>`. `after` and `outputs` are as for `PlatformStack`."""
        return PlatformStack(self._app, self.config, name, after=after, outputs=outputs)

    @warnings_already_given()
    def add_workload_role(self, name: str, config: WorkloadRoleConfig) -> "constructs_lib.WorkloadRole":
        """Adds an IAM role for pods, as `workload_roles.<name>` does."""
        roles = _with_new(self.config.workload_roles, name, config, at="workload_roles")
        if config.create_service_account:
            self._change_apps("workload_roles", roles)
        else:
            self._accept(_changed(self.config, workload_roles=roles))
        return self.cluster._add_workload_role(name, self.config.workload_roles[name])

    def add_node_policy(self, policy: str) -> None:
        """Attaches a policy to the EC2 node roles, as `nodes.policies` does. Give an ARN or an AWS policy's name."""
        nodes = _changed(self.config.nodes, policies=[*self.config.nodes.policies, policy])
        self._accept(_changed(self.config, nodes=nodes))
        for kind, role in self.node_roles.items():
            if kind in EC2_KINDS:
                role.add_policy(nodes.policies[-1])
        for name, own in self.nodes._own_roles.items():
            if own.role:
                attachment = own.role.add_policy(nodes.policies[-1])
                if name in self.managed_groups:  # Other nodes wait for it through their instance profile.
                    follow(self.managed_groups[name], [attachment])
        for own in self.node_classes._own_roles.values():
            if own.role:
                own.role.add_policy(nodes.policies[-1])

    @warnings_already_given()
    def add_ingress_rule(self, name: str, config: IngressRuleConfig) -> list[VpcSecurityGroupIngressRule]:
        """Opens ports on the nodes, as `nodes.ingress.<name>` does. Returns one resource for each source."""
        rules = _with_new(self.config.nodes.ingress, name, config, at="nodes.ingress")
        nodes = _changed(self.config.nodes, ingress=rules)
        self._accept(_changed(self.config, nodes=nodes))
        return self.node_security_group.add_ingress_rule(name, nodes.ingress[name])

    @warnings_already_given()
    def add_role_mapping(self, mapping: RoleMapping) -> None:
        """Gives an IAM role access to the cluster, as an item of `auth.roles` does."""
        auth = _changed(self.config.auth, roles=[*self.config.auth.roles, mapping])
        self._accept(_changed(self.config, auth=auth))
        self.auth.auth.add_role_mapping(auth.roles[-1])

    def add_namespace(self, name: str, config: NamespaceConfig | None = None) -> "constructs_lib.Namespace":
        """Adds a namespace, as `namespaces.<name>` does. Call it before you add what goes in the namespace."""
        return self._add_to_apps("namespaces", name, config or NamespaceConfig()).namespaces[name]

    def add_chart(self, name: str, config: HelmChartConfig) -> "constructs_lib.HelmChart":
        """Adds a Helm chart, as `charts.<name>` does. Paths are relative to the working folder."""
        return self._add_to_apps("charts", name, config).charts[name]

    def add_manifest(self, name: str, config: ManifestConfig) -> "constructs_lib.Manifest":
        """Adds Kubernetes objects, as `manifests.<name>` does. Paths are relative to the working folder."""
        return self._add_to_apps("manifests", name, config).manifests[name]

    def add_controller(self, config: ControllerConfig) -> "constructs_lib.Controller":
        """Turns on a controller, as `controllers` does. The class of `config`, such as `EbsConfig`, chooses it."""
        key = describe(config, target_of(self.config)).key
        if not config.enabled:
            raise ValueError(
                f"controllers.{key}.enabled is false. Remove this call, or enable the controller"
            )
        if (present := getattr(self.config.controllers, key)) and present.enabled:
            raise ValueError(
                f"controllers.{key} is already on. Remove this call, or remove the key from the configuration"
            )
        controllers = _changed(self.config.controllers, **{key: config})
        network, needed = (
            self.config.network,
            required_endpoints(_changed(self.config, controllers=controllers)),
        )
        missing = sorted(needed.keys() - required_endpoints(self.config).keys() - set(network.endpoints))
        if missing and not network.existing:
            raise ValueError(
                f"controllers.{key} needs VPC endpoints, because there is no NAT gateway."
                f" Add {', '.join(missing)} to network.endpoints"
            )
        return self._change_apps("controllers", controllers).controllers[key]

    def _add_to_apps(self, key: str, name: str, section: Model) -> "AppsStack":
        return self._change_apps(key, _with_new(getattr(self.config, key), name, section, at=key))

    @warnings_already_given()
    def _change_apps(self, key: str, value: object) -> "AppsStack":
        had_apps = self.config.has_apps
        if not had_apps and "apps" in self._stacks:
            raise ValueError(
                f"eksmith needs a stack called apps for {key}, but one of your stacks has that name. Rename yours"
            )
        self._accept(_changed(self.config, **{key: value}))
        self.nodes._leave_addons_to_apps()
        if had_apps:
            self.apps._build()
        else:
            APPS_IN_USE.stop_refusing(self.vpc)
            self.apps = class_of(built_in_stacks(self.config)["apps"])(self._app, self.config)
        return self.apps

    def _accept(self, config: PlatformConfig) -> None:
        """Runs the rules on the whole, and changes nothing if they find an error."""
        warnings = require_valid(config)
        for warning in warnings:
            if warning not in self.warnings:
                show_warning(self.vpc, str(warning))
        self.config = config
        self.warnings = warnings
        for stack in self._stacks.values():
            stack.config = config
        self.nodes._remove_needless_roles()


def _changed(section: Section, **changes: Any) -> Section:
    """A copy that still knows its lines in the file. Unlike `model_copy`, this validates the changes."""
    written = {key: getattr(section, key) for key in section.model_fields_set}
    validated = type(section)(**(written | changes))
    return section.model_copy(update={key: getattr(validated, key) for key in changes})


def _with_new(named: dict[str, Section], name: str, section: Section, *, at: str) -> dict[str, Section]:
    if name in named:
        raise ValueError(f"{at} already has {name}: choose another name")
    return named | {name: section}
