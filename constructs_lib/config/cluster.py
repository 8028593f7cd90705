"""The control plane."""

from typing import Annotated, Any, Literal, get_args

from pydantic import model_validator

from constructs_lib.config.auto_mode import AutoModeConfig
from constructs_lib.config.base import Many, Model
from constructs_lib.config.scalars import (
    Cidr,
    KmsKeyArn,
    KubernetesVersion,
    RetentionDays,
    RoleArn,
    SecurityGroupId,
    SourceCidr,
    Zone,
    spelled,
)

IpFamily = Annotated[Literal["ipv4", "ipv6"], spelled("ipv4", "ipv6")]
LogType = Annotated[
    Literal["api", "audit", "authenticator", "controllerManager", "scheduler"],
    spelled("api", "audit", "authenticator", "controllerManager", "scheduler"),
]
UpgradePolicy = Annotated[Literal["standard", "extended"], spelled("standard", "extended")]
_Tier = Literal["standard", "tier-xl", "tier-2xl", "tier-4xl", "tier-8xl"]
ScalingTier = Annotated[_Tier, spelled(*get_args(_Tier))]


class ClusterConfig(Model):
    public_access_cidrs: Many[SourceCidr]
    """The CIDR ranges that may reach the public endpoint of the Kubernetes API. Write `[]` to turn the public
    endpoint off."""
    private_access_cidrs: Many[SourceCidr] = []
    """More CIDR ranges, such as a VPN's, that may reach the private endpoint of the Kubernetes API. Nodes and
    peered VPCs can always reach it."""
    version: KubernetesVersion = "1.36"
    """The Kubernetes version. Raise it by one minor version in each deploy. Changing it rolls the nodes. EKS can
    roll an upgrade back within seven days."""
    ip_family: IpFamily = "ipv4"
    """Whether pods and Services get IPv4 or IPv6 addresses. In an IPv6 cluster, nodes have both. Changing it
    replaces the cluster."""
    service_cidr: Cidr = "172.20.0.0/16"
    """The CIDR range from which Services get their addresses in an IPv4 cluster. Changing it replaces the
    cluster."""
    zones: Many[Zone] = []
    """The Availability Zones of the control plane, which can't change once the cluster exists. The default is every
    zone of the network, so set this before you add a zone to `network.zones`."""
    logs: Many[LogType] = ["api", "audit", "authenticator"]
    """The control plane logs to send to CloudWatch Logs."""
    log_retention_days: RetentionDays = 90
    """How many days CloudWatch Logs keeps the control plane logs."""
    kms_key: KmsKeyArn | None = None
    """An existing KMS key that encrypts Kubernetes Secrets. If you leave it out, eksmith creates a key. It can't be
    changed once the cluster exists."""
    auto_mode: AutoModeConfig | None = None
    """Turns on EKS Auto Mode, in which EKS manages nodes, load balancers and EBS volumes. You then get node groups
    and Karpenter only if you write their keys. To turn it off again, write `false`, which terminates its nodes and
    deletes its load balancers."""
    role: RoleArn | None = None
    """An existing IAM role for the control plane. If you leave it out, eksmith creates one. Changing it replaces
    the cluster."""
    security_groups: Many[SecurityGroupId] = []
    """Up to four more security groups for the control plane's network interfaces, which serve the private endpoint
    of the Kubernetes API. Changing them rolls no nodes."""
    zonal_shift: bool | None = None
    """Lets Amazon Application Recovery Controller move traffic out of an impaired Availability Zone. It is off by
    default."""
    upgrade_policy: UpgradePolicy | None = None
    """What happens when standard support for the Kubernetes version ends. With `standard`, AWS upgrades the
    cluster. With `extended`, the control plane costs six times as much. If you leave it out, a new cluster gets
    `extended`, and a running cluster keeps its setting."""
    scaling_tier: ScalingTier | None = None
    """The tier of provisioned control plane capacity, which AWS bills by the hour. If you leave it out, a new
    cluster gets `standard`, and a running cluster keeps its tier."""
    deletion_protection: bool = False
    """Makes EKS refuse to delete the cluster. The top-level key `protect` does this too, and also protects the
    nodes and the other stacks from a destroy."""
    existing: bool = False
    """Set it to true if the cluster called `name` was created by another tool, which goes on managing it. eksmith
    then adds only what the file asks for. Leave out `auth` and `public_access_cidrs`. You can't change this key
    while the platform is deployed."""

    @property
    def has_auto_mode(self) -> bool:
        return bool(self.auto_mode and self.auto_mode.enabled)

    @model_validator(mode="before")
    @classmethod
    def _no_ranges_if_existing(cls, value: Any) -> Any:
        is_existing = isinstance(value, dict) and value.get("existing") is True
        return {"public_access_cidrs": [], **value} if is_existing else value
