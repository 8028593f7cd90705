"""Writes Pipfile.lock with the given version of pipenv, and the separate tools' locks. None names an index."""

import json
import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

LOCK = Path("Pipfile.lock")
# Each has an environment of its own: checkov pins an old boto3, and AWS CDK must be measured without our lazy loader.
SEPARATE_LOCKS = {
    Path("tests/judges/checkov.lock"): ["checkov==3.3.30"],
    Path("tests/judges/zensical.lock"): ["zensical==0.1.6"],
    Path("benchmarks/aws_cdk.lock"): ["aws-cdk-lib==2.275.0", "aws-cdk.lambda-layer-kubectl-v35==2.2.2"],
}
UV = "uv==0.13.15"


def run_pipenv_lock(version: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        venv.create(scratch, with_pip=True)
        python = Path(scratch, "bin", "python")
        subprocess.run([python, "-m", "pip", "install", "--quiet", f"pipenv=={version}"], check=True)
        # Seeing an active environment, pipenv neither creates one nor touches the project's.
        environment = os.environ | {"VIRTUAL_ENV": scratch, "PIPENV_VERBOSITY": "-1"}
        subprocess.run([python, "-m", "pipenv", "lock"], check=True, env=environment)


def lock_the_others() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        venv.create(scratch, with_pip=True)
        python = Path(scratch, "bin", "python")
        subprocess.run([python, "-m", "pip", "install", "--quiet", UV], check=True)
        options = [
            "--universal",
            "--python-version=3.11",
            "--generate-hashes",
            "--no-header",
            "--no-annotate",
        ]
        command = [str(python), "-m", "uv", "pip", "compile", "-", "--quiet", *options]
        for lock, packages in SEPARATE_LOCKS.items():
            subprocess.run(
                [*command, "--output-file", lock], input="\n".join(packages), text=True, check=True
            )


def forget_indexes() -> None:
    """Whoever installs from the lock then uses the index that they have configured."""
    lock = json.loads(LOCK.read_text())
    lock["_meta"]["sources"] = []
    for entry in [*lock["default"].values(), *lock["develop"].values()]:
        entry.pop("index", None)
    LOCK.write_text(json.dumps(lock, indent=4, sort_keys=True) + "\n")


if __name__ == "__main__":
    run_pipenv_lock(sys.argv[1])
    forget_indexes()
    lock_the_others()
