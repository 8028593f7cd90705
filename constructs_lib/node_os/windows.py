"""Windows Server, in its Core and Full editions, which joins through Start-EKSBootstrap.ps1.

Sources: the EKS user guide, "Create nodes with optimized Windows AMIs" and "Deploy Windows nodes on EKS
clusters"; aws/karpenter-provider-aws, pkg/providers/amifamily/windows.go.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from constructs_lib.facts.instance_types import Hardware
from constructs_lib.node_os import powershell
from constructs_lib.node_os.base import Amis, ClusterDetail, Disks, Mistake, NodeOs
from constructs_lib.node_os.inputs import BootSettings, Encoder, Join, Login, UserDataError, UserDataInputs
from constructs_lib.node_os.kubelet import FLAGS, KubeletSettings, flags_of
from constructs_lib.node_os.logs import MOST_LINES

_BOOTSTRAP = "Start-EKSBootstrap.ps1"
_JOIN = rf'& "$env:ProgramFiles\Amazon\EKS\{_BOOTSTRAP}"'
_EVERY_STREAM = "3>&1 4>&1 5>&1 6>&1"
_KUBELET_OPTION = "-KubeletExtraArgs"
_OPTION = re.compile(r"(-\w+) '((?:[^']|'')*)'")
_CALLS_BOOTSTRAP = re.compile(r"^[ \t]*[&.][ \t].*EKSBootstrap|-EKSClusterName\b", re.I | re.M)
_ENDS_SCRIPT = re.compile(r"^(exit|Restart-Computer|shutdown(?:\.exe)?)(?![\w-])", re.I | re.M)
_DETAIL_PATTERNS: dict[ClusterDetail, str] = {
    "name": r"-EKSClusterName\s+['\"]?(\w[\w-]*)",
    "endpoint": r"-APIServerEndpoint\s+['\"]?(https://[\w.:-]+)",
    "certificate authority": r"-Base64ClusterCA\s+['\"]?([\w+/=]+)",
}


def _end_of(*paths: str) -> str:
    """Of whichever of these files the node has."""
    found = f"Get-Item {', '.join(map(powershell.quoted, paths))} -ErrorAction Ignore"
    return f"Get-Content -LiteralPath @({found})[0].FullName -Tail {MOST_LINES}"


def _events(log: str, source: str | None = None) -> str:
    of_source = f" -Source {source}" if source else ""
    return (
        f"Get-EventLog -LogName {log}{of_source} -Newest {MOST_LINES} | Sort-Object Index | ForEach-Object"
        " { $_.TimeGenerated.ToUniversalTime().ToString('s') + ' ' + $_.Source + ' ' + $_.Message }"
    )


_LOGS = {
    "kubelet": _events("EKS", "kubelet"),
    "kube-proxy": _events("EKS", "kube-proxy"),
    "ec2launch": _end_of(
        r"C:\ProgramData\Amazon\EC2Launch\log\agent.log",
        r"C:\ProgramData\Amazon\EC2-Windows\Launch\Log\UserdataExecution.log",  # Windows Server 2019
    ),
    "cni-plugin": _end_of(r"C:\ProgramData\Amazon\EKS\logs\vpc-*.log"),
    "system": _events("System"),
    "ssm-agent": _end_of(r"C:\ProgramData\Amazon\SSM\Logs\amazon-ssm-agent.log"),
}


class Windows(NodeOs):
    kubernetes_os = "windows"
    access_entry_type = "EC2_WINDOWS"
    kubernetes_groups = ("eks:kube-proxy-windows",)
    shell = "powershell"
    installs_keys = False
    installs_key_pair = False
    disks = Disks(snapshot_gib=50, root_device="/dev/sda1")
    boot_logs = {name: _LOGS[name] for name in ("ec2launch", "kubelet")}
    bundle_logs = _LOGS
    kubelet_settings_place = "kubelet"
    required_details = ()  # the name may be in a variable, and the script asks EKS for the rest

    def __init__(self, year: int, edition: str) -> None:
        is_core = edition == "Core"
        self._year, self._edition = year, edition
        self.name = f"windows{year}{'' if is_core else '_full'}"
        self.title = f"Windows Server {year} {edition}"
        self.amis = Amis(
            default_release="latest",
            release_pattern="latest",
            example_release="latest",
            first_releases={},
            can_be_pinned=False,
            has_karpenter_alias=is_core,
            has_ami_type=year < 2025,  # version 6.25 of the AWS provider refuses the newer ones
            karpenter_family=f"Windows{year}",
            published_name_pattern=f"windows_server-{year}-english-{edition.lower()}-eks_optimized",
            name_pattern=rf"windows\D{{0,12}}{year}{'(?!.*full)' if is_core else '.*full'}",
        )

    def ami_type(self, hardware: Hardware) -> str:
        return f"WINDOWS_{self._edition.upper()}_{self._year}_x86_64"

    def image_id_parameter(self, hardware: Hardware, kubernetes: str, release: str) -> str:
        image = f"Windows_Server-{self._year}-English-{self._edition}-EKS_Optimized-{kubernetes}"
        return f"/aws/service/ami-windows-latest/{image}/image_id"

    def newest_release_parameter(self, hardware: Hardware, kubernetes: str) -> str:
        raise ValueError(f"the AMI release of {self.title} can't be pinned. Remove ami_version")

    def has_ami(self, hardware: Hardware) -> bool:
        return hardware.architecture == "x86_64" and hardware.accelerator != "neuron"

    def render(self, login: Login, own: str, join: Join | None, encode: Encoder, boot: BootSettings) -> str:
        lines = list(filter(None, [powershell.script_of(own), _join_command(join, boot) if join else ""]))
        return powershell.tagged("\n".join(lines)) if lines else ""

    def for_karpenter(self, rendered: str) -> str:
        return powershell.untagged(rendered)

    def parse(self, text: str) -> UserDataInputs | None:
        if not powershell.is_tagged(text):
            return None
        script = powershell.untagged(text)
        own, _, last = script.rpartition("\n")
        if not last.startswith(_JOIN):
            return UserDataInputs(own=script)
        options = {option: value.replace("''", "'") for option, value in _OPTION.findall(last)}
        flags = options.pop(_KUBELET_OPTION, "").split()
        of_key = [flag for flag in flags if flag.partition("=")[0].lstrip("-") in FLAGS.values()]
        inputs = UserDataInputs(cluster=options, boot={"kubelet": of_key} if of_key else {})
        return replace(inputs.with_kubelet_flags(flags), own=own or None)

    def refused_kubelet_fields(self, names: Iterable[str], *, joins_by_itself: bool) -> Mapping[str, Mistake]:
        if not joins_by_itself:
            message = (
                f"EKS runs {_BOOTSTRAP} on these nodes, so eksmith can't pass this setting to the kubelet"
            )
            fix = "set ami_id or ami, or use type: self_managed"
            return dict.fromkeys(names, Mistake(message, fix))
        mistake = Mistake(
            "Windows nodes get kubelet settings as flags, and eksmith knows no flag for this field",
            "remove it",
        )
        return {name: mistake for name in names if name not in FLAGS}

    def cluster_details(self, text: str, *, must_join: bool) -> Mapping[ClusterDetail, object]:
        if must_join and not re.search("<powershell>|type: *powershell", text, re.IGNORECASE):
            raise UserDataError("the user data has no <powershell> tags, so Windows doesn't run it")
        if must_join and not _CALLS_BOOTSTRAP.search(powershell.without_comments(text)):
            raise UserDataError(f"the user data never calls {_BOOTSTRAP}")
        matches = {detail: re.search(each, text, re.I) for detail, each in _DETAIL_PATTERNS.items()}
        return {detail: match[1] for detail, match in matches.items() if match}

    def mistakes(self, own: str, *, by_karpenter: bool = False) -> Iterable[Mistake]:
        script = powershell.without_comments(powershell.untagged(own))
        if _CALLS_BOOTSTRAP.search(script):
            message = f"this script calls {_BOOTSTRAP}, which would then run twice"
            yield Mistake(
                message, "remove the call. Pass its options with the keys labels, taints and kubelet"
            )
        if match := _ENDS_SCRIPT.search(script):
            message = f"{match[1]} would end the script before the command that joins the node"
            yield Mistake(
                message,
                "remove that command, or build the step that needs it into a custom AMI",
                stops_node=False,
            )

    def kubelet_settings(self, own: str) -> KubeletSettings:
        return KubeletSettings()

    def runs_sshd_without_keys(self, own: str) -> bool:
        return re.search("sshd|openssh", own, re.IGNORECASE) is not None


def _join_command(join: Join, boot: BootSettings) -> str:
    options = {
        "-EKSClusterName": join.cluster_name,
        "-APIServerEndpoint": join.endpoint,
        "-Base64ClusterCA": join.certificate_authority,
        "-ServiceCIDR": join.service_cidr,
        "-DNSClusterIP": join.dns_ip,
        _KUBELET_OPTION: " ".join([*join.kubelet_flags, *flags_of(boot.kubelet)]),
    }
    words = [f"{option} {powershell.quoted(value)}" for option, value in options.items() if value]
    return " ".join([_JOIN, *words, _EVERY_STREAM])


SYSTEMS = [Windows(year, edition) for year in (2019, 2022, 2025) for edition in ("Core", "Full")]
