"""A group's or a node class's own user data, judged by rendering it."""

import re
import tomllib
from collections.abc import Iterator
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from constructs_lib.config.findings import Rule, dotted
from constructs_lib.config.karpenter import NodeClassConfig, NodePoolConfig
from constructs_lib.config.nodes import MachineConfig, NodeGroupConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.rules.engine import Problem, checks, rule
from constructs_lib.user_data import Join, Login, UserDataError, render_user_data
from constructs_lib.user_data.mime import CLOUD_CONFIG, NODE_CONFIG, Part, own_parts

_HERE = ("user_data",)
_LIMIT_BYTES = 16384
# Stand-ins, each as long as the real value gets, for what only a deploy knows.
_CERTIFICATE = "A" * 1500
_ENDPOINT = f"https://{'A' * 32}.gr7.ap-southeast-1.eks.amazonaws.com"
_KEY_PAIR_KEY = f"ssh-rsa {'A' * 716}"
# Estimates: the certificate, the endpoint, and the settings and labels that each one adds.
_MERGED_BY_EKS = 2300
_MERGED_BY_KARPENTER = 2800

_NODE_CONFIG_HEAD = {"apiVersion": "node.eks.aws/v1alpha1", "kind": "NodeConfig"}
_NODE_CONFIG_SHAPES: dict[tuple[str, ...], tuple[type, str]] = {
    ("spec",): (dict, "a mapping"),
    ("spec", "cluster"): (dict, "a mapping"),
    ("spec", "containerd"): (dict, "a mapping"),
    ("spec", "containerd", "config"): (str, "TOML in a string"),
    ("spec", "featureGates"): (dict, "a mapping"),
    ("spec", "instance"): (dict, "a mapping"),
    ("spec", "kubelet"): (dict, "a mapping"),
    ("spec", "kubelet", "config"): (dict, "a mapping"),
    ("spec", "kubelet", "flags"): (list, "a list"),
}
# Where a command can start: a line, a cloud-config list item, or after a separator.
_COMMAND = r"(?:^[ \t]*(?:- +)?|[;&|][ \t]*)(?:(?:sudo|exec|(?:/bin/)?(?:ba)?sh)[ \t]+)*"
_JOINS = re.compile(_COMMAND + r"(/etc/eks/bootstrap\.sh|(?:/usr/bin/)?nodeadm[ \t]+init)\b", re.MULTILINE)
_INSTALLS_AGENT = re.compile(
    _COMMAND + r"(?:(?:yum|dnf) (?:-\S+ +)*(?:local)?install|rpm +(?:-[iU]|--install)).*amazon-ssm-agent",
    re.MULTILINE,
)
# Source: aws/karpenter-provider-aws, pkg/providers/amifamily/bootstrap/bottlerocket.go.
_KARPENTER_ALWAYS_SETS = {
    "cluster-name": "remove it",
    "api-server": "remove it",
    "cluster-certificate": "remove it",
    "node-taints": "use the pool's taints",
}
_KARPENTER_SETS_FROM_KUBELET = {
    "cluster-dns-ip": "cluster_dns",
    "cpu-cfs-quota-enforced": "cpu_cfs_quota",
    "eviction-hard": "eviction_hard",
    "eviction-max-pod-grace-period": "eviction_max_pod_grace_period_seconds",
    "eviction-soft": "eviction_soft",
    "eviction-soft-grace-period": "eviction_soft_grace_period",
    "image-gc-high-threshold-percent": "image_gc_high_threshold_percent",
    "image-gc-low-threshold-percent": "image_gc_low_threshold_percent",
    "kube-reserved": "kube_reserved",
    "max-pods": "max_pods",
    "system-reserved": "system_reserved",
}

INVALID = Rule(
    code="user-data-invalid",
    severity="error",
    summary="User data is well formed, suits its operating system, and leaves eksmith's settings alone.",
    later="the node would ignore it, or would never join",
)
TOO_LARGE = Rule(
    code="user-data-size",
    severity="error",
    summary="User data fits in 16 KB together with the SSH keys and the cluster's details.",
    later="InvalidUserData.Malformed: User data is limited to 16384 bytes",
)


def parts_of(machine: MachineConfig) -> list[Part]:
    """The user's own parts on Amazon Linux, readable. None of them if they are malformed."""
    try:
        return [] if machine.os == "bottlerocket" else own_parts(machine.user_data, encode=str)
    except UserDataError:
        return []


def bottlerocket_setting(machine: MachineConfig, *path: str) -> Any:
    """What the user's own TOML has at this path under `settings`, or None."""
    try:
        document = tomllib.loads(machine.user_data) if machine.os == "bottlerocket" else None
    except (tomllib.TOMLDecodeError, RecursionError):
        return None
    return dig(document, "settings", *path)


