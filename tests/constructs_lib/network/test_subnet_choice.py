"""A plain list of subnets is held to `zones` by Terraform, since synth can't know their zones."""

import pytest
from cdktf import App
from cdktf_cdktf_provider_aws.provider import AwsProvider
from constructs import Construct

from constructs_lib.network.subnet_choice import subnets_in_zones
from tests.support.emulated_aws import serve
from tests.support.terraform import stack_with_own_state, terraform


@pytest.mark.long
@pytest.mark.sandbox
def test_a_plan_refuses_subnets_that_are_not_those_of_the_zones(tmp_path, monkeypatch):
    with serve() as aws:
        monkeypatch.setenv("AWS_ENDPOINT_URL", aws.url)
        ec2 = aws.client("ec2")
        vpc = ec2.create_vpc(CidrBlock="10.0.0.0/16")["Vpc"]["VpcId"]
        a, b = (
            ec2.create_subnet(VpcId=vpc, CidrBlock=f"10.0.{n}.0/24", AvailabilityZone=zone)["Subnet"][
                "SubnetId"
            ]
            for n, zone in enumerate(["us-east-1a", "us-east-1b"])
        )
        app = App(outdir=str(tmp_path))
        stack = stack_with_own_state(app, "own")
        AwsProvider(stack, "aws", region="us-east-1")
        cases = {"right": ([a, b], "ab"), "extra": ([a, b], "a"), "lacking": ([a], "ab")}
        for name, (subnets, zones) in cases.items():
            subnets_in_zones(Construct(stack, name), subnets, [f"us-east-1{z}" for z in zones], (name,))
        app.synth()
        terraform(tmp_path / "stacks/own", "init", "-input=false")
        errors = " ".join(terraform(tmp_path / "stacks/own", "plan", "-no-color", check=False).stderr.split())
    assert "extra.zones: subnet_ids has a subnet in another zone" in errors
    assert "lacking.zones: subnet_ids has no subnet in us-east-1b" in errors
    assert errors.count("Error:") == 2
