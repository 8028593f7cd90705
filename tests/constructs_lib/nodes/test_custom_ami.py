"""Terraform and the AWS provider plan the checks of an `ami_id`, against the emulator's AMIs."""

import json

import pytest
from cdktf import App
from cdktf_cdktf_provider_aws.provider import AwsProvider
from constructs import Construct
from moto.core import DEFAULT_ACCOUNT_ID
from moto.ec2 import ec2_backends

from constructs_lib.config import NodeGroupConfig
from constructs_lib.nodes.custom_ami import check_custom_ami
from tests.support.emulated_aws import serve
from tests.support.terraform import stack_with_own_state, terraform

AL2023 = "amazon-eks-node-al2023-x86_64-standard-1.33-v20260714"
# By case: the AMI's name (None once it is deregistered), the declared os, and the instances' architecture.
REFUSED = {
    "linux-as-rocket": (AL2023, "bottlerocket", "x86_64"),
    "own-linux-as-rocket": ("golden-al2023", "bottlerocket", "x86_64"),
    "rocket-as-linux": ("bottlerocket-aws-k8s-1.33-x86_64-v1.64.0", "al2023", "x86_64"),
    "al2-as-al2023": ("amazon-eks-node-1.32-v20251120", "al2023", "x86_64"),
    "other-architecture": ("hardened", "al2023", "arm64"),
}
ACCEPTED = {
    "right": (f"{AL2023}-copy", "al2023", "x86_64"),
    "stale-name": ("golden-al2", "al2023", "x86_64"),
    "unnamed-rocket": ("golden", "bottlerocket", "x86_64"),
    "deregistered": (None, "bottlerocket", "arm64"),
}


@pytest.mark.long
def test_only_an_ami_that_surely_cant_work_stops_a_plan(tmp_path, monkeypatch):
    with serve() as aws:
        monkeypatch.setenv("AWS_ENDPOINT_URL", aws.url)
        app = App(outdir=str(tmp_path))
        stack = stack_with_own_state(app, "amis")
        AwsProvider(stack, "aws", region="us-east-1")
        cases = {}
        for case, (name, os, architecture) in (REFUSED | ACCEPTED).items():
            ami = aws.ec2.register_image(Name=name or "gone")["ImageId"]
            # The emulator's RegisterImage drops the architecture.
            ec2_backends[DEFAULT_ACCOUNT_ID]["us-east-1"].amis[ami].architecture = "x86_64"
            if name is None:
                aws.ec2.deregister_image(ImageId=ami)
            cases[ami] = case
            check_custom_ami(Construct(stack, case), NodeGroupConfig(os=os, ami_id=ami), architecture)
        app.synth()
        folder = tmp_path / "stacks/amis"
        terraform(folder, "init", "-input=false")
        lines = terraform(folder, "plan", "-json", check=False).stdout.splitlines()
        found = [line["diagnostic"] for line in map(json.loads, lines) if "diagnostic" in line]
        errors = [each["detail"] for each in found if each["severity"] == "error"]
        refused = [case for ami, case in cases.items() for error in errors if ami in error]
        assert (refused, len(errors)) == (list(REFUSED), len(REFUSED)), errors
        assert any("is Amazon Linux 2023, and os is bottlerocket" in error for error in errors)
