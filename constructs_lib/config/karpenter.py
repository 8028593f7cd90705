"""Karpenter, its EC2NodeClasses and its NodePools."""

from typing import Annotated, Literal

from pydantic import Field

from constructs_lib.config.base import Many, Model
from constructs_lib.config.kubelet import Duration, Quantity
from constructs_lib.config.kubelet import KubeletConfig as KubeletConfig  # released here
from constructs_lib.config.nodes import MachineConfig, Taint
from constructs_lib.config.scalars import (
    Architecture,
    ChartVersion,
    IamName,
    InstanceType,
    KubernetesName,
    Zone,
    shaped,
    spelled,
)
from constructs_lib.config.values import Values
from constructs_lib.config.workloads import ChartConfig

DurationOrNever = Annotated[
    str, spelled("Never"), shaped(r"(\d+[smh])+|Never", "a duration in s, m and h, such as 720h, or Never")
]


class NodeClassConfig(MachineConfig):
    zones: Many[Zone] = []
    """The Availability Zones in which Karpenter may launch these nodes. The default is every zone of the
    network."""
    mark_root_volume: bool = False
    """Sets `rootVolume: true` on the main disk, which tells Karpenter that pods store their data there. Set it only
    if you set `root_device`. Changing it rolls the nodes."""
    object_labels: dict[str, str] = {}
    """Labels for the EC2NodeClass object itself, not for its nodes. Changing them rolls no nodes."""
    object_annotations: dict[str, str] = {}
    """Annotations for the EC2NodeClass object itself, not for its nodes. Changing them rolls no nodes."""
    spec: Values = {}
    """Sets any field of the EC2NodeClass's `spec`, by Karpenter's own name for it. It is merged into the spec that
    eksmith generates: a list replaces eksmith's list, and `null` removes a field. Most changes roll the nodes."""


class RequirementConfig(Model):
    key: str
    """The node label to test, such as `karpenter.k8s.aws/instance-family`."""
    operator: Annotated[
        Literal["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt", "Gte", "Lte"],
        spelled("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt", "Gte", "Lte"),
    ] = "In"
    """How the label is compared with `values`."""
    values: Many[str] = []
    """The values that the label is compared with."""
    min_values: Annotated[int, Field(ge=1, le=50)] | None = None
    """Karpenter launches a node only if it can choose among at least this many values of the label, such as five
    instance families."""


class BudgetConfig(Model):
    nodes: Annotated[str, shaped(r"(100|\d{1,2})%|\d+", "a count, or a share such as 10%")]
    """How many nodes Karpenter may disrupt at once, as a number or a percentage."""
    reasons: Many[
        Annotated[Literal["Underutilized", "Empty", "Drifted"], spelled("Underutilized", "Empty", "Drifted")]
    ] = []
    """The kinds of disruption that this budget limits. If you leave it out, the budget limits all of them."""
    schedule: (
        Annotated[
            str,
            shaped(
                r"@(annually|yearly|monthly|weekly|daily|midnight|hourly)|\S+( \S+){4}",
                "a cron schedule of five fields, or @daily and the like",
            ),
        ]
        | None
    ) = None
    """A cron schedule, in UTC, for when the budget starts to apply. It needs `duration`. If you leave it out, the
    budget always applies."""
    duration: Annotated[str, shaped(r"\d+h(\d+m)?|\d+m", "hours and minutes, such as 8h or 1h30m")] | None = (
        None
    )
    """How long the budget applies after each start in `schedule`."""


class DisruptionConfig(Model):
    consolidation_policy: Annotated[
        Literal["WhenEmpty", "WhenEmptyOrUnderutilized", "Balanced"],
        spelled("WhenEmpty", "WhenEmptyOrUnderutilized", "Balanced"),
    ] = "WhenEmptyOrUnderutilized"
    """Which nodes Karpenter may remove or replace to save money."""
    consolidate_after: DurationOrNever = "1m"
    """How long Karpenter waits, after a pod is added to or removed from a node, before it may consolidate that
    node."""
    budgets: Many[BudgetConfig] = []
    """Limits on how many nodes Karpenter may disrupt at once. If you leave it out, Karpenter's own limit of 10%
    applies."""


