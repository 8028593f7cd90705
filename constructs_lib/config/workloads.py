"""Add-ons, and IAM roles for pods."""

from typing import Annotated, Literal, get_args

from constructs_lib.config.base import Feature, Many, Model
from constructs_lib.config.scalars import (
    ChartVersion,
    KubernetesName,
    Policy,
    PolicyArn,
    RoleArn,
    ServiceAccount,
    Via,
    shaped,
    spelled,
)
from constructs_lib.config.values import Values

STANDARD_ADDONS = ("coredns", "eks-pod-identity-agent", "kube-proxy", "vpc-cni")
"""The default of the key `addons`."""
ROLE_ANNOTATION = "eks.amazonaws.com/role-arn"
COREDNS_LABELS = {"k8s-app": "kube-dns", "eks.amazonaws.com/component": "coredns"}

SecretValues = dict[
    Annotated[
        str,
        shaped(r"[\w/-]+(\.[\w/-]+)*", "the keys that lead to a value, joined by dots, such as auth.token"),
    ],
    Annotated[str, shaped(r"(/[\w.+=@-]+)+", "an SSM parameter's name, such as /eksmith/secrets/token")],
]

PresetName = Literal[
    "load_balancer", "ebs", "efs", "external_dns", "cert_manager", "cluster_autoscaler", "image_builder"
]
Preset = Annotated[PresetName, spelled(*get_args(PresetName))]
HostedZoneId = Annotated[
    str, shaped(r"Z[A-Z0-9]{1,31}", "a hosted zone's id such as Z0123456789ABCDEFGHIJ, and not its domain")
]


class StatementConfig(Model):
    actions: Many[Annotated[str, shaped(r"\*|[a-z0-9-]+:[\w*?]+", "an IAM action such as s3:GetObject")]]
    """The IAM actions that the statement covers, such as `s3:GetObject`."""
    resources: Many[Annotated[str, shaped(r"\*|arn:.+", "an ARN, or *")]]
    """The ARNs of the resources that the statement covers, or `*` for all resources."""
    effect: Annotated[Literal["Allow", "Deny"], spelled("Allow", "Deny")] = "Allow"
    """Whether the statement allows or denies the actions."""
    conditions: dict[str, dict[str, Many[str]]] = {}
    """The IAM conditions of the statement, written as in a policy: `{OPERATOR: {KEY: [VALUES]}}`."""


class PodRoleConfig(Model):
    service_account: ServiceAccount
    """The name of the Kubernetes service account whose pods get the IAM role."""
    policies: Many[Policy] = []
    """The managed IAM policies to attach to the role, as ARNs or as the names of AWS managed policies."""
    statements: Many[StatementConfig] = []
    """The statements of the role's inline IAM policy."""


class WorkloadRoleConfig(PodRoleConfig):
    namespace: KubernetesName
    """The namespace of the service account."""
    via: Via = "pod_identity"
    """How the pods get the IAM role: by EKS Pod Identity or by IRSA. Pods on Fargate or Windows need `irsa`.
    With `irsa`, annotate the service account with the role's ARN, or set `create_service_account`."""
    presets: Many[Preset] = []
    """Adds the IAM permissions that a well-known controller needs. Use it for a controller that you install
    yourself."""
    hosted_zones: Many[HostedZoneId] = []
    """The ids of the Route 53 hosted zones that the presets `external_dns` and `cert_manager` may change. If you
    leave it out, they may change every zone."""
    create_service_account: bool = False
    """Also creates the service account, and its namespace if that doesn't exist. eksmith never deletes that
    namespace."""
    labels: dict[str, str] = {}
    """Labels for the service account that `create_service_account` creates."""
    annotations: dict[str, str] = {}
    """Annotations for the service account that `create_service_account` creates."""
    role: RoleArn | None = None
    """An existing IAM role to use. eksmith changes neither its permissions nor its trust policy. If you leave it
    out, eksmith creates a role."""
    role_name: Annotated[str, shaped(r"[\w+=,.@-]{1,64}", "a role's name of up to 64 characters")] | None = (
        None
    )
    """The name of the IAM role that eksmith creates. The default is `<name>-pod-<key>`, where `<key>` is this
    entry's name in `workload_roles`. Changing it replaces the role."""
    permissions_boundary: PolicyArn | None = None
    """The permissions boundary of the IAM role that eksmith creates. The default is `aws.permissions_boundary`."""
    target_role: RoleArn | None = None
    """A second IAM role, often in another AWS account, that the first role assumes. The pods get the second role's
    credentials. It works only with Pod Identity."""
    disable_session_tags: bool = False
    """Turns off the session tags that name the cluster, the namespace and the pod. It works only with Pod
    Identity."""
    tags: dict[str, str] = {}
    """AWS tags for the IAM role that eksmith creates, and for the Pod Identity association."""


class AddonConfig(Feature):
    version: Annotated[str, shaped(r"v\d[\w.+-]*", "an add-on version such as v1.19.2-eksbuild.1")] | None = (
        None
    )
    """The version of the EKS add-on. If you leave it out, EKS installs its default version, and later deploys don't
    upgrade it."""
    values: Values = {}
    """The configuration values of the add-on. To clear the values of an earlier deploy, write `{}`."""
    secret_values: SecretValues = {}
    """Configuration values to read from SSM Parameter Store, so that they stay out of the file. Map each value's
    dotted path, such as `auth.token`, to the name of its parameter."""
    role: PodRoleConfig | None = None
    """Creates an IAM role for the add-on, which its pods get by Pod Identity. If you leave it out and the add-on
    needs a role, eksmith creates one with the policy that AWS recommends, where there is such a policy."""
    default_role: bool = True
    """Creates the default IAM role for an add-on that has one. Set it to false if you give the add-on its
    permissions outside this file."""
    preserve: bool = False
    """Leaves the add-on's pods running when you remove the add-on, so that you can manage them yourself. Deploy
    this setting before you remove the add-on."""
    tags: dict[str, str] = {}
    """AWS tags for the add-on. Changing them restarts no pods."""


class ChartConfig(Feature):
    """A controller's section. Each gives these keys defaults and descriptions of its own."""

    version: ChartVersion
    chart_repository: str
    values: Values = {}
    secret_values: SecretValues = {}
    """Helm values to read from SSM Parameter Store, so that they stay out of the file. Map each value's dotted
    path, such as `auth.token`, to the name of its parameter."""

    @property
    def is_installed(self) -> bool:
        """Whether eksmith installs the chart."""
        return self.enabled


class ClusterAutoscalerConfig(ChartConfig):
    version: ChartVersion = "9.59.0"
    """The version of the Helm chart. The image's version follows `cluster.version`, unless you set `image.tag` in
    `values`."""
    chart_repository: str = "https://kubernetes.github.io/autoscaler"
    """Where to get the Helm chart: a chart repository, an OCI registry, or a folder that contains
    `cluster-autoscaler/`."""
    values: Values = {}
    """Helm values for the chart, which override eksmith's."""
