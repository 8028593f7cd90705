"""`eksmith plan` on a small app of the user's own, with the real Terraform and no provider."""

import json

import pytest
from typer.testing import CliRunner

from eksmith.cli import app
from eksmith.errors import UserError
from tests.support.small_app import deploy, plan, run, stacks
from tests.support.synth import reference_stacks

pytestmark = pytest.mark.usefixtures("project")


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
    assert [(risk["kind"], risk["address"]) for risk in risks] == [
        ("will-fail", "terraform_data.x"),
        ("removal", "terraform_data.x"),
    ]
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


def test_a_run_in_which_every_stack_failed_never_says_that_there_is_no_risk(project):
    documents = stacks(project)
    for document in documents.values():
        document["resource"]["terraform_data"]["z"] = {"colour": "red"}
    result = run(project, documents)
    assert result.exit_code == 1
    assert result.stdout.startswith("The plan is incomplete: lower and upper failed")
    assert "No risks" not in result.stdout


def test_moves_imports_and_removals_are_the_same_online_and_offline(project):
    old = stacks(project)
    old["lower"]["resource"]["terraform_data"] |= {
        "first": {"input": "${terraform_data.x.id}"},
        "reader": {"triggers_replace": "${terraform_data.first.id}"},
        "kept": {},
        "gone": {},
        "many": {"count": 3},
    }
    deploy(project, old)
    (project / "base.json").write_text(json.dumps(old))
    new = stacks(project)
    new["lower"]["resource"]["terraform_data"] |= {
        "second": {"input": "${terraform_data.x.id}"},
        "reader": {"triggers_replace": "${terraform_data.second.id}"},
        "found": {},
        "many": {"count": 1},
    }
    new["lower"] |= {
        "moved": [{"from": "terraform_data.first", "to": "terraform_data.second"}],
        "import": [{"to": "terraform_data.found", "id": "an-id"}],
        "removed": [{"from": "terraform_data.kept", "lifecycle": {"destroy": False}}],
    }
    for options in ([], ["--offline", "--base", "base.json"]):
        code, found, risks = plan(project, new, "--fail-on", "any", *options)
        assert [found["lower"][key] for key in ("add", "imported", "moved", "forgotten")] == [
            0,
            ["terraform_data.found"],
            [{"from": "terraform_data.first", "to": "terraform_data.second"}],
            ["terraform_data.kept"],
        ]
        assert code == 1
        assert sorted((risk["kind"], risk["address"].partition("[")[0]) for risk in risks) == [
            ("removal", "terraform_data.gone"),
            ("removal", "terraform_data.many"),
        ]
    shown = run(project, new).stdout
    assert "= terraform_data.second (moved from terraform_data.first)" in shown
    assert "= terraform_data.found (imported)" in shown
    assert plan(project, old, "--fail-on", "any")[0] == 0


@pytest.mark.parametrize("format", ["text", "markdown", "json"])
def test_what_terraform_quotes_of_a_local_or_an_output_is_shown_only_when_asked(project, format):
    documents = stacks(project, "swordfish")
    refusal = {"condition": '${local.script == ""}', "error_message": "Refused: ${local.script}"}
    documents["lower"]["locals"] = {"script": "#!/bin/sh\nlogin --password hunter2-and-more\n"}
    documents["lower"]["resource"]["terraform_data"]["x"]["lifecycle"] = {"precondition": [refusal]}
    documents["upper"]["resource"]["terraform_data"]["y"]["input"] = (
        "${tonumber(data.terraform_remote_state.lower.outputs.word)}"
    )
    hidden, shown = (
        run(project, documents, "--format", format, *flag).stdout for flag in ([], ["--show-values"])
    )
    assert [(word in hidden, word in shown) for word in ("swordfish", "hunter2")] == [(False, True)] * 2
    assert "Refused: " in hidden
    assert "cannot convert" in hidden


@pytest.mark.long
def test_the_aws_provider_plans_each_form_of_an_open_port(project):
    ssh, group = {"from_port": 22, "to_port": 22}, {"security_group_id": "${aws_security_group.inline.id}"}
    world, private = {"ipv6_cidr_blocks": ["::/0"]}, {"cidr_blocks": ["10.0.0.0/8"]}
    unset = ("cidr_blocks", "description", "ipv6_cidr_blocks", "prefix_list_ids", "security_groups", "self")
    inline = {"ingress": [dict.fromkeys(unset) | ssh | world | {"protocol": "tcp"}]}
    older = {"type": "ingress", "protocol": "tcp", **ssh, **group}
    skipped = ("skip_credentials_validation", "skip_requesting_account_id", "skip_metadata_api_check")
    document = {
        "terraform": {
            "required_providers": {
                "aws": reference_stacks()["vpc"].json["terraform"]["required_providers"]["aws"]
            }
        },
        "provider": {"aws": [{"region": "us-east-1", **dict.fromkeys(skipped, True)}]},
        "resource": {
            "aws_security_group": {"inline": inline, "empty": {}},
            "aws_default_security_group": {"default": inline},
            "aws_security_group_rule": {
                "older": older | world,
                "private": older | private,
                "out": older | world | {"type": "egress"},
            },
            "aws_vpc_security_group_ingress_rule": {
                "newer": {"ip_protocol": "tcp", "cidr_ipv6": "::/0", **ssh, **group},
                "peer": {
                    "ip_protocol": "-1",
                    "referenced_security_group_id": "sg-0123456789abcdef0",
                    **group,
                },
            },
        },
    }
    for options in ([], ["--offline"]):
        code, _, risks = plan(project, {"mine": document}, *options)
        assert (code, {risk["reason"].partition(": ")[2] for risk in risks}) == (
            0,
            {"port 22 opens to the public range ::/0"},
        )
        assert sorted(risk["address"].partition(".")[2] for risk in risks) == [
            "default",
            "inline",
            "newer",
            "older",
        ]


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
