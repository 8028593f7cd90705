"""What users run on the cluster: namespaces, Helm charts and manifests."""

from typing import Annotated, Literal

from pydantic import Field

from constructs_lib.config.base import Many, Model
from constructs_lib.config.scalars import KubernetesName, Name, Via, shaped, spelled
from constructs_lib.config.values import Values
from constructs_lib.config.workloads import PodRoleConfig, SecretValues

APPS_KEYS = ("controllers", "namespaces", "charts", "manifests")
"""The `apps` stack exists when one of these is written, even empty."""

ReleaseName = Annotated[
    str, shaped(r"[a-z0-9]([a-z0-9-]{0,51}[a-z0-9])?", "up to 53 lower-case letters, digits and inner -")
]
ExactVersion = Annotated[
    str, shaped(r"v?\d+\.\d+\.\d+(-[\w.-]+)?(\+[\w.-]+)?", "an exact version such as 1.2.3, and not a range")
]
Quantity = Annotated[
    str, shaped(r"(\d+(\.\d*)?|\.\d+)([KMGTPE]i|[mkMGTPE]|[eE]\d+)?", "a quantity such as 20, 500m or 64Gi")
]
PodSecurityLevel = Annotated[
    Literal["privileged", "baseline", "restricted"], spelled("privileged", "baseline", "restricted")
]


class NamespaceConfig(Model):
    labels: dict[str, str] = {}
    """The Kubernetes labels of the namespace."""
    annotations: dict[str, str] = {}
    """The Kubernetes annotations of the namespace."""
    pod_security: PodSecurityLevel | None = None
    """The Pod Security Standard to enforce in the namespace. If you leave it out, the cluster's default applies,
    which on EKS allows every pod."""
    quota: dict[str, Quantity] = {}
    """Creates a ResourceQuota with these hard limits, such as `requests.cpu: 20` or `pods: 100`."""
    existing: bool = False
    """Set it to true if something else creates the namespace. eksmith then adds only the quota. If eksmith created
    the namespace, turning this on deletes it and everything in it."""


class ChartRoleConfig(PodRoleConfig):
    via: Via = "pod_identity"
    """How the pods get the IAM role: by EKS Pod Identity or by IRSA. Pods on Fargate or Windows need `irsa`.
    With `irsa`, use `values` to annotate the service account with `${eksmith.role_arn}`."""


class HelmChartConfig(Model):
    chart: str
    """The chart to install: its name in `repository`, its whole `oci://` address, or the path of its folder."""
    repository: str | None = None
    """The `https://` chart repository or `oci://` registry that has the chart. Private ECR works too. Leave it out
    if `chart` is a folder or a whole address."""
    version: ExactVersion | None = None
    """The exact version of the chart. It is required unless the chart is a folder."""
    namespace: KubernetesName = "default"
    """The namespace to install the chart in. Changing it uninstalls the chart and installs it again."""
    values: Values = {}
    """The chart's Helm values, which override those of `values_files`. Write `${eksmith.NAME}` to insert an output
    of the platform."""
    values_files: Many[str] = []
    """The paths of Helm values files. A later file overrides an earlier one."""
    secret_values: SecretValues = {}
    """Helm values to read from SSM Parameter Store, so that they stay out of the file. Map each value's dotted
    path, such as `auth.token`, to the name of its parameter."""
    role: ChartRoleConfig | None = None
    """Creates an IAM role for the chart's service account. If you leave it out, the chart gets no role."""
    crds: Literal["upgrade", "install", "skip"] = "upgrade"
    """What to do with the CRDs in the chart's `crds/` folder. `upgrade` applies them whenever they change.
    `install` applies them once, as Helm does. `skip` leaves them to you."""
    after: Many[Name] = []
    """The names of the charts and manifests that must be installed before this chart."""
    wait: bool = True
    """Makes the deploy wait until the chart's pods are ready. If they aren't ready within `timeout_seconds`, the
    release is rolled back."""
    timeout_seconds: Annotated[int, Field(ge=1)] = 600
    """How many seconds the deploy waits for the chart's pods."""

    @property
    def remote(self) -> tuple[str, str] | None:
        """The repository, and the chart's name in it. None for a folder."""
        if self.repository is not None:
            return self.repository, self.chart
        repository, _, name = self.chart.rpartition("/")
        return (repository, name) if "://" in self.chart else None


class ManifestConfig(Model):
    path: str | None = None
    """The path of a YAML or JSON file of Kubernetes objects, or of a folder of such files. Subfolders are read
    too."""
    objects: Many[Values] = []
    """Kubernetes objects, written inline. Here and in the files, write `${eksmith.NAME}` to insert an output of the
    platform."""
    namespace: KubernetesName = "default"
    """The namespace for objects that don't name their own."""
    after: Many[Name] = []
    """The names of the charts and manifests that must be installed before this manifest."""
    wait: bool = True
    """Makes the deploy wait until the manifest's pods are ready. A workload whose pods aren't ready within ten
    minutes is rolled back."""
