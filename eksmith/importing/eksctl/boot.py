"""What a node does as it boots: commands, kubelet settings and Bottlerocket's settings."""

import re
import shlex

import tomli_w

from constructs_lib.node_os import SYSTEMS, mime
from eksmith.importing.eksctl.source import Settings, only, refuse_all
from eksmith.importing.fields import Field
from eksmith.importing.result import given

_KUBELET_NUMBERS = {
    "maxPods": "max_pods",
    "podsPerCore": "pods_per_core",
    "evictionMaxPodGracePeriod": "eviction_max_pod_grace_period_seconds",
    "imageGCHighThresholdPercent": "image_gc_high_threshold_percent",
    "imageGCLowThresholdPercent": "image_gc_low_threshold_percent",
}
_KUBELET_MAPS = {
    "systemReserved": "system_reserved",
    "kubeReserved": "kube_reserved",
    "evictionHard": "eviction_hard",
    "evictionSoft": "eviction_soft",
    "evictionSoftGracePeriod": "eviction_soft_grace_period",
}
_AFFECTS_ITS_SHELL = re.compile(r"\b(exit|exec|set|cd|trap|umask)\b")
_PREAMBLE = re.compile(
    r"#.*|set( [-+]\w+| pipefail| errexit| xtrace)+|(source|\.) \S+/bootstrap\.helper\.sh|"
)
_JOINS = re.compile(r"(sudo )?/etc/eks/bootstrap\.sh |& \$EKSBootstrapScriptFile ")
# Options whose values only pass on what eksctl knows of the cluster and the group.
_CLUSTER_OPTIONS = (
    "--apiserver-endpoint",
    "--b64-cluster-ca",
    "-EKSClusterName",
    "-APIServerEndpoint",
    "-Base64ClusterCA",
)
_PASSED_ON = re.compile(
    r"(--node-labels=|--register-with-taints=)?\$\{?(NODE_LABELS|NODE_TAINTS|KUBELET_EXTRA_ARGS|KubeletExtraArgs)\}?"
)


def kubelet(group: Field) -> Settings:
    section = group["kubeletExtraConfig"]
    settings: Settings = {ours: section[theirs].integer() for theirs, ours in _KUBELET_NUMBERS.items()}
    settings |= {ours: section[theirs].text_map() for theirs, ours in _KUBELET_MAPS.items()}
    settings |= {
        "cpu_cfs_quota": section["cpuCFSQuota"].boolean(),
        "cluster_dns": section["clusterDNS"].texts(),
    }
    settings |= given({"max_pods": group["maxPodsPerNode"].integer() or None})
    settings |= given({"cluster_dns": list(filter(None, [group["clusterDNS"].text()]))})
    known = {*_KUBELET_NUMBERS, *_KUBELET_MAPS, "cpuCFSQuota", "clusterDNS"}
    settings["extra_config"] = {
        key: each.data() for key, each in section.entries().items() if key not in known
    }
    if group["containerRuntime"]:
        only(
            group["containerRuntime"], "containerd", "EKS has supported only containerd since Kubernetes 1.24"
        )
    return given(settings)


def user_data(group: Field, system: str) -> Settings:
    os = SYSTEMS[system]
    if os.admin_container:
        return _bottlerocket(group)
    refuse_all(group, {"bottlerocket": "this node group doesn't run Bottlerocket"})
    commands, override = group["preBootstrapCommands"].texts(), group["overrideBootstrapCommand"]
    text, node_config = override.text() or "", ""
    if os.takes_node_config and "NodeConfig" in text:
        node_config = text
    elif text and not _only_joins(text):
        override.refuse(
            "eksmith runs its own bootstrap command; move the rest of this script to `user_data`, "
            "`labels`, `taints` and `kubelet`"
        )
    script = (
        "".join(f"{each.rstrip()}\n" for each in commands) if os.shell == "powershell" else _script(commands)
    )
    if script and node_config:
        return {
            "user_data": mime.archive(
                [mime.Part(mime.SCRIPT, script), mime.Part(mime.NODE_CONFIG, node_config)]
            )
        }
    return {"user_data": script or node_config or None}


def _script(commands: list[str]) -> str:
    """eksctl runs each command in a shell of its own."""
    apart = len(commands) > 1
    lines = [
        f"(\n{each.rstrip()}\n)" if apart and _AFFECTS_ITS_SHELL.search(each) else each.rstrip()
        for each in commands
    ]
    script = "".join(f"{line}\n" for line in lines)
    return script if not script or (script.startswith("#!") and not apart) else f"#!/bin/bash\n{script}"


def _only_joins(script: str) -> bool:
    """Whether it does no more than eksmith does: join with the group's labels and taints."""
    lines = [line.strip() for line in script.replace("\\\n", " ").splitlines()]
    calls = [line for line in lines if not _PREAMBLE.fullmatch(line)]
    if len(calls) != 1 or not (start := _JOINS.match(calls[0])):
        return False
    try:
        words = [word for word in shlex.split(calls[0][start.end() :]) if not re.fullmatch(r"\d>&1", word)]
    except ValueError:
        return False
    # bootstrap.sh takes the cluster's name first.
    words = words[1:] if words and re.fullmatch(r"[\w${][\w${}-]*", words[0]) else words
    return len(words) % 2 == 0 and all(map(_adds_nothing, words[::2], words[1::2]))


def _adds_nothing(option: str, value: str) -> bool:
    if option in ("--kubelet-extra-args", "-KubeletExtraArgs"):
        return all(_PASSED_ON.fullmatch(flag) for flag in value.split())
    if option in ("--container-runtime", "-ContainerRuntime"):
        return value == "containerd"
    return option in _CLUSTER_OPTIONS


def _bottlerocket(group: Field) -> Settings:
    reason = "Bottlerocket can't run scripts; put Bottlerocket settings in `user_data` instead"
    refuse_all(group, dict.fromkeys(("preBootstrapCommands", "overrideBootstrapCommand"), reason))
    admin, settings = group["bottlerocket"]["enableAdminContainer"], group["bottlerocket"]["settings"]
    if admin.boolean() is False:
        admin.refuse(
            "eksmith runs the admin container for SSH; to stop it, set `access.ssh.instance_connect: "
            "false` and install no SSH keys"
        )
    text = None
    if settings.entries() and (data := settings.data()):
        try:
            text = tomli_w.dumps({"settings": data})
        except TypeError:
            settings.refuse("one of these settings has no value, which TOML doesn't allow")
    return {"admin_container": admin.peek() is True or None, "user_data": text}
