"""The controllers that applications need."""

from typing import Annotated, Literal

from constructs_lib.config.base import Feature, Many, Model
from constructs_lib.config.scalars import ChartVersion, KmsKeyArn, KubernetesName, Via, shaped, spelled
from constructs_lib.config.values import Values
from constructs_lib.config.workloads import AddonConfig, ChartConfig, HostedZoneId

ReclaimPolicy = Annotated[Literal["Retain", "Delete"], spelled("Retain", "Delete")]
SecretName = Annotated[
    str,
    shaped(
        r"arn:aws[a-z-]*:secretsmanager:[a-z0-9-]+:\d{12}:secret:[\w/+=.@*?!-]+|[\w/+=.@*!-]+",
        "a secret's name, a pattern such as shop/*, or its ARN",
    ),
]
ParameterName = Annotated[
    str,
    shaped(
        r"arn:aws[a-z-]*:ssm:[a-z0-9-]+:\d{12}:parameter/[\w/.*-]+|[\w/.*-]+",
        "an SSM parameter's name, a pattern such as /shop/*, or its ARN",
    ),
]


class CallsAws(Feature):
    """A controller that can have an IAM role."""

    via: Via | None = None
    """How the controller's pods get their IAM role. The default is EKS Pod Identity. It is IRSA if the pods run on
    Fargate, or if the Pod Identity agent is off."""


class ControllerChartConfig(ChartConfig):
    values: Values = {}
    """Helm values for the chart, which override eksmith's."""


class LoadBalancerConfig(ControllerChartConfig, CallsAws):
    version: ChartVersion = "3.5.0"
    """The version of the Helm chart. The IAM policy is written for the default version."""
    chart_repository: str = "https://aws.github.io/eks-charts"
    """Where to get the Helm chart: a chart repository, an OCI registry, or a folder that contains
    `aws-load-balancer-controller/`."""


class StorageConfig(AddonConfig, CallsAws):
    """A CSI driver, as an EKS add-on, with one StorageClass."""

    storage_class: KubernetesName
    default_class: bool
    reclaim_policy: ReclaimPolicy = "Retain"
    """Whether a volume is kept or deleted when its PersistentVolumeClaim is deleted. A change applies only to new
    volumes."""


class EbsConfig(StorageConfig):
    storage_class: KubernetesName = "gp3"
    """The name of the StorageClass to create. Its volumes are encrypted gp3 volumes."""
    default_class: bool = True
    """Makes this the default StorageClass, for PersistentVolumeClaims that name no class."""
    kms_key: KmsKeyArn | None = None
    """The KMS key that encrypts new volumes. If you leave it out, they use the account's default key for EBS."""


class EfsConfig(StorageConfig):
    storage_class: KubernetesName = "efs"
    """The name of the StorageClass to create. It gives each PersistentVolumeClaim its own EFS access point."""
    default_class: bool = False
    """Makes this the default StorageClass, for PersistentVolumeClaims that name no class."""
    file_system_id: (
        Annotated[str, shaped(r"fs-[0-9a-f]{8,40}", "a file system's id such as fs-0123456789abcdef0")] | None
    ) = None
    """An existing EFS file system, which must already have mount targets. If you leave it out, eksmith creates an
    encrypted one. Setting it later deletes the file system that eksmith created."""


class ExternalDnsConfig(ControllerChartConfig, CallsAws):
    version: ChartVersion = "1.21.1"
    """The version of the Helm chart."""
    chart_repository: str = "https://kubernetes-sigs.github.io/external-dns/"
    """Where to get the Helm chart: a chart repository, an OCI registry, or a folder that contains
    `external-dns/`."""
    hosted_zones: Many[HostedZoneId] = []
    """The ids of the Route 53 hosted zones whose records ExternalDNS may change. If you leave it out, ExternalDNS
    runs but writes no records."""

    @property
    def uses_route53(self) -> bool:
        """`values` may choose another DNS provider."""
        provider = self.values.get("provider", "aws")
        return (provider.get("name", "aws") if isinstance(provider, dict) else provider) == "aws"


class AcmeConfig(Model):
    name: KubernetesName = "letsencrypt"
    """The name of the ClusterIssuer to create."""
    email: Annotated[str, shaped(r"[^@\s]+@[^@\s]+\.[^@\s]+", "an email address")] | None = None
    """The contact address of the ACME account."""
    server: Annotated[str, shaped(r"https://\S+", "an ACME directory's https:// address")] = (
        "https://acme-v02.api.letsencrypt.org/directory"
    )
    """The directory URL of the ACME server. The default is the production server of Let's Encrypt."""
    hosted_zones: Many[HostedZoneId] = []
    """The ids of the public Route 53 hosted zones for DNS-01 challenges. The default is the zones of
    `external_dns`, unless you set `ingress_class`."""
    ingress_class: KubernetesName | None = None
    """The IngressClass through which cert-manager answers HTTP-01 challenges. If you leave it out, cert-manager
    uses DNS-01 challenges."""


