import pytest

from tests.support.rule_cases import Case, findings_of


def karpenter(**settings):
    return {"karpenter": settings}


def autoscaler(**settings):
    return {"cluster_autoscaler": settings}


CASES = [
    Case(
        "chart-repository",
        karpenter(chart_repository="s3://charts"),
        karpenter(chart_repository="oci://example.com/charts"),
    ),
    Case(
        "chart-repository",
        autoscaler(chart_repository="./charts"),
        autoscaler(enabled=False, chart_repository="./charts"),
        says="helm pull cluster-autoscaler --repo https://kubernetes.github.io/autoscaler --version",
    ),
    Case(
        "chart-value-reserved",
        karpenter(values={"serviceAccount": {"name": "x"}}),
        karpenter(values={"serviceAccount": {"name": "karpenter"}}),
    ),
    Case(
        "chart-value-reserved",
        karpenter(values={"settings": {"clusterName": "x"}}),
        karpenter(values={"settings": {"clusterName": "atlas"}}),
    ),
    Case(
        "chart-value-reserved",
        karpenter(values={"settings": {"interruptionQueue": ""}}),
        karpenter(values={"settings": {"interruptionQueue": "atlas-karpenter"}}),
    ),
    Case(
        "chart-value-reserved",
        karpenter(values={"settings": "none"}),
        karpenter(values={"settings": {"batchMaxDuration": "5s"}}),
        at="karpenter.values.settings",
    ),
    Case(
        "chart-value-reserved",
        autoscaler(values={"rbac": {"serviceAccount": {"name": "x"}}}),
        autoscaler(values={"rbac": {"create": True}}),
    ),
    Case(
        "chart-value-reserved",
        autoscaler(values={"autoDiscovery": {"clusterName": "x"}}),
        autoscaler(values={"awsRegion": "us-east-1"}),
    ),
]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case, tmp_path):
    case.run(tmp_path)


@pytest.mark.parametrize(
    ("versions", "paths"),
    [
        ({"karpenter": "1.14.1", "karpenter-crd": '"1.14.1"'}, []),
        ({"karpenter": "1.14.1"}, ["karpenter.chart_repository"]),
        ({"karpenter": "1.14.1", "karpenter-crd": "1.13.0"}, ["karpenter.version"]),
    ],
)
def test_a_folder_holds_both_charts_at_the_version(tmp_path, versions, paths):
    for chart, version in versions.items():
        (tmp_path / chart).mkdir()
        (tmp_path / chart / "Chart.yaml").write_text(f"apiVersion: v2\nversion: {version}\n")
    findings = findings_of(karpenter(chart_repository="."), tmp_path)
    assert [finding.path for finding in findings if finding.code == "chart-repository"] == paths
