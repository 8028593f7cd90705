"""What runs on the cluster: controllers, then namespaces, then users' charts and manifests."""

from collections.abc import Mapping
from functools import cached_property

from cdktf import TerraformResource
from cdktf_cdktf_provider_helm.release import Release
from cdktf_cdktf_provider_kubernetes.secret_v1 import SecretV1
from constructs import Construct

import constructs_lib  # Its names load on first use, and few platforms use ServiceAccount.
from constructs_lib.apps.chart import HelmChart
from constructs_lib.apps.controller import Controller
from constructs_lib.apps.deleted_objects import recreate_deleted_objects, warn_plan_role
from constructs_lib.apps.manifest import Manifest
from constructs_lib.apps.namespace import Namespace
from constructs_lib.apps.teardown import teardown_steps
from constructs_lib.catalog import comes_with_apps
from constructs_lib.cluster.addon import Addon
from constructs_lib.cluster.release_guard import guard_releases
from constructs_lib.config import PlatformConfig
from constructs_lib.config.output_references import OF_STACKS, SUBNET_LISTS, of_workload_role
from constructs_lib.rules.apps.order import install_order
from constructs_lib.state.in_use import APPS_IN_USE
from constructs_lib.terraform.dependencies import Dependency, blocks_in, follow
from constructs_lib.terraform.text import expression
from stacks.addons import add_addons
from stacks.base import PlatformStack
from stacks.controllers import add_controllers
from stacks.typed_outputs import Outputs


class AppsOutputs(Outputs):
    chart_role_arns: Mapping[str, str] = {}
    """The ARN of each chart's IAM role, by its name in `charts`. A chart without a role is left out."""
    controller_role_arns: Mapping[str, str] = {}
    """The ARN of each controller's IAM role, by its key in `controllers`. One without a role is left out."""
    file_system_id: str = ""
    """The id of the EFS file system that `controllers.efs` created. Empty if it created none."""


