import json
from functools import cache

import pytest
from cdktf import App, TerraformStack

import constructs_lib as lib
from constructs_lib.apps.controller_efs_script import StepError, require_no_volumes
from constructs_lib.rules.addons.accelerators import with_device_plugin
from stacks import Platform
from tests.support.construct_inputs import CLUSTER
from tests.support.controllers import EVERY_CONTROLLER, GPU_GROUPS, ZONE, grants
from tests.support.rule_cases import MINIMAL
from tests.support.synth import stacks_in, synth


def stacks(**settings):
    return synth(lib.PlatformConfig(**MINIMAL | settings))


@cache
def everything():
    return stacks(controllers=EVERY_CONTROLLER, node_groups=GPU_GROUPS, addons={"adot": True})


def values(apps, key):
    return json.loads(apps.all("helm_release")[f"controller_{key}"]["values"][0])


def resources_allowed(key):
    text = everything()["apps"].all("aws_iam_role_policy")[f"controller_{key}_role_inline"]["policy"]
    found = {}
    # The account's id is an expression, with quotes of its own.
    for action, resource, _ in grants(json.loads(text.replace('(":",', "("))["Statement"]):
        found.setdefault(action, set()).add(resource.rpartition("}:")[2])
    return found


def test_the_dns_controllers_change_only_the_named_zones():
    for key in ("external_dns", "cert_manager"):
        allowed = resources_allowed(key)
        assert allowed["route53:ChangeResourceRecordSets"] == {f"arn:aws:route53:::hostedzone/{ZONE}"}
        assert all("ListHostedZones" in action for action, found in allowed.items() if "*" in found)
    assert values(everything()["apps"], "external_dns")["extraArgs"] == {"zone-id-filter": [ZONE]}


def test_external_dns_without_zones_may_change_none_and_looks_at_none():
    apps = stacks(controllers={"external_dns": True})["apps"]
    statements = json.loads(apps.one("aws_iam_role_policy")["policy"])["Statement"]
    assert {action for action, _, _ in grants(statements)} == {"route53:ListHostedZones"}
    assert values(apps, "external_dns")["extraArgs"] == {"zone-id-filter": ["none"]}


def test_external_dns_for_another_provider_gets_nothing_of_route_53():
    apps = stacks(controllers={"external_dns": {"values": {"provider": {"name": "cloudflare"}}}})["apps"]
    assert not apps.all("aws_iam_role")
    assert "extraArgs" not in values(apps, "external_dns")


def test_on_fargate_the_efs_controller_is_not_privileged():
    profile = {"all": {"selectors": {"namespace": "kube-system"}}}
    apps = stacks(controllers={"efs": True}, fargate_profiles=profile, karpenter=False)["apps"]
    written = json.loads(apps.one("aws_eks_addon")["configuration_values"])
    assert written == {"controller": {"containerSecurityContext": {"privileged": False}}}


def test_external_secrets_reads_only_what_is_named():
    allowed = resources_allowed("external_secrets")
    assert set().union(*allowed.values()) == {"secret:shop/*", "secret:db-??????", "parameter/shop/*"}


def test_the_other_controllers_wait_for_the_load_balancers_webhook():
    apps = everything()["apps"]
    for key in ("cert_manager", "external_dns", "external_secrets", "metrics_server"):
        assert (
            "helm_release.controller_load_balancer"
            in apps.all("helm_release")[f"controller_{key}"]["depends_on"]
        )


def test_crds_in_a_charts_folder_are_applied_before_it():
    release = everything()["apps"].all("helm_release")["controller_load_balancer"]
    assert "terraform_data.controller_load_balancer_apply_crds" in release["depends_on"]


def test_the_default_class_is_encrypted_gp3_and_keeps_its_data():
    classes = everything()["apps"].all("kubernetes_storage_class_v1")
    (default,) = (each for each in classes.values() if each["metadata"].get("annotations"))
    assert default["parameters"] == {"type": "gp3", "encrypted": "true"}
    assert (default["reclaim_policy"], default["volume_binding_mode"]) == ("Retain", "WaitForFirstConsumer")


def test_a_file_system_is_made_unless_one_is_given():
    made = everything()["apps"]
    assert made.one("aws_efs_file_system")["encrypted"]
    assert len(made.all("aws_efs_mount_target")) == 2
    given = stacks(controllers={"efs": {"file_system_id": "fs-0123456789abcdef0"}})["apps"]
    assert not given.all("aws_efs_file_system")
    assert given.one("kubernetes_storage_class_v1")["parameters"]["fileSystemId"] == "fs-0123456789abcdef0"


def test_a_file_system_with_volumes_stops_a_destroy():
    require_no_volumes(lambda *_: {"AccessPoints": []}, "fs-1")
    with pytest.raises(StepError, match="fs-1 was not deleted"):
        require_no_volumes(lambda *_: {"AccessPoints": [{}]}, "fs-1")


