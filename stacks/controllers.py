"""The part of the `apps` stack that comes from `controllers`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from cdktf import TerraformResource

from constructs_lib.apps import controller_efs_script
from constructs_lib.apps.controller import Controller
from constructs_lib.apps.controller_storage import FileSystem
from constructs_lib.catalog.app_controllers import app_controllers
from constructs_lib.cluster.api_steps import step_provisioner
from constructs_lib.config.controllers import StorageConfig
from constructs_lib.rules.addons.accelerators import with_device_plugin
from constructs_lib.terraform.dependencies import Dependency, follow

if TYPE_CHECKING:
    from stacks.apps import AppsStack


def add_controllers(stack: "AppsStack", built: Mapping[str, Controller]) -> dict[str, Controller]:
    """Builds the configuration's controllers that aren't in `built`. Returns all of them, by key."""
    config = with_device_plugin(stack.config)
    wanted = {each.key: each for each in app_controllers(config)}
    controllers = dict(built)
    for key, made in built.items():
        # The device plugin may have been added automatically, before the program added its own.
        if key not in wanted or wanted[key].config != made.config:
            stack.node.try_remove_child(controllers.pop(key).node.id)
    first: list[Dependency] = []
    for each in wanted.values():
        if each.key not in controllers:
            controllers[each.key] = made = Controller(
                stack,
                f"controller_{each.key}",
                cluster=stack._node_network()[0],  # A file system admits the nodes' security group.
                config=each.config,
                vpc_id=stack.read("vpc", "vpc_id"),
                subnet_ids=stack.private_subnets(),
                isolated=config.network.nat == "none",
                permissions_boundary=config.aws.permissions_boundary,
                depends_on=[stack.release_guard, *first],
            )
            retains = isinstance(each.config, StorageConfig) and each.config.reclaim_policy == "Retain"
            if made.file_system and retains:
                _keep_while_it_has_volumes(stack, made.file_system)
            if each.goes_first and made.release:
                for other in controllers.keys() - {each.key}:
                    follow(controllers[other], [made.release])
        if each.goes_first and (release := controllers[each.key].release):
            first.append(release)
    return controllers


def _keep_while_it_has_volumes(stack: "AppsStack", storage: FileSystem) -> None:
    """Terraform can't leave a file system behind, so a destroy stops before it."""
    step = TerraformResource(
        storage,
        "keep",
        terraform_resource_type="terraform_data",
        depends_on=list(storage.mount_targets.values()),
    )
    step.add_override("input", storage.file_system.id)
    step.add_override(
        "provisioner",
        step_provisioner(
            stack,
            controller_efs_script,
            "require-no-volumes",
            cluster_name=stack.config.name,
            region=stack.config.region,
            identity=stack.identity,
            environment={"EKSMITH_FILE_SYSTEM": "${self.input}"},
            on_destroy=True,
        ),
    )
