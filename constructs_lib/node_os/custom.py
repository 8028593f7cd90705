"""Karpenter's Custom family: any Linux AMI, whose user data is passed on unchanged and must join the node."""

from collections.abc import Iterable, Mapping
from typing import NoReturn

from constructs_lib.facts.instance_types import Hardware
from constructs_lib.node_os import amazon_linux
from constructs_lib.node_os.base import JOURNAL, Amis, ClusterDetail, Disks, Mistake, NodeOs
from constructs_lib.node_os.inputs import BootSettings, Encoder, Join, Login, UserDataInputs
from constructs_lib.node_os.kubelet import KubeletSettings

_NO_NAME = r"\b\B"
_UNREGISTERED = "karpenter.sh/unregistered"


def _unpublished() -> NoReturn:
    raise ValueError("AWS publishes no AMI for os: custom. Set ami_id or ami on the node class")


class Custom(NodeOs):
    name = "custom"
    title = "Karpenter's Custom family"
    amis = Amis(
        default_release="latest",
        release_pattern="latest",
        example_release="latest",
        first_releases={},
        is_published=False,
        can_be_pinned=False,
        has_karpenter_alias=False,
        karpenter_family="Custom",
        published_name_pattern=_NO_NAME,
        name_pattern=_NO_NAME,
    )
    disks = Disks(snapshot_gib=1)
    installs_keys = False
    installs_key_pair = False
    # Most distributions share these units and paths.
    boot_logs = {"cloud-init": amazon_linux.CLOUD_INIT_LOG, "kubelet": f"{JOURNAL} --unit kubelet"}
    bundle_logs = amazon_linux.BUNDLE_LOGS
    kubelet_settings_place = "the kubelet's configuration"
    required_details = ()

    def ami_type(self, hardware: Hardware) -> str:
        return "CUSTOM"

    def image_id_parameter(self, hardware: Hardware, kubernetes: str, release: str) -> str:
        _unpublished()

    def newest_release_parameter(self, hardware: Hardware, kubernetes: str) -> str:
        _unpublished()

    def render(self, login: Login, own: str, join: Join | None, encode: Encoder, boot: BootSettings) -> str:
        return own

    def parse(self, text: str) -> UserDataInputs | None:
        return None

    def cluster_details(self, text: str, *, must_join: bool) -> Mapping[ClusterDetail, object]:
        return {}

    def mistakes(self, own: str, *, by_karpenter: bool = False) -> Iterable[Mistake]:
        if by_karpenter and _UNREGISTERED not in own:
            yield Mistake(
                f"the user data doesn't register the node with the taint {_UNREGISTERED}:NoExecute,"
                " so pods may start before Karpenter has added the node pool's taints",
                "add that taint to the kubelet's --register-with-taints. If the AMI already does, suppress"
                " this warning",
                stops_node=False,
            )

    def kubelet_settings(self, own: str) -> KubeletSettings:
        return KubeletSettings()


SYSTEM = Custom()
