"""The whole configuration."""

from typing import Any

from pydantic import SerializerFunctionWrapHandler, model_serializer, model_validator

from constructs_lib.config.access import AccessConfig
from constructs_lib.config.all_nodes import NodesConfig
from constructs_lib.config.apps import (
    APPS_KEYS,
    HelmChartConfig,
    ManifestConfig,
    NamespaceConfig,
    ReleaseName,
)
from constructs_lib.config.auth import AuthConfig
from constructs_lib.config.auto_mode import with_auto_mode_defaults
from constructs_lib.config.aws import AwsConfig, StateConfig
from constructs_lib.config.base import Model
from constructs_lib.config.ci import CiConfig
from constructs_lib.config.cluster import ClusterConfig
from constructs_lib.config.controllers import ControllersConfig
from constructs_lib.config.existing import with_existing_defaults
from constructs_lib.config.fargate import FargateProfileConfig
from constructs_lib.config.karpenter import KarpenterConfig
from constructs_lib.config.network import NetworkConfig
from constructs_lib.config.nodes import NodeGroupConfig
from constructs_lib.config.scalars import ClusterName, KubernetesName, Name, Region
from constructs_lib.config.subnets import zones_of
from constructs_lib.config.values import Values
from constructs_lib.config.workloads import (
    COREDNS_LABELS,
    STANDARD_ADDONS,
    AddonConfig,
    ClusterAutoscalerConfig,
    WorkloadRoleConfig,
)
from constructs_lib.facts.arns import Principal, partition_of


