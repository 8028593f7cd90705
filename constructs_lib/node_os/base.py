"""The interface that each operating system implements."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from constructs_lib.config.findings import KeyPath
from constructs_lib.config.karpenter import KubeletConfig
from constructs_lib.facts.instance_types import Accelerator, Hardware
from constructs_lib.facts.versions import minor, numbers
from constructs_lib.node_os.inputs import BootSettings, Encoder, Join, Login, UserDataInputs
from constructs_lib.node_os.kubelet import KubeletSettings, from_commands, whole_number
from constructs_lib.node_os.logs import AdminContainer

JOURNAL = "journalctl --no-pager --lines 500"

USUAL_ROOT_DEVICE = "/dev/xvda"

Shell = Literal["bash", "powershell"]
AccessEntryType = Literal["EC2_LINUX", "EC2_WINDOWS"]
ClusterDetail = Literal["name", "endpoint", "certificate authority", "service range"]


@dataclass(frozen=True, kw_only=True)
class Amis:
    """The AMIs that AWS publishes for a system."""

    default_release: str
    """Never change it: that would roll users' nodes."""
    release_pattern: str
    example_release: str
    first_releases: Mapping[str, str]
    """By Kubernetes version, the first release that can have an AMI for it. Later versions need at least that one."""
    oldest_kubernetes: Mapping[str, str] = field(default_factory=dict)
    """For a release, the oldest Kubernetes version that it has an image for."""
    last_kubernetes: str | None = None
    """Set once AWS has stopped publishing the system."""
    is_published: bool = True
    """False where the user brings every AMI."""
    can_be_pinned: bool = True
    """Whether `ami_version` can name a release."""
    has_ami_type: bool = True
    """Whether a managed group can leave the choice of AMI to EKS."""
    has_karpenter_alias: bool = True
    karpenter_family: str
    """An EC2NodeClass's `amiFamily`."""
    name_pattern: str
    """Found in the lower-case name or description of an AMI of this system."""
    published_name_pattern: str
    """Matches the start of the lower-case names that AWS gives its own AMIs of this system."""
    name_keyword: str | None = None
    """A word that only this system's AMIs have in their names. A plan warns of it under another `os`."""

    def first_release_for(self, kubernetes: str) -> str | None:
        """No release before this one has an image for that Kubernetes version."""
        reached = [first for each, first in self.first_releases.items() if minor(each) <= minor(kubernetes)]
        return max(reached, key=numbers, default=None)


@dataclass(frozen=True, kw_only=True)
class Disks:
    snapshot_gib: int
    """The size of the snapshot behind the disk that `disk_gib` sizes."""
    root_device: str = USUAL_ROOT_DEVICE
    data_device: str | None = None
    """Where images and pods' data go, if not on the root device."""
    root_gib: int = 0
    """The size of the root device beside a data device."""
    first_raid0_release: str | None = None
    """The first release that can join the instance store's disks. None where no release can."""


@dataclass(frozen=True)
class Mistake:
    message: str
    fix: str
    stops_node: bool = True
    """False where the node may boot and join all the same, which makes it a warning."""


