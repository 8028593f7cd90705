"""Gives every test the toolchain, and keeps it from the developer's home folder, AWS account and settings.

It also decides which tests share a worker, and which start first.
"""

import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from constructs_lib.bindings import load_lazily
from eksmith.toolchain import Toolchain
from eksmith.toolchain.packages import SESSION_PLUGIN
from tests.support.providers import provider_variables

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

_KEPT = (
    "EKSMITH_TOOLCHAIN",
    "EKSMITH_SANDBOX_CRDS",
    "EKSMITH_TEST_CASES",
    "EKSMITH_TEST_CHARTS",
    "EKSMITH_TEST_SAMPLES",
    "EKSMITH_TEST_OWNER",
    "EKSMITH_TEST_FOLDER",
)
for _name in list(os.environ):
    if (
        _name.startswith(("AWS_", "EKSMITH_", "CDKTF_", "TF_", "KUBE", "HELM_", "XDG_"))
        and _name not in _KEPT
    ):
        del os.environ[_name]

# A test file that imports a provider before the library would otherwise load every resource type.
load_lazily()

_toolchain = Toolchain.find()
assert _toolchain.is_pinned, "The tests need the pinned tools. Run `make setup`."
_home = tempfile.TemporaryDirectory(prefix="eksmith-home-")
os.environ.update(
    _toolchain.environment(os.environ) | provider_variables(),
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

# Only the sandbox's stand-in ever opens a session. Elsewhere the plugin is looked for, and asked its version.
_plugin = Path(_home.name, "stand-ins", "session-manager-plugin")
_plugin.parent.mkdir()
_plugin.write_text(f'#!/bin/sh\n[ "$*" = --version ] && echo {SESSION_PLUGIN.minimum}\n')
_plugin.chmod(0o755)
os.environ["PATH"] = f"{_plugin.parent}{os.pathsep}{os.environ['PATH']}"

_SCENARIOS = Path(__file__).with_name("scenarios")
_SLOW_GROUPS = (
    "examples",
    "constructs_lib/apps/test_deleted_objects.py",
    "eksmith/importing/eksctl/test_eksctl_files.py",
    "eksmith/plan/risks/test_changes.py",
    "promises/test_release.py",
    "properties/test_accepted_synthesizes.py",
)


def pytest_itemcollected(item):
    """A scenario's tests are its steps, so they stay on one worker. So do any other file's, unless it says."""
    if not item.get_closest_marker("xdist_group"):
        shares_a_deployment = item.path.parent.parent == _SCENARIOS
        group = item.path.parent if shares_a_deployment else item.path
        item.add_marker(pytest.mark.xdist_group(str(group.relative_to(_SCENARIOS.parent))))


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """The slowest groups start first, so that no worker is left to finish one alone. Short tests fill the gaps."""

    def order(item):
        (group,) = item.get_closest_marker("xdist_group").args
        return not item.path.is_relative_to(_SCENARIOS), group not in _SLOW_GROUPS

    items.sort(key=order)
