"""A value for every input of every construct, with each feature on, and another value to set it to.

A function stands for a value that needs the stack.
"""

from dataclasses import replace

from cdktf import TerraformResource
from cdktf_cdktf_provider_aws.provider import AwsProvider

import constructs_lib as lib
from tests.support.config_files import public_line

ZONES = ["us-east-1a", "us-east-1b", "us-east-1c"]
SUBNETS = {zone: f"subnet-0000000{zone[-1]}" for zone in ZONES}
_IAM = "arn:aws:iam::123456789012"
_KEY = "arn:aws:kms:us-east-1:123456789012:key/"

CLUSTER = lib.ClusterRef(
    name="own",
    region="us-east-1",
    id="own",
    arn="arn:aws:eks:us-east-1:123456789012:cluster/own",
    version="1.36",
    endpoint="https://own.eks.example",
    certificate_authority="Y2E=",
    service_cidr="172.20.0.0/16",
    security_group_id="sg-0000000c",
    oidc_issuer="https://oidc.eks.example/id/1",
)


def providers(stack):
    AwsProvider(stack, "aws", region="us-east-1")
    lib.kubernetes_provider(stack, CLUSTER, lib.Identity())
    lib.helm_provider(stack, CLUSTER, lib.Identity())


def _node_class(name):
    def build(stack):
        return lib.NodeClass(
            stack, "class", cluster=CLUSTER, name=name, instance_profile="p", subnet_ids=SUBNETS
        )

    return build


def _whole(config, other):
    """For a construct that reads only a few keys of a model, which is then changed as one value."""

    def give(stack):
        return config

    give.other = other
    return give


_IN_CLUSTER = {"cluster": CLUSTER}
_AFTER = {"depends_on": ()}
_BOUNDARY = {"permissions_boundary": None}
_TAINTS = [{"key": "a", "effect": "NoSchedule"}]
_POLICY = {"statements": [{"actions": ["s3:GetObject"], "resources": ["*"]}]}
_MACHINE = {
    **_IN_CLUSTER,
    **_AFTER,
    "name": "one",
    "subnet_ids": SUBNETS,
    "security_group_ids": (),
    "ssh": lib.SshConfig(keys=[public_line()]),
    "tags": None,
    "disk_kms_key": None,
    "role": None,
    "vpc_id": "vpc-00000001",
}
_OWN_PORT = {"ssh": {"from_cidrs": ["10.8.0.0/16"]}}
_OPERATORS = {
    "operator_role_arns": (),
    "login_users": ("ec2-user",),
    "instance_tags": None,
    "auto_mode": False,
}
_STATE = lib.StateConfig(bucket="own-state", kms_key=f"{_KEY}state")
_EVICTION = {
    "eviction_soft": {"memory.available": "5%"},
    "eviction_soft_grace_period": {"memory.available": "1m"},
}
_MAPPED = {"access_policies": [{"policy": "view"}]}

_CONFIG_MAP = {"apiVersion": "v1", "kind": "ConfigMap", "data": {"vpc": "${eksmith.vpc_id}"}}
_APP = {**_IN_CLUSTER, **_AFTER, "references": {"vpc_id": "vpc-00000001"}}

