"""What the catalog says of an add-on or a controller."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from constructs_lib.config.controllers import StorageConfig
from constructs_lib.config.findings import KeyPath
from constructs_lib.config.nodes import NodeGroupConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.values import Values
from constructs_lib.config.workloads import ChartConfig, StatementConfig
from constructs_lib.facts.arns import partition_of
from constructs_lib.policies.document import Statement

SYSTEM_NAMESPACE = "kube-system"
CRITICAL_ADDONS_TOLERATION: Values = {"key": "CriticalAddonsOnly", "operator": "Exists"}
"""With no effect named, it tolerates all three."""
LINUX_NODES: Values = {"kubernetes.io/os": "linux"}
"""A nodeSelector. Without it, the scheduler may put a pod on a Windows node, where it never starts."""


@dataclass(frozen=True, kw_only=True)
class Target:
    """Where a controller is installed. The ids may be tokens, and are empty when a rule asks."""

    cluster_name: str
    region: str
    account_id: str = ""
    vpc_id: str = ""
    isolated: bool = False
    """Its pods reach AWS only through VPC endpoints."""
    ip_family: str = "ipv4"

    @property
    def partition(self) -> str:
        return partition_of(self.region)


@dataclass(frozen=True, kw_only=True)
class Deployment:
    """The pods that a deploy waits for, before the user's values change them."""

    title: str
    labels: Mapping[str, str] = field(default_factory=dict)
    replicas: int = 1
    replicas_key: str = "replicaCount"
    requests: Mapping[str, str] = field(default_factory=dict)
    requests_path: KeyPath = ("resources", "requests")
    one_a_node: bool = False
    values_path: KeyPath = ()
    """Where its own values are, in a chart that runs several."""
    on_every_node: bool = False
    """A DaemonSet, for which a deploy waits only where it can run."""


def chart_labels(name: str, release: str | None = None) -> dict[str, str]:
    """Those that charts give their pods by convention."""
    return {"app.kubernetes.io/name": name, "app.kubernetes.io/instance": release or name}


@dataclass(frozen=True, kw_only=True)
class Permissions:
    """What an add-on needs of AWS, without which it does nothing."""

    service_account: str
    policies: tuple[str, ...] = ()
    """AWS's own, for the role that it gets by default. Empty where only the user can name the resources."""
    hint: str = ""
    """What the user's policy must then allow."""
    on_host_network: bool = False
    """Its pods can use the node's role in spite of hop limit 1."""


@dataclass(frozen=True, kw_only=True)
class StorageDriver:
    """What makes an add-on a key of `controllers`. The functions take its section."""

    key: str
    deployment: Deployment
    provisioner: str
    parameters: Callable[[Any], dict[str, str]]
    """Those of its StorageClass, as are the next two."""
    binding_mode: str = "Immediate"
    can_expand: bool = False
    statements: Callable[[Any], list[StatementConfig]] = lambda _: []
    """What its role may do beyond AWS's policy."""
    fargate_values: Values = field(default_factory=dict)
    """What its controller needs in order to run on Fargate."""
    endpoints: Mapping[str, str]
    """The VPC endpoints that it needs when there is no NAT, each with its use."""

    @property
    def path(self) -> KeyPath:
        return ("controllers", self.key)

    def config_in(self, platform: PlatformConfig) -> StorageConfig:
        config: StorageConfig = getattr(platform.controllers, self.key)
        return config


