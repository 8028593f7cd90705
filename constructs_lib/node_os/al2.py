"""Amazon Linux 2, which joins through bootstrap.sh."""

import re
import shlex
from collections.abc import Iterator, Mapping

from constructs_lib.facts.instance_types import Hardware
from constructs_lib.node_os import amazon_linux, boot_parts
from constructs_lib.node_os.amazon_linux import BOOTSTRAP
from constructs_lib.node_os.base import JOURNAL, Amis, ClusterDetail
from constructs_lib.node_os.inputs import BootSettings, Encoder, Join, Login, UserDataError, UserDataInputs
from constructs_lib.node_os.mime import NODE_CONFIG, SCRIPT, Part, own_parts

_SCRIPT_START = "#!/bin/bash\nset -euo pipefail\n"
_KUBELET_OPTION = "--kubelet-extra-args"
_DETAIL_PATTERNS: dict[ClusterDetail, str] = {
    "name": r"/etc/eks/bootstrap\.sh\s+['\"]?(\w[\w-]*)",
    "endpoint": r"--apiserver-endpoint\s+['\"]?(https://[\w.:-]+)",
    "certificate authority": r"--b64-cluster-ca\s+['\"]?([\w+/=]+)",
}


class AmazonLinux2(amazon_linux.AmazonLinux):
    name = "al2"
    title = "Amazon Linux 2"
    amis = Amis(
        default_release="latest",  # No more are published, so this doesn't move.
        release_pattern=amazon_linux.RELEASE_PATTERN,
        example_release=amazon_linux.EXAMPLE_RELEASE,
        first_releases=amazon_linux.FIRST_RELEASES,
        # Source: awslabs/amazon-eks-ami, README.
        last_kubernetes="1.32",
        karpenter_family="AL2",
        published_name_pattern=r"amazon-eks(-gpu|-arm64)?-node-1\.|amzn2-ami-",
        name_pattern=r"amazon-eks(-gpu|-arm64)?-node-1\.|amzn2|amazon ?linux ?2\b|\bal2\b",
    )
    boot_logs = {"cloud-init": amazon_linux.CLOUD_INIT_LOG, "kubelet": f"{JOURNAL} --unit kubelet"}
    bundle_logs = amazon_linux.BUNDLE_LOGS
    kubelet_settings_place = "a file that bootstrap.sh reads"
    required_details = ()  # bootstrap.sh asks EKS for what it isn't given

    def ami_type(self, hardware: Hardware) -> str:
        return f"AL2_{hardware.eks_architecture}{'' if hardware.accelerator == 'none' else '_GPU'}"

    def ami_family(self, hardware: Hardware) -> tuple[str, str]:
        variant = "" if hardware.accelerator == "none" else "-gpu"
        variant = "-arm64" if hardware.architecture == "arm64" else variant
        return f"amazon-linux-2{variant}", f"amazon-eks{variant}-node"

    def has_ami(self, hardware: Hardware) -> bool:
        return hardware.architecture != "arm64" or hardware.accelerator == "none"

    def render(self, login: Login, own: str, join: Join | None, encode: Encoder, boot: BootSettings) -> str:
        if any(part.content_type == NODE_CONFIG for part in own_parts(own, encode=str)):
            raise UserDataError(
                f"this has a NodeConfig, which {self.title} would ignore because it has no nodeadm"
            )
        return super().render(login, own, join, encode, boot)

    def boot_parts(self, boot: BootSettings) -> Iterator[Part]:
        return boot_parts.for_bootstrap_script(boot)

    def join_part(self, join: Join) -> Part:
        command = [BOOTSTRAP, join.cluster_name]
        command += ["--apiserver-endpoint", join.endpoint]
        command += ["--b64-cluster-ca", join.certificate_authority]
        command += ["--dns-cluster-ip", join.dns_ip]
        if join.ip_family == "ipv6":
            command += ["--ip-family", "ipv6", "--service-ipv6-cidr", join.service_cidr]
        if join.kubelet_flags:
            command += [_KUBELET_OPTION, " ".join(join.kubelet_flags)]
        return Part(SCRIPT, f"{_SCRIPT_START}{shlex.join(command)}\n")

    def parse_join_part(self, part: Part) -> UserDataInputs | None:
        if not part.text.startswith(f"{_SCRIPT_START}{BOOTSTRAP} "):
            return None
        _, name, *words = shlex.split(part.text.removeprefix(_SCRIPT_START))
        options = dict(zip(words[::2], words[1::2], strict=True))
        flags = options.pop(_KUBELET_OPTION, "").split()
        return UserDataInputs(cluster={"name": name, **options}).with_kubelet_flags(flags)

    def cluster_details(self, text: str, *, must_join: bool) -> Mapping[ClusterDetail, object]:
        amazon_linux.refuse_toml(text)
        if must_join and not amazon_linux.CALLS_BOOTSTRAP.search(text):
            raise UserDataError(f"the user data never calls {BOOTSTRAP}")
        matches = {detail: re.search(pattern, text) for detail, pattern in _DETAIL_PATTERNS.items()}
        return {detail: match[1] for detail, match in matches.items() if match}


SYSTEM = AmazonLinux2()
