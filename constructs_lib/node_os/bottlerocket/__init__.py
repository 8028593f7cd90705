"""Bottlerocket, which takes settings in TOML and runs sshd in its admin container.

Sources: bottlerocket-os/bottlerocket, tools/pubsys/policies/ssm; aws/karpenter-provider-aws, pkg/providers/amifamily.
"""

from collections.abc import Iterable, Iterator, Mapping

from constructs_lib.config.findings import KeyPath
from constructs_lib.config.karpenter import KubeletConfig
from constructs_lib.config.values import table_at, value_at
from constructs_lib.facts.instance_types import Hardware
from constructs_lib.node_os.base import JOURNAL, Amis, ClusterDetail, Disks, Mistake, NodeOs
from constructs_lib.node_os.bottlerocket import merging, schema, settings
from constructs_lib.node_os.bottlerocket.boot import KUBELET_SETTINGS
from constructs_lib.node_os.bottlerocket.settings import settings_in
from constructs_lib.node_os.inputs import BootSettings, Encoder, Join, Login, UserDataError, UserDataInputs
from constructs_lib.node_os.kubelet import KubeletSettings
from constructs_lib.node_os.logs import NODE_LOGS, AdminContainer, journal

_DETAILS: dict[str, ClusterDetail] = {
    "cluster-name": "name",
    "api-server": "endpoint",
    "cluster-certificate": "certificate authority",
}


class Bottlerocket(NodeOs):
    name = "bottlerocket"
    title = "Bottlerocket"
    amis = Amis(
        default_release="v1.64.0",
        release_pattern=r"v\d+\.\d+\.\d+",
        example_release="v1.64.0",
        # Sources: bottlerocket-os/bottlerocket#4318, #4515, #4737 and #4841.
        # The first release for 1.37 is unconfirmed; v1.64.0 came out before Kubernetes 1.37 did.
        first_releases={
            "1.32": "v1.30.0",
            "1.33": "v1.39.0",
            "1.35": "v1.53.0",
            "1.36": "v1.61.0",
            "1.37": "v1.64.1",
        },
        karpenter_family="Bottlerocket",
        name_pattern="bottlerocket",
        published_name_pattern="bottlerocket-aws-",
        name_keyword="bottlerocket",
    )
    # By bottlerocket-os/bottlerocket#1118, the snapshot is smaller than the 20 GiB that the disk gets by default.
    disks = Disks(snapshot_gib=1, data_device="/dev/xvdb", root_gib=4, first_raid0_release="v1.22.0")
    device_plugins = ("nvidia",)
    installs_key_pair = False  # The admin container ignores the key pair once it has user data.
    can_refuse_instance_connect = True
    # sshd runs in the admin container, and sheltie runs a command on the host from there.
    boot_logs = {unit: f"sheltie {JOURNAL} --unit {unit}" for unit in ("early-boot-config", "kubelet")}
    bundle_logs = {
        name: f"sheltie {command}"
        for name, command in {**NODE_LOGS, "early-boot-config": journal("early-boot-config")}.items()
    }
    admin_container = AdminContainer(
        enter="apiclient exec admin",
        is_enabled="apiclient get settings.host-containers.admin.enabled | grep -q true",
        enable="apiclient set host-containers.admin.enabled=true",
        disable="apiclient set host-containers.admin.enabled=false",
    )
    kubelet_settings_place = "settings.kubernetes"
    required_details = tuple(_DETAILS.values())

    def ami_type(self, hardware: Hardware) -> str:
        return (
            f"BOTTLEROCKET_{hardware.eks_architecture}{'_NVIDIA' if hardware.accelerator == 'nvidia' else ''}"
        )

    def image_id_parameter(self, hardware: Hardware, kubernetes: str, release: str) -> str:
        return f"{_parameters(hardware, kubernetes)}/{release.removeprefix('v')}/image_id"

    def newest_release_parameter(self, hardware: Hardware, kubernetes: str) -> str:
        return f"{_parameters(hardware, kubernetes)}/latest/image_version"

    def render(self, login: Login, own: str, join: Join | None, encode: Encoder, boot: BootSettings) -> str:
        return settings.render(login, own, join, encode, boot)

    def parse(self, text: str) -> UserDataInputs | None:
        return settings.parse(text)

    def cluster_details(self, text: str, *, must_join: bool) -> Mapping[ClusterDetail, object]:
        if (found := settings_in(text)) is None:
            raise UserDataError(f"the user data isn't TOML, which is all that {self.title} reads")
        kubernetes = table_at(found, ("kubernetes",))
        return {detail: kubernetes[key] for key, detail in _DETAILS.items() if key in kubernetes}

    def setting_mistakes(self, own: str, release: str | None, *, by_karpenter: bool) -> Iterator[Mistake]:
        return schema.faults(settings_in(own) or {}, release, by_karpenter=by_karpenter)

    def kubelet_settings(self, own: str) -> KubeletSettings:
        return schema.kubelet_settings(table_at(settings_in(own), ("kubernetes",)))

    def unmergeable(self, own: str) -> Iterator[str]:
        return merging.refused_by_eks(settings_in(own), ("settings",))

    def overruled(self, own: str, karpenter_kubelet: KubeletConfig | None) -> Iterator[Mistake]:
        if karpenter_kubelet:
            kubernetes = table_at(settings_in(own), ("kubernetes",))
            yield from merging.overwritten_by_karpenter(kubernetes, karpenter_kubelet)

    def ignored_kubelet_settings(self, kubelet: KubeletConfig) -> Iterator[tuple[KeyPath, Mistake]]:
        if kubelet.pods_per_core:
            yield (
                ("pods_per_core",),
                Mistake(f"{self.title} can't limit pods per core", "use kubelet.max_pods instead"),
            )
        if len(kubelet.cluster_dns) > 1:
            message = f"Karpenter gives {self.title} only the first DNS server in this list"
            yield ("cluster_dns",), Mistake(message, "list only one")

    def refused_kubelet_fields(self, names: Iterable[str], *, joins_by_itself: bool) -> Mapping[str, Mistake]:
        fix = "remove it. If Bottlerocket has a setting for it, put that in user_data, under [settings.kubernetes]"
        return {
            name: Mistake(f"eksmith can't pass the kubelet field {name} to {self.title}", fix)
            for name in names
            if name not in KUBELET_SETTINGS
        }

    def runs_sshd_without_keys(self, own: str) -> bool:
        return bool(value_at(settings_in(own), ("host-containers", "admin", "enabled")))

    def ssm_agent_obstacle(self, own: str) -> str | None:
        is_off = value_at(settings_in(own), ("host-containers", "control", "enabled")) is False
        return "this turns off the control container, which runs the SSM agent" if is_off else None


def _parameters(hardware: Hardware, kubernetes: str) -> str:
    variant = f"aws-k8s-{kubernetes}{'-nvidia' if hardware.accelerator == 'nvidia' else ''}"
    return f"/aws/service/bottlerocket/{variant}/{hardware.architecture}"


SYSTEM = Bottlerocket()
