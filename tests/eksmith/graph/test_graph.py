import json
import re
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from constructs_lib import load_config
from eksmith.cli import app
from eksmith.graph.mermaid import node
from eksmith.graph.network_view import network_lines
from eksmith.graph.stack_view import stack_lines
from tests.support.examples import CONFIGURATIONS, SHARES_EXAMPLES, name_of, stacks_of
from tests.support.repository import REPOSITORY
from tests.support.synth import reference, synth

OFF = {"access": {"ssm": False, "eice": False}, "karpenter": False}
PINNED = {
    "network": {"nat": "single", "zones": [f"us-east-1{letter}" for letter in "abc"]},
    "cluster": {"zones": ["us-east-1b", "us-east-1c"]},
    "controllers": {"metrics_server": True},
}


def edges(lines, arrow):
    found = (re.fullmatch(rf"(\w+) {re.escape(arrow)}(?:\|.*\|)? (\w+)", line) for line in lines)
    return {(match[1], match[2]) for match in found if match}


def labels(lines):
    return {id: label.split("<br>") for id, label in re.findall(r'(\w+)\["(.*)"\]', "\n".join(lines))}


def assert_drawn_as_synthesized(config, synthesized):
    stacks = {each.folder.name.removeprefix(f"{config.name}-"): each for each in synthesized}
    folder = stacks["vpc"].folder.parents[1]

    def id_of(name):
        return name.removeprefix(f"{config.name}-").removeprefix("from_").replace("-", "_")

    manifest = json.loads((folder / "manifest.json").read_text())["stacks"]
    order = {(id_of(need), id_of(name)) for name, each in manifest.items() for need in each["dependencies"]}
    reads = {
        (id_of(name), id_of(kind))
        for kind, stack in stacks.items()
        for name in stack.all("terraform_remote_state", "data")
        if name.startswith("from_")
    }
    lines = stack_lines(config)
    assert (edges(lines, "-->"), edges(lines, "-.->")) == (reads, order - reads)

    lines, vpc = network_lines(config), stacks["vpc"]
    drawn = labels(lines)
    assert {end for arrow in ("-->", "-.->") for pair in edges(lines, arrow) for end in pair} <= set(drawn)
    tiers = ("public_", "private_", "intra_", "pods_")
    subnets = {id: rows for id, rows in drawn.items() if id.startswith(tiers)}
    built = {id_of(n.removeprefix("vpc_")): each["cidr_block"] for n, each in vpc.all("aws_subnet").items()}
    found = {each["id"] for each in vpc.all("aws_subnet", "data").values()}
    places = {id: rows[0].split()[1] for id, rows in subnets.items()}
    assert places == built if built else set(places.values()) == found
    assert {id for id, rows in subnets.items() if "NAT gateway" in rows} == {
        id_of(each["subnet_id"].split(".")[1].removeprefix("vpc_"))
        for each in vpc.all("aws_nat_gateway").values()
    }
    if built:
        assert {f"{config.name}-{service}" for service in drawn["endpoints"][1:]} == {
            each["tags"]["Name"] for each in vpc.all("aws_vpc_endpoint").values()
        }
    assert ("relay" in drawn) == bool(stacks["ssm"].all("aws_instance"))
    ways = {"sessions": stacks["ssm"].resources, "connect": stacks["eice"].resources}
    ways["direct"] = config.access.ssh.from_cidrs
    assert {end for start, end in edges(lines, "-->") if start == "operator"} == set(filter(ways.get, ways))


@pytest.mark.long
@SHARES_EXAMPLES
@pytest.mark.parametrize("file", CONFIGURATIONS, ids=name_of)
def test_an_example_is_drawn_as_it_is_synthesized(file):
    assert_drawn_as_synthesized(load_config(file), stacks_of(file))


@pytest.mark.parametrize("changes", [OFF, PINNED], ids=["off", "pinned"])
def test_features_that_are_off_and_pinned_zones_are_too(changes, tmp_path):
    config = reference(**changes)
    assert_drawn_as_synthesized(config, synth(config, tmp_path).values())


