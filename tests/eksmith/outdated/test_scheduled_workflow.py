"""The example workflow's steps, run by bash and git, with stand-ins for `eksmith` and `gh`."""

import os
import subprocess

import pytest
from ruamel.yaml import YAML

from tests.support.config_files import commit, write
from tests.support.repository import REPOSITORY

WORKFLOW = YAML(typ="safe").load(REPOSITORY / "examples/workflows/outdated.yml")
STEPS = {step.get("name"): step for step in WORKFLOW["jobs"]["outdated"]["steps"]}


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "project").mkdir()
    write(folder)
    commit(folder)
    (tmp_path / "output").touch()
    return folder


def run_step(name, project, functions):
    temporary = project.parent
    files = {
        "RUNNER_TEMP": temporary,
        "GITHUB_OUTPUT": temporary / "output",
        "GITHUB_STEP_SUMMARY": os.devnull,
    }
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", f"{functions}\n{STEPS[name]['run']}"]
    environment = os.environ | WORKFLOW["env"] | files
    return subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("body", "status", "output"),
    [
        ("return 0", 0, ""),
        ("return 3", 0, ""),
        ("echo >> platform.yaml; return 3", 0, "moved=true\n"),
        ("echo >> platform.yaml; return 1", 1, ""),
    ],
)
def test_only_a_moved_pin_asks_for_a_pull_request(project, body, status, output):
    result = run_step("Update the pinned versions", project, f"eksmith() {{ {body}; }}")
    assert (result.returncode, (project.parent / "output").read_text()) == (status, output)


@pytest.mark.parametrize(("number", "call"), [("", "pr create"), ("7", "pr edit 7")])
def test_one_pull_request_is_kept(project, number, call):
    origin = project.parent / "origin"
    subprocess.run(["git", "init", "-q", "--bare", origin], check=True)
    subprocess.run(["git", "-C", project, "remote", "add", "origin", origin], check=True)
    write(project, "# moved")
    gh = f'gh() {{ if [ "$2" = list ]; then echo {number}; else echo "$@"; fi; }}'
    assert call in run_step("Open the pull request", project, gh).stdout
    pushed = subprocess.check_output(
        ["git", "-C", origin, "show", "eksmith-outdated:platform.yaml"], text=True
    )
    assert pushed.endswith("# moved")
