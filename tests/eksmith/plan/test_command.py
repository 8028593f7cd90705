"""`eksmith plan` on a small app of the user's own, with the real Terraform and no provider."""

import json
import sys

import pytest
from typer.testing import CliRunner

from eksmith.cli import app
from eksmith.errors import UserError
from tests.support.terraform import terraform

# Stands for a CDKTF app, which would cost a start of Node for each plan.
APP = """
import json, os, pathlib
out, stacks = pathlib.Path(os.environ["CDKTF_OUTDIR"]), json.load(open(os.environ["EKSMITH_CONFIG"]))
manifest = {}
for name, document in stacks.items():
    path = f"stacks/{name}/cdk.tf.json"
    (out / path).parent.mkdir(parents=True)
    (out / path).write_text(json.dumps(document))
    manifest[name] = {"name": name, "synthesizedStackPath": path, "dependencies": ["lower"] * (name == "upper")}
(out / "manifest.json").write_text(json.dumps({"stacks": manifest}))
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "app.py").write_text(APP)
    (tmp_path / "cdktf.json").write_text(json.dumps({"app": f"'{sys.executable}' app.py"}))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def stacks(project, word="a", **lifecycle):
    def backend(name):
        return {"terraform": {"backend": {"local": {"path": str(project / f"{name}.tfstate")}}}}

    read = "${data.terraform_remote_state.lower.outputs.%s}"
    return {
        "lower": {
            **backend("lower"),
            "resource": {"terraform_data": {"x": {"triggers_replace": word, "lifecycle": lifecycle}}},
            "output": {"word": {"value": word}, "id": {"value": "${terraform_data.x.id}"}},
        },
        "upper": {
            **backend("upper"),
            "data": {
                "terraform_remote_state": {
                    "lower": {"backend": "local", "config": {"path": str(project / "lower.tfstate")}}
                }
            },
            "resource": {"terraform_data": {"y": {"input": [read % "word", read % "id"]}}},
        },
    }


def plan(project, documents, *options):
    (project / "stacks.json").write_text(json.dumps(documents))
    result = CliRunner().invoke(app, ["plan", "--config", "stacks.json", "--format", "json", *options])
    assert result.exception is None or isinstance(result.exception, SystemExit | UserError), result.exception
    report = json.loads(result.stdout)
    return result.exit_code, {stack["name"]: stack for stack in report["stacks"]}, report["risks"]


def deploy(project, documents):
    for name, document in documents.items():
        (project / name).mkdir()
        (project / name / "main.tf.json").write_text(json.dumps(document))
        terraform(project / name, "init")
        terraform(project / name, "apply", "-auto-approve")


def test_from_nothing_deployed_to_a_pending_upstream_change(project):
    code, found, _ = plan(project, stacks(project), "--detailed-exitcode")
    assert (code, found["upper"]["add"], found["upper"]["placeholders_from"]) == (2, 1, ["lower"])
    assert not list(project.rglob("*.tfstate"))

    deploy(project, stacks(project))
    states = {file: file.read_bytes() for file in project.glob("*.tfstate")}
    code, found, _ = plan(project, stacks(project), "--detailed-exitcode")
    assert (code, found["upper"]["status"], found["upper"]["placeholders_from"]) == (0, "no-changes", [])

    code, found, risks = plan(project, stacks(project, "b", prevent_destroy=True))
    assert (code, found["lower"]["replace"], found["upper"]["change"]) == (0, 1, 1)
    assert [(risk["kind"], risk["address"]) for risk in risks] == [("will-fail", "terraform_data.x")]
    assert {file: file.read_bytes() for file in project.glob("*.tfstate*")} == states
    assert list((project / "cdktf.out").iterdir()) == []


def test_a_failed_condition_is_a_risk_beside_the_changes_and_can_gate(project):
    refusal = {
        "condition": '${self.triggers_replace != "a"}',
        "error_message": "Not ${self.triggers_replace}.",
    }
    code, found, risks = plan(
        project, stacks(project, postcondition=[refusal]), "--fail-on", "exposure,will-fail"
    )
    assert (code, found["lower"]["add"], [risk["reason"] for risk in risks]) == (1, 1, ["Not a."])


def test_one_stacks_failure_is_in_terraforms_words_and_hides_no_other(project):
    documents = stacks(project)
    documents["lower"]["resource"]["terraform_data"]["x"]["colour"] = "red"
    for options in ([], ["--offline"]):
        code, found, _ = plan(project, documents, *options)
        assert (code, found["lower"]["status"], found["upper"]["add"]) == (1, "failed", 1)
        assert 'named "colour"' in found["lower"]["error"]


@pytest.mark.parametrize(
    ("options", "says"),
    [
        (["--fail-on", "node-rol"], "Choose from"),
        (["--base", "x"], "--offline"),
        (["--config", "x"], "didn't synth"),
    ],
)
def test_a_mistake_in_the_command_is_explained(options, says):
    with pytest.raises(UserError, match=says):
        CliRunner().invoke(app, ["plan", *options], catch_exceptions=False)
