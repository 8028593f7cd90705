"""Gives every test the toolchain, and keeps it from the developer's home folder, AWS account and settings."""

import os
import tempfile

from hypothesis import settings
from hypothesis.internal.conjecture import providers

from eksmith.toolchain import Toolchain

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")
# Hypothesis also draws the constants of whichever of our modules are imported, which differs from one worker
# and run to the next. It has no setting for that, so this tells it that none is ours.
assert hasattr(providers, "is_local_module_file")
providers.is_local_module_file = lambda _: False

_KEPT = ("EKSMITH_TOOLCHAIN", "EKSMITH_SANDBOX_CRDS")
for _name in list(os.environ):
    if (
        _name.startswith(("AWS_", "EKSMITH_", "CDKTF_", "TF_", "KUBE", "HELM_", "XDG_"))
        and _name not in _KEPT
    ):
        del os.environ[_name]

_toolchain = Toolchain.find()
_home = tempfile.TemporaryDirectory(prefix="eksmith-home-")
os.environ.update(
    _toolchain.environment(os.environ),
    HOME=_home.name,
    JSII_RUNTIME_PACKAGE_CACHE_ROOT=str(_toolchain.root / "jsii-cache"),
    GOGC="800",  # The AWS provider starts faster.
    AWS_ACCESS_KEY_ID="dummy",
    AWS_SECRET_ACCESS_KEY="dummy",
    AWS_ENDPOINT_URL="http://127.0.0.1:9",
    AWS_EC2_METADATA_DISABLED="true",
    AWS_CONFIG_FILE=os.devnull,
    AWS_SHARED_CREDENTIALS_FILE=os.devnull,
)
