"""A group's or class's own role, subnets, SSH, placement, reservations, repair and mix."""

import pytest

from constructs_lib import load_config
from tests.support.config_files import public_line
from tests.support.node_settings import group, node_class, pool, self_managed
from tests.support.rule_cases import Case, findings_of, merged

IAM = "arn:aws:iam::123456789012"
ONE_ZONE = {"zones": ["us-east-1a"], "instance_types": ["c6i.large"]}
RESERVED = {"ids": ["cr-0123456789abcdef0"]}
SUBNET = "subnet-0000000a"
VPC = {"vpc_id": "vpc-00000001", "private_subnets": {"us-east-1a": SUBNET, "us-east-1b": "subnet-0000000b"}}
IN_A_VPC = {"network": {"existing": VPC}}
WITH_PUBLIC = {"network": {"existing": VPC | {"public_subnets": {"us-east-1a": "subnet-0000001a"}}}}
PEERED = {
    "network": {
        "peering": {
            "ops": {"vpc_id": "vpc-00000001", "cidr": "10.1.0.0/16", "route_table_ids": ["rtb-00000001"]}
        }
    }
}
THEIRS = {"cluster": {"existing": True}, "karpenter": {"existing": {"node_role": "theirs"}}}
ONLY_KEYS = {"access": {"ssh": {"instance_connect": False, "keys": [public_line()]}}}
OVERRIDE = {
    "condition": "NetworkingReady",
    "reason": "InterfaceNotUp",
    "wait_minutes": 10,
    "action": "Reboot",
}
AGENT = {"addons": {"eks-node-monitoring-agent": True}}


def reserved(**reservation):
    return group(**ONE_ZONE, capacity_reservation=reservation)


def two(first, second):
    return {"node_groups": {"a": {"role": "nodes", **first}, "b": {"role": f"{IAM}:role/x/nodes", **second}}}


def target_group(region):
    return self_managed(
        target_groups=f"arn:aws:elasticloadbalancing:{region}:123456789012:targetgroup/a/0123"
    )


def security_groups(count):
    return group(security_groups=[f"sg-0000000{n}" for n in range(count)])


