"""The examples and the reference configuration, each synthesized once for the whole run."""

import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

from constructs_lib import load_config
from tests.support.synth import REPOSITORY, stacks_in, synth

CONFIGURATIONS = [REPOSITORY / "platform.yaml", *sorted((REPOSITORY / "examples").glob("*.yaml"))]
PROGRAMS = sorted((REPOSITORY / "examples").glob("*.py"))


@cache
def _output():
    return tempfile.TemporaryDirectory(prefix="eksmith-examples-")


@cache
def stacks_of(example):
    outdir = Path(_output().name, example.stem)
    if example.suffix == ".yaml":
        return list(synth(load_config(example), outdir).values())
    outdir.mkdir()
    subprocess.run([sys.executable, example], cwd=outdir, check=True)
    return list(stacks_in(outdir / "cdktf.out", "*").values())


def every_stack():
    return [stack for example in [*CONFIGURATIONS, *PROGRAMS] for stack in stacks_of(example)]
