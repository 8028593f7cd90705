import pytest

from tests.support.node_settings import numbered, pool
from tests.support.rule_cases import Case

ARCH = "kubernetes.io/arch"
ZONE = "topology.kubernetes.io/zone"
CPU, FAMILY, CATEGORY = (f"karpenter.k8s.aws/instance-{word}" for word in ("cpu", "family", "category"))


def need(key, operator, *values, **more):
    return {"key": key, "operator": operator, "values": list(values), **more}


def asks(*requirements, **more):
    return pool(requirements=list(requirements), **more)


CASES = [
    Case("requirement-invalid", asks(need("a b", "Exists")), asks(need("a", "Exists"))),
    Case("requirement-invalid", asks(need(f"{CPU}s", "In", "2")), asks(need(CPU, "In", "2")), says=f"{CPU}?"),
    Case("requirement-invalid", asks(need("a", "In")), asks(need("a", "In", "b"))),
    Case("requirement-invalid", asks(need("a", "In", "m5.*")), asks(need("a", "NotIn", "b"))),
    Case("requirement-invalid", asks(need("a", "Exists", "b")), asks(need("a", "DoesNotExist"))),
    Case("requirement-invalid", asks(need(CPU, "Gt", "1.5")), asks(need(CPU, "Gt", "0"))),
    Case(
        "requirement-invalid",
        asks(need(FAMILY, "In", "m5", min_values=2)),
        asks(need(FAMILY, "In", "m5", "c5", min_values=2)),
    ),
    Case("requirement-invalid", pool(capacity_types=[]), pool(capacity_types=["spot"])),
    Case(
        "requirement-invalid",
        asks(*(need(key, "Exists") for key in numbered(97))),
        asks(*(need(key, "Exists") for key in numbered(96))),
    ),
    Case(
        "requirement-conflict",
        pool(instance_types=["m7g.large"], architectures=["x86_64"]),
        pool(instance_types=["m7g.large"]),
    ),
    Case(
        "requirement-conflict",
        asks(need(FAMILY, "In", "m5"), architectures=["arm64"]),
        asks(need(FAMILY, "In", "m99g"), architectures=["arm64"]),
    ),
    Case(
        "requirement-conflict",
        asks(need("a", "In", "b"), labels={"a": "c"}),
        asks(need("a", "Exists"), labels={"a": "c"}),
    ),
    Case(
        "requirement-conflict",
        asks(need(ARCH, "In", "x86_64")),
        asks(need(ARCH, "In", "amd64")),
        says="amd64",
    ),
    Case(
        "requirement-conflict",
        asks(need(CPU, "Gt", "3"), need(CPU, "Lt", "4")),
        asks(need(CPU, "Gt", "3"), need(CPU, "Lte", "4")),
    ),
    Case(
        "requirement-conflict",
        asks(need("a", "Exists"), need("a", "DoesNotExist")),
        asks(need("a", "NotIn", "b"), need("a", "DoesNotExist")),
    ),
    Case(
        "requirement-conflict",
        asks(need(FAMILY, "Exists", min_values=2), instance_types=["m5.large", "m5.xlarge"]),
        asks(need(FAMILY, "Exists", min_values=2), instance_types=["m5.large", "c5.large"]),
    ),
    Case(
        "requirement-conflict",
        asks(need(ZONE, "In", "us-east-1c")),
        asks(need("topology.k8s.aws/zone-id", "In", "use1-az4")),
    ),
    Case(
        "requirement-unmatched",
        asks(need(ZONE, "In", "us-east-1a", "us-east-1c")),
        asks(need(ZONE, "In", "us-east-1a")),
    ),
    Case(
        "requirement-unmatched",
        pool(instance_types=["m5.large", "m7g.large"], architectures=["arm64"]),
        pool(instance_types=["m5.large", "m7g.large"]),
    ),
    Case(
        "requirement-unmatched",
        asks(need(CATEGORY, "In", "inf"), architectures=["arm64"]),
        asks(need(CATEGORY, "In", "inf")),
    ),
]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case, tmp_path):
    case.run(tmp_path)
