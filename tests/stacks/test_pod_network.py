"""IPv6, and the keys of `network` that set up the VPC CNI."""

import json
import re
from functools import cache
from ipaddress import ip_network

import pytest
from moto.ec2.models.instance_types import INSTANCE_TYPES

from constructs_lib.config import NodeGroupConfig
from constructs_lib.facts.instance_types import is_nitro
from constructs_lib.rules.addons.pod_limits import pod_limit
from eksmith.plan.values.documents import decoded
from tests.support.synth import reference, synth

PODS = "100.64.0.0/16"
LARGE = {"instance_types": ["m5.large"]}
GROUPS = {"system": LARGE, "own": {"type": "self_managed", "os": "bottlerocket", **LARGE}}


@cache
def with_pod_range():
    network = {
        "pod_cidr": PODS,
        "prefix_delegation": True,
        "pod_security_groups": {"enforcing_mode": "strict"},
    }
    addons = {"vpc-cni": {"values": {"env": {"WARM_IP_TARGET": "5"}}}}
    return synth(reference(network=network | {"endpoints": ["sts"]}, node_groups=GROUPS, addons=addons))


@cache
def with_ipv6():
    cluster = {"ip_family": "ipv6", "private_access_cidrs": ["2600:1f18::/56"]}
    return synth(reference(cluster=cluster, node_groups=GROUPS, controllers={"load_balancer": True}))


def user_data(nodes, group):
    text = nodes.all("aws_launch_template")[f"group_{group}_template"]["user_data"]
    local = re.search(r"local\.([\w-]+)", text)
    return nodes.json["locals"][local[1]] if local else decoded(text)


def test_pods_get_a_subnet_in_each_zone_that_reaches_the_endpoints_and_holds_nothing_else():
    vpc = with_pod_range()["vpc"]
    subnets = {name: each for name, each in vpc.all("aws_subnet").items() if "_pods_" in name}
    assert {each["availability_zone"] for each in subnets.values()} == set(reference().zones)
    for name, subnet in subnets.items():
        assert ip_network(subnet["cidr_block"]).subnet_of(ip_network(PODS))
        assert subnet["depends_on"] == ["aws_vpc_ipv4_cidr_block_association.vpc_pod_range"]
        assert list(subnet["tags"]) == ["Name"]
        table = vpc.all("aws_route_table_association")[f"{name}_routes"]["route_table_id"]
        assert f"private_{subnet['availability_zone']}" in table
    assert PODS in {each["cidr_ipv4"] for each in vpc.all("aws_vpc_security_group_ingress_rule").values()}


def test_the_cni_is_set_up_before_any_node_and_keeps_the_users_values():
    cluster = with_pod_range()["cluster"]
    addon = cluster.all("aws_eks_addon")["addon_vpc-cni"]
    lookup = r'\$\{lookup\([\w.]+\.pod_subnet_ids, "([\w-]+)", ""\)\}'
    values = json.loads(re.sub(lookup, r"subnet of \1", addon["configuration_values"]))
    assert values["env"] == {
        "AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG": "true",
        "ENABLE_POD_ENI": "true",
        "ENABLE_PREFIX_DELEGATION": "true",
        "ENI_CONFIG_LABEL_DEF": "topology.kubernetes.io/zone",
        "POD_SECURITY_GROUP_ENFORCING_MODE": "strict",
        "WARM_IP_TARGET": "5",
    }
    assert values["init"] == {"env": {"DISABLE_TCP_EARLY_DEMUX": "true"}}
    assert values["eniConfig"]["subnets"] == {zone: {"id": f"subnet of {zone}"} for zone in reference().zones}
    assert any("AmazonEKSVPCResourceController" in each for each in addon["depends_on"])


@pytest.mark.parametrize("platform", [with_pod_range, with_ipv6])
def test_every_kind_of_node_gets_the_limit_and_pools_leave_out_xen(platform):
    stacks = platform()
    assert re.search(r'"maxPods": 110\b', user_data(stacks["nodes"], "system"))
    assert "max-pods = 110" in user_data(stacks["nodes"], "own")
    releases = stacks["node-classes"].all("helm_release")
    assert re.search(r"maxPods\W+110\b", releases["class_default"]["values"][0])
    assert re.search(
        r"instance-hypervisor\W+(\w+\W+){0,3}?NotIn\W+(\w+\W+){0,3}?xen",
        releases["pool_default"]["values"][0],
    )


