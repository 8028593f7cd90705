"""Node groups, and the keys that they share with Karpenter's node classes."""

from typing import Annotated, Literal, get_args

from pydantic import Field

from constructs_lib.config.access import SshConfig
from constructs_lib.config.all_nodes import IngressRuleConfig as IngressRuleConfig  # released here
from constructs_lib.config.all_nodes import NodesConfig as NodesConfig  # released here
from constructs_lib.config.base import Many, Model
from constructs_lib.config.fargate import FargateProfileConfig as FargateProfileConfig  # released here
from constructs_lib.config.fargate import FargateSelector as FargateSelector  # released here
from constructs_lib.config.kubelet import KubeletConfig
from constructs_lib.config.machines import (
    AmiConfig,
    Device,
    DiskType,
    MetadataConfig,
    Positive,
    SnapshotId,
    VolumeConfig,
)
from constructs_lib.config.node_options import (
    CapacityReservationConfig,
    ClassicLoadBalancerName,
    GroupMetric,
    MixedConfig,
    NodeSshConfig,
    PlacementConfig,
    RepairConfig,
    RoleReference,
    ScalingProcess,
    SubnetChoice,
    TargetGroupArn,
)
from constructs_lib.config.scalars import (
    Accelerator,
    AmiId,
    Architecture,
    CapacityType,
    InstanceType,
    KmsKeyArn,
    KubernetesVersion,
    LoginUser,
    OperatingSystem,
    Policy,
    SecurityGroupId,
    WindowsName,
    Zone,
    shaped,
    spelled,
)
from constructs_lib.config.workloads import StatementConfig


class Taint(Model):
    key: str
    """The key of the taint."""
    value: str = ""
    """The value of the taint, which may be empty."""
    effect: Annotated[
        Literal["NoSchedule", "PreferNoSchedule", "NoExecute"],
        spelled("NoSchedule", "PreferNoSchedule", "NoExecute"),
    ]
    """What happens to pods that don't tolerate the taint."""


def sorted_taints(taints: list[Taint]) -> list[Taint]:
    """One order, so that reordering the file rolls no node."""
    return sorted(taints, key=lambda taint: (taint.key, taint.effect))


