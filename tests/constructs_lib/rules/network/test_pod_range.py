import pytest

from tests.support.rule_cases import Case, findings_of

PODS = "100.64.0.0/16"
ZONES = ["us-east-1a", "us-east-1b"]
EXISTING = {
    "vpc_id": "vpc-00000000",
    "private_subnets": {"us-east-1a": "subnet-0000000a", "us-east-1b": "subnet-0000000b"},
}
POD_SUBNETS = {"us-east-1a": "subnet-0000001a", "us-east-1b": "subnet-0000001b"}


def network(**settings):
    return {"network": {"zones": ZONES, **settings}}


def given(pods, **settings):
    cidrs = {"private": "10.0.0.0/19", "public": "10.0.224.0/23", "intra": "10.0.240.0/24", "pods": pods}
    return network(subnet_cidrs={"us-east-1a": cidrs}, **settings)


def existing(**settings):
    return {"network": {"cidr": "10.0.0.0/16", "existing": EXISTING | settings}}


def system(*instance_types, **settings):
    return {"node_groups": {"system": {"instance_types": list(instance_types), **settings}}}


def cni(**env):
    return {"addons": {"vpc-cni": {"values": {"env": env}}}}


FINE, PREFIXES = network(pod_cidr=PODS), network(prefix_delegation=True)
POD_GROUPS = network(pod_security_groups=True)
CASES = [
    Case("pod-range", network(pod_cidr="100.64.0.0/10"), FINE, says="can't be a /10"),
    Case("pod-range", network(pod_cidr="10.0.128.0/17"), network(pod_cidr="10.2.0.0/16"), says="overlaps"),
    Case("pod-range", network(pod_cidr="192.168.0.0/16"), FINE, says="different RFC 1918"),
    Case("pod-range", network(pod_cidr="198.19.0.0/16"), FINE, says="secondary range"),
    Case("pod-range", network(cidr="10.1.0.0/16", pod_cidr="10.0.0.0/16"), FINE, at="network.pod_cidr"),
    Case(
        "pod-range-overlap",
        network(pod_cidr="10.100.0.0/16") | {"cluster": {"service_cidr": "10.100.0.0/16"}},
        network(pod_cidr="10.100.0.0/16"),
    ),
    Case("pod-subnet", network(pod_cidr="100.64.0.0/26"), network(pod_cidr="100.64.0.0/24"), says="/24"),
    Case("pod-subnet", {"network": {"pod_cidr": "100.64.0.0/26"}}, {"network": {"pod_cidr": PODS}}),
    Case("pod-subnet", given("100.64.0.0/19"), given("100.64.0.0/19", pod_cidr=PODS), says="isn't set"),
    Case("pod-subnet", given("100.65.0.0/19", pod_cidr=PODS), FINE, says="outside network.pod_cidr"),
    Case(
        "pod-subnet",
        given("100.64.0.0/17", pod_cidr=PODS),
        given("100.64.128.0/17", pod_cidr=PODS),
        at="network.subnet_cidrs.us-east-1a.pods",
    ),
    Case(
        "pod-subnet",
        existing(pod_subnets={"us-east-1a": "subnet-0000001a"}),
        existing(pod_subnets=POD_SUBNETS),
    ),
    Case("existing-vpc-option", {"network": {"existing": EXISTING, "pod_cidr": PODS}}, existing()),
    Case("pod-network-without-cni", FINE | {"addons": {"vpc-cni": False}}, FINE, at="network.pod_cidr"),
    Case("pod-network-without-cni", PREFIXES | {"cluster": {"existing": True}}, PREFIXES, says="owner"),
    Case("pod-network-without-cni", PREFIXES | {"cluster": {"auto_mode": True}}, PREFIXES, says="Auto Mode"),
    Case(
        "pod-network-overruled",
        PREFIXES | cni(ENABLE_PREFIX_DELEGATION="false"),
        PREFIXES | cni(WARM_IP_TARGET="5"),
    ),
    Case("prefixes-without-nitro", PREFIXES | system("m4.large"), PREFIXES | system("i3.metal")),
    Case(
        "subnet-room", network(pod_cidr="100.64.0.0/24", prefix_delegation=True), FINE, at="network.pod_cidr"
    ),
    Case(
        "pod-security-groups", POD_GROUPS, POD_GROUPS | system("m6i.large"), at="network.pod_security_groups"
    ),
    Case("pod-limit-high", FINE | system("m5.large", kubelet={"max_pods": 29}), FINE | system("m5.large")),
]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case, tmp_path):
    case.run(tmp_path)


@pytest.mark.parametrize(
    "settings",
    [
        FINE,
        PREFIXES,
        network(pod_cidr=PODS, prefix_delegation=True, pod_security_groups=True, ipv6=True),
        {"network": {"zones": ["use1-az1", "use1-az2"], "pod_cidr": PODS}},
        existing(pod_subnets=POD_SUBNETS),
    ],
)
def test_the_keys_alone_leave_nothing_to_mend(settings, tmp_path):
    groups = {"system": {}, "own": {"type": "self_managed"}, "toml": {"os": "bottlerocket"}}
    nodes = {"node_groups": {name: each | {"instance_types": ["m6i.large"]} for name, each in groups.items()}}
    codes = [{each.code for each in findings_of(nodes | more, tmp_path)} for more in (settings, {})]
    assert codes[0] <= codes[1]