CONSTRUCTS = {
    "HelmChart": {
        **_APP,
        **_BOUNDARY,
        "name": "web",
        "config": lib.HelmChartConfig(
            chart="web",
            repository="https://charts.example.org",
            version="1.14.1",
            values={"vpc": "${eksmith.vpc_id}"},
            role={"service_account": "web", **_POLICY},
        ),
    },
    "Manifest": {
        **_APP,
        "config": lib.ManifestConfig(objects=[_CONFIG_MAP | {"metadata": {"name": "one"}}]),
        "objects": [{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "two"}}],
    },
    "Namespace": {**_IN_CLUSTER, **_AFTER, "name": "shop", "config": lib.NamespaceConfig()},
    "Addon": {
        **_IN_CLUSTER,
        **_AFTER,
        **_BOUNDARY,
        "name": "aws-ebs-csi-driver",
        "config": lib.AddonConfig(role={"service_account": "ebs", **_POLICY}),
        "default_values": None,
    },
    "Cluster": {
        **_AFTER,
        **_BOUNDARY,
        "name": "own",
        "region": "us-east-1",
        "vpc_id": "vpc-00000001",
        "subnet_ids": SUBNETS,
        "config": lib.ClusterConfig(public_access_cidrs=["44.1.2.0/24"]),
        "auth_mode": "api_and_config_map",
        "creator": None,
        "protect": False,
    },
    "ClusterAuth": {
        **_IN_CLUSTER,
        **_AFTER,
        **_BOUNDARY,
        "config": lib.AuthConfig(
            admins=[f"{_IAM}:role/admin"],
            creator=f"{_IAM}:role/admin",
            masters_role={"trusted_principals": [f"{_IAM}:root"]},
            roles=[{"arn": f"{_IAM}:role/dev", **_MAPPED}],
            users=[{"arn": f"{_IAM}:user/dev", **_MAPPED}],
            identity_providers={
                "sso": {"issuer_url": "https://a.example", "client_id": "a", "groups_claim": "g"}
            },
        ),
        "node_role_arns": {"karpenter": f"{_IAM}:role/node"},
        "identity": None,
        "creator_is_admin": "true",
        "plan_role": None,
        "reader_role_arns": [f"{_IAM}:role/reader"],
    },
    "ClusterAutoscaler": {**_IN_CLUSTER, **_AFTER, **_BOUNDARY, "config": lib.ClusterAutoscalerConfig()},
    "Controller": {
        **_IN_CLUSTER,
        **_AFTER,
        **_BOUNDARY,
        "config": lib.LoadBalancerConfig(),
        "vpc_id": "vpc-00000001",
        "subnet_ids": SUBNETS,
        "isolated": False,
    },
    "ExistingNetwork": {
        "region": "us-east-1",
        "cidr": "10.0.0.0/16",
        "config": lib.ExistingVpcConfig(vpc_id="vpc-00000001", private_subnets=SUBNETS),
        "control_plane_zones": (),
        "ipv6": False,
    },
    "FargateProfile": {
        **_IN_CLUSTER,
        **_AFTER,
        "name": "one",
        "config": lib.FargateProfileConfig(selectors=[{"namespace": "jobs"}]),
        "pod_execution_role_arn": f"{_IAM}:role/node",
        "subnet_ids": SUBNETS,
    },
    "GroupRole": {
        **_IN_CLUSTER,
        **_BOUNDARY,
        "name": "one",
        "config": _whole(lib.NodeClassConfig(own_role=True), lib.NodeClassConfig(role="other")),
        "policies": (),
        "ssm": None,
        "access_entry": True,
    },
    "InstanceConnectEndpoint": {
        **_IN_CLUSTER,
        **_OPERATORS,
        "vpc_id": "vpc-00000001",
        "subnet_id": "subnet-0000000a",
        "node_security_group_id": "sg-00000001",
        "existing": None,
    },
    "Karpenter": {
        **_IN_CLUSTER,
        **_AFTER,
        **_BOUNDARY,
        "node_role_arn": f"{_IAM}:role/node",
        "config": lib.KarpenterConfig(),
        "class_role_arns": (),
        "keep_crds": False,
        "isolated": False,
        "disk_kms_key": None,
    },
    "ManagedNodeGroup": {
        **_MACHINE,
        "node_role_arn": f"{_IAM}:role/node",
        "config": lib.NodeGroupConfig(max_size=4, taints=_TAINTS, **_OWN_PORT),
        "autoscaled": False,
    },
    "Network": {
        **_BOUNDARY,
        "name": "own",
        "region": "us-east-1",
        "config": lib.NetworkConfig(
            flow_logs=True,
            pod_cidr="100.64.0.0/16",
            subnet_cidrs={
                ZONES[0]: {"private": "10.0.0.0/20", "public": "10.0.16.0/24", "intra": "10.0.17.0/24"}
            },
            peering={
                "ops": {"vpc_id": "vpc-00000001", "cidr": "10.1.0.0/16", "route_table_ids": ["rtb-00000001"]}
            },
        ),
        "endpoints": (),
        "nat_zone": None,
        "control_plane_zones": (),
        "protect": False,
    },
    "NodeAccessEntry": {**_IN_CLUSTER, **_AFTER, "os": "windows2022", "role_arn": f"{_IAM}:role/node"},
    "NodeClass": {
        **_MACHINE,
        "instance_profile": "nodes",
        "config": lib.NodeClassConfig(**_OWN_PORT, kubelet=_EVICTION),
    },
    "NodePool": {
        **_AFTER,
        "name": "one",
        "node_class": _node_class("default"),
        "config": lib.NodePoolConfig(
            requirements=[{"key": "team", "values": ["a", "b"]}],
            taints=_TAINTS,
            startup_taints=[{"key": "b", "effect": "NoSchedule"}],
            disruption={"budgets": [{"nodes": "1", "schedule": "@daily", "duration": "1h"}]},
        ),
    },
    "NodeRole": {
        **_BOUNDARY,
        "cluster_name": "own",
        "region": "us-east-1",
        "kind": "managed",
        "ip_family": "ipv4",
        "policies": (),
    },
    "NodeSecurityGroup": {
        "cluster_name": "own",
        "vpc_id": "vpc-00000001",
        "ssh_from_cidrs": (),
        "ipv6": False,
        "ingress": {"web": lib.IngressRuleConfig(ports="80", from_cidrs=["10.0.0.0/16"])},
    },
    "PlanRole": {
        **_BOUNDARY,
        "name": "plan",
        "region": "us-east-1",
        "repository": "own/platform",
        "state": _STATE,
        "chart_repositories": ["oci://123456789012.dkr.ecr.us-east-1.amazonaws.com/charts"],
        "ami_parameters": ["/images/charts"],
        "oidc_provider_arn": None,
    },
    "RelayHost": {
        **_IN_CLUSTER,
        **_BOUNDARY,
        "vpc_id": "vpc-00000001",
        "subnet_id": "subnet-0000000a",
        "api_security_group_id": "sg-00000001",
        "config": lib.RelayConfig(),
    },
    "SelfManagedNodeGroup": {
        **_MACHINE,
        "instance_profile": "nodes",
        "config": lib.NodeGroupConfig(type="self_managed", max_size=4, taints=_TAINTS, **_OWN_PORT),
        "autoscaled": False,
    },
    "ServiceAccount": {
        **_IN_CLUSTER,
        **_AFTER,
        "config": _whole(
            *(lib.WorkloadRoleConfig(namespace="a", service_account=each, via="irsa") for each in "ab")
        ),
        "role_arn": f"{_IAM}:role/app",
        "identity": None,
    },
    "SessionManager": {
        **_IN_CLUSTER,
        **_OPERATORS,
        "node_role_names": {"managed": "node"},
        "transcripts": lib.TranscriptsConfig(),
        "run_command": False,
    },
    "StateBucket": {"config": _STATE, "protect": True},
    "WorkloadRole": {
        **_IN_CLUSTER,
        **_BOUNDARY,
        "name": "app",
        "config": lib.WorkloadRoleConfig(namespace="a", service_account="a", **_POLICY),
        "statements": (),
    },
}

