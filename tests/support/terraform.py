"""The real Terraform as a judge, with no AWS behind it."""

import json
import subprocess
from pathlib import Path

from cdktf import LocalBackend, TerraformStack

from tests.support.merging import merged
from tests.support.repository import REPOSITORY


def stack_with_own_state(app, name):
    """CDKTF would keep the state in the checkout, where stacks of one name share a file and its lock."""
    stack = TerraformStack(app, name)
    LocalBackend(stack, path=str(Path(app.outdir, f"{name}.tfstate")))
    return stack


def terraform(folder, *arguments, check=True):
    if arguments[0] in ("plan", "apply", "destroy"):
        assert _state_file(folder).parent != REPOSITORY, "Make the stack with stack_with_own_state."
    result = subprocess.run(["terraform", *arguments], cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0 or not check, f"{folder}:\n{result.stdout}{result.stderr}"
    return result


def _state_file(folder):
    module = Path(folder, "cdk.tf.json")
    backends = (
        json.loads(module.read_text()).get("terraform", {}).get("backend", {}) if module.exists() else {}
    )
    return Path(folder, backends.get("local", {}).get("path", "terraform.tfstate"))


def validate(folder):
    """Fails on a warning too, since those are deprecations."""
    terraform(folder, "init", "-backend=false", "-input=false", "-no-color")
    report = json.loads(terraform(folder, "validate", "-json", check=False).stdout)
    assert not report["diagnostics"], f"{folder}:\n{json.dumps(report['diagnostics'], indent=2)}"


def evaluate(folder, values, *, locals_=None):
    """What Terraform makes of `values`, which may hold templates and refer to `locals_`."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    module = {"output": {"result": {"value": values}}, **({"locals": locals_} if locals_ else {})}
    (folder / "main.tf.json").write_text(json.dumps(module))
    terraform(folder, "apply", "-auto-approve", "-input=false", "-no-color")
    return json.loads((folder / "terraform.tfstate").read_text())["outputs"]["result"]["value"]


UPSTREAM = {
    "vpc": {
        "vpc_id": "vpc-0aaaaaaaa",
        "private_subnet_ids": {"us-east-1a": "subnet-0aaaaaaaa", "us-east-1b": "subnet-0bbbbbbbb"},
    },
    "cluster": {
        "cluster_arn": "arn:aws:eks:us-east-1:123456789012:cluster/atlas-dev",
        "cluster_version": "1.36",
        "cluster_endpoint": "https://abcdef.gr7.us-east-1.eks.amazonaws.com",
        "cluster_certificate_authority": "Y2VydGlmaWNhdGU=",
        "cluster_security_group_id": "sg-0aaaaaaaa",
        "node_security_group_id": "sg-0bbbbbbbb",
        "service_cidr": "10.100.0.0/16",
        "node_role_arns": {
            kind: f"arn:aws:iam::123456789012:role/atlas-dev-{kind}-node"
            for kind in ("managed", "self-managed", "karpenter", "fargate")
        },
        "node_instance_profiles": {kind: f"atlas-dev-{kind}-node" for kind in ("self-managed", "karpenter")},
    },
}


def evaluate_in(stack, folder, values, known=None):
    """Evaluates values taken from a stack, as if earlier stacks had output `UPSTREAM`.

    `known` gives what other references stand for, as in {"aws_iam_role.x.arn": "arn:..."}.
    """
    stand_ins = dict(known or {})
    for name, remote in stack.all("terraform_remote_state", "data").items():
        outputs = merged(remote["defaults"], UPSTREAM[name.removeprefix("from_")])
        stand_ins[f"data.terraform_remote_state.{name}.outputs"] = outputs
    text = json.dumps([values, stack.json.get("locals", {})])
    for index, reference in enumerate(stand_ins):
        text = text.replace(reference, f"local.stand_in_{index}")
    values, locals_ = json.loads(text)
    locals_ |= {f"stand_in_{index}": value for index, value in enumerate(stand_ins.values())}
    return evaluate(folder, values, locals_=locals_)
