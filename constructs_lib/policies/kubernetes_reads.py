"""What `nodes`, `doctor`, `run`, `logs` and `upgrade` read from the Kubernetes API. They read no Secret."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Read:
    api_group: str
    resources: tuple[str, ...]
    only_name: str | None = None


CLUSTER_READS = (
    Read(
        "",
        (
            "events",
            "nodes",
            "persistentvolumeclaims",
            "persistentvolumes",
            "pods",
            "serviceaccounts",
            "services",
        ),
    ),
    Read("", ("configmaps",), only_name="amazon-vpc-cni"),
    Read("", ("configmaps",), only_name="aws-auth"),
    Read("admissionregistration.k8s.io", ("mutatingwebhookconfigurations",), "pod-identity-webhook"),
    Read("apps", ("daemonsets", "deployments")),
    Read("certificates.k8s.io", ("certificatesigningrequests",)),
    Read("karpenter.k8s.aws", ("ec2nodeclasses",)),
    Read("karpenter.sh", ("nodepools",)),
    Read("networking.k8s.io", ("ingressclasses", "ingresses")),
    Read("policy", ("poddisruptionbudgets",)),
    Read("storage.k8s.io", ("storageclasses",)),
)
