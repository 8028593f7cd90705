import pytest

from tests.support.rule_cases import Case
from tests.support.settings import cluster, role

GROUPS = [f"sg-0000000{n}" for n in range(5)]

CASES = [
    Case("cluster-security-groups", cluster(security_groups=GROUPS), cluster(security_groups=GROUPS[:4])),
    Case(
        "upgrade-policy",
        cluster(upgrade_policy="standard", version="1.34"),
        cluster(upgrade_policy="STANDARD"),
    ),
    Case("scaling-tier", cluster(scaling_tier="tier-8xl"), cluster(scaling_tier="tier-4xl")),
    Case(
        "cluster-role-policies",
        cluster(role=role("c"), auto_mode=True),
        cluster(role=role("c")),
        says="AmazonEKSComputePolicy",
    ),
    Case(
        "cluster-role-policies",
        cluster(role=role("c")) | {"network": {"pod_security_groups": True}},
        {"network": {"pod_security_groups": True}},
        says="AmazonEKSVPCResourceController",
    ),
    Case(
        "arn-partition",
        cluster(role="arn:aws-cn:iam::123456789012:role/c"),
        cluster(role=role("c")),
        at="cluster.role",
    ),
    Case(
        "option-unused",
        {"auth": {"mode": "api", "accounts": ["123456789012"]}},
        {"auth": {"accounts": ["123456789012"]}},
    ),
]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case, tmp_path):
    case.run(tmp_path)
