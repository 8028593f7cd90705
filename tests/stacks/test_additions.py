"""What is added from code is what the same setting in the file gives."""

import pytest
from cdktf import App, Token

from constructs_lib import ConfigError, IngressRuleConfig, RoleMapping, WorkloadRoleConfig
from constructs_lib.rules import check
from stacks import Platform
from tests.support.synth import merged, reference, reference_stacks, stacks_in, synth

ARN = "arn:aws:iam::123456789012:role"
WORKLOAD = {"namespace": "shop", "service_account": "web", "policies": ["AmazonS3ReadOnlyAccess"]}
INGRESS = {"ports": "9100-9101", "from_cidrs": ["10.20.0.0/16", "10.30.0.0/16"]}
POLICIES = ["CloudWatchAgentServerPolicy", "arn:aws:iam::123456789012:policy/logs"]
ROLES = [
    {"arn": f"{ARN}/team/aaa", "groups": ["readers"], "username": "${text}"},
    {"arn": f"{ARN}/bbb", "groups": ["system:masters"]},
    {"arn": reference().auth.admins[0], "groups": ["owners"], "username": "owner"},
]
VIEWER = {"arn": f"{ARN}/viewer", "access_policies": [{"policy": "view", "namespaces": ["shop"]}]}
MODES = {
    "both": ({}, [*ROLES, VIEWER]),
    "api": ({"mode": "api"}, [*ROLES, VIEWER]),
    "config_map": ({"mode": "config_map"}, ROLES),
    "adopted": ({"adopt_config_map": True}, ROLES),
}


def documents(stacks):
    return {kind: stack.json for kind, stack in stacks.items()}


@pytest.fixture
def app(tmp_path):
    return App(outdir=str(tmp_path))


@pytest.mark.parametrize("mode", MODES)
def test_the_methods_give_the_terraform_and_warnings_of_the_file(app, mode):
    auth, roles = MODES[mode]
    base = {"auth": auth | {"roles": []}}
    platform = Platform(app, reference(**base))
    role = platform.add_workload_role("web", WorkloadRoleConfig(**WORKLOAD))
    rules = platform.add_ingress_rule("metrics", IngressRuleConfig(**INGRESS))
    for policy in POLICIES:
        platform.add_node_policy(policy)
    for mapping in roles:
        platform.add_role_mapping(RoleMapping(**mapping))
    app.synth()

    nodes = {"policies": POLICIES, "ingress": {"metrics": INGRESS}}
    config = reference(
        **merged(base, {"auth": {"roles": roles}, "nodes": nodes, "workload_roles": {"web": WORKLOAD}})
    )
    stacks = stacks_in(app.outdir, config.name)
    assert documents(stacks) == documents(synth(config))
    assert platform.config == platform.nodes.config == config
    assert platform.warnings == check(config)
    assert "web" in stacks["cluster"].json["output"]["workload_role_arns"]["value"]
    assert (platform.workload_roles["web"], len(rules)) == (role, 2)


def test_a_node_policy_reaches_the_nodes_that_have_their_own_role(app):
    own = {"own_role": True}
    config = reference(node_groups={"own": own}, karpenter={"node_classes": {"default": own}})
    Platform(app, config).add_node_policy(POLICIES[1])
    app.synth()
    stacks = stacks_in(app.outdir, config.name)
    attached = {
        kind: [
            name
            for name, each in stacks[kind].all("aws_iam_role_policy_attachment").items()
            if each["policy_arn"] == POLICIES[1]
        ]
        for kind in ("nodes", "node-classes")
    }
    assert attached == {
        "nodes": ["role_managed_own_123456789012_logs"],
        "node-classes": ["role_karpenter_default_123456789012_logs"],
    }
    group = stacks["nodes"].all("aws_eks_node_group")["group_own"]
    assert f"aws_iam_role_policy_attachment.{attached['nodes'][0]}" in group["depends_on"]


def test_a_role_that_is_a_token_may_follow_a_user_that_is_one(app):
    user, role = (Token.as_string(Token.as_any(f"${{var.{name}}}")) for name in ("user", "role"))
    auth = {"roles": [], "users": [{"arn": user, "groups": ["system:masters"]}]}
    Platform(app, reference(auth=auth)).add_role_mapping(RoleMapping(arn=role, groups=["readers"]))
    app.synth()
    expected = synth(reference(auth=auth | {"roles": [{"arn": role, "groups": ["readers"]}]}))
    assert stacks_in(app.outdir, "atlas-dev")["auth"].json == expected["auth"].json


def test_what_the_file_may_not_say_is_refused_and_changes_nothing(app):
    platform = Platform(app, reference())
    with pytest.raises(ConfigError, match=r"nodes\.ingress\.wide"):
        platform.add_ingress_rule("wide", IngressRuleConfig(ports="70000", from_cidrs=["10.0.0.0/8"]))
    with pytest.raises(ConfigError, match=r"auth\.roles\[1\]"):
        platform.add_role_mapping(reference().auth.roles[0])
    with pytest.raises(ValueError, match="letters, digits"):
        platform.add_workload_role("no spaces", WorkloadRoleConfig(**WORKLOAD))
    with pytest.raises(ValueError, match="policies"):
        platform.add_node_policy("not a policy")
    app.synth()
    assert platform.config == reference()
    assert documents(stacks_in(app.outdir, "atlas-dev")) == documents(reference_stacks())

    platform.add_workload_role("web", WorkloadRoleConfig(**WORKLOAD))
    with pytest.raises(ValueError, match="workload_roles already has web"):
        platform.add_workload_role("web", WorkloadRoleConfig(**WORKLOAD))


def test_a_new_warning_is_printed_once(app, capsys):
    platform = Platform(app, reference())
    platform.add_ingress_rule("world", IngressRuleConfig(ports="22", from_cidrs=["0.0.0.0/0"]))
    platform.add_node_policy(POLICIES[0])
    assert capsys.readouterr().err.count("nodes.ingress.world") == 1


def test_the_handles_reach_the_resources(app):
    platform = Platform(app, reference())
    handles = {
        "cluster": platform.eks_cluster,
        "cluster_role": platform.cluster_role.role,
        "nodes": platform.node_security_group.security_group,
        "karpenter_node": platform.node_roles["karpenter"].role,
        "addon_coredns": platform.addons["coredns"].addon,
        "addon_vpc-cni": platform.addons["vpc-cni"].addon,
        "group_system": platform.managed_groups["system"].node_group,
        "pool_default": platform.node_pools["default"].release,
        "vpc": platform.network.vpc,
    }
    assert [resource.friendly_unique_id for resource in handles.values()] == list(handles)
    assert platform.eks_cluster is platform.cluster.cluster.cluster
    assert platform.oidc_provider.terraform_resource_type == "aws_iam_openid_connect_provider"
