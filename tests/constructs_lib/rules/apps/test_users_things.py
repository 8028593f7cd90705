import base64
import random

import pytest

from tests.support.node_settings import pool
from tests.support.rule_cases import Case, findings_of

REMOTE = {"chart": "web", "repository": "https://charts.example.org", "version": "1.2.3"}
ROLE = {"service_account": "web", "policies": ["ReadOnlyAccess"]}
NOISE = base64.b64encode(random.Random(0).randbytes(450_000)).decode()
GPU_TAINT = [{"key": "gpu", "effect": "NoSchedule"}]


def thing(kind="ConfigMap", version="v1", name="one", metadata=None, **fields):
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name, **(metadata or {})}, **fields}


def chart(**settings):
    return {"charts": {"web": REMOTE | settings}}


def manifest(*objects, **settings):
    return {"manifests": {"own": {"objects": list(objects), **settings}}}


def deployment(wait=True, **pod):
    return manifest(thing("Deployment", "apps/v1", spec={"template": {"spec": pod}}), wait=wait)


SHOP = {"namespaces": {"shop": {}}}
ON_GPU = deployment(nodeSelector={"gpu": "a"})
ON_WINDOWS = deployment(nodeSelector={"kubernetes.io/os": "windows"})
WINDOWS = {"os": "windows2022"}
HUGE = deployment(containers=[{"resources": {"requests": {"memory": "900Gi"}}}])
AWS_AUTH = thing(name="aws-auth", metadata={"namespace": "kube-system"})

GP3 = manifest(thing("StorageClass", "storage.k8s.io/v1", "gp3"))

BY_IRSA = ROLE | {"via": "irsa"}

CASES = [
    Case(
        "chart-role-unused", chart(role=BY_IRSA), chart(role=BY_IRSA, values={"role": "${eksmith.role_arn}"})
    ),
    Case(
        "object-owned-twice",
        GP3 | {"controllers": {"ebs": {"storage_class": "gp3"}}},
        GP3,
        says="controllers.ebs",
    ),
    Case(
        "pod-identity-duplicate",
        chart(role=ROLE) | {"workload_roles": {"web": ROLE | {"namespace": "default"}}},
        chart(role=ROLE),
        at="charts.web.role",
    ),
    Case(
        "namespace-missing",
        chart(namespace="shop"),
        chart(namespace="shop") | SHOP,
        at="charts.web.namespace",
    ),
    Case(
        "namespace-missing", chart(namespace="shpo") | SHOP, chart(namespace="kube-system"), says="mean shop?"
    ),
    Case(
        "namespace-missing",
        manifest(thing(metadata={"namespace": "shop"})),
        manifest(thing(metadata={"namespace": "shop"}), thing("Namespace", name="shop")),
        at="manifests.own.objects[0].metadata.namespace",
    ),
    Case("namespace-invalid", {"namespaces": {"shop": {"labels": {"a": "b c"}}}}, SHOP),
    Case("namespace-invalid", {"namespaces": {"shop": {"existing": True, "pod_security": "baseline"}}}, SHOP),
    Case(
        "namespace-invalid",
        {"namespaces": {"default": {"labels": {"a": "b"}}}},
        {"namespaces": {"default": {"quota": {"pods": 5}}}},
    ),
    Case("after-unknown", chart(after="onw") | manifest(), chart(after="own") | manifest(), says="mean own?"),
    Case("after-unknown", chart(after="wbe"), chart(), says="remove this name"),
    Case("after-cycle", chart(after="own") | manifest(after="web"), chart() | manifest(after="web")),
    Case("after-cycle", chart(after="web"), chart(after="web") | {"manifests": {"web": {"objects": []}}}),
    Case("chart-version", {"charts": {"web": {"chart": "oci://example.org/web"}}}, chart()),
    Case("chart-repository", chart(repository="charts.example.org"), chart(repository="oci://example.org/a")),
    Case("chart-repository", chart(chart="bitnami/web"), chart(), at="charts.web.chart"),
    Case(
        "reference-unknown",
        chart(values={"a": ["${eksmith.vpc}"]}),
        chart(values={"a": "$${eksmith.vpc} ${b}"}),
    ),
    Case(
        "reference-unknown",
        chart(values={"a": "${eksmith.role_arn}"}),
        chart(values={"a": "${eksmith.role_arn}"}, role=ROLE),
        at="charts.web.values.a",
    ),
    Case("app-file-invalid", chart(values_files="absent.yaml"), chart(), says="doesn't exist"),
    Case("app-file-invalid", {"charts": {"web": {"chart": "absent"}}}, chart(), says="no Chart.yaml"),
    Case("app-file-invalid", {"manifests": {"own": {"path": "absent"}}}, manifest(), at="manifests.own.path"),
    Case("manifest-invalid", {"manifests": {"own": {}}}, manifest()),
    Case("manifest-invalid", manifest({"kind": "Pod"}), manifest(thing()), says="apiVersion"),
    Case("manifest-invalid", manifest(thing(name="${eksmith.region}")), manifest(thing())),
    Case("manifest-invalid", manifest(thing(metadata={"labels": {"a": 1}})), manifest(thing())),
    Case("object-owned-twice", manifest(thing(), thing()), manifest(thing(), thing("Secret"))),
    Case(
        "object-owned-twice",
        {
            "manifests": {
                "a": {"objects": thing()},
                "b": {"objects": thing(metadata={"namespace": "default"})},
            }
        },
        {"manifests": {"a": {"objects": thing()}, "b": {"objects": thing(), "namespace": "kube-system"}}},
        says="manifests.a already creates the ConfigMap default/one",
    ),
    Case("object-owned-twice", manifest(thing("Namespace", name="shop")) | SHOP, SHOP),
    Case("object-owned-twice", manifest(AWS_AUTH), manifest(thing(name="aws-auth"))),
    Case("object-owned-twice", manifest(thing("NodePool", "karpenter.sh/v1", "default")), manifest()),
    Case("release-too-large", manifest(thing(data={"a": NOISE})), manifest(thing(data={"a": "a" * 600_000}))),
    Case("secret-in-manifest", manifest(thing("Secret", stringData={"a": "b"})), manifest(thing("Secret"))),
    Case(
        "secret-value-conflict",
        chart(values={"a": 1}, secret_values={"a": "/a"}),
        chart(secret_values={"a": "/a"}),
    ),
    Case("workload-unschedulable", ON_GPU, ON_GPU | pool(labels={"gpu": "a"}), says="lacks the label gpu=a"),
    Case(
        "workload-unschedulable",
        ON_GPU | pool(labels={"gpu": "a"}, taints=GPU_TAINT),
        deployment(nodeSelector={"gpu": "a"}, tolerations=[{"key": "gpu", "operator": "Exists"}])
        | pool(labels={"gpu": "a"}, taints=GPU_TAINT),
        says="has the taint gpu",
    ),
    Case(
        "workload-unschedulable",
        ON_WINDOWS,
        ON_WINDOWS | {"node_groups": {"iis": WINDOWS}, "karpenter": False},
        says='"system" runs Linux',
    ),
    Case(
        "workload-unschedulable",
        ON_WINDOWS,
        ON_WINDOWS | {"karpenter": {"node_classes": {"default": WINDOWS}}},
    ),
    Case("workload-unschedulable", ON_GPU, ON_GPU | {"cluster": {"existing": True}}),
    Case("workload-unschedulable", HUGE | {"karpenter": False}, HUGE, says="memory"),
    Case("workload-may-not-run", deployment(wait=False, nodeSelector={"gpu": "a"}), deployment(wait=False)),
    Case("workload-may-not-run", chart(values={"nodeSelector": {"gpu": "a"}}), chart()),
]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case, tmp_path):
    case.run(tmp_path)


