"""Keeps the controller from being removed while classes or pools, in a later stack, still need it.

`KARPENTER_IN_USE` doesn't outlast an uninstall that timed out and is tried again, so this asks the cluster.
"""

from cdktf import TerraformStack
from cdktf_cdktf_provider_helm.release import Release

from constructs_lib.cluster.api_steps import step_provisioner
from constructs_lib.config.identity import Identity
from constructs_lib.karpenter import step_script

_CONTROLLER = "helm_release.karpenter_controller_chart"


def keep_while_objects_remain(
    stack: TerraformStack, controller: Release | None, *, cluster_name: str, region: str, identity: Identity
) -> None:
    """Asks the cluster just before the controller's release goes. `controller` is None if Karpenter is off."""
    provisioner = step_provisioner(
        stack,
        step_script,
        "require-unused",
        cluster_name=cluster_name,
        region=region,
        identity=identity,
        on_destroy=True,
    )
    if controller:
        controller.add_override("provisioner", provisioner)
    else:
        removed = {"from": _CONTROLLER, "lifecycle": {"destroy": True}, "provisioner": provisioner}
        stack.add_override("removed", [removed])