class NodeOs(ABC):
    """In every method, `own` is the user's own user data. The checks find nothing unless a subclass overrides them."""

    name: str
    """The value of the key `os`."""
    title: str
    amis: Amis
    disks: Disks
    kubernetes_os: Literal["linux", "windows"] = "linux"
    """The nodes' label `kubernetes.io/os`."""
    access_entry_type: AccessEntryType = "EC2_LINUX"
    """A role has one entry, so systems of different types can't share a role."""
    kubernetes_groups: tuple[str, ...] = ()
    """What aws-auth must map the role to, beside the groups of every node."""
    device_plugins: tuple[Accelerator, ...] = ()
    """The accelerators whose device plugin its AMI runs."""
    unbootable_families: tuple[str, ...] = ()
    """The instance families whose processors it doesn't support."""
    shell: Shell = "bash"
    """The shell that runs commands on a node, including those of `boot_logs` and `bundle_logs`."""
    installs_keys: bool = True
    """Whether eksmith's user data installs SSH keys."""
    installs_key_pair: bool
    """Whether the default user gets the EC2 key pair of a launch template."""
    can_refuse_instance_connect: bool = False
    """Whether sshd accepts Instance Connect's keys only if user data turns that on."""
    boot_logs: Mapping[str, str]
    """Each log that explains a failed boot, with the command that prints it as root over SSH."""
    bundle_logs: Mapping[str, str]
    """The same for every log that `eksmith logs` saves."""
    admin_container: AdminContainer | None = None
    """Set if sshd and the SSM agent run in containers, and not on the host."""
    takes_node_config: bool = False
    """Whether user data may hold a NodeConfig, for nodeadm."""
    kubelet_settings_place: str
    """Where a user's own kubelet settings go, for a message."""
    required_details: tuple[ClusterDetail, ...]
    """The cluster's details that user data must contain for a node to join."""

    @abstractmethod
    def ami_type(self, hardware: Hardware) -> str:
        """A managed group's `ami_type`."""

    @abstractmethod
    def image_id_parameter(self, hardware: Hardware, kubernetes: str, release: str) -> str:
        """The public SSM parameter that holds the AMI's id. `release` may be `latest`."""

    @abstractmethod
    def newest_release_parameter(self, hardware: Hardware, kubernetes: str) -> str:
        """The public SSM parameter that holds what a managed group calls its `release_version`."""

    def has_ami(self, hardware: Hardware) -> bool:
        return True

    @abstractmethod
    def render(self, login: Login, own: str, join: Join | None, encode: Encoder, boot: BootSettings) -> str:
        """Any change to the output rolls users' nodes. Raises UserDataError where `own` can't work."""

    def for_karpenter(self, rendered: str) -> str:
        """The form of rendered user data that an EC2NodeClass takes."""
        return rendered

    @abstractmethod
    def parse(self, text: str) -> UserDataInputs | None:
        """The inverse of `render`. None for text of another form."""

    @abstractmethod
    def cluster_details(self, text: str, *, must_join: bool) -> Mapping[ClusterDetail, object]:
        """The cluster's details in a live node's user data, which another tool may have written.

        Raises UserDataError where the node can't use it. With `must_join`, nothing else joins the node.
        """

    def mistakes(self, own: str, *, by_karpenter: bool = False) -> Iterable[Mistake]:
        """What a node would refuse or ignore, although `render` accepts it."""
        return ()

    def setting_mistakes(self, own: str, release: str | None, *, by_karpenter: bool) -> Iterable[Mistake]:
        """Settings that are unknown or have the wrong type. `release` is None for a custom AMI."""
        return ()

    @abstractmethod
    def kubelet_settings(self, own: str) -> KubeletSettings:
        """What `own` declares for the kubelet. A script's flags are not among them."""

    def max_pods(self, own: str) -> int | str | None:
        """The pod limit that `own` sets: a number, or text if it is worked out at boot. None if it sets none."""
        commands = self.commands(own)
        value = (from_commands(commands).fields | self.kubelet_settings(own).fields).get("maxPods")
        if value is None and (
            match := re.search(r"maxPods\W{1,4}([0-9]{1,9})|maxPods|(?i:max.pods)", commands)
        ):
            value = match[1] or ""
        return None if value is None else whole_number(value) or str(value) or "set by a script"

    def leftovers(self, own: str) -> Iterable[Mistake]:
        """Files and commands in `own` that only an earlier version of the system has."""
        return ()

    def unmergeable(self, own: str) -> Iterable[str]:
        """What EKS can't merge with the cluster's details, for a managed group."""
        return ()

    def overruled(self, own: str, karpenter_kubelet: KubeletConfig | None) -> Iterable[Mistake]:
        """Settings in `own` that are overwritten. `karpenter_kubelet` is a node class's, and None for a node group."""
        return ()

    def commands(self, own: str) -> str:
        """The shell commands that `own` runs, one per line."""
        return ""

    def ignored_kubelet_settings(self, kubelet: KubeletConfig) -> Iterable[tuple[KeyPath, Mistake]]:
        """The kubelet settings that Karpenter doesn't pass to this system."""
        return ()

    def refused_kubelet_fields(self, names: Iterable[str], *, joins_by_itself: bool) -> Mapping[str, Mistake]:
        """Of these fields of a KubeletConfiguration, those that `render` can't pass on for a group."""
        return {}

    def has_user(self, user: str, own: str) -> bool:
        """Whether this user exists on AWS's AMI by the time that keys are installed."""
        return True

    def runs_sshd_without_keys(self, own: str) -> bool:
        return True

    def ssm_agent_obstacle(self, own: str) -> str | None:
        """How `own` stops the SSM agent, if it does."""
        return None
