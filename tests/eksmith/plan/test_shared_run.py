"""Stacks that share a run of Terraform get the plans that they get alone."""

import json

import pytest

from eksmith.errors import UserError
from eksmith.plan import planner
from eksmith.plan.app import Project, Stack
from eksmith.plan.prepared_stack import prepare_stack
from eksmith.plan.shared_run import Member, grouped
from eksmith.plan.terraform import Terraform
from tests.support.small_app import deploy, run, stacks
from tests.support.synth import reference_stacks

pytestmark = pytest.mark.usefixtures("project")


@pytest.fixture
def planned(project, monkeypatch):
    """Plans both ways, and gives the stacks' plans and how many stacks each run of the first way held."""
    sizes, plan = [], Terraform.plan

    def counted(self, *arguments, **options):
        sizes.append(options.get("stacks", 1))
        return plan(self, *arguments, **options)

    def found():
        plans = planner.plan_all(Project.find(), "stacks.json", lambda _: None).stacks
        return {each.name: vars(each) | {"resources": list(map(vars, each.resources))} for each in plans}

    def both_ways(documents):
        (project / "stacks.json").write_text(json.dumps(documents))
        sizes.clear()
        shared, runs = found(), sorted(sizes, reverse=True)
        with monkeypatch.context() as patch:
            patch.setattr(planner, "grouped", lambda members: [[each] for each in members])
            assert shared == found()
        return shared, runs

    monkeypatch.setattr(Terraform, "plan", counted)
    return both_ways


def resources(document):
    return document["resource"]["terraform_data"]


def test_one_run_plans_every_stack_before_and_after_a_deploy(project, planned):
    documents = stacks(project)
    for name, document in documents.items():
        resources(document).update(
            {"same": {"input": name}, f"{name}_next": {"depends_on": ["terraform_data.same"]}}
        )
    resources(documents["lower"])["old"] = {"count": 2}
    assert planned(documents)[1] == [2]

    deploy(project, documents)
    assert planned(documents)[1] == [2]

    resources(documents["upper"])["same"] = {"triggers_replace": "new"}
    del resources(documents["upper"])["upper_next"], resources(documents["lower"])["old"]
    resources(documents["lower"]).update(new={"count": 1}, found={})
    documents["lower"]["moved"] = [{"from": "terraform_data.old", "to": "terraform_data.new"}]
    documents["lower"]["import"] = [{"to": "terraform_data.found", "id": "an-id"}]
    found, runs = planned(documents)
    assert runs == [2]
    assert [
        (each["address"], each["action"], each["depends_on"]) for each in found["upper"]["resources"]
    ] == [
        ("terraform_data.same", "replace", set()),
        ("terraform_data.upper_next", "destroy", {"terraform_data.same"}),
        ("terraform_data.y", "none", {"data.terraform_remote_state.lower"}),
    ]


@pytest.mark.parametrize(
    "reference",
    ["data.terraform_remote_state.lower.outputs.word", 'data.terraform_remote_state.lower.outputs["word"]'],
)
def test_a_stack_is_planned_again_if_an_output_is_not_as_predicted(project, planned, reference):
    documents = stacks(project)
    documents["lower"]["output"]["word"]["value"] = '${upper("b")}'
    resources(documents["upper"])["y"]["input"] = f"${{{reference}}}"
    found, runs = planned(documents)
    assert (found["upper"]["resources"][0]["after"]["input"], runs) == ("B", [2, 1])


def test_an_error_that_only_a_wrong_prediction_caused_is_not_reported(project, planned):
    documents = stacks(project)
    documents["lower"]["output"]["word"]["value"] = "${1 + 1}"
    resources(documents["upper"])["y"]["input"] = "${data.terraform_remote_state.lower.outputs.word + 1}"
    found, _ = planned(documents)
    assert (found["upper"]["error"], found["upper"]["resources"][0]["after"]["input"]) == ("", 3)


def test_a_failure_and_a_refusal_stay_with_their_own_stacks(project, planned):
    documents = stacks(project, precondition=[{"condition": '${path.root == ""}', "error_message": "No."}])
    documents["broken"] = {"resource": {"terraform_data": {"z": {"colour": "red"}}}}
    found, runs = planned(documents)
    assert [name for name, each in found.items() if each["error"]] == ["broken"]
    assert [name for name, each in found.items() if each["refusals"]] == ["lower"]
    assert runs == [3, 2, 1]


