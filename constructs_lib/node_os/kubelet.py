"""What user data tells the kubelet, in one form for every operating system."""

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from constructs_lib.config.kubelet import KubeletConfig
from constructs_lib.config.values import overlay

KEYS = {
    "clusterDNS": "cluster_dns",
    "cpuCFSQuota": "cpu_cfs_quota",
    "evictionHard": "eviction_hard",
    "evictionMaxPodGracePeriod": "eviction_max_pod_grace_period_seconds",
    "evictionSoft": "eviction_soft",
    "evictionSoftGracePeriod": "eviction_soft_grace_period",
    "imageGCHighThresholdPercent": "image_gc_high_threshold_percent",
    "imageGCLowThresholdPercent": "image_gc_low_threshold_percent",
    "kubeReserved": "kube_reserved",
    "maxPods": "max_pods",
    "podsPerCore": "pods_per_core",
    "systemReserved": "system_reserved",
}
"""For a field of the KubeletConfiguration, its key under `kubelet`."""
# Flags that stand for a field of the KubeletConfiguration, and overrule it.
_FIELDS = {
    "container-log-max-files": "containerLogMaxFiles",
    "container-log-max-size": "containerLogMaxSize",
    "cpu-manager-policy": "cpuManagerPolicy",
    "image-gc-high-threshold": "imageGCHighThresholdPercent",
    "image-gc-low-threshold": "imageGCLowThresholdPercent",
    "max-pods": "maxPods",
}
_MAPPING_FIELDS = {
    "eviction-hard": "evictionHard",
    "eviction-soft": "evictionSoft",
    "eviction-soft-grace-period": "evictionSoftGracePeriod",
    "kube-reserved": "kubeReserved",
    "system-reserved": "systemReserved",
}
FLAGS = {name: flag for flag, name in (_FIELDS | _MAPPING_FIELDS).items()} | {
    "clusterDNS": "cluster-dns",
    "cpuCFSQuota": "cpu-cfs-quota",
    "evictionMaxPodGracePeriod": "eviction-max-pod-grace-period",
    "podsPerCore": "pods-per-core",
}
"""For a field of the KubeletConfiguration, its flag."""
_EXTRA_ARGUMENTS = re.compile(
    r"""(?:KUBELET_EXTRA_ARGS\+?=|--kubelet-extra-args[= ]+)\\?["']?([^"'\\\n]*)"""
    r"""|(--(?:node-labels|register-with-taints|max-pods)[= ]["']?[\w./=:,$-]+)"""
)


@dataclass(frozen=True, kw_only=True)
class KubeletSettings:
    labels: Mapping[str, str | None] = field(default_factory=dict)
    """A value is None where a flag gives the key with no `=`."""
    taints: Sequence[str] = ()
    """Each as `key=value:effect`."""
    flags: Mapping[str, str] = field(default_factory=dict)
    """By name, without the dashes."""
    stray_words: Sequence[str] = ()
    """Arguments that are neither a flag nor a flag's value."""
    configuration: Mapping[str, Any] = field(default_factory=dict)
    """By the field names of a KubeletConfiguration."""
    instance_id_name: str | None = None
    """The setting that names the node after its instance id, if one does."""

    @property
    def flag_fields(self) -> dict[str, Any]:
        """The fields of `configuration` that flags overrule."""
        given: dict[str, Any] = {
            name: self.flags[flag] for flag, name in _FIELDS.items() if flag in self.flags
        }
        for flag, name in _MAPPING_FIELDS.items():
            if flag in self.flags:
                given[name] = dict(re.findall(r"([^,<=]+)[<=]([^,]*)", self.flags[flag]))
        return given

    @property
    def fields(self) -> dict[str, Any]:
        return self.laid_with({})

    def laid_with(self, later: Mapping[str, Any]) -> dict[str, Any]:
        """The fields that count once a later configuration, such as Karpenter's, is merged in."""
        return overlay(dict(self.configuration), dict(later)) | self.flag_fields


def from_arguments(arguments: str) -> KubeletSettings:
    """As the kubelet parses them: labels and other mappings add up, and of any other flag the last counts."""
    try:
        words = shlex.split(arguments)
    except ValueError:
        words = arguments.split()
    flags: dict[str, str] = {}
    labels: dict[str, str | None] = {}
    strays = []
    while words:
        name, equals, value = (word := words.pop(0)).partition("=")
        if not name.startswith("-"):
            strays.append(word)
            continue
        if not equals and words and not words[0].startswith("-"):
            value = words.pop(0)
        name = name.lstrip("-").replace("_", "-")
        flags[name] = f"{flags[name]},{value}" if name in _MAPPING_FIELDS and name in flags else value
        if name == "node-labels":
            pairs = (each.partition("=") for each in value.split(",") if each)
            labels |= {key.strip(): text.strip() if has_value else None for key, has_value, text in pairs}
    taints = [each for each in flags.get("register-with-taints", "").split(",") if each]
    return KubeletSettings(labels=labels, taints=taints, flags=flags, stray_words=strays)


def from_commands(commands: str) -> KubeletSettings:
    """The flags that a script appears to pass to the kubelet, without values that the shell computes at boot."""
    found = " ".join(map("".join, _EXTRA_ARGUMENTS.findall(commands)))
    words = re.sub(r"\$\([^)]*\)?|`[^`]*`?", "$", found).replace('"', "").replace("'", "")
    known = re.sub(r"(?<![^\s,])[^\s,$]*\$[^\s,]*", _flag_alone, words)
    read = from_arguments(known)
    return KubeletSettings(labels=read.labels, taints=read.taints, flags=read.flags)


def _flag_alone(item: re.Match[str]) -> str:
    return item[0].partition("=")[0] + "=" if item[0].startswith("--") else ""


def split_taint(text: str) -> tuple[str, str, str]:
    """The key, the value and the effect of `key=value:effect`."""
    pair, _, effect = text.rpartition(":") if ":" in text else (text, "", "")
    key, _, value = pair.partition("=")
    return key, value, effect


def whole_number(value: object) -> int | None:
    """Flags hold numbers as text, and so may Bottlerocket's percentages."""
    return int(str(value)) if re.fullmatch(r"-?[0-9]{1,18}", str(value)) else None


def configuration_of(kubelet: KubeletConfig) -> dict[str, Any]:
    """What the key `kubelet` sets, by the field names of a KubeletConfiguration."""
    fields = {name: getattr(kubelet, key) for name, key in KEYS.items()}
    given: dict[str, Any] = {name: value for name, value in fields.items() if value not in (None, [], {})}
    return overlay(kubelet.extra_config, given)


def flags_of(fields: Mapping[str, Any]) -> list[str]:
    """The flags for those of these fields that have one."""
    return [f"--{FLAGS[name]}={_flag_value(name, fields[name])}" for name in sorted(fields) if name in FLAGS]


def _flag_value(name: str, value: Any) -> str:
    if isinstance(value, dict):
        sign = "<" if name in ("evictionHard", "evictionSoft") else "="
        return ",".join(f"{key}{sign}{each}" for key, each in sorted(value.items()))
    if isinstance(value, list):
        return ",".join(map(str, value))
    return str(value).lower() if isinstance(value, bool) else str(value)
