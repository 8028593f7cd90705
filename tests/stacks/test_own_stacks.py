"""Stacks of the user's own."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import pytest
from cdktf import App, LocalBackend, S3Backend, TerraformOutput, TerraformStack

from constructs_lib import stack_registry
from stacks import Outputs, Platform, PlatformStack
from tests.support.emulated_aws import serve
from tests.support.synth import reference, stacks_in
from tests.support.terraform import terraform

# isort: split
from cdktf_cdktf_provider_aws.sqs_queue import SqsQueue

ROLE = "arn:aws:iam::123456789012:role/deployer"


class BillingOutputs(Outputs):
    queue: str = "none"
    zones: Sequence[str] = []
    tables: Mapping[str, str] = {}


class Billing(PlatformStack[BillingOutputs]):
    pass


class Apps(PlatformStack):
    def __init__(self, scope, config):
        super().__init__(scope, config, "apps")
        self.export(vpc=self.read("vpc", "vpc_id"))


@pytest.fixture
def app(tmp_path):
    return App(outdir=str(tmp_path))


def written(app):
    app.synth()
    return stacks_in(app.outdir, "atlas-dev")


def follows(app, kind):
    manifest = json.loads(Path(app.outdir, "manifest.json").read_text())
    names = manifest["stacks"][f"atlas-dev-{kind}"]["dependencies"]
    return [name.removeprefix("atlas-dev-") for name in names]


def values(stack):
    return {name: output["value"] for name, output in stack.json["output"].items()}


def test_a_stack_has_what_the_built_in_ones_have(app):
    config = reference(
        aws={"profile": "work", "assume_role": ROLE}, state={"bucket": "state"}, protect=True, tags={"a": "b"}
    )
    platform = Platform(app, config)
    billing = platform.add_stack("billing", after=["nodes"])
    platform.add_stack("dns", after="vpc")
    PlatformStack(app, config, "apps")
    billing.export(subnet=billing.outputs_of(platform.vpc).private_subnet_ids["us-east-1a"])
    assert [stack.kind for stack in platform.stacks][-4:] == ["node-classes", "billing", "dns", "apps"]

    stacks = written(app)
    own, nodes = stacks["billing"].json, stacks["nodes"].json
    assert own["provider"] == nodes["provider"] == stacks["apps"].json["provider"]
    assert stacks["dns"].json["provider"] == stacks["vpc"].json["provider"]
    assert json.dumps(own["terraform"]) == json.dumps(nodes["terraform"]).replace("-nodes.", "-billing.")
    assert own["data"]["terraform_remote_state"] == nodes["data"]["terraform_remote_state"]
    assert stacks["billing"].one("terraform_data")["lifecycle"] == {"prevent_destroy": True}
    assert "from_vpc.outputs.private_subnet_ids" in values(stacks["billing"])["subnet"]
    assert follows(app, "billing") == ["nodes"]
    assert len(follows(app, "apps")) == 8


def test_outputs_pass_between_stacks_of_ones_own_and_default_until_set(app):
    billing = Billing(app, reference(), "billing", after=[])
    billing.export(BillingOutputs(zones=["a"]))
    billing.export(tables={"k": "v"})
    PlatformStack(app, reference(), "between", after=[billing])
    reports = PlatformStack(app, reference(), "reports", after=["between"], outputs=BillingOutputs)
    reports.export(reports.outputs_of(billing))

    stacks = written(app)
    assert values(stacks["billing"]) == {"queue": "none", "zones": ["a"], "tables": {"k": "v"}}
    state = stacks["reports"].one("terraform_remote_state", "data")
    assert state["defaults"] == {"queue": "none", "zones": [], "tables": {}}
    assert state["config"]["path"] == stacks["billing"].json["terraform"]["backend"]["local"]["path"]
    assert values(stacks["reports"]) == {
        name: f"${{data.terraform_remote_state.from_billing.outputs.{name}}}" for name in state["defaults"]
    }


@pytest.mark.long
def test_terraform_carries_each_type_of_output_and_defaults_one_that_is_not_deployed(
    app, monkeypatch, tmp_path
):
    monkeypatch.setenv("EKSMITH_STATE_DIR", str(tmp_path))
    billing = Billing(app, reference(), "billing", after=[])
    billing.export(BillingOutputs(queue="not deployed yet", zones=["a", "b"], tables={"k": "v"}))
    reports = PlatformStack(app, reference(), "reports", after=[billing])
    read = reports.outputs_of(billing)
    reports.export(
        queue=read.queue, zones=read.zones, tables=read.tables, keys=[read.tables[k] for k in "kx"]
    )
    stacks = written(app)
    del stacks["billing"].json["output"]["queue"]
    (stacks["billing"].folder / "cdk.tf.json").write_text(json.dumps(stacks["billing"].json))

    with serve() as aws:
        monkeypatch.setenv("AWS_ENDPOINT_URL", aws.url)
        for stack in stacks.values():
            terraform(stack.folder, "init", "-input=false")
            terraform(stack.folder, "apply", "-auto-approve", "-input=false")
    outputs = json.loads((tmp_path / "terraform.atlas-dev-reports.tfstate").read_text())["outputs"]
    found = {name: output["value"] for name, output in outputs.items()}
    assert found == {"queue": "none", "zones": ["a", "b"], "tables": {"k": "v"}, "keys": ["v", ""]}


def test_a_stack_may_be_made_before_its_platform(app):
    stack = PlatformStack(app, reference(), "billing", after=["nodes"])
    assert stack.read("cluster", "cluster_arn")
    assert Platform(app, reference()).stacks[-1] is stack
    written(app)
    assert follows(app, "billing") == ["nodes"]


def test_by_default_a_stack_deploys_after_an_apps_stack_that_a_method_creates(app):
    config = reference()
    platform = Platform(app, config)
    platform.add_stack("billing")
    reports = platform.add_stack("reports", after=["billing"])
    platform.add_stack("dns", after=["vpc"])
    platform.add_namespace("shop")
    PlatformStack(app, config, "late")  # `config` knows nothing of the namespace.
    assert reports.read("apps", "file_system_id")
    app.synth()
    assert [kind for kind in ("billing", "dns", "late") if "apps" in follows(app, kind)] == [
        "billing",
        "late",
    ]


def test_a_registered_stack_can_exist_for_some_configurations_only(app, monkeypatch):
    apps = stack_registry.BuiltInStack("apps", f"{__name__}:Apps", ("nodes",), exists=lambda c: c.protect)
    monkeypatch.setattr(stack_registry, "STACKS", (*stack_registry.STACKS, apps))
    assert "apps" not in stack_registry.built_in_stacks(reference())
    assert Platform(app, reference(protect=True)).apps.needs == ("nodes",)
    assert written(app)["apps"].json["output"].keys() == {"vpc"}


MISTAKES = {
    "deploy after 'node', which atlas-dev doesn't have. Name one of vpc": lambda new, _: new(
        "a", after=["node"]
    ),
    "deploy after 'a'": lambda new, _: new("a", after=["a"]),
    "already a stack called atlas-dev-billing": lambda new, _: new("billing"),
    "already a stack called atlas-dev-nodes": lambda new, _: new("nodes"),
    "'My Stack' can't name a stack": lambda new, _: new("My Stack"),
    "no output vpcid. It has vpc_id": lambda new, _: new("a").read("vpc", "vpcid"),
    "It deploys after vpc": lambda new, _: new("a", after=["vpc"]).cluster_ref,
    "It deploys after no stack": lambda new, billing: new("a", after=[]).outputs_of(billing),
    "no output topic: declare it in BillingOutputs": lambda _, billing: billing.export(topic="t"),
    "not NoneType": lambda _, billing: billing.export(queue=None),
    "same type as its default": lambda _, billing: billing.export(tables=["a"]),
    "keys of another stack's output": lambda new, b: list(new("a", after=[b]).outputs_of(b).tables),
    "needs a default": lambda *_: type("Bad", (Outputs,), {"__annotations__": {"queue": str}}),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_is_explained(app, message):
    billing = Billing(app, reference(), "billing", after=[])
    with pytest.raises((ValueError, TypeError), match=message):
        MISTAKES[message](lambda kind, **options: PlatformStack(app, reference(), kind, **options), billing)


def test_an_undeclared_output_must_precede_its_stacks_first_reader(app):
    first = PlatformStack(app, reference(), "first", after=[])
    first.export(one="1")
    PlatformStack(app, reference(), "second", after=[first]).read("first", "one")
    with pytest.raises(ValueError, match="comes too late"):
        first.export(two="2")


def test_outputs_that_are_declared_and_never_exported_are_refused(app):
    Billing(app, reference(), "billing", after=[])
    with pytest.raises(RuntimeError, match="declares BillingOutputs, but exports nothing"):
        app.synth()


def test_an_overridden_logical_id_may_not_take_anothers_address(app):
    stack = PlatformStack(app, reference(), "billing", after=[])
    SqsQueue(stack, "one")
    SqsQueue(stack, "two").override_logical_id("one")
    with pytest.raises(RuntimeError, match=r"would both be aws_sqs_queue\.one"):
        app.synth()


@pytest.mark.parametrize("state", [{"bucket": "state"}, None])
def test_a_plain_stack_left_with_local_state_beside_s3_is_warned_of(app, capsys, state):
    TerraformOutput(TerraformStack(app, "before"), "one", value="1")
    Platform(app, reference(state=state)).add_stack("billing", after=[])
    TerraformStack(app, "after")
    LocalBackend(TerraformStack(app, "chosen"), path="terraform.chosen.tfstate")
    S3Backend(TerraformStack(app, "remote"), bucket="state", key="remote")
    app.synth()
    warned = [line.split()[3] for line in capsys.readouterr().err.splitlines() if "has no backend" in line]
    assert warned == (["before", "after"] if state else [])