class NodePoolConfig(Model):
    node_class: KubernetesName = "default"
    """The name of the node class that the pool's nodes use. Changing it rolls the nodes."""
    capacity_types: Many[
        Annotated[Literal["on_demand", "spot", "reserved"], spelled("on_demand", "spot", "reserved")]
    ] = ["on_demand"]
    """The kinds of EC2 capacity that the pool may use. Karpenter tries `reserved` first, then `spot`, then
    `on_demand`. `reserved` needs `capacity_reservation` on the node class."""
    architectures: Many[Architecture] = []
    """The CPU architectures that the pool may use. If you leave it out, `instance_types` or `requirements` decide.
    If they don't, the pool uses x86_64."""
    instance_types: Many[InstanceType] = []
    """The EC2 instance types that the pool may use. If you leave it out, `requirements` decide. If they don't, the
    pool uses the c, m and r families from generation 3 on."""
    requirements: Many[RequirementConfig] = []
    """More Karpenter requirements, which narrow down the nodes that the pool may launch. Karpenter replaces nodes
    that no longer meet them."""
    default_requirements: bool = True
    """Adds eksmith's default capacity type, architecture and instance families where the pool sets none. Set it to
    false to let Karpenter choose any."""
    labels: dict[str, str] = {}
    """The Kubernetes labels of the pool's nodes. Changing them rolls the nodes."""
    taints: Many[Taint] = []
    """The Kubernetes taints of the pool's nodes. Changing them rolls the nodes."""
    startup_taints: Many[Taint] = []
    """Taints that a new node has until an agent, such as a CNI or a CSI driver, removes them. Changing them rolls
    the nodes."""
    expire_after: DurationOrNever = "720h"
    """The age at which Karpenter replaces a node, or `Never`. Changing it rolls the nodes."""
    termination_grace_period: Duration | None = None
    """The longest that a node may take to drain before Karpenter terminates it. If you leave it out, there is no
    limit. Changing it rolls the nodes."""
    limits: dict[str, Quantity] = {}
    """The most resources, such as `cpu` and `memory`, that all of the pool's nodes may have together. If you leave
    it out, there is no limit."""
    weight: Annotated[int, Field(ge=1, le=100)] | None = None
    """The priority of the pool. Karpenter tries pools with a higher weight first, and pools with no weight last."""
    disruption: DisruptionConfig = DisruptionConfig.model_construct()
    """When Karpenter may remove or replace the pool's nodes, and how many at once."""
    object_labels: dict[str, str] = {}
    """Labels for the NodePool object itself, not for its nodes. Changing them rolls no nodes."""
    object_annotations: dict[str, str] = {}
    """Annotations for the NodePool object itself, not for its nodes. Changing them rolls no nodes."""
    spec: Values = {}
    """Sets any field of the NodePool's `spec`, by Karpenter's own name for it. It is merged into the spec that
    eksmith generates: a list replaces eksmith's list, and `null` removes a field. Most changes under `template`
    roll the nodes."""


class ExistingKarpenterConfig(Model):
    node_role: IamName | None = None
    """The name of the IAM role that the existing Karpenter gives its nodes, as in an EC2NodeClass's `role`.
    Changing it rolls the nodes."""
    instance_profile: IamName | None = None
    """The name of the instance profile that the existing Karpenter gives its nodes, as in an EC2NodeClass's
    `instanceProfile`. Use it instead of `node_role`. Changing it rolls the nodes."""


class KarpenterConfig(ChartConfig):
    version: ChartVersion = "1.14.1"
    """The version of Karpenter, which is that of its Helm charts `karpenter` and `karpenter-crd`."""
    chart_repository: str = "oci://public.ecr.aws/karpenter"
    """Where to get the Helm charts: an OCI registry, or a folder that contains `karpenter/` and
    `karpenter-crd/`."""
    values: Values = {}
    """Helm values for the Karpenter controller, which override eksmith's. If you set `controller.image.repository`
    or `controller.image.tag`, the image is pulled by its tag unless you also set `controller.image.digest`."""
    create_spot_service_linked_role: bool = False
    """Lets Karpenter create the service-linked role that EC2 Spot needs. Set it if the AWS account has never used
    Spot Instances."""
    node_classes: dict[KubernetesName, NodeClassConfig] = {"default": NodeClassConfig.model_construct()}
    """The EC2NodeClasses to create, by name. A node class sets the AMI, disks, subnets and user data of nodes. If
    you leave it out, you get one named `default`. Write `{}` for none."""
    node_pools: dict[KubernetesName, NodePoolConfig] | None = None
    """The NodePools to create, by name. A node pool sets which instances Karpenter may launch, and when it removes
    them. If you leave it out, each node class gets a pool of the same name. Write `{}` for none."""
    existing: ExistingKarpenterConfig | None = None
    """Set it, with `cluster.existing`, if the cluster already runs Karpenter. eksmith then adds only node classes
    and node pools. Set `version` to the version that is running."""

    @property
    def is_installed(self) -> bool:
        return self.enabled and not self.existing

    @property
    def classes(self) -> dict[str, NodeClassConfig]:
        """The classes to deploy."""
        return self.node_classes if self.enabled else {}

    @property
    def pools(self) -> dict[str, NodePoolConfig]:
        """The pools to deploy."""
        if self.node_pools is None:
            return {name: NodePoolConfig(node_class=name) for name in self.classes}
        return self.node_pools if self.enabled else {}
