"""Each test starts a fresh Python, since what gets loaded is a fact about a whole process."""

import os
import re
import subprocess
import sys

import pytest

from eksmith.toolchain import Toolchain
from tests.support.repository import REPOSITORY
from tests.support.sandbox import is_alive, wait_for
from tests.support.synth import reference_stacks

HEAD_START = "constructs_lib/bindings/head_start.js"

PRELUDE = """
import os, sys

def loaded(provider):
    parts = [name.split(".") for name in sys.modules if name.startswith(f"cdktf_cdktf_provider_{provider}.")]
    return {part[1] for part in parts if not part[1].startswith("_")}

def load_lazily():
    from constructs_lib import bindings
    bindings.load_lazily()
"""

# Preloaded into Node: on exit, lists the files that the process required.
RECORD_REQUIRES = """
if (require("worker_threads").isMainThread) process.on("exit", () =>
  require("fs").appendFileSync(process.env.REQUIRED, Object.keys(require.cache).join("\\n") + "\\n"));
"""


def python(*arguments, **variables):
    environment = Toolchain.find().environment(os.environ) | {"EKSMITH_LAZY_BINDINGS": "1"} | variables
    result = subprocess.run(
        [sys.executable, *arguments], cwd=REPOSITORY, env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    return result


def run(script, **variables):
    return python("-c", PRELUDE + script, **variables)


def test_importing_the_library_starts_nothing():
    run("import constructs_lib; load_lazily(); assert 'jsii' not in sys.modules")


def test_only_used_types_load_even_when_node_already_runs(tmp_path):
    (tmp_path / "record.js").write_text(RECORD_REQUIRES)
    result = run(
        """
import cdktf
before = dict(os.environ)
load_lazily()
from cdktf_cdktf_provider_aws.vpc import Vpc
Vpc(cdktf.TerraformStack(cdktf.App(), "stack"), "vpc")
assert loaded("aws") == {"vpc"}
assert dict(os.environ) == before
""",
        NODE_OPTIONS=f"--require={tmp_path / 'record.js'}",
        REQUIRED=str(tmp_path / "required"),
        CDKTF_OUTDIR=str(tmp_path),
    )
    required = (tmp_path / "required").read_text().splitlines()
    from_aws = {path.split("/provider-aws/lib/")[1] for path in required if "/provider-aws/lib/" in path}
    assert from_aws == {"lazy-index.js", "vpc/index.js"}
    assert result.stderr == ""


def test_every_way_of_importing_works(tmp_path):
    run(
        """
load_lazily()
import cdktf, jsii
import cdktf_cdktf_provider_aws as aws
from cdktf_cdktf_provider_aws import sqs_queue
from cdktf_cdktf_provider_helm import *

stack = cdktf.TerraformStack(cdktf.App(), "stack")
assert aws.s3_bucket.S3Bucket(stack, "bucket").terraform_resource_type == "aws_s3_bucket"
assert sqs_queue.SqsQueue(stack, "queue").terraform_resource_type == "aws_sqs_queue"
assert release.Release(stack, "release", name="n", chart="c").terraform_resource_type == "helm_release"
assert "subnet" in dir(aws) and not hasattr(aws, "no_such_resource")
assert loaded("aws") == {"s3_bucket", "sqs_queue"}

# An object made in Node, as a JavaScript construct library would, of a type that Python hasn't imported.
from jsii._kernel.types import CreateRequest
fqn = "@cdktf/provider-aws.ec2TransitGateway.Ec2TransitGateway"
jsii.kernel.provider.create(CreateRequest(fqn=fqn, args=[stack.__jsii_ref__, "gateway"]))
returned = stack.node.find_child("gateway")
assert type(returned) is sys.modules["cdktf_cdktf_provider_aws.ec2_transit_gateway"].Ec2TransitGateway
""",
        CDKTF_OUTDIR=str(tmp_path),
    )


def test_a_platform_leaves_python_as_it_was_and_the_users_arguments_checked(tmp_path):
    result = run(
        """
import gc, importlib.metadata, threading, typing
def settings():
    hooks = typing.get_type_hints, importlib.metadata.version
    return gc.isenabled(), gc.get_threshold(), gc.get_freeze_count(), hooks, dict(os.environ)
before = settings()
from stacks import Platform, load_or_exit
from cdktf import App
platform = Platform(App(), load_or_exit("platform.yaml")[0])
assert settings() == before
assert [each for each in threading.enumerate() if not each.daemon] == [threading.main_thread()]
try:
    platform.vpc.aws.region = 1
except TypeError as error:
    print(error)
""",
        CDKTF_OUTDIR=str(tmp_path),
    )
    assert "must be" in result.stdout


def test_node_loads_ahead_only_types_that_the_reference_platform_makes(tmp_path):
    (tmp_path / "record.js").write_text(RECORD_REQUIRES)
    recording = {
        "NODE_OPTIONS": f"--require={tmp_path / 'record.js'}",
        "REQUIRED": str(tmp_path / "required"),
    }
    run("import stacks", **recording)
    ahead = set(
        re.findall(r"provider-(aws|kubernetes)/lib/([\w-]+)/index", (tmp_path / "required").read_text())
    )
    listed = " ".join(re.findall(r": [`\"](provider[^`\"]+)", (REPOSITORY / HEAD_START).read_text()))
    assert len(ahead) == len(listed.split()) > 30
    made = {
        kind if mode == "resource" else f"data_{kind}"
        for stack in reference_stacks().values()
        for mode in ("resource", "data")
        for kind in stack.json.get(mode, {})
    }
    made = {kind.replace("aws_", "", kind.startswith("aws_")).removeprefix("kubernetes_") for kind in made}
    assert {name.replace("-", "_") for _, name in ahead} - made == {"provider"}


def test_without_node_the_error_is_the_usual_one():
    with pytest.raises(AssertionError, match="No such file or directory: 'no-such-node'"):
        run("import stacks", JSII_NODE="no-such-node")


def test_a_binding_imported_earlier_is_left_alone():
    run("""
import cdktf_cdktf_provider_helm as before
names = before.__all__
load_lazily()
import cdktf_cdktf_provider_helm as after
import cdktf_cdktf_provider_kubernetes
assert after is before and loaded("helm") == set(names)
assert loaded("kubernetes") == set()
""")


@pytest.mark.long
def test_the_switch_gives_ordinary_loading():
    run(
        "load_lazily(); import cdktf_cdktf_provider_helm; assert 'release' in loaded('helm')",
        EKSMITH_LAZY_BINDINGS="0",
    )


@pytest.mark.long
def test_an_unfamiliar_jsii_gives_ordinary_loading_and_a_warning():
    result = run("""
from jsii import _reference_map
del _reference_map._try_import_type_module
load_lazily()
import cdktf_cdktf_provider_helm
assert "release" in loaded("helm")
""")
    assert "will load slowly" in result.stderr


def test_a_binding_with_types_of_its_own_loads_in_the_ordinary_way(tmp_path):
    package = tmp_path / "cdktf_cdktf_provider_other"
    package.mkdir()
    (package / "__init__.py").write_text("Thing = dict(jsii_type='other.Thing')\nfrom . import part\n")
    (package / "part.py").touch()
    run("load_lazily(); from cdktf_cdktf_provider_other import Thing", PYTHONPATH=str(tmp_path))


@pytest.mark.long
def test_one_short_run_leaves_jsii_its_index(tmp_path):
    run(
        "load_lazily(); import cdktf_cdktf_provider_aws",
        JSII_RUNTIME_PACKAGE_CACHE_ROOT=str(tmp_path),
    )
    assert list(tmp_path.glob("@cdktf/provider-aws/*/*/.jsii.runtime.v*.json"))


@pytest.mark.long
def test_lazy_and_ordinary_loading_give_identical_bytes(tmp_path):
    def synth(lazy):
        outdir = tmp_path / lazy
        config = str(REPOSITORY / "platform.yaml")
        python("main.py", EKSMITH_LAZY_BINDINGS=lazy, CDKTF_OUTDIR=str(outdir), EKSMITH_CONFIG=config)
        return {path.relative_to(outdir): path.read_bytes() for path in outdir.rglob("*") if path.is_file()}

    lazy = synth("1")
    assert sum(path.name == "cdk.tf.json" for path in lazy) == 8
    assert lazy == synth("0")


# After it, `relay` and `kernel` are jsii's two Node processes.
TWO_NODES = """
import psutil, stacks
from cdktf import App
relay, kernel = psutil.Process().children(recursive=True)
"""


def test_calls_reach_node_while_the_relay_is_stopped(tmp_path):
    script = """
import signal
signal.alarm(60)
relay.suspend()
try:
    # Larger than a pipe's buffer, in both directions.
    assert App(context={"key": "x" * 500_000}).node.try_get_context("key") == "x" * 500_000
finally:
    relay.resume()
"""
    assert run(TWO_NODES + script, CDKTF_OUTDIR=str(tmp_path)).stderr == ""


def test_node_ends_when_python_is_killed():
    pids = run(TWO_NODES + "print(relay.pid, kernel.pid, flush=True); os._exit(0)").stdout.split()
    wait_for(lambda: not any(is_alive(int(pid)) for pid in pids), "both Node processes to end")


def test_a_call_fails_and_does_not_hang_when_node_is_killed():
    with pytest.raises(AssertionError, match=r"BrokenPipeError|JSONDecodeError"):
        run(TWO_NODES + "import signal; signal.alarm(60); kernel.kill(); App()")


def test_without_named_pipes_calls_go_through_the_relay(tmp_path):
    script = """
del os.mkfifo
import stacks
from cdktf import App
assert App().outdir == os.environ["CDKTF_OUTDIR"]
"""
    assert run(script, CDKTF_OUTDIR=str(tmp_path)).stderr == ""
