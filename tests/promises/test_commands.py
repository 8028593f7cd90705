"""The release's commands and today's, run on the same files: the exit statuses and the JSON fields."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.promises.sides import HERE, python
from tests.support.release import release_source
from tests.support.repository import REPOSITORY

STATUSES = {
    "check": {
        "check --format json": 0,
        "check mistaken.yaml --format json": 1,
        "check missing.yaml --format github": 1,
        "check --format unknown": 2,
    },
    "others": {
        "graph --only network": 0,
        "graph --config mistaken.yaml": 1,
        "ssh-config": 0,
        "ssh-config --config missing.yaml": 1,
        "init": 2,
        "init shop --source .": 0,
        "init . --source .": 1,
        "doctor --logs": 1,
        "sandbox status --format json": 1,
        "sandbox down": 0,
    },
    "plan": {
        "plan --offline --base before.yaml --format json --detailed-exitcode": 2,
        "plan --offline --base before.yaml --format json --fail-on data-loss": 1,
        "plan --base before.yaml": 1,
        "plan --fail-on unknown": 1,
    },
}


def write_project(folder):
    """Its app copies a stack that is already written, so that a plan needs no synth and no provider."""
    folder.mkdir()
    for name in ("platform.yaml", "before.yaml"):
        shutil.copy(release_source() / "examples/minimal.yaml", folder / name)
    (folder / "mistaken.yaml").write_text((folder / "platform.yaml").read_text() + "protekt: true\n")
    stack = {"name": "own", "dependencies": [], "synthesizedStackPath": "own/cdk.tf.json"}
    for name, kind in (("before", "aws_kms_key"), ("platform", "terraform_data")):
        (folder / name / "own").mkdir(parents=True)
        (folder / name / "manifest.json").write_text(json.dumps({"stacks": {"own": stack}}))
        (folder / name / "own/cdk.tf.json").write_text(json.dumps({"resource": {kind: {"one": {}}}}))
    app = 'cp -R "$(basename "${EKSMITH_CONFIG:-platform}" .yaml)/." "$CDKTF_OUTDIR"'
    (folder / "cdktf.json").write_text(json.dumps({"app": app}))
    return folder


def fields(value, path=""):
    """Each path with its type. Text that programs match on counts with its value."""
    is_matched = path.endswith((".code", ".severity", ".path", ".status", ".kind", ".stack", ".address"))
    yield path, value if is_matched or isinstance(value, int) else type(value).__name__
    if isinstance(value, dict):
        for key, each in value.items():
            yield from fields(each, f"{path}.{key}")
    elif isinstance(value, list):
        for each in value:
            yield from fields(each, f"{path}[]")


@pytest.mark.parametrize("statuses", STATUSES.values(), ids=STATUSES)
def test_a_command_keeps_its_exit_status_and_its_fields(statuses, tmp_path):
    sources = {"release": release_source(), "today": REPOSITORY}

    def run(side):
        folder = write_project(tmp_path / side)
        return json.loads(python(sources[side], HERE / "run_commands.py", *statuses, cwd=folder))

    with ThreadPoolExecutor() as pool:
        before, after = pool.map(run, sources)
    for results in (before, after):
        assert {line: status for line, (status, _) in results.items()} == statuses
    for line in (each for each in statuses if "--format json" in each):
        old, new = (set(fields(json.loads(results[line][1]))) for results in (before, after))
        assert old - new == set(), line


def test_doctor_keeps_its_codes_and_fields(tmp_path):
    code = """
from dataclasses import fields
from eksmith.doctor import Result, Status
from eksmith.doctor.checks import CLUSTER_CHECKS, FIRST_CHECKS
print(*(each.code for each in FIRST_CHECKS + CLUSTER_CHECKS), *(each.name for each in fields(Result)), *Status)
"""
    old, new = (
        set(python(each, "-c", code, cwd=tmp_path).split()) for each in (release_source(), REPOSITORY)
    )
    assert {"node-joined", "evidence", "problem"} <= old <= new