NO_EFFECT = {
    "Network": {"config.pod_security_groups.enforcing_mode": "the feature is off, and on it is warned of"},
    "Controller": {"subnet_ids": "only a new file system has mount targets"},
    "ManagedNodeGroup": {"autoscaled": "only a Windows node group needs tags"},
    "StateBucket": {"config.prefix": "a folder in a bucket needs no resource"},
    "PlanRole": {"state.region": "a bucket's ARN has no region"},
}


def _each(names, value):
    return dict.fromkeys(names, value)


_OTHER_SUBNETS = {zone: f"subnet-1000000{zone[-1]}" for zone in ZONES}
_BY_PATH = {
    ("objects",): [],
    ("ssm",): lib.SsmConfig(enabled=False),
    ("class_role_arns",): [f"{_IAM}:role/other"],
    ("role",): lambda stack: lib.GroupRole(
        stack, "role", cluster=CLUSTER, name="other", config=lib.NodeClassConfig(own_role=True)
    ),
    ("references",): {"vpc_id": "vpc-00000002"},
    ("cluster",): replace(CLUSTER, name="other", id="other", region="cn-north-1", endpoint="https://other"),
    ("region",): "cn-north-1",
    ("node_class",): _node_class("other"),
    ("depends_on",): lambda stack: [
        TerraformResource(stack, "other", terraform_resource_type="terraform_data")
    ],
    ("statements",): [{"Effect": "Allow", "Action": ["s3:PutObject"], "Resource": ["*"]}],
    ("identity",): lib.Identity(profile="other"),
    ("existing",): lib.ExistingEndpointConfig(id="eice-00000002", security_group_id="sg-00000002"),
    ("config", "existing"): {"vpc_id": "vpc-00000002", "private_subnets": SUBNETS},
    ("config", "subnet_cidrs", "private"): "10.0.0.0/21",
    ("config", "subnet_cidrs", "public"): "10.0.18.0/24",
    ("config", "subnet_cidrs", "intra"): "10.0.19.0/24",
    ("config", "subnet_cidrs", "pods"): "100.64.128.0/17",
    ("config", "peering", "cidr"): "10.2.0.0/16",
    ("config", "users", "arn"): f"{_IAM}:user/other",
    ("config", "requirements", "values"): ["c", "d"],
}
_BY_NAME = {
    "accelerator": "nvidia",
    "accounts": ["111122223333"],
    "actions": ["s3:PutObject"],
    "ami": {"name": "golden-*"},
    "auto_mode": True,
    "disk_iops": 4000,
    "disk_snapshot_id": "snap-00000002",
    "disk_throughput_mibps": 250,
    "disk_type": "gp2",
    "extra_config": {"containerLogMaxSize": "5Mi"},
    "hop_limit": 2,
    "hosted_zones": ["Z0123456789ABCDEFGHIJ"],
    "instance_store": "raid0",
    "node_type": "linux",
    "presets": ["image_builder"],
    "scaling_tier": "tier-xl",
    "security_groups": ["sg-00000002"],
    "tokens": "optional",
    "upgrade_policy": "standard",
    "user_data_format": "node_config",
    "volumes": {"/dev/xvdf": {"size_gib": 10}},
    "zonal_shift": True,
    "ami_id": "ami-00000002",
    "ami_version": "v20260923",
    "architectures": ["arm64"],
    "auth_mode": "api",
    "capacity_type": "spot",
    "capacity_types": ["spot"],
    "chart_repositories": ["oci://123456789012.dkr.ecr.us-east-1.amazonaws.com/other"],
    "ami_parameters": ["/images/other"],
    "chart_repository": "oci://mirror.example",
    "cidr": "10.0.0.0/17",
    "cluster_dns": ["169.254.20.10"],
    "conditions": {"Bool": {"aws:SecureTransport": ["true"]}},
    "consolidation_policy": "WhenEmpty",
    "creator_is_admin": "false",
    "enforcing_mode": "strict",
    "hostname_type": "resource-name",
    "ip_family": "ipv6",
    "pod_cidr": "100.65.0.0/16",
    "issuer_url": "https://other.example",
    "instance_type": "t4g.small",
    "instance_types": ["m5.large"],
    "keys": [public_line()],
    "kind": "karpenter",
    "limits": {"cpu": "100"},
    "login_user": "root",
    "logs": ["api"],
    "mode": "api",
    "nat": "per_zone",
    "nat_zone": ZONES[1],
    "node_role_arns": {"self-managed": f"{_IAM}:role/other"},
    "node_pools": {"other": {}},
    "region": "us-west-2",
    "nodes": "2",
    "operator": "NotIn",
    "os": "bottlerocket",
    "policy": "edit",
    "ports": "81",
    "protocol": "udp",
    "public_access_cidrs": ["44.9.9.0/24"],
    "reasons": ["Empty"],
    "repository": "own/other",
    "resources": ["arn:aws:s3:::other"],
    "root_device": "/dev/sda1",
    "route_table_ids": ["rtb-00000002"],
    "schedule": "@weekly",
    "secret_values": {"other": "/other"},
    "service_cidr": "172.21.0.0/16",
    "subnet_id": "subnet-00000002",
    "traffic": "reject",
    "user_data": "#!/bin/sh\ntrue\n",
    "via": "irsa",
    "vpc_id": "vpc-00000002",
    "eviction_soft_grace_period": {"memory.available": "2m"},
    "max_unavailable_percentage": 50,
    "image_gc_high_threshold_percent": 90,
    **_each(["eviction_hard", "eviction_soft"], {"memory.available": "7%"}),
    **_each(["system_reserved", "kube_reserved"], {"cpu": "1"}),
    **_each(
        ["subnet_ids", "private_subnets", "intra_subnets", "public_subnets", "pod_subnets"], _OTHER_SUBNETS
    ),
    **_each(["zones", "control_plane_zones"], ZONES[::2]),
    **_each(["retention_days", "log_retention_days"], 30),
    **_each(["kms_key", "disk_kms_key"], f"{_KEY}other"),
    "policies": ["ReadOnlyAccess"],
    "permissions_boundary": f"{_IAM}:policy/other",
    **_each(["from_cidrs", "ssh_from_cidrs", "private_access_cidrs"], ["10.9.0.0/16"]),
    **_each(["security_group_ids", "from_security_groups"], ["sg-00000002"]),
    **_each(["admins", "trusted_principals", "operator_role_arns"], [f"{_IAM}:role/other"]),
    **_each(["annotations", "object_annotations", "object_labels"], {"other": "1"}),
    **_each(["arn", "creator", "plan_role", "target_role"], f"{_IAM}:role/other"),
    **_each(["consolidate_after", "expire_after", "termination_grace_period", "duration"], "2h"),
    **_each(["groups", "namespaces", "login_users", "endpoints"], ["other"]),
    **_each(["tags", "instance_tags", "labels", "required_claims", "node_role_names"], {"other": "1"}),
    **_each(["values", "default_values"], {"other": 1}),
    **_each(["min_size", "desired_size", "max_size", "max_unavailable", "weight", "max_pods"], 3),
    **_each(["pods_per_core", "min_values"], 2),
    **_each(["disk_gib", "image_gc_low_threshold_percent", "eviction_max_pod_grace_period_seconds"], 60),
}
_BY_NAME_AND_VALUE = {
    ("effect", "NoSchedule"): "NoExecute",
    ("effect", "Allow"): "Deny",
    ("type", "managed"): "self_managed",
    ("type", "self_managed"): "managed",
    ("version", "1.36"): "1.35",
    ("version", "1.14.1"): "1.14.0",
    ("version", "9.59.0"): "9.58.0",
}
_OF_ONE_GROUP = {
    **_POLICY,
    "role": "other",
    "subnets": ["subnet-00000002"],
    "capacity_reservation": {"ids": ["cr-00000002"]},
    "repair": True,
    "mixed": {"on_demand_percentage": 50},
    "target_groups": ["arn:aws:elasticloadbalancing:us-east-1:123456789012:targetgroup/other/02"],
    "metrics": ["all"],
    "suspended_processes": ["AZRebalance"],
}
_BY_MODEL = {
    **{
        (m, key): value
        for m in (lib.NodeGroupConfig, lib.NodeClassConfig)
        for key, value in _OF_ONE_GROUP.items()
    },
    (lib.PlacementConfig, "strategy"): "spread",
    (lib.PlacementConfig, "partitions"): 3,
    (lib.PlacementConfig, "tenancy"): "dedicated",
    (lib.LoadBalancerConfig, "version"): "3.4.3",
    (lib.HelmChartConfig, "crds"): "skip",
    (lib.HelmChartConfig, "timeout_seconds"): 60,
    (lib.HelmChartConfig, "repository"): "oci://registry.example.org/charts",
    (lib.ManifestConfig, "objects"): [],
    (lib.ClusterConfig, "role"): f"{_IAM}:role/other",
    (lib.WorkloadRoleConfig, "role"): f"{_IAM}:role/other",
    (lib.NodeClassConfig, "spec"): {"context": "other"},
    (lib.NodeClassConfig, "ssh"): {"keys": [public_line()]},
    (lib.NodePoolConfig, "spec"): {"weight": 7},
    (lib.KarpenterConfig, "existing"): {"node_role": "other"},
    (lib.NamespaceConfig, "pod_security"): "baseline",
    (lib.NamespaceConfig, "quota"): {"pods": "1"},
    (lib.AddonConfig, "version"): "v1.2.3-eksbuild.1",
    (lib.NodeGroupConfig, "version"): "1.35",
    (lib.NodeGroupConfig, "architecture"): "arm64",
    (lib.RelayConfig, "architecture"): "x86_64",
    (lib.KubeletConfig, "cpu_cfs_quota"): False,
}


def other_value(path, value, model):
    """`model` is the class of the section that holds the value, if one does."""
    name = path[-1]
    if isinstance(value, bool):
        return not value
    if hasattr(value, "other"):
        return value.other
    keys = [
        (_BY_MODEL, (model, name)),
        (_BY_PATH, path),
        (_BY_NAME_AND_VALUE, (name, str(value))),
        (_BY_NAME, name),
    ]
    return next((table[key] for table, key in keys if key in table), "other")