class MachineConfig(Model):
    """What a node group and a Karpenter node class have in common."""

    os: OperatingSystem = "al2023"
    """The operating system of the nodes, which decides the AMI family and the format of `user_data`. `windows2022`
    is Server Core, and `windows2022_full` has the desktop. `custom` is for an AMI that isn't built from an
    EKS-optimized one, and works only on Karpenter node classes. Changing the key replaces the nodes."""
    ami_version: (
        Annotated[str, shaped(r"latest|v\d{8}|v?\d+\.\d+\.\d+", "a release such as v20260714 or v1.64.0")]
        | None
    ) = None
    """The release of the EKS-optimized AMI to run, such as `v20260714`, or `latest` to follow every release. If you
    leave it out, a managed node group gets the newest release whenever it is created or rolled. Self-managed node
    groups and Karpenter's nodes stay on a fixed default: v20260714 for Amazon Linux 2023, and v1.64.0 for
    Bottlerocket. Changing the key rolls the nodes. Pinning a managed node group to a release, or unpinning it,
    replaces the node group."""
    ami_id: AmiId | None = None
    """The id of a custom AMI, which must be built from the EKS-optimized AMI of `os` unless that is `custom`.
    Changing it rolls the nodes. Adding or removing the key replaces a managed node group."""
    ami: AmiConfig | None = None
    """Finds a custom AMI by name, tags or SSM parameter. Use it instead of `ami_id`. The nodes roll when the search
    finds a different AMI. Adding or removing the key replaces a managed node group."""
    root_device: Annotated[str, shaped(r"/dev/[a-z]+\d*", "a device such as /dev/sda1")] = "/dev/xvda"
    """The device that a custom AMI boots from. Set it only if it differs from that of the EKS-optimized AMI.
    Changing it rolls the nodes."""
    login_user: LoginUser = "ec2-user"
    """The Linux user that gets the SSH keys. On Amazon Linux, the user must already exist in the AMI. Changing it
    rolls the nodes."""
    disk_gib: Annotated[int, Field(ge=1, le=65536)] = 50
    """The size in GiB of the node's main disk, which stores container images and pods' data. It is always
    encrypted. Changing it rolls the nodes."""
    disk_type: DiskType = "gp3"
    """The EBS volume type of the main disk. Changing it rolls the nodes."""
    disk_iops: Positive | None = None
    """The provisioned IOPS of the main disk, if it is gp3, io1 or io2. The default for gp3 is 3,000. Changing it
    rolls the nodes."""
    disk_throughput_mibps: Positive | None = None
    """The throughput of the main disk in MiB/s, if it is gp3. The default is 125. Changing it rolls the nodes."""
    disk_kms_key: KmsKeyArn | None = None
    """The KMS key that encrypts the disks of these nodes. The default is `nodes.disk_kms_key`. Changing it rolls
    the nodes."""
    disk_snapshot_id: SnapshotId | None = None
    """An EBS snapshot to create Bottlerocket's data disk from, such as one with container images already pulled.
    Changing it rolls the nodes."""
    volumes: dict[Device, VolumeConfig] = {}
    """More encrypted EBS volumes to attach, by device name. Format and mount them in `user_data`. Changing them
    rolls the nodes."""
    instance_store: Annotated[Literal["raid0"], spelled("raid0")] | None = None
    """`raid0` combines the instance's local NVMe disks into one array, and stores container images and pods' data
    on it. If you leave it out, those go on the main disk. Changing it rolls the nodes."""
    kubelet: KubeletConfig = KubeletConfig.model_construct()
    """The kubelet settings of these nodes. A setting that you leave out keeps its default. Changing them rolls the
    nodes."""
    metadata: MetadataConfig = MetadataConfig.model_construct()
    """The settings of the instance metadata service (IMDS). By default, only IMDSv2 works, and only pods on the
    host's network can reach it."""
    detailed_monitoring: bool = False
    """Sends EC2 metrics to CloudWatch every minute instead of every five minutes. AWS charges for it. Changing it
    rolls the nodes."""
    admin_container: bool = False
    """Always runs Bottlerocket's admin container. Otherwise it runs only if an SSH key or EC2 Instance Connect
    needs it. Changing it rolls the nodes."""
    user_data: str = ""
    """Your own user data, which eksmith combines with what the node needs to join. On Amazon Linux, write a script,
    cloud-config, a NodeConfig or a MIME archive. On Bottlerocket, write TOML. On Windows, write PowerShell. Any
    edit rolls the nodes."""
    user_data_file: str | None = None
    """The path of a file to read `user_data` from, relative to the configuration file. Any edit to the file rolls
    the nodes."""
    user_data_format: Annotated[Literal["detect", "node_config"], spelled("detect", "node_config")] = "detect"
    """With `detect`, eksmith works out the format of `user_data`. `node_config` passes every YAML document in it to
    nodeadm as a NodeConfig. Changing it rolls the nodes."""
    tags: dict[str, str] = {}
    """AWS tags for the instances, their volumes and their network interfaces. They are added to the top-level
    `tags`, and override them. Changing them rolls the nodes."""
    policies: Many[Policy] = []
    """Managed IAM policies for these nodes only, as ARNs or as the names of AWS managed policies. The nodes then
    get their own IAM role, so adding the first policy replaces the nodes. See `own_role`."""
    statements: Many[StatementConfig] = []
    """Inline IAM policy statements for these nodes only. The nodes then get their own IAM role, so adding the first
    statement replaces the nodes. See `own_role`."""
    own_role: bool = False
    """Gives these nodes their own IAM role even if they have no `policies` or `statements`. Set it to keep the role
    when you remove the last of those, because a change of role replaces the nodes."""
    role: RoleReference | None = None
    """The name or ARN of an existing IAM role for these nodes. It must already have the policies that EKS nodes
    need. If you leave it out, eksmith provides the role. Changing it replaces the nodes."""
    security_groups: Many[SecurityGroupId] = []
    """More security groups for these nodes, in addition to the cluster's. Changing them rolls the nodes."""
    ssh: NodeSshConfig | None = None
    """The SSH keys of these nodes only, and the addresses that may reach their port 22. If you leave it out,
    `access.ssh` applies. Write `{}` to install no keys."""
    subnets: Many[SubnetChoice] = ["private"]
    """The subnets to launch the nodes in: `private`, `public`, or a list of subnet ids. With `public`, each node
    gets a public IP address. Changing them replaces the nodes."""
    placement: PlacementConfig = PlacementConfig.model_construct()
    """The placement group and the tenancy of the nodes. Changing them rolls the nodes."""
    capacity_reservation: CapacityReservationConfig | None = None
    """The EC2 capacity reservations to launch the nodes into. Changing them rolls the nodes."""

    @property
    def has_custom_ami(self) -> bool:
        return self.ami_id is not None or self.ami is not None

    @property
    def is_windows(self) -> bool:
        return self.os in get_args(WindowsName)

    @property
    def has_own_role(self) -> bool:
        """Whether these nodes have their own IAM role, instead of the one that their kind of node shares."""
        return bool(self.own_role or self.policies or self.statements or self.role or self.is_windows)

    def ssh_settings(self, shared: SshConfig) -> SshConfig:
        """`access.ssh`, with these nodes' own keys in place of the platform's."""
        if not (self.ssh and self.ssh.replaces_keys):
            return shared
        return shared.model_copy(update={"keys": self.ssh.keys or [], "key_pair": self.ssh.key_pair})

    @property
    def is_public(self) -> bool:
        return "public" in self.subnets

    @property
    def chosen_subnets(self) -> list[str]:
        """The ids in `subnets`."""
        return sorted(set(self.subnets) - {"private", "public"})

    @property
    def ec2_delivers_key_pair(self) -> bool:
        """Whether an EC2 key pair reaches `login_user` with no help from user data."""
        from constructs_lib.node_os.machines import ec2_delivers_key_pair

        return ec2_delivers_key_pair(self)


