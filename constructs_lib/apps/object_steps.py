"""Runs `object_script.py`, as the identity of the stack's Helm provider."""

import json
from pathlib import Path

import jsii
from cdktf import Aspects, IAspect, TerraformStack
from constructs import Construct, IConstruct

from constructs_lib.apps import object_script
from constructs_lib.cluster import api_step_script
from constructs_lib.cluster.helm_plugin import HelmProviderWithIdentity
from constructs_lib.cluster.ref import ClusterRef
from constructs_lib.config.identity import Identity
from constructs_lib.terraform.assets import FilesAsset
from constructs_lib.terraform.ids import require_known

_ASSET_ID = "eksmith_object_script"


def script_command(scope: Construct, cluster: ClusterRef) -> list[str]:
    """The command without its action. Another identity or eksmith version leaves it alone, and plans no change."""
    stack = TerraformStack.of(scope)
    asset = stack.node.try_find_child(_ASSET_ID)
    if not isinstance(asset, FilesAsset):
        scripts = (Path(str(module.__file__)) for module in (object_script, api_step_script))
        asset = FilesAsset(
            stack, _ASSET_ID, files={file.name: file.read_bytes() for file in scripts}, version="1"
        )
        Aspects.of(asset).add(_SignIn(cluster))
    return [f"{asset.path}/object_script.py", cluster.endpoint, cluster.certificate_authority]


@jsii.implements(IAspect)
class _SignIn:
    """Writes the script's arguments for `aws eks get-token`. An aspect, since the provider may be created later."""

    def __init__(self, cluster: ClusterRef) -> None:
        self._cluster = cluster

    def visit(self, node: IConstruct) -> None:
        if not isinstance(node, FilesAsset):
            return
        providers = TerraformStack.of(node).node.find_all()
        identity = next(
            (each.identity for each in providers if isinstance(each, HelmProviderWithIdentity)), Identity()
        )
        arguments = json.dumps(
            identity.token_arguments(cluster=self._cluster.name, region=self._cluster.region)
        )
        node.write(
            object_script.TOKEN_ARGUMENTS_FILE,
            require_known(arguments, "the Helm provider's identity").encode(),
        )