class CertManagerConfig(ControllerChartConfig, CallsAws):
    version: Annotated[str, shaped(r"v?\d+\.\d+\.\d+(-[\w.-]+)?", "an exact version such as v1.21.1")] = (
        "v1.21.1"
    )
    """The version of the Helm chart. Write it as its repository does, which for cert-manager is with a `v`."""
    chart_repository: str = "oci://quay.io/jetstack/charts"
    """Where to get the Helm chart: a chart repository, an OCI registry, or a folder that contains
    `cert-manager/`."""
    acme: AcmeConfig | None = None
    """Creates a ClusterIssuer for Let's Encrypt or another ACME server. If you leave it out, no issuer is
    created."""


class MetricsServerConfig(ControllerChartConfig):
    version: ChartVersion = "3.13.1"
    """The version of the Helm chart."""
    chart_repository: str = "https://kubernetes-sigs.github.io/metrics-server/"
    """Where to get the Helm chart: a chart repository, an OCI registry, or a folder that contains
    `metrics-server/`."""


class ExternalSecretsConfig(ControllerChartConfig, CallsAws):
    version: ChartVersion = "2.9.0"
    """The version of the Helm chart."""
    chart_repository: str = "https://charts.external-secrets.io"
    """Where to get the Helm chart: a chart repository, an OCI registry, or a folder that contains
    `external-secrets/`."""
    secrets: Many[SecretName] = []
    """The Secrets Manager secrets that the operator may read, as names, patterns or ARNs. If you leave out both
    this and `parameters`, it may read the secrets that match `<name>/*`, where `<name>` is the cluster's name."""
    parameters: Many[ParameterName] = []
    """The SSM parameters that the operator may read, as names, patterns or ARNs."""
    kms_keys: Many[KmsKeyArn] = []
    """Your own KMS keys that encrypt those secrets and parameters. The operator may decrypt with them."""


class NvidiaDevicePluginConfig(ControllerChartConfig):
    version: ChartVersion = "0.20.0"
    """The version of the Helm chart."""
    chart_repository: str = "https://nvidia.github.io/k8s-device-plugin"
    """Where to get the Helm chart: a chart repository, an OCI registry, or a folder that contains
    `nvidia-device-plugin/`."""


ControllerConfig = ControllerChartConfig | StorageConfig


class ControllersConfig(Model):
    """Each is `true`, `false` or its settings."""

    load_balancer: LoadBalancerConfig = LoadBalancerConfig.model_construct(enabled=False)
    """Installs the AWS Load Balancer Controller. It creates an Application Load Balancer for an Ingress, and a
    Network Load Balancer for a Service of type LoadBalancer."""
    ebs: EbsConfig = EbsConfig.model_construct(enabled=False)
    """Installs the EBS CSI driver, and creates a default StorageClass."""
    efs: EfsConfig = EfsConfig.model_construct(enabled=False)
    """Installs the EFS CSI driver, and creates a file system and a StorageClass. Turning it off deletes that file
    system."""
    external_dns: ExternalDnsConfig = ExternalDnsConfig.model_construct(enabled=False)
    """Installs ExternalDNS, which creates Route 53 records for Ingresses and Services."""
    cert_manager: CertManagerConfig = CertManagerConfig.model_construct(enabled=False)
    """Installs cert-manager, which issues TLS certificates and stores them in Secrets."""
    metrics_server: MetricsServerConfig = MetricsServerConfig.model_construct(enabled=False)
    """Installs Metrics Server, which `kubectl top` and HorizontalPodAutoscalers need."""
    external_secrets: ExternalSecretsConfig = ExternalSecretsConfig.model_construct(enabled=False)
    """Installs the External Secrets Operator, which copies values from Secrets Manager and Parameter Store into
    Kubernetes Secrets."""
    nvidia_device_plugin: NvidiaDevicePluginConfig | None = None
    """Installs the NVIDIA device plugin. If you leave it out, the plugin is installed when GPU nodes need it and
    the platform has an `apps` stack. Any of `controllers`, `namespaces`, `charts` or `manifests` adds that stack."""