FIRST = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: one}\n---\n"


@pytest.mark.parametrize(
    ("rest", "code", "line"),
    [
        ("a: 1\nb: [\n", "app-file-invalid", 7),
        ("a: 1\na: 2\n", "app-file-invalid", 6),
        ("- text\n", "manifest-invalid", 5),
        ("kind: List\nitems:\n- kind: Pod\n", "manifest-invalid", 7),
        ("apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n  namespace: absent\n", "namespace-missing", 9),
        (
            "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  a: ${eksmith.b}\n",
            "reference-unknown",
            9,
        ),
    ],
)
def test_a_fault_in_a_manifest_has_its_file_and_line(rest, code, line, tmp_path):
    file = tmp_path / "k8s" / "inner" / "all.yaml"
    file.parent.mkdir(parents=True)
    file.write_text(FIRST + rest)
    found = findings_of({"manifests": {"own": {"path": "k8s"}}}, tmp_path)
    assert [(each.code, each.file, each.line) for each in found if each.severity == "error"] == [
        (code, str(file), line)
    ]


def test_a_file_left_empty_is_refused(tmp_path):
    (tmp_path / "all.yaml").write_text("---\n")
    found = findings_of({"manifests": {"own": {"path": "all.yaml"}}}, tmp_path)
    assert [each.code for each in found if each.severity == "error"] == ["manifest-invalid"]


def test_values_that_are_no_mapping_have_their_file_and_line(tmp_path):
    (tmp_path / "values.yaml").write_text("# Comment\n- a\n")
    [found] = (
        each for each in findings_of(chart(values_files="values.yaml"), tmp_path) if each.severity == "error"
    )
    assert (found.file, found.line) == (str(tmp_path / "values.yaml"), 2)
