"""Terraform deploys a group that finds its AMI, against the emulator, and plans again once there is a newer one."""

import json
from dataclasses import replace
from datetime import datetime

import pytest
from cdktf import App
from cdktf_cdktf_provider_aws.provider import AwsProvider
from constructs import Construct
from moto.core import DEFAULT_ACCOUNT_ID
from moto.ec2 import ec2_backends

from constructs_lib import AmiConfig, NodeGroupConfig, SelfManagedNodeGroup
from constructs_lib.nodes.ami_search import record_class_amis
from eksmith.plan.model import Plan, StackPlan
from eksmith.plan.plan_file import planned_resources
from eksmith.plan.risks import risks_of
from eksmith.plan.risks.machines import class_ami_moves
from tests.support.construct_inputs import CLUSTER
from tests.support.emulated_aws import ACCOUNT, serve
from tests.support.terraform import stack_with_own_state, terraform

SEARCHES = {"named": AmiConfig(name="golden-*", owners=ACCOUNT), "stored": AmiConfig(ssm_parameter="/golden")}


def publish(aws, name, day, architecture="x86_64"):
    ami = aws.ec2.register_image(Name=name)["ImageId"]
    # The emulator's RegisterImage drops the architecture, and dates are by the second.
    image = ec2_backends[DEFAULT_ACCOUNT_ID]["us-east-1"].amis[ami]
    image.architecture, image.creation_date = architecture, datetime(2026, 1, day)
    if architecture == "x86_64":
        aws.client("ssm").put_parameter(Name="/golden", Value=ami, Type="String", Overwrite=True)
    return ami


@pytest.mark.long
def test_a_plan_names_the_old_and_the_new_ami(tmp_path, monkeypatch):
    with serve() as aws:
        monkeypatch.setenv("AWS_ENDPOINT_URL", aws.url)
        app = App(outdir=str(tmp_path))
        stack = stack_with_own_state(app, "amis")
        AwsProvider(stack, "aws", region="us-east-1")
        group = aws.ec2.describe_security_groups()["SecurityGroups"][0]["GroupId"]
        cluster = replace(CLUSTER, security_group_id=group)
        subnet = aws.ec2.describe_subnets()["Subnets"][0]["SubnetId"]
        aws.client("iam").create_instance_profile(InstanceProfileName="nodes")
        key = aws.client("kms").create_key()["KeyMetadata"]["Arn"]
        for name, ami in SEARCHES.items():
            config = NodeGroupConfig(
                ami=ami,
                min_size=0,
                disk_iops=4000,
                disk_kms_key=key,
                volumes={"/dev/xvdf": {"size_gib": 125, "type": "st1"}},
                detailed_monitoring=True,
            )
            SelfManagedNodeGroup(
                stack,
                name,
                cluster=cluster,
                name=name,
                instance_profile="nodes",
                subnet_ids=[subnet],
                config=config,
            )
            record_class_amis(Construct(stack, f"class_{name}"), name, ami)
        app.synth()
        folder = tmp_path / "stacks/amis"
        old = publish(aws, "golden-1", 1)
        terraform(folder, "init", "-input=false")
        terraform(folder, "apply", "-auto-approve")
        new = publish(aws, "golden-2", 2)
        publish(aws, "golden-3", 3, "arm64")
        terraform(folder, "plan", "-out=plan")
        resources = planned_resources("amis", json.loads(terraform(folder, "show", "-json", "plan").stdout))
    plan = Plan([StackPlan(name="amis", resources=resources)])
    assert [(risk.kind, risk.cause) for risk in risks_of(plan)] == [
        ("node-roll", f"the AMI of `node_groups.{name}` (from {old} to {new}) changed") for name in SEARCHES
    ]
    assert [class_ami_moves(plan, "amis", name) for name in SEARCHES] == [[(old, new)]] * 2
