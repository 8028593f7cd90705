"""A Helm provider that knows its identity, and can be given the plugin that downloads charts from ECR."""

import json
import os
import shutil
import tempfile
from pathlib import Path

from cdktf import TerraformAsset, TerraformStack
from cdktf_cdktf_provider_helm.provider import HelmProvider

from constructs_lib.cluster import api_step_script, api_step_support, ecr_download_script, helm_login
from constructs_lib.config.identity import Identity
from constructs_lib.terraform.ids import require_known

_PLUGIN = {
    "name": "eksmith-ecr",
    "version": "1.0.0",
    "downloaders": [{"command": "download", "protocols": ["ecr"]}],
}


class HelmProviderWithIdentity(HelmProvider):
    identity: Identity
    _plugins: "tempfile.TemporaryDirectory[str] | None" = None

    def add_ecr_plugin(self) -> None:
        """The identity is in the plugin and not in a release, so that another one plans no change."""
        if self._plugins:
            return
        signer = {"role": self.identity.assume_role, "profile_arguments": self.identity.profile_arguments}
        identity = require_known(json.dumps(signer), "the identity that reads charts in ECR")
        # Kept, since CDKTF copies an asset only as it writes the stack.
        self._plugins = tempfile.TemporaryDirectory(prefix="eksmith-helm-")
        folder = Path(self._plugins.name, "ecr")
        folder.mkdir()
        (folder / "plugin.yaml").write_text(json.dumps(_PLUGIN))
        (folder / ecr_download_script.IDENTITY_FILE).write_text(identity)
        shutil.copyfile(ecr_download_script.__file__, folder / "download").chmod(0o755)
        for imported in (api_step_script, api_step_support, helm_login):
            shutil.copy(str(imported.__file__), folder)
        asset = TerraformAsset(TerraformStack.of(self), "eksmith_helm_plugins", path=self._plugins.name)
        self.plugins_path = os.pathsep.join(filter(None, [asset.path, self.plugins_path_input]))
