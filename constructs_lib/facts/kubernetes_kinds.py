"""The kinds of object that Kubernetes has, from `kubectl api-resources` and the kubernetes/api repository."""

BUILT_IN_NAMESPACES = ("default", "kube-node-lease", "kube-public", "kube-system")

# fmt: off
BUILT_IN_GROUPS = frozenset({
    "", "admissionregistration.k8s.io", "apiextensions.k8s.io", "apiregistration.k8s.io", "apps", "autoscaling",
    "batch", "certificates.k8s.io", "coordination.k8s.io", "discovery.k8s.io", "events.k8s.io",
    "flowcontrol.apiserver.k8s.io", "networking.k8s.io", "node.k8s.io", "policy", "rbac.authorization.k8s.io",
    "resource.k8s.io", "scheduling.k8s.io", "storage.k8s.io",
})

CLUSTER_SCOPED = frozenset({
    "APIService", "CSIDriver", "CSINode", "CertificateSigningRequest", "ClusterRole", "ClusterRoleBinding",
    "CustomResourceDefinition", "DeviceClass", "FlowSchema", "IPAddress", "IngressClass",
    "MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding", "MutatingWebhookConfiguration", "Namespace",
    "Node", "PersistentVolume", "PriorityClass", "PriorityLevelConfiguration", "ResourceSlice", "RuntimeClass",
    "ServiceCIDR", "StorageClass", "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding",
    "ValidatingWebhookConfiguration", "VolumeAttachment", "VolumeAttributesClass",
})

CLUSTER_SCOPED_CUSTOM = frozenset({
    ("cert-manager.io", "ClusterIssuer"), ("crd.k8s.amazonaws.com", "ENIConfig"),
    ("elbv2.k8s.aws", "IngressClassParams"), ("external-secrets.io", "ClusterExternalSecret"),
    ("external-secrets.io", "ClusterSecretStore"), ("gateway.networking.k8s.io", "GatewayClass"),
    ("karpenter.k8s.aws", "EC2NodeClass"), ("karpenter.sh", "NodePool"),
    ("snapshot.storage.k8s.io", "VolumeSnapshotClass"),
})
# fmt: on
"""The cluster-scoped kinds of the controllers that eksmith installs, as (group, kind). Source: their CRDs."""

POD_SPEC_AT = {
    "Pod": ("spec",),
    "CronJob": ("spec", "jobTemplate", "spec", "template", "spec"),
    **dict.fromkeys(
        ("DaemonSet", "Deployment", "Job", "ReplicaSet", "ReplicationController", "StatefulSet"),
        ("spec", "template", "spec"),
    ),
}
"""The kinds that make pods, each with the keys that lead to the pod's spec."""
