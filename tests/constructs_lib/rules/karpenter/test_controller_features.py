import pytest

from tests.support.node_settings import pool
from tests.support.rule_cases import Case

FOLLOWS = {"karpenter": {"values": {"settings": {"enableZonalShift": True}}}}
REGISTERED = FOLLOWS | {"cluster": {"zonal_shift": True}}


def needs(node_class, too_old, first):
    failing, passing = (
        {"karpenter": {"version": version, "node_classes": {"default": node_class}}}
        for version in (too_old, first)
    )
    return Case("class-needs-newer-karpenter", failing, passing, says=first)


def on(version, **settings):
    return {"karpenter": pool(**settings)["karpenter"] | {"version": version}}


BALANCED = {"consolidation_policy": "Balanced"}
AT_LEAST = [{"key": "karpenter.k8s.aws/instance-cpu", "operator": "Gte", "values": ["4"]}]
ROLE = {"node-role.kubernetes.io/web": ""}

CASES = [
    needs({"capacity_reservation": {"ids": "cr-0123456789abcdef0"}}, "1.2.3", "1.3.0"),
    needs({"ami": {"ssm_parameter": "/images/golden"}}, "1.3.3", "1.4.0"),
    needs({"os": "windows2022_full"}, "1.3.3", "1.4.0"),
    needs({"os": "windows2025"}, "1.8.2", "1.9.0"),
    needs({"spec": {"placementGroupSelector": {"name": "close"}}}, "1.10.0", "1.11.0"),
    Case("pool-needs-newer-karpenter", on("1.13.0", disruption=BALANCED), on("1.14.0", disruption=BALANCED)),
    Case(
        "pool-needs-newer-karpenter", on("1.8.6", requirements=AT_LEAST), on("1.9.0", requirements=AT_LEAST)
    ),
    Case(
        "pool-needs-newer-karpenter",
        on("1.8.6", labels=ROLE),
        on("1.8.6", labels={"kubernetes.io/os": "linux"}),
    ),
    Case("karpenter-zonal-shift", FOLLOWS, REGISTERED, says="cluster.zonal_shift"),
    Case("karpenter-zonal-shift", REGISTERED | {"network": {"nat": "none"}}, REGISTERED, says="no NAT"),
    Case(
        "karpenter-zonal-shift",
        REGISTERED | {"network": {"nat": "none"}},
        REGISTERED | {"network": {"nat": "none", "endpoints": "arc-zonal-shift"}},
        says="add arc-zonal-shift to network.endpoints",
    ),
]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case, tmp_path):
    case.run(tmp_path)
