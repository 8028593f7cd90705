import json
import os
import subprocess
import sys
import tarfile
from importlib.metadata import files

import pytest

from eksmith.errors import UserError
from eksmith.toolchain import Toolchain, packages


@pytest.fixture
def nowhere(tmp_path, monkeypatch):
    """A working directory and a virtual environment with no toolchain near either."""
    (tmp_path / "project" / "deep").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "project" / "deep")
    monkeypatch.delenv("EKSMITH_TOOLCHAIN", raising=False)
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "checkout" / ".venv"))
    return tmp_path


def installed(root):
    root.mkdir(parents=True)
    (root / "activate").touch()
    return root


def test_the_variable_beats_the_project_which_beats_the_virtual_environment(nowhere, monkeypatch):
    root = installed(nowhere / "checkout" / ".toolchain")
    assert Toolchain.find().root == root
    root = installed(nowhere / "project" / ".toolchain")
    assert Toolchain.find().root == root
    root = installed(nowhere / "elsewhere")
    monkeypatch.setenv("EKSMITH_TOOLCHAIN", str(root))
    assert Toolchain.find().root == root


def test_a_new_toolchain_belongs_beside_cdktf_json(nowhere):
    (nowhere / "project" / "cdktf.json").touch()
    assert Toolchain.locate().root == nowhere / "project" / ".toolchain"


def test_whatever_is_missing_names_the_remedy(nowhere):
    with pytest.raises(UserError, match=r"no toolchain.*eksmith setup"):
        Toolchain.find()
    (nowhere / ".toolchain").mkdir()
    with pytest.raises(UserError, match=r"incomplete.*eksmith setup"):
        Toolchain.find()
    with pytest.raises(UserError, match=r"`etcd` is missing.*eksmith setup"):
        Toolchain.locate().executable("etcd")


def test_commands_get_our_python_and_the_pinned_node():
    environment = Toolchain.find().environment({"PATH": os.defpath})
    script = "python3 -c 'import sys; print(sys.prefix)'; node --version"
    output = subprocess.check_output(["sh", "-c", script], env=environment, text=True)
    assert output.splitlines() == [sys.prefix, f"v{packages.TOOLS['nodejs']}"]


@pytest.mark.parametrize(("provider", "version"), packages.PROVIDERS.items())
def test_each_provider_is_the_version_its_binding_pins(provider, version):
    (tarball,) = (file for file in files(f"cdktf-cdktf-provider-{provider}") if file.suffix == ".tgz")
    with tarfile.open(tarball.locate()) as archive:
        manifest = next(member for member in archive if member.name == "package/package.json")
        assert json.load(archive.extractfile(manifest))["cdktf"]["provider"]["version"] == version


@pytest.mark.parametrize("engine", ["terraform", "tofu"])
def test_providers_are_linked_from_the_mirror_instead_of_copied(tmp_path, engine):
    toolchain = Toolchain.find()
    required = {"helm": {"source": "hashicorp/helm", "version": packages.PROVIDERS["helm"]}}
    (tmp_path / "main.tf.json").write_text(json.dumps({"terraform": {"required_providers": required}}))
    environment = toolchain.environment({"HOME": str(tmp_path), "TF_PLUGIN_CACHE_DIR": str(tmp_path)})
    subprocess.run([engine, "init"], cwd=tmp_path, env=environment, check=True)
    (provider,) = tmp_path.glob(".terraform/providers/*/hashicorp/helm/*/*/")
    assert provider.resolve().is_relative_to(toolchain.provider_mirror)