@pytest.mark.parametrize(
    "other",
    [
        {"output": {"word": {"value": '${"a" /* terraform_data.x */}'}}},
        {"variable": {"word": {"default": "mine"}}},
        {"output": {"files": {"value": '${fileset(".", "*.json")}'}}},
    ],
)
def test_a_stack_that_another_could_affect_has_a_run_to_itself(project, planned, other):
    assert planned({"lower": stacks(project)["lower"], "other": other})[1] == [1, 1]


@pytest.mark.parametrize("address", ["terraform_data.x", "terraform_data.moved"])
def test_a_reference_to_another_stacks_block_still_fails(project, planned, address):
    lower = stacks(project)["lower"] | {
        "moved": [{"from": "terraform_data.old", "to": "terraform_data.moved"}]
    }
    resources(lower)["moved"] = {}
    found, _ = planned({"lower": lower, "other": {"output": {"id": {"value": f"${{{address}.id}}"}}}})
    assert "undeclared resource" in found["other"]["error"]


def test_stacks_with_the_same_names_share_a_run_and_their_text_stays_text(project, planned):
    texts = [
        "local.word $${local.word} %%{ local.word } ${local.word} # }",
        '${"local.word \\" } $${local.word} ${local.word}"} local.word',
        "%{ for each in [local.word] }local.word ${each}%{ endfor }",
        '${{ (local.word) = { a = local.word }, b = "local.word" }}',
        {"${local.word}": "local.word", "depends_on": ["terraform_data.x"]},
        '${sha1("terraform_data.x ${terraform_data.x.input} terraform_data.x")}',
    ]
    lifecycle = {"replace_triggered_by": ["terraform_data.x"]}
    documents = {
        name: {
            "terraform": stacks(project)[name]["terraform"],
            "locals": {"word": name},
            "resource": {
                "terraform_data": {
                    "x": {"input": "${local.word}"},
                    "y": {"input": texts, "lifecycle": lifecycle},
                }
            },
        }
        for name in ("lower", "upper")
    }
    deploy(project, documents)
    found, runs = planned(documents)
    assert (runs, [each["action"] for plan in found.values() for each in plan["resources"]]) == (
        [2],
        ["none"] * 4,
    )


def test_a_resource_that_one_stack_drops_and_another_declares_is_destroyed(project, planned):
    documents = stacks(project)
    resources(documents["lower"])["wanders"] = {}
    deploy(project, documents)
    resources(documents["upper"])["wanders"] = resources(documents["lower"]).pop("wanders")
    found, _ = planned(documents)
    assert {
        name: each["action"]
        for name, plan in found.items()
        for each in plan["resources"]
        if "wanders" in each["address"]
    } == {"lower": "destroy", "upper": "add"}


@pytest.mark.parametrize("options", [[], ["--offline"]])
def test_a_plan_of_some_stacks_says_that_it_is_partial(project, options):
    documents = stacks(project) | {"dev-other": {}}
    report = json.loads(run(project, documents, "upper", "--format", "json", *options).stdout)
    assert [stack["name"] for stack in report["stacks"]] == ["lower", "upper"]
    assert (report["complete"], report["left_out"]) == (False, ["dev-other"])

    text = run(project, documents, "other", *options)
    assert text.exit_code == 0
    assert text.stdout.startswith("The plan is partial: it leaves out lower and upper")
    markdown = run(project, documents, "other", "--format", "markdown", *options).stdout
    assert "partial, 1 of 3 stacks" in markdown
    assert "no risks" not in (text.stdout + markdown).lower()


def test_naming_every_stack_is_a_whole_plan_and_an_unknown_name_is_refused(project):
    result = run(project, stacks(project), "*er")
    assert result.stdout.startswith("No risks found.")
    assert "Planned upper: changes (2 of 2)" in result.stderr
    error = run(project, stacks(project), "uper").exception
    assert isinstance(error, UserError)
    assert "no stack 'uper'. Choose from lower, upper" in str(error)


def test_the_reference_platform_is_planned_in_one_run(tmp_path):
    """A stack that stops fitting breaks nothing, and only makes every plan slower."""
    members = []
    for name, each in reference_stacks().items():
        (tmp_path / name).mkdir()
        stack = Stack(name, tmp_path / name, frozenset(), each.json)
        members.append(Member(stack, prepare_stack(stack, {}, lambda _: set()), {}))
    assert [[each.name for each in group] for group in grouped(members)] == [list(reference_stacks())]
