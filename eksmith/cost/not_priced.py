"""What eksmith builds and can't price, each with the reason."""

from collections.abc import Iterator

from eksmith.cost.billable import NotPriced

TRAFFIC = NotPriced(
    "Traffic", "AWS bills each GB between zones, to the internet, and through NAT gateways and endpoints"
)
LOGS = NotPriced(
    "CloudWatch Logs", "depends on use, and the control plane's audit log is usually the largest"
)
FLOW_LOGS = NotPriced("VPC flow logs", "depends on use")
KEY_USE = NotPriced(
    "KMS requests and rotations", "requests depend on use, and a yearly rotation adds to a key's price"
)
CPU_CREDITS = NotPriced("CPU credits", "a burstable instance pays for CPU use above its baseline")
QUEUE = NotPriced("SQS requests", "depends on use")
BUCKET = NotPriced("S3 storage and requests", "depends on use")
PEERING = NotPriced("VPC peering", "depends on the traffic")
EFS = NotPriced("EFS", "depends on what is stored, read and written")
FARGATE = NotPriced("Fargate", "depends on the CPU and memory of the pods that run there")
AUTO_MODE = NotPriced(
    "Auto Mode",
    "depends on the instances, volumes and load balancers that it creates, plus a fee for each instance",
)
SCALING_TIER = NotPriced("The control plane's scaling tier", "eksmith doesn't know its hourly price")
LOAD_BALANCERS = NotPriced("Load balancers", "depends on the Services and Ingresses that ask for one")
APPLICATIONS = NotPriced(
    "Charts and manifests", "they may create load balancers and volumes, and need more nodes"
)

_FREE_ADDONS = {
    "cert-manager",
    "coredns",
    "eks-node-monitoring-agent",
    "eks-pod-identity-agent",
    "kube-proxy",
    "kube-state-metrics",
    "metrics-server",
    "prometheus-node-exporter",
    "vpc-cni",
}
"""They run on nodes that are priced already, and use no paid service."""


def of_addon(name: str) -> Iterator[NotPriced]:
    if name == "aws-ebs-csi-driver":
        yield NotPriced("Pods' EBS volumes", "depends on their PersistentVolumeClaims")
    elif name == "aws-efs-csi-driver":
        yield EFS
    elif name not in _FREE_ADDONS:
        yield NotPriced(f"Add-on {name}", "depends on the services that it uses, and on any licence")