def test_karpenter_counts_neither_the_first_interface_nor_the_trunk():
    release = with_pod_range()["karpenter"].all("helm_release")["karpenter_controller_chart"]
    assert re.search(r'reservedENIs": "2"', "".join(release["values"]))


# The first three are the EKS user guide's and max-pods-calculator.sh's answers.
@pytest.mark.parametrize(
    ("network", "group", "limit"),
    [
        ({"pod_cidr": PODS}, LARGE, 20),
        ({"prefix_delegation": True}, LARGE, 110),
        ({"prefix_delegation": True}, {"instance_types": ["m5.8xlarge"]}, 250),
        ({"prefix_delegation": True}, {"instance_types": ["m5.8xlarge", "t3.micro"]}, 34),
        ({"prefix_delegation": True}, {"instance_types": ["m4.large"]}, 20),
        ({"prefix_delegation": True}, {"instance_types": ["m99.large"], "architecture": "x86_64"}, 110),
        ({"pod_cidr": PODS, "pod_security_groups": True}, LARGE, 11),
        ({"prefix_delegation": True}, {"kubelet": {"max_pods": 58}}, None),
        (
            {"prefix_delegation": True},
            {"os": "bottlerocket", "user_data": "settings.kubernetes.max-pods = 58"},
            None,
        ),
        ({"prefix_delegation": True}, {"os": "windows2022"}, None),
        ({}, LARGE, None),
    ],
)
def test_a_groups_limit(network, group, limit):
    assert pod_limit(reference(network=network), NodeGroupConfig(**group)) == limit


def test_prefixes_that_only_the_add_ons_values_ask_for_roll_no_node():
    config = reference(addons={"vpc-cni": {"values": {"env": {"ENABLE_PREFIX_DELEGATION": "true"}}}})
    assert pod_limit(config, NodeGroupConfig()) is None


def test_nitro_is_what_ec2_says():
    wrong = [
        name for name, each in INSTANCE_TYPES.items() if is_nitro(name) == (each.get("Hypervisor") == "xen")
    ]
    assert wrong == []


def test_an_ipv6_vpc_gives_each_subnet_a_range_and_lets_nothing_into_the_private_ones():
    vpc = with_ipv6()["vpc"]
    subnets = vpc.all("aws_subnet").values()
    assert len({each["ipv6_cidr_block"] for each in subnets}) == len(subnets) > 0
    assert all(each["assign_ipv6_address_on_creation"] for each in subnets)
    routes = {
        name: each for name, each in vpc.all("aws_route").items() if "destination_ipv6_cidr_block" in each
    }
    assert "gateway_id" in routes.pop("vpc_public_out_ipv6")
    assert ["egress_only_gateway_id" in each for each in routes.values()] == [True] * len(reference().zones)


def test_an_ipv6_cluster_has_its_range_read_back_and_a_policy_for_the_cni():
    stacks = with_ipv6()
    cluster = stacks["cluster"]
    assert cluster.one("aws_eks_cluster")["kubernetes_network_config"] == {"ip_family": "ipv6"}
    assert "service_ipv6_cidr" in cluster.json["output"]["service_cidr"]["value"]
    assert "AmazonEKS_CNI_Policy" not in json.dumps(cluster.json)
    allowed = {
        name for name, each in cluster.all("aws_iam_role_policy").items() if "AssignIpv6" in each["policy"]
    }
    assert allowed == {f"{kind}_node_inline" for kind in ("managed", "self-managed", "karpenter")}
    for direction, cidr in (("egress", "::/0"), ("ingress", "2600:1f18::/56")):
        assert cidr in [
            r.get("cidr_ipv6") for r in cluster.all(f"aws_vpc_security_group_{direction}_rule").values()
        ]
    assert "dualstack" in json.dumps(stacks["apps"].all("helm_release"))
