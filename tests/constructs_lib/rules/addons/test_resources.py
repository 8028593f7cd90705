import pytest

from tests.support.rule_cases import Case


def karpenter(**resources):
    return {"karpenter": {"values": {"controller": {"resources": resources}}}}


def coredns(**resources):
    return {"addons": {"coredns": {"values": {"resources": resources}}}}


def sidecar(enabled):
    return {"addons": {"vendor_agent": {"values": {"sidecar": {"enabled": enabled, "resources": WRONG}}}}}


LARGE = {"memory": "3Gi"}
WRONG = {"limits": {"memory": "2GB"}}

CASES = [
    Case("container-resources", coredns(limits={"cpu": "one"}), coredns(limits={"cpu": ""})),
    Case(
        "container-resources", karpenter(limits={"cpu": "{}"}), karpenter(limits={"cpu": "{{ .Values.a }}"})
    ),
    Case(
        "memory-in-millibytes",
        coredns(requests={"memory": "512m"}),
        coredns(requests={"cpu": "512m", "memory": "1288490188800m"}),
        says="did you mean 512Mi?",
    ),
    Case(
        "container-resources",
        karpenter(requests=LARGE),
        karpenter(requests=LARGE, limits=LARGE),
        says="eksmith's default limit of 1Gi",
    ),
    Case(
        "container-resources",
        karpenter(limits={"cpu": "200m"}),
        karpenter(limits={"cpu": 0.5}),
        says="eksmith's default request",
    ),
    Case(
        "container-resources",
        karpenter(requests={"memory": "1025Mi"}),
        karpenter(requests=LARGE, limits=None),
    ),
    Case(
        "container-resources",
        karpenter(limits={"memory": "2GB"}),
        karpenter(limits={"memory": "2e9"}),
        says="quantity",
    ),
    Case("container-resources", coredns(requests=LARGE, limits={"memory": "1Gi"}), coredns(requests=LARGE)),
    # Values that no container gets don't stop an install.
    Case("container-resources", karpenter(**WRONG), {"karpenter": {"values": {"resources": WRONG}}}),
    Case("container-resources", sidecar(enabled=True), sidecar(enabled=False)),
    Case("addon-default-limit", coredns(requests=LARGE), coredns(requests=LARGE, limits=LARGE), says="170Mi"),
]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case, tmp_path):
    case.run(tmp_path)
