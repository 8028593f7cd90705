"""Amazon Linux 2023, which joins through nodeadm."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from constructs_lib.config.values import table_at
from constructs_lib.facts.instance_types import Hardware
from constructs_lib.node_os import amazon_linux, boot_parts, node_config
from constructs_lib.node_os.base import JOURNAL, Amis, ClusterDetail, Mistake
from constructs_lib.node_os.inputs import BootSettings, Join, UserDataError, UserDataInputs
from constructs_lib.node_os.logs import journal
from constructs_lib.node_os.mime import NODE_CONFIG, Part, parse_archive

_DETAILS: dict[str, ClusterDetail] = {
    "name": "name",
    "apiServerEndpoint": "endpoint",
    "certificateAuthority": "certificate authority",
    "cidr": "service range",
}
_USE_FLAGS = "put the flags in a NodeConfig's spec.kubelet.flags"
_USE_CONFIG = "put the settings in a NodeConfig's spec.kubelet.config"
# Source: awslabs/amazon-eks-ami, templates/al2 against templates/al2023.
_ONLY_ON_AL2 = {
    "/etc/kubernetes/kubelet/kubelet-config.json": _USE_CONFIG,
    "/etc/eks/bootstrap.sh": _USE_FLAGS,
    "/etc/eks/containerd/": "put the settings in a NodeConfig's spec.containerd.config",
    "/etc/eks/eni-max-pods.txt": _USE_CONFIG,
    "/etc/eks/max-pods-calculator.sh": "use a NodeConfig's spec.kubelet.maxPodsExpression",
    "10-kubelet-args.conf": _USE_FLAGS,
    "30-kubelet-extra-args.conf": _USE_FLAGS,
    "KUBELET_EXTRA_ARGS": _USE_FLAGS,
    "USE_MAX_PODS": _USE_CONFIG,
    "amazon-linux-extras": "install the package with dnf",
}


class AmazonLinux2023(amazon_linux.AmazonLinux):
    name = "al2023"
    title = "Amazon Linux 2023"
    amis = Amis(
        default_release="v20260714",
        release_pattern=amazon_linux.RELEASE_PATTERN,
        example_release=amazon_linux.EXAMPLE_RELEASE,
        first_releases=amazon_linux.FIRST_RELEASES,
        # Source: awslabs/amazon-eks-ami, changelog.
        oldest_kubernetes={"v20260714": "1.30"},
        karpenter_family="AL2023",
        published_name_pattern=r"amazon-eks-node-al2023-|al2023-ami-",
        name_pattern=r"al2023|amazon ?linux ?2023",
    )
    # Source: "AL2023 system requirements" in the Amazon Linux 2023 user guide. It needs Graviton2 or later.
    unbootable_families = ("a1",)
    boot_logs = {
        "cloud-init": amazon_linux.CLOUD_INIT_LOG,
        "nodeadm": f"{JOURNAL} --unit nodeadm-config --unit nodeadm-run",
        "kubelet": f"{JOURNAL} --unit kubelet",
    }
    bundle_logs = {**amazon_linux.BUNDLE_LOGS, "nodeadm": journal("nodeadm-config", "nodeadm-run")}
    takes_node_config = True
    kubelet_settings_place = "a NodeConfig"
    required_details = tuple(_DETAILS.values())

    def ami_type(self, hardware: Hardware) -> str:
        return f"AL2023_{hardware.eks_architecture}_{_variant(hardware).upper()}"

    def ami_family(self, hardware: Hardware) -> tuple[str, str]:
        architecture, variant = hardware.architecture, _variant(hardware)
        return (
            f"amazon-linux-2023/{architecture}/{variant}",
            f"amazon-eks-node-al2023-{architecture}-{variant}",
        )

    def boot_parts(self, boot: BootSettings) -> Iterator[Part]:
        return boot_parts.for_nodeadm(boot)

    def join_part(self, join: Join) -> Part:
        spec: dict[str, object] = {
            "cluster": {
                "name": join.cluster_name,
                "apiServerEndpoint": join.endpoint,
                "certificateAuthority": join.certificate_authority,
                "cidr": join.service_cidr,
            }
        }
        if join.kubelet_flags:
            spec["kubelet"] = {"flags": join.kubelet_flags}
        return Part(NODE_CONFIG, json.dumps({**node_config.HEAD, "spec": spec}, indent=2) + "\n")

    def parse_join_part(self, part: Part) -> UserDataInputs | None:
        documents = part.documents() if part.content_type == NODE_CONFIG else None
        spec = table_at(documents[0], ("spec",)) if documents else {}
        if (cluster := table_at(spec, ("cluster",))).keys() != _DETAILS.keys():
            return None
        return UserDataInputs(cluster=cluster).with_kubelet_flags(
            table_at(spec, ("kubelet",)).get("flags", ())
        )

    def leftovers(self, own: str) -> Iterator[Mistake]:
        commands = self.commands(own)
        for name, fix in _ONLY_ON_AL2.items():
            if name in commands:
                yield Mistake(
                    f"the script uses {name}, which works on Amazon Linux 2 but not on {self.title}", fix
                )

    def cluster_details(self, text: str, *, must_join: bool) -> Mapping[ClusterDetail, object]:
        amazon_linux.refuse_toml(text)
        cluster = _merged_cluster(text)
        details = {detail: cluster[key] for key, detail in _DETAILS.items() if cluster.get(key)}
        if must_join and not details and amazon_linux.CALLS_BOOTSTRAP.search(text):
            raise UserDataError(
                f"the user data calls {amazon_linux.BOOTSTRAP}, which only fails on {self.title}"
            )
        return details


def _variant(hardware: Hardware) -> str:
    return "standard" if hardware.accelerator == "none" else hardware.accelerator


def _merged_cluster(text: str) -> dict[str, Any]:
    """`spec.cluster` from every NodeConfig, a later one winning."""
    message = parse_archive(text)
    parts = [part for part in message.walk() if part.get_content_type() == NODE_CONFIG]
    payloads = (part.get_payload(decode=True) for part in parts)
    texts = [each.decode(errors="replace") for each in payloads if isinstance(each, bytes)]
    found = [Part(NODE_CONFIG, each) for each in (texts if message["Content-Type"] else [text])]
    merged: dict[str, Any] = {}
    for document in node_config.read_by_nodeadm(found):
        merged |= table_at(document, ("spec", "cluster"))
    return merged


SYSTEM = AmazonLinux2023()
