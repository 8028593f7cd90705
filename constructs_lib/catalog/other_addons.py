"""Add-ons of which eksmith needs to know only where they run, and what must come first."""

from constructs_lib.catalog.entries import SYSTEM_NAMESPACE, AddonEntry

_CERTIFICATES = ("cert-manager",)

ENTRIES = [
    AddonEntry(
        name="amazon-sagemaker-hyperpod-inference", namespace="hyperpod-inference-system", needs=_CERTIFICATES
    ),
    AddonEntry(name="amazon-sagemaker-hyperpod-observability", namespace="hyperpod-observability"),
    AddonEntry(name="amazon-sagemaker-hyperpod-taskgovernance", namespace="kueue-system"),
    AddonEntry(
        name="amazon-sagemaker-hyperpod-training-operator", namespace="aws-hyperpod", needs=_CERTIFICATES
    ),
    AddonEntry(name="amazon-sagemaker-spaces", namespace="jupyter-k8s-system", needs=_CERTIFICATES),
    AddonEntry(
        name="aws-ec2-local-instance-store-csi-driver", namespace=SYSTEM_NAMESPACE, is_node_agent=True
    ),
    AddonEntry(name="aws-guardduty-agent", namespace="amazon-guardduty", is_node_agent=True),
    AddonEntry(
        name="aws-secrets-store-csi-driver-provider", namespace="aws-secrets-manager", is_node_agent=True
    ),
    AddonEntry(name="eks-node-monitoring-agent", namespace=SYSTEM_NAMESPACE, is_node_agent=True),
    AddonEntry(name="fluent-bit", namespace="fluent-bit", is_node_agent=True),
    AddonEntry(name="kube-state-metrics", namespace="kube-state-metrics"),
    AddonEntry(name="metrics-server", namespace=SYSTEM_NAMESPACE),
    AddonEntry(name="prometheus-node-exporter", namespace="prometheus-node-exporter", is_node_agent=True),
    AddonEntry(name="sriov-network-metrics-exporter", namespace="monitoring", is_node_agent=True),
]
