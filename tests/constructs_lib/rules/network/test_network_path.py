import pytest

from tests.support.rule_cases import Case
from tests.support.settings import (
    access,
    existing_vpc,
    network,
)

BASIC = ["s3", "ecr.api", "ecr.dkr", "ec2", "eks", "eks-auth", "sts", "ssm"]
MIRROR = "123456789012.dkr.ecr.us-east-1.amazonaws.com/mirror"
NO_NAT = network(nat="none")
CHINA = {"region": "cn-north-1"}


def isolated(*endpoints):
    return network(nat="none", existing=existing_vpc(endpoints=[*BASIC, *endpoints]))


def karpenter(image, **more):
    return {"karpenter": {"values": {"controller": {"image": {"repository": image}}}, **more}}


def autoscaler(**values):
    return {"karpenter": False, "cluster_autoscaler": {"values": values}}


OWN_SSH = access(ssm=False, eice=False, ssh={"instance_connect": False}) | {
    "node_groups": {"system": {"ssh": {"from_cidrs": "10.8.0.0/16", "key_pair": "ops"}}}
}

CASES = [
    Case(
        "endpoint-missing",
        isolated(),
        isolated("sqs", "ssmmessages"),
        says="sqs (Karpenter's interruption queue), ssmmessages",
    ),
    Case("endpoint-missing", isolated("sqs"), network(existing=existing_vpc())),
    Case("endpoint-obsolete", network(endpoints="ec2messages"), network(endpoints="logs")),
    Case("image-unreachable", NO_NAT, NO_NAT | karpenter(MIRROR)),
    Case("image-unreachable", NO_NAT | karpenter("public.ecr.aws/karpenter/controller"), {}),
    Case("image-unreachable", NO_NAT | autoscaler(), NO_NAT | autoscaler(image={"repository": MIRROR})),
    Case("registry-outside-partition", CHINA, CHINA | karpenter(MIRROR, chart_repository=f"oci://{MIRROR}")),
    Case("registry-outside-partition", CHINA | karpenter(MIRROR), {}, at="karpenter.chart_repository"),
    Case("nodes-unreachable", access(ssm=False, eice=False), access(ssm=False)),
    Case(
        "nodes-unreachable",
        access(ssm=False, ssh={"instance_connect": False}),
        access(ssm=False, eice=False, ssh={"from_cidrs": "10.8.0.0/16"}),
    ),
    # Karpenter's nodes don't have the group's own SSH settings.
    Case("nodes-unreachable", OWN_SSH, OWN_SSH | {"karpenter": False}),
]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case, tmp_path):
    case.run(tmp_path)