@dataclass(frozen=True, kw_only=True)
class AddonEntry:
    """An EKS add-on. The defaults are those of an add-on that eksmith knows nothing of."""

    name: str
    namespace: str | None = None
    service_account: str | None = None
    """The one that calls AWS, where a role can be for no other."""
    takes_role: bool = True
    permissions: Permissions | None = None
    cluster_policies: Callable[[Values], list[str]] = lambda _: []
    """The managed policies that the cluster's role needs, given the add-on's values."""
    needs: tuple[str, ...] = ()
    """What must be installed before it, by the names that `installs` takes."""
    before_nodes: bool = False
    """A DaemonSet on every EC2 node. It installs without nodes, and they need it from their first boot."""
    is_node_agent: bool = False
    """By default, all its pods are in DaemonSets."""
    daemon_set_accounts: tuple[str, ...] = ()
    """The service accounts of its DaemonSets that call AWS, if it has a Deployment too."""
    waits_for_pods: bool = False
    """EKS holds it at DEGRADED until its pods run. Where that is unconfirmed, rules only warn."""
    deployment: Deployment | None = None
    """Where its values are known well enough to say how many pods it runs, and how large."""
    without_it: str | None = None
    """What breaks when it is turned off."""
    follows_kubernetes: bool = False
    """Its version may be no newer than the cluster's, and at most three minor versions older."""
    default_resources: Mapping[KeyPath, Values] = field(default_factory=dict)
    """The requests and limits that EKS gives its containers, by their place in its values."""
    default_values: Callable[[PlatformConfig], Values] = lambda _: {}
    network_values: Callable[[PlatformConfig, Mapping[str, str]], Values] = lambda _platform, _subnets: {}
    """What the network's settings need of it, given the pods' subnets by zone. The user's merge at every depth."""
    driver: StorageDriver | None = None

    def has_only_daemon_sets(self, values: Values) -> bool:
        # The value `kind` of fluent-bit turns its DaemonSet into a Deployment.
        return self.before_nodes or (self.is_node_agent and values.get("kind") != "Deployment")

    def stays_off_fargate(self, service_account: str, values: Values) -> bool:
        """A DaemonSet's pods run on EC2 nodes even where a Fargate profile selects their namespace."""
        return self.has_only_daemon_sets(values) or service_account in self.daemon_set_accounts


@dataclass(frozen=True, kw_only=True)
class ControllerEntry:
    """A Helm chart, usually with a role of its own. A function's `Any` is the controller's section."""

    key: str
    """Its section of the configuration: under `controllers`, unless it adds nodes."""
    section: Callable[..., ChartConfig]
    """That section's class."""
    name: str
    """Of its chart, its release and its service account, and the end of its role's."""
    namespace: str = SYSTEM_NAMESPACE
    crd_chart: str | None = None
    has_crds_folder: bool = False
    """Its chart has CRDs in `crds/`, which Helm alone would never upgrade."""
    deployment: Deployment
    other_deployments: tuple[Deployment, ...] = ()
    image_path: KeyPath
    """The value that names the image's repository."""
    endpoints: Callable[[Any], Mapping[str, str]] = lambda _: {}
    """The VPC endpoints that it needs when there is no NAT, each with its use."""
    default_values: Values = field(default_factory=dict)
    fixed_values: Values = field(default_factory=dict)
    """Values that tie it to its role, which users may not change."""
    cluster_values: Callable[[str, str], Values] = lambda _cluster, _region: {}
    """The same for its cluster, given the cluster's name and region."""
    own_values: Callable[[Any, Target], Values] = lambda _config, _target: {}
    """Defaults that follow from its settings."""
    statements: Callable[[Any, Target], list[Statement]] = lambda _config, _target: []
    """What its role may do. With none, it gets no role. Those that add nodes build their own."""
    objects: Callable[[Any, Target], list[Values]] = lambda _config, _target: []
    """Custom resources to create once its webhook answers."""
    goes_first: bool = False
    """Its webhook refuses other charts' objects until its pods are ready."""
    may_repeat: bool = False
    """A second copy in another namespace can work."""
    oldest_kubernetes: str | None = None
    """The oldest that the default version supports."""
    adds_nodes: bool = False
    group_tags: Callable[[str, NodeGroupConfig], dict[str, str]] = lambda _cluster, _group: {}
    """The tags that it needs on a self-managed group, given the cluster's name."""

    @property
    def title(self) -> str:
        return self.deployment.title

    @property
    def path(self) -> KeyPath:
        return (self.key,) if self.adds_nodes else ("controllers", self.key)

    @property
    def charts(self) -> list[str]:
        return [self.name, *filter(None, [self.crd_chart])]

    def values_for(self, cluster_name: str, region: str) -> list[Values]:
        """Layers that go under the user's values."""
        return [self.default_values, self.fixed_values, self.cluster_values(cluster_name, region)]

    def config_in(self, platform: PlatformConfig) -> ChartConfig:
        config: ChartConfig | None = getattr(platform if self.adds_nodes else platform.controllers, self.key)
        return config or self.section(enabled=False)
