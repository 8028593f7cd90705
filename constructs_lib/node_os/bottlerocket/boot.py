"""`BootSettings` as Bottlerocket's settings. Source: bottlerocket.dev, the settings reference."""

import re
from collections.abc import Mapping
from typing import Any

from constructs_lib.config.values import table_at
from constructs_lib.node_os.inputs import FROM_KEY, BootSettings

Table = dict[str, Any]

# fmt: off
_SPELLED_ALIKE = (
    "allowedUnsafeSysctls", "clusterDomain", "containerLogMaxFiles", "containerLogMaxSize",
    "containerLogMaxWorkers", "containerLogMonitorInterval", "cpuManagerPolicy", "cpuManagerReconcilePeriod",
    "eventBurst", "evictionHard", "evictionMaxPodGracePeriod", "evictionSoft", "evictionSoftGracePeriod",
    "imageGCHighThresholdPercent", "imageGCLowThresholdPercent", "imageMaximumGCAge", "imageMinimumGCAge",
    "kubeAPIBurst", "kubeReserved", "maxParallelImagePulls", "maxPods", "memoryManagerPolicy", "podPidsLimit",
    "registryBurst", "seccompDefault", "serverTLSBootstrap", "shutdownGracePeriod", "singleProcessOOMKill",
    "systemReserved", "topologyManagerPolicy", "topologyManagerScope",
)
# fmt: on
KUBELET_SETTINGS = {
    **{
        name: re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "-", name).lower()
        for name in _SPELLED_ALIKE
    },
    "clusterDNS": "cluster-dns-ip",
    "cpuCFSQuota": "cpu-cfs-quota-enforced",
    "eventRecordQPS": "event-qps",
    "kubeAPIQPS": "kube-api-qps",
    "registryPullQPS": "registry-qps",
    "reservedSystemCPUs": "reserved-cpus",
    "shutdownGracePeriodCriticalPods": "shutdown-grace-period-for-critical-pods",
}
"""The fields of a KubeletConfiguration that Bottlerocket has, with their names under `settings.kubernetes`."""

# Releases before v1.46 need the folders named.
_FOLDERS = ["/var/lib/containerd", "/var/lib/kubelet", "/var/log/pods"]
_STORAGE = ["apiclient", "ephemeral-storage"]
_RAID0 = {
    "commands": [[*_STORAGE, "init"], [*_STORAGE, "bind", "--dirs", *_FOLDERS]],
    "essential": True,
    "mode": "always",
}
_COMMENT = re.compile(rf"^{FROM_KEY}(\w+): ([\w-]+): (.*)$", re.MULTILINE)


def tables_of(boot: BootSettings) -> dict[str, tuple[str, Table]]:
    """For each key of the configuration, a table under `settings` and what goes in it."""
    kubernetes = {
        KUBELET_SETTINGS[name]: each for name, each in boot.kubelet.items() if name in KUBELET_SETTINGS
    }
    tables: dict[str, tuple[str, Table]] = {
        "admin_container": ("host-containers", {"admin": {"enabled": True}} if boot.admin_container else {}),
        "instance_store": ("bootstrap-commands", {"000-instance-store": _RAID0} if boot.raid0 else {}),
        "kubelet": ("kubernetes", kubernetes),
    }
    return {key: each for key, each in tables.items() if each[1]}


def comments(tables: Mapping[str, tuple[str, Table]]) -> str:
    """TOML comments that name these settings. Once merged, they would otherwise look like the user's own."""
    return "".join(
        f"{FROM_KEY}{key}: {name}: {' '.join(sorted(table))}\n" for key, (name, table) in tables.items()
    )


def take_out(text: str, settings: Table) -> dict[str, object]:
    """Removes from `settings` what the comments in `text` name, and gives it by key."""
    return {
        key: {each: table_at(settings, (name,)).pop(each, None) for each in names.split()}
        for key, name, names in _COMMENT.findall(text)
    }