def test_on_fargate_roles_come_by_irsa():
    profile = {"all": {"selectors": {"namespace": "kube-system"}}}
    apps = stacks(
        controllers={"load_balancer": True, "ebs": True}, fargate_profiles=profile, karpenter=False
    )["apps"]
    assert not apps.all("aws_eks_pod_identity_association")
    trusts = [each["assume_role_policy"] for each in apps.all("aws_iam_role").values()]
    assert ["AssumeRoleWithWebIdentity" in trust for trust in trusts] == [True, True]
    assert (
        "aws_iam_role"
        in values(apps, "load_balancer")["serviceAccount"]["annotations"]["eks.amazonaws.com/role-arn"]
    )
    assert "aws_iam_role" in apps.one("aws_eks_addon")["service_account_role_arn"]


def test_with_no_nat_each_controller_gets_its_endpoints():
    found = stacks(controllers=EVERY_CONTROLLER, network={"nat": "none"}, region="eu-west-1")
    endpoints = {
        each["tags"]["Name"].removeprefix("atlas-"): each
        for each in found["vpc"].all("aws_vpc_endpoint").values()
    }
    assert endpoints.keys() >= {
        "elasticloadbalancing",
        "elasticfilesystem",
        "secretsmanager",
        "ssm",
        "route53",
    }
    route53 = endpoints["route53"]
    assert (route53["service_name"], route53["service_region"]) == ("com.amazonaws.route53", "us-east-1")
    assert values(found["apps"], "load_balancer")["enableWafv2"] is False


def test_the_device_plugin_comes_for_gpu_nodes_but_brings_no_stack():
    affinity = values(everything()["apps"], "nvidia_device_plugin")["affinity"]
    assert "g5.xlarge" in json.dumps(affinity)
    assert len(stacks(node_groups=GPU_GROUPS)) == 8


@pytest.mark.parametrize(
    ("own", "of_bottlerocket", "operator"), [({"a": "b"}, {}, "In"), ({}, {"a": "b"}, "NotIn")]
)
def test_the_device_plugin_stays_off_a_bottlerocket_group_of_the_same_type(own, of_bottlerocket, operator):
    gpu = GPU_GROUPS["gpu"]
    groups = {"gpu": gpu | {"labels": own}, "other": gpu | {"os": "bottlerocket", "labels": of_bottlerocket}}
    platform = with_device_plugin(lib.PlatformConfig(**MINIMAL, controllers={}, node_groups=groups))
    affinity = platform.controllers.nvidia_device_plugin.values["affinity"]["nodeAffinity"]
    [term] = affinity["requiredDuringSchedulingIgnoredDuringExecution"]["nodeSelectorTerms"]
    assert {"key": "a", "operator": operator, "values": ["b"]} in term["matchExpressions"]


def test_no_controller_may_land_on_a_windows_node():
    # cert-manager's chart has this selector itself.
    for key in (
        "load_balancer",
        "metrics_server",
        "external_dns",
        "external_secrets",
        "nvidia_device_plugin",
    ):
        given = values(everything()["apps"], key)
        assert given.get("global", given)["nodeSelector"] == {"kubernetes.io/os": "linux"}, key


def test_windows_gpu_nodes_get_no_device_plugin():
    gpu = GPU_GROUPS["gpu"] | {"os": "windows2022"}
    karpenter = {
        "node_classes": {"default": {"os": "windows2022"}},
        "node_pools": {"default": {"instance_types": "g5.xlarge"}},
    }
    config = lib.PlatformConfig(**MINIMAL, controllers={}, node_groups={"gpu": gpu}, karpenter=karpenter)
    assert with_device_plugin(config).controllers.nvidia_device_plugin is None


def test_an_add_on_that_needs_a_controller_follows_it():
    assert "addon_adot" not in everything()["nodes"].all("aws_eks_addon")
    assert (
        "helm_release.controller_cert_manager"
        in everything()["apps"].all("aws_eks_addon")["addon_adot"]["depends_on"]
    )


def test_the_method_builds_what_the_key_does(tmp_path):
    app = App(outdir=str(tmp_path))
    platform = Platform(app, lib.PlatformConfig(**MINIMAL))
    platform.add_controller(lib.MetricsServerConfig())
    platform.add_controller(lib.LoadBalancerConfig())
    with pytest.raises(ValueError, match="already on"):
        platform.add_controller(lib.LoadBalancerConfig())
    app.synth()
    by_key = stacks(controllers={"load_balancer": True, "metrics_server": True})["apps"]
    by_method = stacks_in(tmp_path, "atlas")["apps"]
    assert by_method.resources.keys() == by_key.resources.keys()
    assert by_method.all("helm_release") == by_key.all("helm_release")


def test_the_method_refuses_when_the_vpc_lacks_an_endpoint(tmp_path):
    platform = Platform(App(outdir=str(tmp_path)), lib.PlatformConfig(**MINIMAL, network={"nat": "none"}))
    with pytest.raises(ValueError, match="elasticloadbalancing"):
        platform.add_controller(lib.LoadBalancerConfig())


@pytest.mark.parametrize(
    ("config", "words"),
    [(lib.EfsConfig(), "needs subnet_ids"), (lib.CertManagerConfig(acme={}), "no challenge solver")],
)
def test_alone_it_says_what_a_platform_would_have_given(tmp_path, config, words):
    stack = TerraformStack(App(outdir=str(tmp_path)), "own")
    with pytest.raises((ValueError, lib.ConfigError), match=words):
        lib.Controller(stack, "one", cluster=CLUSTER, config=config, vpc_id="vpc-00000001")
