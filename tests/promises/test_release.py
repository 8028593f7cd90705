"""Today's code beside the last release's. CONTRIBUTING.md says what to do when one of these fails."""

import importlib
import json
from functools import cache
from pathlib import Path

import pytest

from tests.promises.exports import arguments
from tests.promises.output import differences, read_output, unadmitted
from tests.promises.sides import HERE, python
from tests.support.examples import examples_in, name_of
from tests.support.merging import merged
from tests.support.release import ADDITIONS, Addition, release_source
from tests.support.repository import REPOSITORY


def outputs(source, examples, folder):
    """By example and stack. Local state is named after the working folder, so both sides share one."""
    outdir = folder / ("today" if source == REPOSITORY else "release")
    outdir.mkdir()
    python(source, HERE / "synthesize.py", outdir, *(e for e in examples if e.suffix == ".yaml"), cwd=folder)
    for program in (each for each in examples if each.suffix == ".py"):
        python(source, program, cwd=folder, CDKTF_OUTDIR=str(outdir / name_of(program)))
    found = {name_of(example): read_output(outdir / name_of(example)) for example in examples}
    assert all(found.values())
    return {f"{example}/{name}": stack for example, stacks in found.items() for name, stack in stacks.items()}


@pytest.mark.parametrize("package", ["constructs_lib", "stacks", "eksmith"])
def test_each_side_runs_its_own_code(package, tmp_path):
    for source in (release_source(), REPOSITORY):
        code = f"import importlib.util; print(importlib.util.find_spec({package!r}).origin)"
        assert Path(python(source, "-c", code, cwd=tmp_path).strip()).parent == source / package


def test_the_reference_file_gives_the_releases_output(tmp_path):
    files = [release_source() / "platform.yaml"]
    before, after = (outputs(source, files, tmp_path) for source in (release_source(), REPOSITORY))
    assert unadmitted(before, after, ADDITIONS) == []


@pytest.mark.long
def test_every_example_gives_the_releases_output_and_no_addition_is_stale(tmp_path):
    configurations, programs = examples_in(release_source())
    assert configurations
    assert programs
    files = [*configurations, *programs]
    before, after = (outputs(source, files, tmp_path) for source in (release_source(), REPOSITORY))
    assert unadmitted(before, after, ADDITIONS) == []
    found = differences(before, after)
    assert [each for each in ADDITIONS if not any(each.admits(stack, path) for stack, path, _ in found)] == []


RELEASED = {
    "resource": {
        "aws_iam_role": {"node": {"name": "node", "depends_on": ["a", "b"]}},
        "aws_launch_template": {"system": {"user_data": "one"}},
    }
}


@pytest.mark.parametrize(
    ("resources", "path", "verb", "can_be_admitted"),
    [
        ({"aws_sqs_queue": {"new": {}}}, "aws_sqs_queue.new", "added", True),
        ({"aws_iam_role": {"node": {"description": "x"}}}, "aws_iam_role.node.description", "added", True),
        (
            {"aws_iam_role": {"node": {"depends_on": ["a", "c", "b"]}}},
            "aws_iam_role.node.depends_on",
            "added",
            True,
        ),
        ({"aws_iam_role": {"node": {"depends_on": ["a"]}}}, "aws_iam_role.node.depends_on", "changed", False),
        ({"aws_iam_role": {"node": {"name": "other"}}}, "aws_iam_role.node.name", "changed", False),
        ({"aws_iam_role": {"node": ...}}, "aws_iam_role.node", "removed", False),
        (
            {"aws_launch_template": {"system": {"key_name": "x"}}},
            "aws_launch_template.system.key_name",
            "added",
            False,
        ),
    ],
)
def test_only_an_addition_can_be_admitted_and_only_by_the_list(resources, path, verb, can_be_admitted):
    before, after = {"a-nodes": RELEASED}, {"a-nodes": merged(RELEASED, {"resource": resources})}
    difference = [("a-nodes", f"resource.{path}", verb)]
    listed = Addition(stack="*-nodes", path=f"resource.{path}", reason="A test.")
    assert unadmitted(before, after, []) == difference
    assert unadmitted(before, after, [listed]) == ([] if can_be_admitted else difference)
    address = ".".join(path.split(".")[:2])
    assert listed.explains("a-nodes", f"{address}[0]")
    assert not listed.explains("a-nodes", f"{address}_too")


@cache
def released_names():
    source = release_source()
    packages = [
        ".".join(file.parent.relative_to(source).parts)
        for file in source.glob("*/**/__init__.py")
        if "__all__" in file.read_text()
    ]
    return json.loads(python(source, HERE / "exports.py", *packages, cwd=source))


def broken_calls(old, new):
    """The arguments for which a call that worked would now fail."""

    def still_takes(was, now):
        return (
            now is not None
            and was["required"] >= now["required"]
            and was["by_name"] <= now["by_name"]
            and was["position"] in (None, now["position"])
        )

    lost = [name for name in old if not still_takes(old[name], new.get(name))]
    return lost + [name for name in new if name not in old and new[name]["required"]]


def test_every_exported_name_imports_from_its_module_and_takes_its_arguments():
    assert released_names()["stacks.Platform"]["config"]["required"]
    assert "nat" in released_names()["constructs_lib.NetworkConfig"]
    broken = {}
    for path, old in released_names().items():
        module, _, name = path.rpartition(".")
        try:
            broken[path] = broken_calls(old, arguments(getattr(importlib.import_module(module), name)))
        except (ImportError, AttributeError) as error:
            broken[path] = error
    assert {path: why for path, why in broken.items() if why} == {}


@pytest.mark.parametrize(
    ("function", "broken"),
    [
        (lambda a, b=1, c=2, *, d=3: None, []),
        (lambda a, *, d=3: None, ["b"]),
        (lambda a, b, *, d=3: None, ["b"]),
        (lambda a, c=2, b=1, *, d=3: None, ["b"]),
        (lambda a, /, b=1, *, d=3: None, ["a"]),
        (lambda a, b=1, *, d=3, e: None, ["e"]),
    ],
)
def test_a_signature_that_breaks_a_call_is_noticed(function, broken):
    assert broken_calls(arguments(lambda a, b=1, *, d=3: None), arguments(function)) == broken
