import pytest

from tests.support.rule_cases import Case


def cni(env, **values):
    return {"addons": {"vpc-cni": {"values": {"env": env, **values}}}}


def eni_config(*zones):
    return {
        "create": True,
        "region": "us-east-1",
        "subnets": {f"us-east-1{z}": {"id": "subnet-0"} for z in zones},
    }


def group(**settings):
    return {"node_groups": {"system": settings}, "karpenter": False}


def max_pods(count, **pool):
    return {
        "karpenter": {
            "node_classes": {"default": {"kubelet": {"max_pods": count}}},
            "node_pools": {"default": pool},
        }
    }


CUSTOM = {"AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG": "true"}
BY_ZONE = CUSTOM | {"ENI_CONFIG_LABEL_DEF": "topology.kubernetes.io/zone"}
WHOLE = cni(BY_ZONE, eniConfig=eni_config("a", "b")) | {"network": {"zones": ["us-east-1a", "us-east-1b"]}}
PREFIXES = cni({"ENABLE_PREFIX_DELEGATION": "true"})
NO_PREFIX = {"ENABLE_PREFIX_DELEGATION": "true", "WARM_PREFIX_TARGET": "0"}
POD_GROUPS = cni({"ENABLE_POD_ENI": "true"})
TOML = {"os": "bottlerocket", "user_data": "[settings.kubernetes]\nmax-pods = 110\n"}
NODE_CONFIG = (
    "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {kubelet: {config: {maxPods: 110}}}\n"
)

CASES = [
    Case("prefix-target-zero", cni(NO_PREFIX), cni(NO_PREFIX | {"WARM_IP_TARGET": "5"})),
    Case("prefix-target-zero", cni(NO_PREFIX), cni({"WARM_PREFIX_TARGET": "0"})),
    Case("custom-networking", cni(CUSTOM), WHOLE, says="creates an ENIConfig"),
    Case(
        "custom-networking", cni(CUSTOM, eniConfig=eni_config("a", "b")), WHOLE, says="ENI_CONFIG_LABEL_DEF"
    ),
    Case("custom-networking", cni(BY_ZONE, eniConfig=eni_config("a")), WHOLE, says="us-east-1b"),
    Case("custom-networking", cni({}, eniConfig=eni_config("a", "b")), cni({}), says="is off"),
    Case("pod-limit-low", PREFIXES, PREFIXES | max_pods(110), says="kubelet.max_pods"),
    Case("pod-limit-low", PREFIXES | group(ami_version="v20260714"), PREFIXES | group()),
    Case(
        "pod-limit-low",
        PREFIXES | group(type="self_managed"),
        PREFIXES | group(type="self_managed", user_data=NODE_CONFIG),
    ),
    Case(
        "pod-limit-low",
        PREFIXES | group(type="self_managed"),
        PREFIXES | group(type="self_managed", os="windows2022"),
    ),
    Case("pod-limit-high", max_pods(110), max_pods(110) | PREFIXES),
    Case("pod-limit-high", max_pods(30, instance_types="m5.large"), max_pods(29, instance_types="m5.large")),
    Case(
        "pod-limit-high",
        WHOLE | max_pods(21, instance_types="m5.large"),
        WHOLE | max_pods(20, instance_types="m5.large"),
    ),
    Case(
        "pod-limit-high",
        group(**TOML),
        group(**TOML) | {"addons": {"vpc-cni": False}},
        says="addresses for only 17",
    ),
    Case("pod-limit-high", WHOLE, WHOLE | {"karpenter": {"values": {"settings": {"reservedENIs": "1"}}}}),
    Case("pod-security-groups", POD_GROUPS | group(), POD_GROUPS | group(instance_types="m6i.large")),
]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case, tmp_path):
    case.run(tmp_path)
