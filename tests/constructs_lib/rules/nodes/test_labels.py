import pytest

from tests.support.node_settings import group, numbered, pool, self_managed, taint
from tests.support.rule_cases import Case, findings_of, merged

LONG = {f"example.com/{'a' * 60}": "x"}
CILIUM = [taint("node.cilium.io/agent-not-ready", "NoExecute")]
NEW_KEY = "karpenter.k8s.aws/instance-novelty"
NEW_LABEL = pool(labels={NEW_KEY: "a"})
NEW_REQUIREMENT = pool(requirements=[{"key": NEW_KEY, "operator": "Exists"}])


def on(version, settings):
    return merged(settings, {"karpenter": {"version": version}})


CASES = [
    Case("label-invalid", group(labels={"a b": "c"}), group(labels={"example.com/A_b.c": "d-e"})),
    Case("label-invalid", pool(labels={"Example.com/a": "c"}), pool(labels={"a": ""})),
    Case("label-invalid", pool(labels={"a": "b" * 64}), pool(labels={"a": "b" * 63})),
    Case(
        "label-reserved",
        group(labels={"eks.amazonaws.com/x": "y"}),
        group(labels={"node.kubernetes.io/lifecycle": "spot"}),
    ),
    Case(
        "label-reserved",
        self_managed(labels={"node-role.kubernetes.io/web": ""}),
        self_managed(labels={"notkubernetes.io/web": ""}),
    ),
    Case(
        "label-reserved",
        pool(labels={"karpenter.sh/nodepool": "x"}),
        pool(labels={"karpenter.sh/capacity-type": "on-demand"}),
    ),
    Case(
        "label-reserved",
        pool(labels={"kubernetes.io/hostname": "x"}),
        pool(labels={"node-restriction.kubernetes.io/a": "b"}),
    ),
    Case("label-reserved", on("1.14.1", NEW_LABEL), on("1.14.2", NEW_LABEL)),
    Case(
        "label-reserved", on("1.15.0", pool(labels={"karpenter.sh/nodepool": "x"})), on("1.15.0", NEW_LABEL)
    ),
    Case("label-unknown", on("1.15.0", NEW_LABEL), on("1.14.1", NEW_LABEL)),
    Case("label-unknown", on("1.15.0", NEW_REQUIREMENT), on("1.15.0", pool(labels={"a": "b"}))),
    Case("label-limit", group(labels=LONG), self_managed(labels=LONG)),
    Case("label-limit", group(labels={"a": ""}), self_managed(labels={"a": ""})),
    Case(
        "label-limit",
        group(taints=[taint(key) for key in numbered(51)]),
        group(taints=[taint(key) for key in numbered(50)]),
    ),
    Case("label-limit", pool(labels=numbered(101)), pool(labels=numbered(100))),
    Case("taint-invalid", group(taints=[taint("a=b")]), group(taints=[taint("a", value="b")])),
    Case(
        "taint-invalid",
        pool(taints=[taint("a", value="${b}")]),
        pool(taints=[taint("a"), taint("a", "NoExecute")]),
    ),
    Case(
        "taint-invalid",
        pool(taints=[taint("a")], startup_taints=[taint("a")]),
        pool(startup_taints=[taint("a")]),
    ),
    Case(
        "taint-temporary",
        pool(taints=CILIUM),
        pool(startup_taints=CILIUM) | group(taints=CILIUM),
        says="Cilium",
    ),
]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case, tmp_path):
    case.run(tmp_path)


@pytest.mark.parametrize("settings", [NEW_LABEL, NEW_REQUIREMENT])
@pytest.mark.parametrize(("version", "errors"), [("1.14.1", 1), ("1.15.0", 0)])
def test_a_key_beyond_the_table_is_an_error_only_for_a_karpenter_within_it(
    settings, version, errors, tmp_path
):
    findings = findings_of(on(version, settings), tmp_path)
    assert sum(finding.severity == "error" for finding in findings) == errors
