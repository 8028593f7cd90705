"""The downloads are replaced here; `make setup` runs the real ones before every test run."""

import json
import os
import subprocess

import pytest

from eksmith.errors import UserError
from eksmith.toolchain import Toolchain, conda, npm, packages
from eksmith.toolchain.installer import install


@pytest.fixture
def downloads(monkeypatch):
    made = []

    def install_packages(specs, prefix):
        made.append("conda")
        for folder in ("bin", "conda-meta"):
            (prefix / folder).mkdir()
        for package in ("terraform", "python"):
            (prefix / "bin" / package).touch()
            record = json.dumps({"files": [f"bin/{package}"]})
            (prefix / "conda-meta" / f"{package}-1.0-0.json").write_text(record)

    def install_cdktf_cli(lock, node_bin, prefix):
        made.append("npm")
        npm.program(prefix, "cdktf").parent.mkdir(parents=True)
        npm.program(prefix, "cdktf").touch()

    monkeypatch.setattr(conda, "install_packages", install_packages)
    monkeypatch.setattr(npm, "install_packages", install_cdktf_cli)
    return made


@pytest.fixture
def toolchain(tmp_path, monkeypatch):
    monkeypatch.setenv("EKSMITH_TOOLCHAIN", str(tmp_path / "it's a $folder"))
    return Toolchain.locate()


def test_only_the_tools_are_linked_not_their_dependencies(toolchain, downloads):
    install(toolchain, print)
    assert {path.name for path in toolchain.bin.iterdir()} == {"terraform", "cdktf"}


def test_a_rerun_installs_only_what_changed(toolchain, downloads, monkeypatch):
    install(toolchain, print)
    install(toolchain, print)
    assert downloads == ["conda", "npm"]
    monkeypatch.setitem(packages.TOOLS, "terraform", "2.0.0")
    install(toolchain, print)
    assert downloads == ["conda", "npm", "conda"]


def test_an_interrupted_install_is_not_used_and_resumes(toolchain, downloads, monkeypatch):
    def interrupted(lock, node_bin, prefix):
        (prefix / "half-written").touch()
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(npm, "install_packages", interrupted)
        with pytest.raises(KeyboardInterrupt):
            install(toolchain, print)
    with pytest.raises(UserError, match="incomplete"):
        Toolchain.find()
    install(toolchain, print)
    assert Toolchain.find().executable("cdktf").exists()
    assert downloads == ["conda", "npm"]
    assert not list(toolchain.root.rglob("half-written"))


def test_a_moved_toolchain_is_installed_again(toolchain, downloads, tmp_path):
    install(toolchain, print)
    moved = Toolchain(toolchain.root.rename(tmp_path / "moved"))
    install(moved, print)
    assert moved.executable("terraform").resolve().is_relative_to(moved.root)
    assert downloads == ["conda", "npm"] * 2


def test_a_folder_of_other_files_is_refused_and_untouched(toolchain, downloads):
    (toolchain.root / "conda").mkdir(parents=True)
    with pytest.raises(UserError, match="not an eksmith toolchain"):
        install(toolchain, print)
    assert [path.name for path in toolchain.root.iterdir()] == ["conda"]


@pytest.mark.parametrize(
    ("asked", "engine"),
    [(None, "terraform"), ("/opt/terraform", "terraform"), ("tofu", "tofu"), ("/opt/tofu", "tofu")],
)
def test_sourcing_the_script_gives_the_same_environment(toolchain, downloads, asked, engine):
    install(toolchain, print)
    base = {"PATH": os.defpath, "AWS_PROFILE": "mine"} | ({"TERRAFORM_BINARY_NAME": asked} if asked else {})
    assert toolchain.environment(base)["TERRAFORM_BINARY_NAME"] == str(toolchain.bin / engine)
    command = ["sh", "-c", '. "$0" && env', toolchain.activation_script]
    lines = subprocess.check_output(command, env=base, text=True).splitlines()
    assert dict(line.split("=", 1) for line in lines).items() >= toolchain.environment(base).items()
