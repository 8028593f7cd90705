"""What AWS Load Balancer Controller 3.5 may do. A test compares it with the policy that the project publishes."""

from constructs_lib.policies.document import Conditions, Statement, allow

CLUSTER_TAG = "elbv2.k8s.aws/cluster"
"""On everything that the controller creates, with the cluster's name."""

_ELB = "elasticloadbalancing"
_IN_REQUEST, _ON_RESOURCE = f"aws:RequestTag/{CLUSTER_TAG}", f"aws:ResourceTag/{CLUSTER_TAG}"
_ADDS_CLUSTER_TAG: Conditions = {"Null": {_IN_REQUEST: "false"}}
_HAS_CLUSTER_TAG: Conditions = {"Null": {_ON_RESOURCE: "false"}}
_KEEPS_CLUSTER_TAG: Conditions = {"Null": {_IN_REQUEST: "true", _ON_RESOURCE: "false"}}


def _actions(service: str, verbs: str, things: str) -> list[str]:
    """Each verb with each thing."""
    return [f"{service}:{verb}{thing}" for verb in verbs.split() for thing in things.split()]


_READS = [
    *_actions("ec2", "Describe", "AccountAttributes Addresses AvailabilityZones CoipPools Instances"),
    *_actions("ec2", "Describe", "InternetGateways IpamPools NetworkInterfaces RouteTables SecurityGroups"),
    *_actions("ec2", "Describe", "Subnets Tags VpcPeeringConnections Vpcs"),
    *_actions("ec2", "Get", "CoipPoolUsage SecurityGroupsForVpc"),
    *_actions(_ELB, "DescribeListener DescribeLoadBalancer DescribeTargetGroup", "s Attributes"),
    *_actions(_ELB, "Describe", "CapacityReservation ListenerCertificates Rules SSLPolicies Tags"),
    *_actions(_ELB, "Describe", "TargetHealth TrustStores"),
    "acm:DescribeCertificate",
    "acm:ListCertificates",
    "cognito-idp:DescribeUserPoolClient",
    "iam:GetServerCertificate",
    "iam:ListServerCertificates",
]
_FIREWALLS = [
    *(
        f"{waf}:{action}"
        for waf in ("waf-regional", "wafv2")
        for action in ("AssociateWebACL", "DisassociateWebACL", "GetWebACL", "GetWebACLForResource")
    ),
    *_actions("shield", "Create Delete Describe", "Protection"),
    "shield:GetSubscriptionState",
    f"{_ELB}:SetWebAcl",
]
_LISTENERS = [
    *_actions(_ELB, "Create Delete Modify", "Listener Rule"),
    *_actions(_ELB, "Add Remove", "ListenerCertificates"),
    f"{_ELB}:SetRulePriorities",
]
_CHANGES = [
    *_actions(_ELB, "Delete", "LoadBalancer TargetGroup"),
    *_actions(_ELB, "ModifyListener ModifyLoadBalancer ModifyTargetGroup", "Attributes"),
    *_actions(_ELB, "Modify", "CapacityReservation IpPools TargetGroup"),
    *_actions(_ELB, "Set", "IpAddressType SecurityGroups Subnets"),
    "ec2:DeleteSecurityGroup",
]


def load_balancer_statements(partition: str) -> list[Statement]:
    elb = f"arn:{partition}:{_ELB}:*:*"
    groups = [f"arn:{partition}:ec2:*:*:security-group/*"]
    targets = [f"{elb}:targetgroup/*/*"]
    balancers = [f"{elb}:loadbalancer/{kind}/*/*" for kind in ("app", "net")]
    listeners = [f"{elb}:{part}/{k}/*/*/*" for part in ("listener", "listener-rule") for k in ("app", "net")]
    creations, tagging = ["CreateLoadBalancer", "CreateTargetGroup"], _actions(_ELB, "Add Remove", "Tags")
    return [
        allow("Read", _READS, ["*"]),
        allow(
            "ServiceLinkedRole",
            ["iam:CreateServiceLinkedRole"],
            ["*"],
            {"StringEquals": {"iam:AWSServiceName": f"{_ELB}.amazonaws.com"}},
        ),
        allow("Firewalls", _FIREWALLS, ["*"]),
        # On any security group, since it adds rules for its load balancers to the nodes' groups.
        allow(
            "SecurityGroups",
            ["ec2:CreateSecurityGroup", *_actions("ec2", "Authorize Revoke", "SecurityGroupIngress")],
            ["*"],
        ),
        allow(
            "TagNewGroups",
            ["ec2:CreateTags"],
            groups,
            {**_ADDS_CLUSTER_TAG, "StringEquals": {"ec2:CreateAction": "CreateSecurityGroup"}},
        ),
        allow("RetagOwnGroups", _actions("ec2", "Create Delete", "Tags"), groups, _KEEPS_CLUSTER_TAG),
        allow("CreateTagged", [f"{_ELB}:{each}" for each in creations], ["*"], _ADDS_CLUSTER_TAG),
        allow(
            "TagNew",
            [f"{_ELB}:AddTags"],
            [*balancers, *targets],
            {**_ADDS_CLUSTER_TAG, "StringEquals": {f"{_ELB}:CreateAction": creations}},
        ),
        allow("RetagOwn", tagging, [*balancers, *targets], _KEEPS_CLUSTER_TAG),
        allow("ChangeOwn", _CHANGES, ["*"], _HAS_CLUSTER_TAG),
        allow("Listeners", _LISTENERS, ["*"]),
        allow("TagListeners", tagging, listeners),
        allow("Targets", _actions(_ELB, "Deregister Register", "Targets"), targets),
    ]
