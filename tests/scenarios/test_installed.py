"""A new user's first minutes, from a wheel and from a git URL."""

import json
import shlex
import shutil
import tomllib

import pytest

from tests.support.examples import PROGRAMS
from tests.support.installation import Installation, commit_source, package_files
from tests.support.repository import REPOSITORY
from tests.support.sandbox import STACKS

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return commit_source(tmp_path_factory.mktemp("source"))


@pytest.fixture(scope="module")
def wheel(tmp_path_factory, source):
    user = Installation(tmp_path_factory.mktemp("wheel"))
    user.run("pip", "wheel", "--no-deps", source)
    [file] = user.folder.glob("eksmith-*.whl")
    user.run("pip", "install", file)
    user.origin = {"path": str(file)}
    yield user
    shutil.rmtree(user.folder / "venv")


@pytest.fixture(scope="module")
def git(tmp_path_factory, source):
    user = Installation(tmp_path_factory.mktemp("git"))
    user.run("pip", "install", f"git+{source.as_uri()}")
    user.origin = {"git": source.as_uri(), "ref": user.run("git", "rev-parse", "HEAD", cwd=source).strip()}
    yield user
    shutil.rmtree(user.folder / "venv")


@pytest.fixture(params=["wheel", "git"])
def user(request):
    return request.getfixturevalue(request.param)


def test_it_carries_every_file(user):
    assert package_files(user.site_packages) == package_files(REPOSITORY)


def test_init_check_and_synth_give_the_eight_stacks(user, tmp_path):
    project = tmp_path / "first"
    user.run("eksmith", "init", project)
    user.run("eksmith", "check", cwd=project)
    user.run("python", "main.py", cwd=project)
    manifest = json.loads((project / "cdktf.out/manifest.json").read_text())
    assert set(manifest["stacks"]) == {f"first-{stack}" for stack in STACKS}
    assert tomllib.loads((project / "Pipfile").read_text())["packages"] == {"eksmith": user.origin}


@pytest.mark.sandbox
def test_the_sandbox_says_how_to_add_its_extra_and_then_deploys(wheel, tmp_path):
    project = tmp_path / "first"
    wheel.run("eksmith", "init", project)
    refusal = wheel.run("eksmith", "sandbox", "demo", cwd=project, status=1)
    [remedy] = [line for line in refusal.splitlines() if "pip install" in line]
    wheel.run(*shlex.split(remedy))
    shown = wheel.run("eksmith", "sandbox", "demo", cwd=project)
    deployed = (project / ".eksmith/sandbox/logs/deploy.log").read_text()
    assert deployed.count("Apply complete!") == len(STACKS)
    assert "Hello from ec2-user" in shown


def test_the_commands_work_beside_a_stacks_package_of_the_users_own(git, tmp_path):
    git.run("eksmith", "init", tmp_path / "own")
    shutil.copytree(REPOSITORY / "examples/own_project", tmp_path / "own", dirs_exist_ok=True)
    git.run("python", "-m", "eksmith", "check", cwd=tmp_path / "own")
    git.run("python", "main.py", cwd=tmp_path / "own")
    assert {path.name for path in tmp_path.glob("own/cdktf.out/stacks/*")} == {"shop-network", "shop-reports"}


def test_the_examples_pass_mypy_strict_and_a_wrong_argument_does_not(git, tmp_path):
    git.run("pip", "install", "mypy")
    examples = shutil.copytree(REPOSITORY / "examples", tmp_path / "examples")
    mypy = ["mypy", "--strict", f"--cache-dir={tmp_path / 'cache'}"]
    git.run(*mypy, *(each.name for each in PROGRAMS if each.name != "main.py"), cwd=examples)
    git.run(*mypy, ".", cwd=examples / "own_project")

    (examples / "wrong.py").write_text("from constructs_lib import NetworkConfig\nNetworkConfig(nat='two')\n")
    assert 'Argument "nat"' in git.run(*mypy, "wrong.py", cwd=examples, status=1)
