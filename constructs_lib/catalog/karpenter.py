"""Karpenter's controller. Its policy is in `constructs_lib.policies.karpenter`."""

from constructs_lib.catalog.entries import ControllerEntry, Deployment, chart_labels
from constructs_lib.config.karpenter import KarpenterConfig
from constructs_lib.config.values import Values, value_at
from constructs_lib.names import interruption_queue_name

CRD_CHART = "karpenter-crd"
ZONAL_SHIFT = ("settings", "enableZonalShift")
_NAME = "karpenter"
_REQUESTS = {"cpu": "500m", "memory": "1Gi"}


def follows_zonal_shifts(config: KarpenterConfig) -> bool:
    """The controller then exits at startup unless it can read the cluster's zonal shifts."""
    return str(value_at(config.values, ZONAL_SHIFT)).lower() == "true"


def _cluster_values(cluster_name: str, _region: str) -> Values:
    return {
        "settings": {"clusterName": cluster_name, "interruptionQueue": interruption_queue_name(cluster_name)}
    }


ENTRY = ControllerEntry(
    key="karpenter",
    section=KarpenterConfig,
    name=_NAME,
    crd_chart=CRD_CHART,
    deployment=Deployment(
        title="Karpenter",
        labels=chart_labels(_NAME),
        replicas=2,
        replicas_key="replicas",
        requests=_REQUESTS,
        requests_path=("controller", "resources", "requests"),
        one_a_node=True,
    ),
    image_path=("controller", "image", "repository"),
    endpoints=lambda _: {"ssm": "Karpenter's AMI aliases", "sqs": "Karpenter's interruption queue"},
    default_values={
        # The node's resolver: CoreDNS may be waiting for a node that only Karpenter can start.
        "dnsPolicy": "Default",
        "controller": {"resources": {"requests": {**_REQUESTS}, "limits": {"memory": _REQUESTS["memory"]}}},
    },
    fixed_values={"serviceAccount": {"name": _NAME}},
    cluster_values=_cluster_values,
    adds_nodes=True,
)