@pytest.mark.parametrize(
    ("instance_type", "reads_vpc"), [("g5.xlarge", True), ("m5.large", False)], ids=["gpu", "no-gpu"]
)
def test_so_is_a_controller_that_the_file_doesnt_list(instance_type, reads_vpc, tmp_path):
    config = reference(
        **OFF, node_groups={"work": {"instance_types": [instance_type]}}, namespaces={"shop": {}}
    )
    assert_drawn_as_synthesized(config, synth(config, tmp_path).values())
    assert (("vpc", "apps") in edges(stack_lines(config), "-->")) == reads_vpc


def test_a_label_holds_no_markup():
    assert node("a", '"]<b>`*\n%%{', "fa:x") == 'a["#34;#93;#60;b#62;#96;#42;#10;#37;#37;#123;<br>fa#58;x"]'


def test_the_readme_shows_the_current_stacks():
    result = CliRunner().invoke(app, ["graph", "--only=stacks", f"--config={REPOSITORY / 'platform.yaml'}"])
    assert result.exit_code == 0
    assert f"```mermaid\n{result.stdout}```" in (REPOSITORY / "README.md").read_text()


def test_a_mistake_is_named_without_a_traceback(tmp_path):
    file = tmp_path / "platform.yaml"
    file.write_text((REPOSITORY / "platform.yaml").read_text().replace("10.0.0.0/16", "10.0.0.0/27"))
    command = [sys.executable, "-m", "eksmith", "graph", "--config", file]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (1, "")
    assert "network.cidr" in result.stderr
    assert "Traceback" not in result.stderr


APP = """
import shutil

from cdktf import App, TerraformOutput, TerraformStack
from constructs_lib import load_config
from stacks import Platform

app, config = App(), load_config({file!r})
platform = Platform(app, config)
Platform(app, config.model_copy(update={{"name": "atlas-dev-2"}})).add_stack("other")
billing = platform.add_stack("billing", after=["nodes"])
billing.read("vpc", "vpc_id")
TerraformOutput(TerraformStack(app, "plain"), "id", value=platform.network.vpc_id)
app.synth()
shutil.copytree(app.outdir, "saved")
"""
REPLAY = 'import os, shutil; shutil.copytree("saved", os.environ["CDKTF_OUTDIR"], dirs_exist_ok=True)'
"""An app that writes the same stacks again, without a second synth."""


def draw(folder, *options):
    """In a process of its own, which must load neither eksmith's stacks nor jsii."""
    script = "import sys, atexit; atexit.register(lambda: print({'jsii', 'stacks'} & set(sys.modules) or ''))"
    command = [sys.executable, "-c", f"{script}; from eksmith.cli import main; main()", "graph", *options]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert result.stdout.endswith("\n\n"), result.stdout
    lines = [line.strip() for line in result.stdout.splitlines()]
    names = {id: rows[0] for id, rows in labels(lines).items()}
    arrows = {(names[a], arrow, names[b]) for arrow in ("-->", "-.->") for a, b in edges(lines, arrow)}
    return arrows, result.stderr


def test_the_stacks_that_an_app_adds_are_drawn(tmp_path):
    file = str(REPOSITORY / "platform.yaml")
    built_in, said = draw(tmp_path, "--only=stacks", f"--config={file}")
    assert said == ""
    (tmp_path / "cdktf.json").write_text(json.dumps({"app": f"{sys.executable} main.py"}))
    (tmp_path / "main.py").write_text(APP.format(file=file))
    added = {
        ("atlas-dev-nodes", "-.->", "atlas-dev-billing"),
        ("atlas-dev-cluster", "-->", "atlas-dev-billing"),
        ("atlas-dev-vpc", "-->", "atlas-dev-billing"),
        ("atlas-dev-vpc", "-->", "plain"),
    }
    assert draw(tmp_path, "--only=stacks", f"--config={file}")[0] == built_in | added
    (tmp_path / "main.py").write_text(REPLAY)
    assert draw(tmp_path, "--only=stacks", f"--config={file}", "--no-app")[0] == built_in
    without_a_file, _ = draw(tmp_path)
    assert without_a_file > built_in | added | {("atlas-dev-2-nodes", "-.->", "atlas-dev-2-other")}

    (tmp_path / "main.py").write_text("exit('broken')")
    arrows, said = draw(tmp_path, "--only=stacks", f"--config={file}")
    assert arrows == built_in
    assert "left out" in said
    assert "broken" in said
