"""What a plan does about a group's desired size, which an autoscaler may have moved."""

from cdktf import TerraformResource, TerraformResourceLifecycle
from constructs import Construct

from constructs_lib.config.nodes import NodeGroupConfig
from constructs_lib.terraform.conditions import must_hold, warn_unless


def group_lifecycle(name: str, config: NodeGroupConfig, size_attribute: str) -> TerraformResourceLifecycle:
    if config.enforce_desired_size:
        return TerraformResourceLifecycle(create_before_destroy=True)
    size = f"self.{size_attribute}"
    return TerraformResourceLifecycle(
        create_before_destroy=True,
        ignore_changes=[size_attribute],
        postcondition=[
            must_hold(
                f"{size} >= {config.min_size} && {size} <= {config.largest_size}",
                f"node_groups.{name}: the group has ${{{size}}} nodes, outside the new bounds of {config.min_size}"
                f" to {config.largest_size}. Deploy once with enforce_desired_size: true.",
            )
        ],
    )


def warn_of_ignored_size(
    scope: Construct, name: str, config: NodeGroupConfig, group: TerraformResource, size_attribute: str
) -> None:
    """An edit to `desired_size` that changes nothing must not pass in silence."""
    if config.enforce_desired_size or config.desired_size is None:
        return
    size = group.get_string_attribute(size_attribute)
    message = (
        f"node_groups.{name}: desired_size is {config.desired_size}, but it only counts at creation, and the"
        f" group has {size} nodes. Set enforce_desired_size: true to apply it, or remove it."
    )
    warn_unless(scope, "size", {f"{size} == {config.desired_size}": message})
