import pytest

from tests.support.node_settings import pool
from tests.support.rule_cases import Case

TWO_CLASSES = {"node_classes": {"default": {}, "gpu": {}}}


def budget(count=1, **settings):
    return pool(disruption={"budgets": [{"nodes": "10%", **settings}] * count})


def during(schedule):
    return budget(schedule=schedule, duration="8h")


CASES = [
    Case("pool-class-unknown", pool(node_class="defualt"), pool(), says="did you mean default?"),
    Case(
        "pool-class-unknown",
        {"karpenter": {"node_classes": {"web": {}}, "node_pools": {"web": {}}}},
        {"karpenter": {"node_classes": {"web": {}}}},
    ),
    Case(
        "class-unused",
        {"karpenter": TWO_CLASSES | {"node_pools": {"default": {}}}},
        {"karpenter": TWO_CLASSES},
    ),
    Case("karpenter-no-pools", {"karpenter": {"node_pools": {}}}, {"karpenter": False}),
    Case("budget-invalid", budget(schedule="@daily"), during("@daily")),
    Case("budget-invalid", budget(duration="1h"), budget()),
    Case("budget-invalid", budget(reasons=["Empty", "Empty"]), budget(reasons=["Empty", "Drifted"])),
    Case("budget-invalid", during("0 24 * * *"), during("*/15 9-17,23 1 JAN mon-fri")),
    Case("budget-invalid", during("0 0 * * 7"), during("0 0 ? * 0")),
    Case("budget-invalid", budget(51), budget(50)),
    Case(
        "pool-limit-invalid",
        pool(limits={"cpus": "9"}),
        pool(limits={"nodes": "9", "nvidia.com/gpu": "2"}),
        says="cpu?",
    ),
    Case(
        "pool-limit-invalid",
        pool(limits={"memory": "400"}),
        pool(limits={"memory": "400Gi", "ephemeral-storage": "0"}),
    ),
]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case, tmp_path):
    case.run(tmp_path)