class PlatformConfig(Model):
    """One EKS platform. Defaults never change between releases, since a change would alter clusters."""

    name: ClusterName
    """The name of the EKS cluster, which must be unique in the AWS account. The names of the stacks and IAM roles
    start with it."""
    region: Region
    """The AWS region to deploy to, such as us-east-1. It also decides the partition, such as GovCloud or China."""
    cluster: ClusterConfig
    """The settings of the EKS control plane, such as its Kubernetes version and who can reach its endpoint."""
    auth: AuthConfig
    """The IAM roles and users that may use the Kubernetes API."""
    aws: AwsConfig = AwsConfig.model_construct()
    """The AWS account and the credentials to deploy with."""
    tags: dict[str, str] = {}
    """AWS tags for every resource. The instances get them too, so changing them rolls every node."""
    state: StateConfig | None = None
    """Stores the Terraform state in an S3 bucket. If you leave it out, the state is stored in local files."""
    network: NetworkConfig = NetworkConfig.model_construct()
    """The VPC to create, or the existing VPC to use."""
    nodes: NodesConfig = NodesConfig.model_construct()
    """The IAM policies, security group rules and disk encryption key that all EC2 nodes share."""
    node_groups: dict[Name, NodeGroupConfig] = {"system": NodeGroupConfig.model_construct()}
    """The node groups to create, by name. If you leave it out, you get one managed node group of two nodes, named
    `system`. With Auto Mode or `cluster.existing`, you get none. Write `{}` for none."""
    fargate_profiles: dict[Name, FargateProfileConfig] = {}
    """The Fargate profiles to create, by name. Each selects pods to run on Fargate."""
    addons: dict[Name, AddonConfig] = {}
    """The EKS add-ons to install, by name. vpc-cni, kube-proxy, coredns and eks-pod-identity-agent are installed
    unless you set them to `false`. They are not installed by default with `cluster.existing`, or if Auto Mode runs
    every node."""
    workload_roles: dict[Name, WorkloadRoleConfig] = {}
    """The IAM roles to create for pods, by name. Each is for one Kubernetes service account."""
    cluster_autoscaler: ClusterAutoscalerConfig = ClusterAutoscalerConfig.model_construct(enabled=False)
    """Installs Cluster Autoscaler, which resizes each node group between its `min_size` and `max_size`."""
    karpenter: KarpenterConfig = KarpenterConfig.model_construct()
    """Installs Karpenter, which launches nodes for pending pods. It is off by default with Auto Mode or
    `cluster.existing`. To remove it, first deploy with `node_classes: {}` and `node_pools: {}`, and then set it to
    `false`."""
    access: AccessConfig = AccessConfig.model_construct()
    """How people get a shell on a node: Session Manager, an EC2 Instance Connect Endpoint, and SSH keys."""
    controllers: ControllersConfig = ControllersConfig.model_construct()
    """The controllers to install for load balancers, volumes, DNS records, certificates, metrics and secrets."""
    namespaces: dict[KubernetesName, NamespaceConfig] = {}
    """The Kubernetes namespaces to create, by name. Removing one from the file deletes everything in it."""
    charts: dict[ReleaseName, HelmChartConfig] = {}
    """The Helm charts to install, by release name."""
    manifests: dict[Name, ManifestConfig] = {}
    """The Kubernetes objects to apply, in sets that each have a name of your choice."""
    ci: CiConfig = CiConfig.model_construct()
    """The settings for planning pull requests in CI."""
    overrides: dict[str, dict[str, Values]] = {}
    """Sets Terraform arguments that eksmith has no key for, by stack and resource address. An override can roll
    nodes or replace a resource, so run `eksmith plan` first."""
    protect: bool = False
    """Makes Terraform refuse to destroy any stack, or to replace the cluster or the VPC. To remove the protection,
    set it to `false` and deploy."""
    suppress: dict[str, str] = {}
    """The warnings that `eksmith check` should not report. Write each warning's code as the key, and your reason as
    the value."""

    @model_validator(mode="before")
    @classmethod
    def _with_dependent_defaults(cls, value: Any) -> Any:
        return with_existing_defaults(with_auto_mode_defaults(value))

    @model_serializer(mode="wrap")
    def _without_unwritten_apps(self, dump: SerializerFunctionWrapHandler) -> Any:
        """Otherwise a configuration that is dumped and read again would gain the `apps` stack."""
        unwritten = set(APPS_KEYS) - self.model_fields_set
        return {key: value for key, value in dump(self).items() if key not in unwritten}

    @property
    def has_apps(self) -> bool:
        creates_accounts = any(role.create_service_account for role in self.workload_roles.values())
        return creates_accounts or not self.model_fields_set.isdisjoint(APPS_KEYS)

    @property
    def has_only_auto_mode_nodes(self) -> bool:
        """Whether Auto Mode runs every EC2 node. Its nodes have networking, DNS and Pod Identity built in."""
        return self.cluster.has_auto_mode and not (self.node_groups or self.karpenter.enabled)

    @property
    def resource_prefix(self) -> str:
        """Starts the names of roles, policies and queues. The owner's tool may already use the cluster's name."""
        return f"eksmith-{self.name}" if self.cluster.existing else self.name

    @property
    def partition(self) -> str:
        return partition_of(self.region)

    @property
    def zones(self) -> list[str]:
        return zones_of(self.network, self.region)

    @property
    def pod_zones(self) -> list[str]:
        """The zones in which pods have a subnet of their own."""
        if self.network.existing:
            return sorted(self.network.existing.pod_subnets)
        return self.zones if self.network.pod_cidr else []

    @property
    def is_dual_stack(self) -> bool:
        return self.network.ipv6 or self.cluster.ip_family == "ipv6"

    @property
    def control_plane_zones(self) -> list[str]:
        intra_subnets = self.network.existing.intra_subnets if self.network.existing else {}
        return sorted(set(self.cluster.zones or intra_subnets or self.zones))

    @property
    def home_zone(self) -> str:
        """The zone of single resources, such as the relay host. It is a control plane zone, so it never changes."""
        return next((zone for zone in self.control_plane_zones if zone in self.zones), self.zones[0])

    @property
    def coredns_is_on_fargate(self) -> bool:
        return any(profile.runs("kube-system", COREDNS_LABELS) for profile in self.fargate_profiles.values())

    @property
    def login_users(self) -> list[str]:
        machines = [*self.node_groups.values(), *self.karpenter.classes.values()]
        return sorted({"ec2-user", *(machine.login_user for machine in machines)})

    @property
    def admins(self) -> list[str]:
        """`auth.admins` and the file's `aws.assume_role`, each principal once."""
        by_principal: dict[Principal | str, str] = {}
        for arn in [*self.auth.admins, *filter(None, [self.aws.assume_role])]:
            by_principal.setdefault(Principal.parse(arn) if arn.startswith("arn:") else arn, arn)
        return sorted(by_principal.values())

    @property
    def enabled_addons(self) -> dict[str, AddonConfig]:
        standard: tuple[str, ...] = () if self.cluster.existing else STANDARD_ADDONS
        if self.has_only_auto_mode_nodes:
            standard = ("coredns",) if self.fargate_profiles else ()
        addons = dict.fromkeys(standard, AddonConfig()) | self.addons
        return {name: addon for name, addon in sorted(addons.items()) if addon.enabled}
