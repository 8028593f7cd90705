"""A node group's `iam`: its role, its policies, and the bundles of policies in `withAddonPolicies`."""

from constructs_lib.node_kinds import EC2_NODE_POLICIES
from eksmith.importing.eksctl.policies import policies, statements
from eksmith.importing.eksctl.source import Settings, Source, refuse_all
from eksmith.importing.fields import Field

_ALWAYS_ATTACHED = (*EC2_NODE_POLICIES, "AmazonSSMManagedInstanceCore")
_POLICIES = {
    "imageBuilder": "AmazonEC2ContainerRegistryPowerUser",
    "cloudWatch": "CloudWatchAgentServerPolicy",
}
_RECORDS = ("route53:::hostedzone/*", "route53:ChangeResourceRecordSets")
_CLOUD_MAP = (
    "servicediscovery:CreateService DeleteService GetService GetInstance RegisterInstance DeregisterInstance "
    "ListInstances ListNamespaces ListServices GetInstancesHealthStatus UpdateInstanceCustomHealthStatus GetOperation"
)
_HEALTH_CHECKS = (
    "route53:GetHealthCheck CreateHealthCheck UpdateHealthCheck DeleteHealthCheck ChangeResourceRecordSets"
)
_STATEMENTS = {
    "externalDNS": [_RECORDS, ("*", "route53:ListHostedZones ListResourceRecordSets ListTagsForResource")],
    "certManager": [
        _RECORDS,
        ("route53:::change/*", "route53:GetChange"),
        ("*", "route53:ListHostedZonesByName ListResourceRecordSets"),
    ],
    "efs": [
        ("*", "elasticfilesystem:*"),
        ("*", "ec2:DescribeSubnets DescribeNetworkInterfaces DescribeNetworkInterfaceAttribute"),
        ("*", "ec2:CreateNetworkInterface DeleteNetworkInterface ModifyNetworkInterfaceAttribute"),
    ],
    "fsx": [
        ("*", "fsx:*"),
        ("iam::*:role/aws-service-role/*", "iam:CreateServiceLinkedRole AttachRolePolicy PutRolePolicy"),
    ],
    "xRay": [
        ("*", "xray:PutTraceSegments PutTelemetryRecords"),
        ("*", "xray:GetSamplingRules GetSamplingTargets GetSamplingStatisticSummaries"),
    ],
    "appMesh": [("*", "appmesh:*"), ("*", _CLOUD_MAP), ("*", _HEALTH_CHECKS)],
    "appMeshPreview": [("*", "appmesh-preview:*"), ("*", _CLOUD_MAP), ("*", _HEALTH_CHECKS)],
}
"""What eksctl grants: a resource without its ARN's partition, then a service and its actions."""
_CONTROLLERS = {
    "autoScaler": (("cluster_autoscaler",), "cluster-autoscaler"),
    "awsLoadBalancerController": (("controllers", "load_balancer"), "aws-load-balancer-controller"),
    "albIngress": (("controllers", "load_balancer"), "aws-load-balancer-controller"),
    "ebs": (("addons", "aws-ebs-csi-driver"), "ebs-csi-controller-sa"),
}
"""The bundles whose controller eksmith can install without more settings, with its key and its service account."""


def role(source: Source, iam: Field) -> Settings:
    refuse_all(
        iam,
        {
            "instanceRoleName": (
                "eksmith chooses the names of the IAM roles that it creates; to use an existing role, set the "
                "node group's `role`"
            )
        },
    )
    existing, bundles = iam["instanceRoleARN"].text(), iam["withAddonPolicies"]
    if existing and iam["instanceProfileARN"].text():
        source.result.note(
            "instanceProfileARN: eksmith creates a new instance profile for the same IAM role."
        )
    elif iam["instanceProfileARN"]:
        iam["instanceProfileARN"].refuse(
            "eksmith needs the instance profile's IAM role; add instanceRoleARN and import again"
        )
    for key in _CONTROLLERS:
        if bundles[key].boolean():
            _install(source, key)
    attached = [
        *policies(iam["attachPolicyARNs"]),
        *(each for key, each in _POLICIES.items() if bundles[key].boolean()),
    ]
    return {
        "role": existing,
        "policies": [policy for policy in dict.fromkeys(attached) if policy not in _ALWAYS_ATTACHED],
        "statements": [*statements(iam["attachPolicy"]), *_granted(source, bundles)],
    }


def _granted(source: Source, bundles: Field) -> list[Settings]:
    by_resource: dict[str, set[str]] = {}
    for key, grants in _STATEMENTS.items():
        for resource, text in grants if bundles[key].boolean() else ():
            service, _, actions = text.partition(":")
            arn = resource if resource == "*" else f"arn:{source.partition}:{resource}"
            by_resource.setdefault(arn, set()).update(f"{service}:{action}" for action in actions.split())
    return [{"actions": sorted(actions), "resources": [arn]} for arn, actions in by_resource.items()]


def _install(source: Source, key: str) -> None:
    path, account = _CONTROLLERS[key]
    for name, each in source.written("workload_roles").items():
        if each["service_account"] == account or path[-1] in each.get("presets", []):
            source.result.note(
                f"withAddonPolicies.{key}: the pods of `workload_roles.{name}` get these permissions, and "
                "the nodes don't."
            )
            return
    source.result.section(*path[:-1]).setdefault(path[-1], True)
    source.result.note(
        f"withAddonPolicies.{key}: `{'.'.join(path)}` installs the controller, so don't install it "
        "yourself. The controller gets its own IAM role, and the nodes don't get these permissions."
    )
