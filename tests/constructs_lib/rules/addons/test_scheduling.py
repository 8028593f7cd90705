import pytest

from tests.support.node_settings import group, taint
from tests.support.rule_cases import Case

OFF = {"karpenter": False}
DEDICATED = group(taints=[taint("dedicated", value="true")])
TOLERANT = {"values": {"tolerations": [{"key": "dedicated", "value": "true"}]}}
ON_FARGATE = {
    "fargate_profiles": {
        "dns": {"selectors": [{"namespace": "kube-system", "labels": {"k8s-app": "kube-dns"}}]}
    }
}
ONE_ZONE = {"zones": ["us-east-1a"]}
ONE_REPLICA = {"karpenter": {"values": {"replicas": 1}}}
MICRO = group(instance_types=["t3.micro"]) | OFF
PICKY = {"karpenter": {"values": {"nodeSelector": {"role": "system"}}}}


def rocket(line):
    return group(os="bottlerocket", user_data=f"[settings.kubernetes]\n{line}\n")


def addon(name, settings=True):
    return DEDICATED | OFF | {"addons": {"coredns": TOLERANT, name: settings}}


CASES = [
    Case(
        "pods-unschedulable",
        group(user_data="echo roles=system") | PICKY,
        group(user_data="label-node role=$(cat /etc/name)") | PICKY,
    ),
    Case(
        "pods-unschedulable",
        rocket('node-labels.role = "web"') | PICKY,
        rocket('node-labels.role = "system"') | PICKY,
    ),
    Case(
        "user-data-taints",
        rocket('node-taints.dedicated = "true:NoSchedule"'),
        rocket('node-taints.CriticalAddonsOnly = "true:NoSchedule"'),
        says="has the taint dedicated",
    ),
    Case(
        "pods-unschedulable",
        DEDICATED | OFF,
        group(taints=[taint("CriticalAddonsOnly", "NoExecute")]),
        says="CoreDNS",
    ),
    Case(
        "pods-unschedulable",
        DEDICATED | OFF,
        group(taints=[taint("a", "PreferNoSchedule"), taint("ebs.csi.aws.com/agent-not-ready")]),
    ),
    Case("pods-unschedulable", {"node_groups": {}} | OFF, {"node_groups": {}} | OFF | ON_FARGATE),
    Case("pods-unschedulable", group(min_size=0), group(min_size=0, desired_size=2)),
    Case(
        "pods-unschedulable",
        DEDICATED | ON_FARGATE,
        DEDICATED | ON_FARGATE | {"karpenter": TOLERANT},
        says="Karpenter",
    ),
    Case("pods-unschedulable", group(min_size=1), group(min_size=1) | ONE_REPLICA, says="a node of its own"),
    Case(
        "pods-unschedulable",
        group(instance_types=["t3.micro"]),
        group(instance_types=["t3.small"]),
        says="memory",
    ),
    Case("pods-unschedulable", MICRO | {"cluster_autoscaler": True}, MICRO, says="pod limit"),
    Case("pods-unschedulable", PICKY, PICKY | group(labels={"role": "system"}), says="lacks the label"),
    Case(
        "pods-unschedulable",
        {"node_groups": {"system": ONE_ZONE, "web": {"taints": [taint("a")]}}},
        group(**ONE_ZONE),
        says="spread",
    ),
    Case(
        "pods-unschedulable",
        addon("aws-ebs-csi-driver"),
        addon("aws-ebs-csi-driver", {"values": {"controller": TOLERANT["values"]}}),
    ),
    Case("addon-unschedulable", addon("vendor-agent"), addon("vendor-agent", TOLERANT)),
    Case("addon-unschedulable", addon("fluent-bit", {"values": {"kind": "Deployment"}}), addon("fluent-bit")),
    Case("karpenter-one-zone", group(**ONE_ZONE), group(**ONE_ZONE) | ONE_REPLICA),
]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case, tmp_path):
    case.run(tmp_path)