class NodeGroupConfig(MachineConfig):
    type: Annotated[Literal["managed", "self_managed"], spelled("managed", "self_managed")] = "managed"
    """`managed` creates an EKS managed node group, and `self_managed` creates an Auto Scaling group. Changing it
    replaces the node group."""
    instance_types: Many[InstanceType] = ["t3.medium"]
    """The EC2 instance types, in order of preference. They must all have the same CPU architecture. Changing them
    replaces a managed node group."""
    architecture: Architecture | None = None
    """The CPU architecture of `instance_types`. Set it only for instance types that are too new for eksmith to
    know."""
    accelerator: Accelerator | None = None
    """Chooses the AMI with NVIDIA drivers, Neuron drivers or neither. If you leave it out, eksmith chooses by the
    instance types."""
    capacity_type: CapacityType = "on_demand"
    """Whether the nodes are On-Demand or Spot Instances. Changing it replaces a managed node group."""
    version: KubernetesVersion | None = None
    """Keeps an existing node group on an older Kubernetes version while you upgrade the control plane. The default
    is `cluster.version`. Changing it rolls the nodes."""
    zones: Many[Zone] = []
    """The Availability Zones of the nodes. The default is every zone of the network. A change of zones replaces a
    managed node group, so set this before you add a zone to `network.zones`."""
    min_size: Annotated[int, Field(ge=0)] = 2
    """The smallest number of nodes that the node group may have."""
    max_size: Annotated[int, Field(ge=1)] | None = None
    """The largest number of nodes that the node group may have. The default is `desired_size`."""
    desired_size: Annotated[int, Field(ge=0)] | None = None
    """The number of nodes that the node group is created with. The default is `min_size`. A later change has no
    effect unless you set `enforce_desired_size`."""
    enforce_desired_size: bool = False
    """Resizes the node group to `desired_size` on every deploy. Leave it off if an autoscaler resizes the node
    group."""
    max_unavailable: Annotated[int, Field(ge=1, le=100)] | None = None
    """How many nodes are replaced at once when the node group rolls. The default is one."""
    max_unavailable_percentage: Annotated[int, Field(ge=1, le=100)] | None = None
    """The percentage of the nodes that is replaced at once when the node group rolls. Use it instead of
    `max_unavailable`."""
    labels: dict[str, str] = {}
    """The Kubernetes labels of the nodes. Changing them rolls the nodes if the node group is self-managed, has a
    custom AMI, or pins `ami_version`. Otherwise EKS updates the running nodes."""
    taints: Many[Taint] = []
    """The Kubernetes taints of the nodes. Changing them rolls the nodes if the node group is self-managed, has a
    custom AMI, or pins `ami_version`. Otherwise EKS updates the running nodes."""
    repair: RepairConfig | None = None
    """Lets EKS repair unhealthy nodes automatically. It works only on managed node groups, and turning it on rolls
    no nodes. To turn it off again, write `false`, because removing the key leaves it on."""
    mixed: MixedConfig | None = None
    """Mixes On-Demand and Spot Instances in one node group. It works only on self-managed node groups. Changing it
    rolls the nodes."""
    target_groups: Many[TargetGroupArn] = []
    """The ARNs of the load balancer target groups to register the nodes with. It works only on self-managed node
    groups."""
    load_balancers: Many[ClassicLoadBalancerName] = []
    """The names of the Classic Load Balancers to register the nodes with. It works only on self-managed node
    groups."""
    metrics: Many[GroupMetric] = []
    """The Auto Scaling group metrics to send to CloudWatch, or `all`. It works only on self-managed node groups."""
    suspended_processes: Many[ScalingProcess] = []
    """The Auto Scaling processes to suspend, such as `AZRebalance`. It works only on self-managed node groups."""

    @property
    def uses_capacity_block(self) -> bool:
        return bool(self.capacity_reservation and self.capacity_reservation.capacity_block)

    @property
    def on_demand_percentage(self) -> int:
        """The On-Demand share of the nodes beyond `mixed.on_demand_base`."""
        if self.mixed and self.mixed.on_demand_percentage is not None:
            return self.mixed.on_demand_percentage
        return 0 if self.capacity_type == "spot" else 100

    @property
    def initial_size(self) -> int:
        return self.min_size if self.desired_size is None else self.desired_size

    @property
    def largest_size(self) -> int:
        return self.max_size or max(self.initial_size, 1)

    @property
    def joins_by_itself(self) -> bool:
        """Whether its launch template names the AMI, in which case EKS adds nothing to user data.

        A pinned release is named there too. The AWS provider sends a managed group's `release_version` only
        when it changes, so on any other roll EKS would take its newest, and then refuse to go back.
        """
        is_pinned = self.ami_version not in (None, "latest")
        return self.type == "self_managed" or self.has_custom_ami or is_pinned
