"""AWS Load Balancer Controller."""

from constructs_lib.catalog.entries import (
    CRITICAL_ADDONS_TOLERATION,
    LINUX_NODES,
    ControllerEntry,
    Deployment,
    Target,
    chart_labels,
)
from constructs_lib.config.controllers import LoadBalancerConfig
from constructs_lib.config.values import Values
from constructs_lib.policies.load_balancer import load_balancer_statements

_NAME = "aws-load-balancer-controller"


def _values(_config: LoadBalancerConfig, target: Target) -> Values:
    values: Values = {"vpcId": target.vpc_id}
    if target.ip_family == "ipv6":
        # The controller refuses IPv6 targets for a load balancer that has only IPv4.
        values["ingressClassParams"] = {"spec": {"ipAddressType": "dualstack"}}
    if target.isolated:
        return values | {"enableShield": False, "enableWaf": False, "enableWafv2": False}
    # Other partitions have no Shield Advanced.
    return values if target.partition == "aws" else values | {"enableShield": False}


ENTRY = ControllerEntry(
    key="load_balancer",
    section=LoadBalancerConfig,
    name=_NAME,
    has_crds_folder=True,
    deployment=Deployment(title="AWS Load Balancer Controller", labels=chart_labels(_NAME), replicas=2),
    image_path=("image", "repository"),
    endpoints=lambda _: {"elasticloadbalancing": "AWS Load Balancer Controller"},
    default_values={
        "tolerations": [CRITICAL_ADDONS_TOLERATION],
        "nodeSelector": LINUX_NODES,
        # Or each upgrade makes a new authority, and the webhook fails until the pods have loaded it.
        "keepTLSSecret": True,
        # The chart's own default reaches neither Fargate nor a ClusterIP Service.
        "defaultTargetType": "ip",
        "ingressClassConfig": {"default": True},
    },
    fixed_values={"serviceAccount": {"name": _NAME}},
    cluster_values=lambda name, region: {"clusterName": name, "region": region},
    own_values=_values,
    statements=lambda _, target: load_balancer_statements(target.partition),
    goes_first=True,
)