def dig(value: Any, *path: str) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _render(machine: MachineConfig, platform: PlatformConfig | None) -> str:
    """As a deploy would. With no platform, the user's own part alone."""
    if platform is None:
        return render_user_data(machine.os, login=Login(instance_connect=False), own=machine.user_data)
    ssh, join = platform.access.ssh, None
    is_group = isinstance(machine, NodeGroupConfig)
    ec2_gives_key_pair = is_group and machine.os != "bottlerocket" and machine.login_user == "ec2-user"
    keys = [*ssh.keys, *([_KEY_PAIR_KEY] if ssh.key_pair and not ec2_gives_key_pair else [])]
    if isinstance(machine, NodeGroupConfig) and machine.joins_by_itself:
        join = Join(
            cluster_name=platform.name,
            endpoint=_ENDPOINT,
            certificate_authority=_CERTIFICATE,
            service_cidr="000.000.000.000/00",
            dns_ip="000.000.000.000",
            labels=machine.labels,
            taints=machine.taints,
        )
    login = Login(user=machine.login_user, keys=keys, instance_connect=ssh.instance_connect)
    return render_user_data(machine.os, login=login, own=machine.user_data, join=join)


def _refusal(machine: MachineConfig, platform: PlatformConfig | None) -> str | None:
    try:
        _render(machine, platform)
    except UserDataError as error:
        return str(error)
    except RecursionError:
        return "it is nested too deeply"
    return None


@checks(INVALID)
def wrong_format(machine: MachineConfig) -> Iterator[Problem]:
    if refusal := _refusal(machine, None):
        yield Problem(_HERE, refusal, f"rewrite it for {machine.os}, or change os")


