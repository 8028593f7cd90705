"""Metrics Server. The chart, since AWS supports no more than the installation of its community add-on."""

from constructs_lib.catalog.entries import (
    CRITICAL_ADDONS_TOLERATION,
    LINUX_NODES,
    ControllerEntry,
    Deployment,
    chart_labels,
)
from constructs_lib.config.controllers import MetricsServerConfig

_NAME = "metrics-server"

ENTRY = ControllerEntry(
    key="metrics_server",
    section=MetricsServerConfig,
    name=_NAME,
    deployment=Deployment(
        title="Metrics Server",
        labels=chart_labels(_NAME),
        replicas_key="replicas",
        requests={"cpu": "100m", "memory": "200Mi"},
    ),
    image_path=("image", "repository"),
    default_values={
        "tolerations": [CRITICAL_ADDONS_TOLERATION],
        "nodeSelector": LINUX_NODES,
        # On Fargate, the kubelet has the chart's port, 10250.
        "containerPort": 10251,
    },
    oldest_kubernetes="1.31",
)