CASES = [
    Case("node-role-twice", group(role="a", policies="ReadOnlyAccess"), group(role="a")),
    Case("node-role-shared", two({}, {"type": "self_managed"}), two({}, {}), at="node_groups.b.role"),
    Case("node-role-shared", node_class(role="admin"), node_class(role="nodes"), says="auth.admins"),
    Case("node-role-shared", group(role="atlas-karpenter-node"), group(role="other-karpenter-node")),
    Case("node-role-aws-auth", group(own_role=True) | {"auth": {"mode": "config_map"}}, group(own_role=True)),
    Case("node-role-not-passable", merged(node_class(role="a"), THEIRS), node_class(role="a")),
    Case("policy-unknown", group(policies="mine"), group(policies="ReadOnlyAccess")),
    Case("arn-partition", group(role="arn:aws-cn:iam::123456789012:role/a"), group(role=f"{IAM}:role/a")),
    Case("node-subnets", group(subnets=["public", "private"]), group(subnets="public")),
    Case("node-subnets", group(subnets=[]), group(subnets="private")),
    Case("node-subnets", node_class(subnets=SUBNET), node_class(subnets=SUBNET) | IN_A_VPC),
    Case("node-subnets", group(subnets="public") | IN_A_VPC, group(subnets="public") | WITH_PUBLIC),
    Case(
        "node-subnets",
        group(subnets="public", zones="us-east-1b") | WITH_PUBLIC,
        group(subnets="public", zones="us-east-1a") | WITH_PUBLIC,
    ),
    Case("public-nodes-not-peered", group(subnets="public") | PEERED, PEERED),
    Case("security-group-quota", security_groups(4), security_groups(3)),
    Case(
        "port-open-to-world", group(ssh={"from_cidrs": "0.0.0.0/0"}), group(ssh={"from_cidrs": "10.0.0.0/8"})
    ),
    Case("login-no-key", group(ssh={}) | ONLY_KEYS, group(ssh={"from_cidrs": "10.0.0.0/8"}) | ONLY_KEYS),
    Case(
        "login-no-sshd",
        group(os="bottlerocket", ssh={}) | ONLY_KEYS,
        group(os="bottlerocket") | ONLY_KEYS,
        says="ssh.keys here",
    ),
    Case(
        "placement-group",
        group(placement={"group": "a", "strategy": "spread"}),
        group(placement={"group": "a"}),
    ),
    Case("placement-group", group(placement={"partitions": 3}), group(placement={"strategy": "partition"})),
    Case(
        "placement-group",
        node_class(placement={"tenancy": "dedicated"}),
        group(placement={"tenancy": "dedicated"}),
    ),
    Case(
        "placement-group",
        group(placement={"strategy": "cluster"}, instance_types="c6i.large"),
        group(placement={"strategy": "cluster"}, **ONE_ZONE),
        says="one zone",
    ),
    Case(
        "placement-group", group(placement={"strategy": "cluster"}, zones="us-east-1a"), {}, says="burstable"
    ),
    Case(
        "placement-group",
        group(placement={"strategy": "spread"}, max_size=15),
        group(placement={"strategy": "spread"}, max_size=14),
    ),
    Case("capacity-reservation", reserved(), reserved(preference="open")),
    Case("capacity-reservation", reserved(ids=["cr-00000001", "cr-00000002"]), reserved(**RESERVED)),
    Case(
        "capacity-reservation",
        reserved(**RESERVED, preference="none"),
        reserved(**RESERVED, preference="capacity-reservations-only"),
    ),
    Case("capacity-reservation", reserved(capacity_block=True), reserved(**RESERVED, capacity_block=True)),
    Case("capacity-reservation", group(capacity_type="spot", capacity_reservation=RESERVED), {}, says="Spot"),
    Case(
        "capacity-reservation",
        reserved(tags={"a": "b"}),
        node_class(capacity_reservation={"tags": {"a": "b"}}),
    ),
    Case("capacity-reservation", node_class(capacity_reservation=RESERVED | {"preference": "open"}), {}),
    Case("capacity-reservation-unmatched", group(capacity_reservation=RESERVED), reserved(**RESERVED)),
    Case(
        "capacity-reservation-unmatched",
        node_class(capacity_reservation=RESERVED),
        merged(node_class(capacity_reservation=RESERVED), pool(capacity_types="reserved")),
    ),
    Case(
        "capacity-reservation-unmatched",
        pool(capacity_types=["reserved", "spot"]),
        pool(capacity_types="spot"),
    ),
    Case("group-type-key", group(metrics=True), self_managed(metrics=True)),
    Case("group-type-key", self_managed(repair=True), group(repair=True)),
    Case(
        "repair-limit",
        group(repair={"max_parallel": 1, "max_parallel_percentage": 5}),
        group(repair={"max_parallel": 1, "max_unhealthy_percentage": 5}),
    ),
    Case(
        "repair-without-agent",
        group(repair={"overrides": [OVERRIDE]}),
        group(repair={"overrides": [OVERRIDE]}) | AGENT,
    ),
    Case(
        "auto-scaling-setting",
        self_managed(mixed={"spot_pools": 2, "spot_allocation_strategy": "capacity-optimized"}),
        self_managed(mixed={"spot_pools": 2}),
    ),
    Case(
        "auto-scaling-setting",
        self_managed(mixed={"on_demand_base": 3}),
        self_managed(mixed={"on_demand_base": 2}),
    ),
    Case(
        "auto-scaling-setting",
        self_managed(mixed={"spot_max_price": 0}),
        self_managed(mixed={"spot_max_price": 0.017}),
    ),
    Case(
        "auto-scaling-setting",
        self_managed(metrics="GroupMinSiz"),
        self_managed(metrics="GroupMinSize"),
        says="GroupMinSize?",
    ),
    Case(
        "placement-group",
        group(placement={"strategy": "partition", "partitions": 3, "tenancy": "dedicated"}),
        group(placement={"strategy": "partition", "partitions": 2, "tenancy": "dedicated"}),
    ),
    Case(
        "roll-suspended",
        self_managed(suspended_processes="Launch"),
        self_managed(suspended_processes="AZRebalance"),
    ),
    Case(
        "roll-suspended",
        self_managed(suspended_processes="InstanceRefresh"),
        self_managed(suspended_processes="AZRebalance"),
    ),
    Case("auto-scaling-setting", target_group("eu-west-1"), target_group("us-east-1")),
    Case(
        "mixed-without-spot",
        self_managed(mixed={"on_demand_base": 1}),
        self_managed(mixed={}, capacity_type="spot"),
    ),
]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case, tmp_path):
    case.run(tmp_path)


def test_a_groups_keys_are_read_from_files(tmp_path):
    key = public_line()
    (tmp_path / "team.pub").write_text(f"{key}\n")
    assert findings_of(group(ssh={"keys": "team.pub"}), tmp_path) == []
    assert load_config(tmp_path / "platform.yaml").node_groups["system"].ssh.keys == [key]
    (missing,) = findings_of(node_class(ssh={"keys": "absent.pub"}), tmp_path)
    assert missing.path.startswith("karpenter.node_classes.default.ssh.keys")