@checks(INVALID)
def conflicts_with_ours(machine: MachineConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if machine.user_data and not _refusal(machine, None) and (refusal := _refusal(machine, platform)):
        yield Problem(_HERE, refusal, "remove that setting")


def _documents(part: Part) -> list[Any] | None:
    """None if the part isn't YAML."""
    if re.search(r"(?:[\[{]\s*){50}", part.text):
        return None  # the parser would take seconds to give up
    reader = YAML(typ="safe", pure=True)
    reader.allow_duplicate_keys = True
    try:
        return [each for each in reader.load_all(part.text) if each is not None]
    except (YAMLError, ValueError, TypeError, LookupError, RecursionError):
        return None


def _node_config_faults(document: Any) -> Iterator[str]:
    for key, wanted in _NODE_CONFIG_HEAD.items():
        if dig(document, key) != wanted:
            yield f"a NodeConfig needs {key}: {wanted}"
    for path, (kind, name) in _NODE_CONFIG_SHAPES.items():
        if not isinstance(dig(document, *path), kind | None):
            yield f"a NodeConfig's {dotted(path)} must be {name}"
    flags = dig(document, "spec", "kubelet", "flags")
    if isinstance(flags, list) and not all(isinstance(flag, str) for flag in flags):
        yield "each of a NodeConfig's spec.kubelet.flags must be a string"
    for key in ("cluster", "containerd", "featureGates", "instance", "kubelet"):
        if dig(document, key) is not None:
            yield f"a NodeConfig's {key} belongs under spec"


@checks(INVALID)
def malformed_yaml(machine: MachineConfig) -> Iterator[Problem]:
    if len(machine.user_data) > _LIMIT_BYTES:
        return  # refused already, and slow to parse
    for part in parts_of(machine):
        if part.content_type not in (NODE_CONFIG, CLOUD_CONFIG):
            has_no_header = not re.match(r"\s*(#!|#cloud-|mime-|content-)", machine.user_data, re.IGNORECASE)
            if has_no_header and re.search(r"^kind: *NodeConfig", part.text, re.MULTILINE):
                fix = f"add apiVersion: {_NODE_CONFIG_HEAD['apiVersion']}"
                yield Problem(
                    _HERE, "without nodeadm's apiVersion, this NodeConfig would run as a script", fix
                )
        elif (documents := _documents(part)) is None:
            fix = "mend the YAML; if it is a script, start it with #!/bin/bash"
            yield Problem(_HERE, f"the {part.content_type} part is not valid YAML", fix)
        elif part.content_type == NODE_CONFIG:
            for fault in (fault for document in documents for fault in _node_config_faults(document)):
                yield Problem(_HERE, fault, "compare it with nodeadm's API reference")


def _flag_bytes(section: NodeGroupConfig | NodePoolConfig) -> int:
    taints = [*section.taints, *(section.startup_taints if isinstance(section, NodePoolConfig) else [])]
    texts = [f"{key}={value}," for key, value in section.labels.items()]
    return sum(map(len, [*texts, *(f"{taint.key}={taint.value}:{taint.effect}," for taint in taints)]))


def _size(machine: MachineConfig, platform: PlatformConfig | None) -> int:
    """What EC2 would be given, or 0 if it can't be rendered."""
    if _refusal(machine, platform):
        return 0
    size = len(_render(machine, platform).encode())
    if isinstance(machine, NodeGroupConfig):
        return size if machine.joins_by_itself else size + _MERGED_BY_EKS + _flag_bytes(machine)
    pools = platform.karpenter.pools.values() if platform else []
    own_pools = [p for p in pools if platform and platform.karpenter.classes.get(p.node_class) is machine]
    return size + _MERGED_BY_KARPENTER + max(map(_flag_bytes, own_pools), default=0)


def _too_large(size: int, counted: str) -> Problem:
    message = f"with {counted}, user data comes to about {size} bytes, {size - _LIMIT_BYTES} too many"
    return Problem(
        _HERE, message, "fetch long scripts at boot or build them into an AMI, and prefer Ed25519 keys"
    )


@checks(TOO_LARGE)
def too_large_alone(machine: MachineConfig) -> Iterator[Problem]:
    if (size := _size(machine, None)) > _LIMIT_BYTES:
        yield _too_large(size, "what is added to it")


@checks(TOO_LARGE)
def too_large_with_keys(machine: MachineConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if _size(machine, None) <= _LIMIT_BYTES < (size := _size(machine, platform)):
        yield _too_large(size, "access.ssh's keys and the cluster's details")


def _unmergeable(value: Any, path: tuple[str, ...]) -> Iterator[str]:
    """Source: the EKS user guide, "Amazon EC2 user data". eksmith rewrites the TOML, so its spelling is moot."""
    if isinstance(value, dict):
        for key, child in value.items():
            if '"' in key:
                yield f"the key {dotted((*path, key))} holds a quote"
            elif isinstance(child, dict) and not re.fullmatch(r"[A-Za-z0-9_-]+", key):
                yield f"the table {dotted((*path, key))} needs quotes in its header"
            yield from _unmergeable(child, (*path, key))
    elif isinstance(value, list):
        if len({type(item) for item in value}) > 1:
            yield f"{dotted(path)} mixes types in one array"
        for item in value:
            yield from _unmergeable(item, path)
    elif isinstance(value, str) and '"' in value:
        yield f"{dotted(path)} holds a double quote"


@rule(
    "user-data-unmergeable",
    "error",
    "A managed Bottlerocket group's TOML keeps to the part of TOML that EKS can merge.",
    later="Ec2LaunchTemplateInvalidConfiguration: User data was not a TOML format that could be processed",
)
def unmergeable(group: NodeGroupConfig) -> Iterator[Problem]:
    if not group.joins_by_itself and not _refusal(group, None):
        for fault in _unmergeable(bottlerocket_setting(group), ("settings",)):
            yield Problem(_HERE, fault, "do without it, or use type: self_managed, where nothing is merged")


@rule(
    "user-data-overruled",
    "warning",
    "User data sets nothing that Karpenter or eksmith sets after it.",
    later="the setting would have no effect",
)
def overruled(machine: MachineConfig) -> Iterator[Problem]:
    if isinstance(machine, NodeClassConfig):
        fixes = _KARPENTER_ALWAYS_SETS | {
            setting: f"keep either it or kubelet.{key}"
            for setting, key in _KARPENTER_SETS_FROM_KUBELET.items()
            if getattr(machine.kubelet, key) not in (None, [], {})
        }
        ours = bottlerocket_setting(machine, "kubernetes")
        for setting, fix in fixes.items():
            if dig(ours, setting) is not None:
                yield Problem(_HERE, f"Karpenter overwrites settings.kubernetes.{setting}", fix)
    elif isinstance(machine, NodeGroupConfig) and not machine.joins_by_itself:
        return
    for part in parts_of(machine):
        is_node_config = part.content_type == NODE_CONFIG and len(part.text) <= _LIMIT_BYTES
        if is_node_config and any(dig(each, "spec", "cluster") for each in _documents(part) or []):
            yield Problem(_HERE, "a later NodeConfig overwrites spec.cluster", "remove spec.cluster")


def _commands(machine: MachineConfig) -> str:
    """The user's parts without comment lines, and with continued lines joined."""
    text = "\n".join(part.text for part in parts_of(machine) if part.content_type != NODE_CONFIG)
    return re.sub(r"(?m)^[ \t]*#.*", "", text[:_LIMIT_BYTES]).replace("\\\n", " ")


@rule(
    "user-data-joins",
    "error",
    "User data leaves joining the cluster to EKS, Karpenter or eksmith.",
    later="NodeCreationFailure: Instances failed to join the kubernetes cluster, or a node without its labels",
)
def joins_by_hand(machine: MachineConfig) -> Iterator[Problem]:
    if match := _JOINS.search(_commands(machine)):
        others = "a NodeConfig" if machine.os == "al2023" else "a file that bootstrap.sh reads"
        fix = f"remove the call; use labels and taints, and give other kubelet settings in {others}"
        yield Problem(_HERE, f"this runs {match[1]}, and the node is joined for you", fix)


@rule(
    "user-data-ssm-agent",
    "warning",
    "User data doesn't install the SSM agent, which AWS's AMIs already have.",
    later="the install can fail, and end the script there",
)
def installs_agent(machine: MachineConfig) -> Iterator[Problem]:
    if not machine.ami_id and _INSTALLS_AGENT.search(_commands(machine)):
        yield Problem(_HERE, "this installs amazon-ssm-agent a second time", "remove that command")