class AppsStack(PlatformStack[AppsOutputs]):
    """The `apps` stack, with controllers, namespaces, charts and manifests. It exists only if the file needs
    it.

    Attributes:
        controllers: Each `Controller`, by its key in `controllers`.
        namespaces: Each `Namespace`, by name.
        service_accounts: Each `ServiceAccount`, by its name in `workload_roles`.
        charts: Each `HelmChart`, by name.
        manifests: Each `Manifest`, by name.
        addons: Each `Addon` that needs a controller or a chart, by name.
    """

    def __init__(self, scope: Construct, config: PlatformConfig) -> None:
        super().__init__(scope, config, "apps")
        self._add_cluster_providers()
        warn_plan_role(self, config)
        self._before_users: list[Dependency] = []
        """What users' namespaces, charts and manifests follow: the controllers, and the teardown step."""
        self.controllers: dict[str, Controller] = {}
        self.addons: dict[str, Addon] = {}
        self._teardown: list[TerraformResource] = []
        self.namespaces: dict[str, Namespace] = {}
        self.service_accounts: dict[str, constructs_lib.ServiceAccount] = {}
        self.charts: dict[str, HelmChart] = {}
        self.manifests: dict[str, Manifest] = {}
        self.export()
        self._build()

    def _build(self) -> None:
        """Builds what the stack doesn't have yet. `Platform`'s `add_` methods call it again."""
        self._build_controllers()
        self._build_applications()
        late = [name for name in self.config.enabled_addons if comes_with_apps(self.config, name)]
        if late := [name for name in late if name not in self.addons]:
            self.addons |= add_addons(self, late, [*self._before_users, *self.charts.values()])

    def _build_controllers(self) -> None:
        earlier, self.controllers = self.controllers, add_controllers(self, self.controllers)
        if earlier == self.controllers and (self.namespaces or self.charts or self.manifests):
            return
        built = self.controllers.values()
        self.export(
            controller_role_arns={key: each.role.arn for key, each in self.controllers.items() if each.role},
            file_system_id=next((each.file_system.file_system.id for each in built if each.file_system), ""),
        )
        for step in self._teardown:
            self.node.try_remove_child(step.node.id)
        self.add_override("removed", None)
        self._teardown = teardown_steps(self, self.config, self.identity, controllers=list(built))
        self._before_users = [*built, *self._teardown]
        for each in (
            *self.namespaces.values(),
            *self.service_accounts.values(),
            *self.charts.values(),
            *self.manifests.values(),
        ):
            follow(each, self._before_users)

    def _build_applications(self) -> None:
        """Builds the namespaces, service accounts, charts and manifests that the stack doesn't have yet."""
        config = self.config
        for name in sorted(config.namespaces.keys() - self.namespaces.keys()):
            self.namespaces[name] = Namespace(
                self,
                f"namespace_{name}",
                cluster=self.cluster_ref,
                name=name,
                config=config.namespaces[name],
                depends_on=self._first(),
            )
        for name, role in sorted(config.workload_roles.items()):
            if role.create_service_account and name not in self.service_accounts:
                self.service_accounts[name] = constructs_lib.ServiceAccount(
                    self,
                    f"account_{name}",
                    cluster=self.cluster_ref,
                    config=role,
                    role_arn=self.read_key("cluster", "workload_role_arns", name),
                    identity=self.identity,
                    depends_on=[*self._first(), *filter(blocks_in, self.namespaces.values())],
                )
        built: Mapping[str, Mapping[str, Construct]] = {"charts": self.charts, "manifests": self.manifests}
        for (key, name), earlier in install_order(config).items():
            if name in built[key]:
                continue
            after = [
                *self.namespaces.values(),
                *self.service_accounts.values(),
                *(built[kind][other] for kind, other in earlier),
            ]
            depends_on = [*self._first(), *filter(blocks_in, after)]
            if key == "charts":
                self.charts[name] = HelmChart(
                    self,
                    f"chart_{name}",
                    cluster=self.cluster_ref,
                    name=name,
                    config=config.charts[name],
                    references=self._references(),
                    permissions_boundary=config.aws.permissions_boundary,
                    depends_on=depends_on,
                )
            else:
                self.manifests[name] = Manifest(
                    self,
                    f"manifest_{name}",
                    cluster=self.cluster_ref,
                    config=config.manifests[name],
                    references=self._references(),
                    depends_on=depends_on,
                )
        self.export(chart_role_arns={name: each.role.arn for name, each in self.charts.items() if each.role})

    def _first(self) -> list[Dependency]:
        return [self.release_guard, *self._before_users]

    def _references(self) -> dict[str, str]:
        outputs = {name: self.read(stack, name) for name, stack in OF_STACKS.items()}
        if self.config.cluster.existing:
            cluster = self._node_network()[0]
            outputs["node_security_group_id"] = cluster.security_group_id
            outputs["oidc_provider_arn"] = cluster.oidc_provider_arn
        for name in SUBNET_LISTS:
            outputs[name] = expression(f'join(",", values({self.read("vpc", name)}))')
        for name in self.config.workload_roles:
            outputs[of_workload_role(name)] = self.read_key("cluster", "workload_role_arns", name)
        return outputs

    def prepare_stack(self) -> None:
        """CDKTF calls this at synth. It covers what your program added to the stack too."""
        if releases := [each for each in self.node.find_all() if isinstance(each, Release)]:
            recreate_deleted_objects(self, releases, self.config, self.identity, guard=self.release_guard)
        held = [each for each in self.node.find_all() if isinstance(each, TerraformResource)]
        APPS_IN_USE.hold(self, self.config.name, [each for each in held if each is not self.protection])
        super().prepare_stack()

    @cached_property
    def release_guard(self) -> SecretV1:
        """The Secret from `guard_releases`. Reading this creates it, so that an unused stack stays empty."""
        return guard_releases(self, self.cluster_ref, self.identity)
