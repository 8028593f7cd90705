import pytest

from constructs_lib.catalog.node_agents import TAINT_AGENTS
from constructs_lib.facts.scheduling import scheduling_facts
from tests.support.node_settings import pool_of
from tests.support.rule_cases import Case


def group(**settings):
    return {"node_groups": {"system": {}, "extra": settings}}


def requiring(label, operator, *values):
    return pool_of(
        requirements={"key": f"karpenter.k8s.aws/instance-{label}", "operator": operator, "values": values}
    )


def taint(key):
    return {"key": key, "effect": "NoExecute"}


EFS = taint("efs.csi.aws.com/agent-not-ready")
IN_TOML = {
    "os": "bottlerocket",
    "user_data": f'[settings.kubernetes.node-taints]\n"{EFS["key"]}" = [":NoExecute"]\n',
}
DRIVER = {"addons": {"aws-efs-csi-driver": True}}
PLUGIN, AGENT = "device-plugin-missing", "taint-agent-missing"

CASES = [
    Case(PLUGIN, group(instance_types="g5.xlarge"), group(instance_types="g5.xlarge", os="bottlerocket")),
    Case(
        PLUGIN,
        group(instance_types="inf2.xlarge", os="bottlerocket"),
        group(instance_types="inf2.xlarge", accelerator="none"),
        says="Neuron",
    ),
    Case(PLUGIN, pool_of(instance_types="g6.xlarge"), pool_of("bottlerocket", instance_types="g6.xlarge")),
    Case(PLUGIN, requiring("family", "In", "trn1"), requiring("family", "In", "m6i"), says="Neuron"),
    Case(PLUGIN, requiring("category", "In", "g"), requiring("category", "NotIn", "t")),
    Case(PLUGIN, requiring("gpu-count", "Gt", "0"), requiring("gpu-count", "DoesNotExist")),
    Case(PLUGIN, requiring("gpu-manufacturer", "In", "nvidia"), requiring("gpu-manufacturer", "In", "amd")),
    Case(AGENT, pool_of(startup_taints=EFS), pool_of(startup_taints=EFS) | DRIVER, says="aws-efs-csi-driver"),
    Case(AGENT, group(**IN_TOML), group(**IN_TOML) | DRIVER, at="node_groups.extra.user_data"),
    Case(
        AGENT, group(taints=taint("node.cilium.io/agent-not-ready")), group(taints=taint("a")), says="Cilium"
    ),
    Case(
        AGENT,
        pool_of(startup_taints=taint("example.com/starting")),
        pool_of(startup_taints=taint("node.kubernetes.io/not-ready")),
    ),
]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case, tmp_path):
    case.run(tmp_path)


def test_every_temporary_taint_has_its_agent():
    assert set(TAINT_AGENTS) == set(scheduling_facts()["temporary_taints"])
