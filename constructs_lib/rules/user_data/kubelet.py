"""The labels, taints and kubelet settings in user data, checked like eksmith's own keys.

Source: kubernetes/kubernetes, cmd/kubelet/app/options and pkg/kubelet/apis/config/validation.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from constructs_lib.config.findings import quoted
from constructs_lib.config.karpenter import NodeClassConfig
from constructs_lib.config.nodes import MachineConfig, NodeGroupConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.scalars import is_token
from constructs_lib.config.values import table_at
from constructs_lib.facts.quantities import QUANTITY_FORM, is_quantity
from constructs_lib.facts.versions import minor
from constructs_lib.node_os import os_of, shapes
from constructs_lib.node_os.kubelet import KubeletSettings, configuration_of, from_commands, split_taint
from constructs_lib.node_os.machines import kubelet_settings_of, own_user_data
from constructs_lib.node_os.node_config import one_to_a_part
from constructs_lib.reader.suggestions import nearest
from constructs_lib.rules.engine import Problem, checks, rule
from constructs_lib.rules.karpenter import kubelet
from constructs_lib.rules.nodes import labels
from constructs_lib.rules.nodes.images import kubernetes_of
from constructs_lib.rules.user_data.contents import OVERRULED
from constructs_lib.rules.user_data.rendering import HERE

_EFFECTS = ("NoSchedule", "PreferNoSchedule", "NoExecute")
_DURATION = re.compile(r"[-+]?(0|((\d+(\.\d*)?|\.\d+)([nuµμm]?s|m|h))+)")
_MOST_UNKNOWN_FLAGS = 20
_NEVER_JOINS = "the kubelet would refuse to start, so the node would never join"


def _versions_behind(machine: MachineConfig) -> int:
    """How many minor versions older than the cluster a custom AMI's kubelet may be."""
    return 3 if machine.has_custom_ami else 0


def _invalid_labels(settings: KubeletSettings) -> Iterator[Problem]:
    for key, value in settings.labels.items():
        if not labels.is_label_key(key):
            yield Problem(HERE, f"{quoted(key)} is not a valid label key", labels.KEY_FORM)
        elif value is None:
            yield Problem(HERE, f"the label {quoted(key)} has no = sign", "write it as key=value")
        elif not labels.is_label_value(value):
            yield Problem(HERE, f"{quoted(value)} is not a valid label value", labels.VALUE_FORM)


def _reserved_labels(settings: KubeletSettings) -> Iterator[Problem]:
    for key in filter(labels.kubelet_refuses, settings.labels):
        yield Problem(
            HERE,
            f"the label {quoted(key)} is in a Kubernetes domain that the kubelet isn't allowed to set",
            labels.OWN_DOMAIN,
        )


def _invalid_taints(settings: KubeletSettings) -> Iterator[Problem]:
    seen = set()
    for key, value, effect in map(split_taint, settings.taints):
        if not labels.is_label_key(key):
            yield Problem(HERE, f"{quoted(key)} is not a valid taint key", labels.KEY_FORM)
        elif effect not in _EFFECTS:
            message = f"the taint {quoted(key)} has no valid effect"
            yield Problem(
                HERE,
                message,
                f"give it one of the effects {', '.join(_EFFECTS)}, as in gpu:NoSchedule for the value gpu",
            )
        elif not labels.is_label_value(value):
            yield Problem(HERE, f"{quoted(value)} is not a valid taint value", labels.VALUE_FORM)
        elif (key, effect) in seen:
            yield Problem(
                HERE,
                f"the taint {quoted(key)} is listed twice with the effect {effect}",
                "remove one of them",
            )
        seen.add((key, effect))


def _invalid_settings(settings: KubeletSettings, machine: MachineConfig) -> Iterator[Problem]:
    for word in settings.stray_words[:1]:
        fix = "write each flag as --name=value, with no space in the value"
        yield Problem(HERE, f"{quoted(word)} is not a kubelet flag", fix, _NEVER_JOINS)
    for name, value in settings.flag_fields.items():
        is_number = shapes.table("node_config")["spec"]["kubelet"]["config"][name] == "integer"
        if is_number and value and not re.fullmatch(r"[-+]?[0-9]\w*", value):
            message = f"the kubelet flag for {name} must be a whole number, not {quoted(value)}"
            yield Problem(
                HERE,
                message,
                "write the number itself: variables and commands aren't expanded in these flags",
                _NEVER_JOINS,
            )
    of_key = configuration_of(machine.kubelet)
    for names, message, fix in kubelet.contradictions(settings.laid_with(of_key)):
        if any(name in settings.fields for name in names):
            yield Problem(HERE, message, fix, _NEVER_JOINS)
    kept = {name: value for name, value in settings.configuration.items() if name not in of_key}
    for message, fix in unreadable_values(kept | settings.flag_fields):
        yield Problem(HERE, message, fix, _NEVER_JOINS)


def _texts(fields: dict[str, Any], *names: str) -> Iterator[str]:
    """The text in these fields, or in their mappings. Another rule reports a value of the wrong type."""
    for name in names:
        for value in (fields.get(name), *table_at(fields, (name,)).values()):
            if isinstance(value, str) and value.strip():
                yield value.strip()


def unreadable_values(fields: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """A message and a fix for each name, quantity or duration that the kubelet can't parse."""
    table, reserved = shapes.table("kubelet"), ("kubeReserved", "systemReserved")
    for names, known, what in (
        (
            ("evictionHard", "evictionSoft", "evictionSoftGracePeriod"),
            table["eviction_signals"],
            "an eviction signal",
        ),
        (reserved, table["reservable"], "a resource that the kubelet can reserve"),
    ):
        for key in (str(key).strip() for name in names for key in table_at(fields, (name,))):
            if key not in known:
                yield f"{quoted(key)} is not {what}", f"use one of {', '.join(known)}"
    for text in _texts(fields, *reserved, "containerLogMaxSize"):
        if not is_quantity(text):
            yield f"{quoted(text)} is not a Kubernetes quantity", QUANTITY_FORM
    for text in _texts(
        fields, "evictionSoftGracePeriod", "shutdownGracePeriod", "shutdownGracePeriodCriticalPods"
    ):
        if not _DURATION.fullmatch(text):
            yield f"{quoted(text)} is not a duration", "write a number and a unit, such as 30s or 1m30s"
    for text in _texts(fields, "cpuManagerPolicy"):
        if text not in ("none", "static"):
            yield f"{quoted(text)} is not a CPU manager policy", "use none or static, in lower case"


def _removed_flags(settings: KubeletSettings, kubernetes: str, *, behind: int = 0) -> Iterator[Problem]:
    for version, flags in shapes.table("kubelet")["removed_flags"].items():
        if not is_token(kubernetes) and minor(version) <= minor(kubernetes) - behind:
            for flag in (each for each in flags if each in settings.flags):
                yield Problem(
                    HERE,
                    f"Kubernetes {version} removed the kubelet's flag --{flag}",
                    "remove the flag from user_data",
                )


@checks(labels.INVALID_LABEL)
def invalid_labels(machine: MachineConfig) -> Iterator[Problem]:
    return _invalid_labels(kubelet_settings_of(machine))


@checks(labels.RESERVED)
def reserved_labels(machine: MachineConfig) -> Iterator[Problem]:
    return _reserved_labels(kubelet_settings_of(machine))


@checks(labels.INVALID_TAINT)
def invalid_taints(machine: MachineConfig) -> Iterator[Problem]:
    settings = kubelet_settings_of(machine)
    # Karpenter overwrites every list of taints but the flag's.
    if isinstance(machine, NodeGroupConfig) or "register-with-taints" in settings.flags:
        yield from _invalid_taints(settings)


@checks(kubelet.INVALID)
def invalid_settings(machine: MachineConfig) -> Iterator[Problem]:
    return _invalid_settings(kubelet_settings_of(machine), machine)


@rule(
    "kubelet-flag-removed",
    "error",
    "User data can't give the kubelet a flag that its version has removed.",
    later="the kubelet would exit with `failed to parse kubelet flag: unknown flag`, so the node would never join",
)
def removed_flags(machine: MachineConfig, platform: PlatformConfig) -> Iterator[Problem]:
    behind = _versions_behind(machine)
    return _removed_flags(kubelet_settings_of(machine), kubernetes_of(machine, platform), behind=behind)


@rule(
    "kubelet-flag-unknown",
    "warning",
    "Each kubelet flag in a NodeConfig should be one that eksmith knows.",
    later="if the kubelet has no such flag it would refuse to start, and the node would never join",
)
def unknown_flags(machine: MachineConfig) -> Iterator[Problem]:
    table = shapes.table("kubelet")
    removed = {flag for flags in table["removed_flags"].values() for flag in flags}
    # -v2 is short for --v=2.
    named = (flag for flag in kubelet_settings_of(machine).flags if not re.fullmatch(r"v\d+", flag))
    unknown = [flag for flag in named if flag not in removed and flag not in table["flags"]]
    for flag in unknown[:_MOST_UNKNOWN_FLAGS]:
        meant = nearest(flag, table["flags"], cutoff=0.85)
        fix = (
            f"did you mean --{meant}?"
            if meant
            else "remove it; if your kubelet has it, suppress this warning"
        )
        yield Problem(HERE, f"kubelet {table['flags_version']} has no flag {quoted(f'--{flag}')}", fix)


@rule(
    "user-data-kubelet",
    "warning",
    "Kubelet settings in a script, or in other user data that may not reach the kubelet, should be valid too.",
    later="if the kubelet got the setting it would refuse to start, and the node would never join",
)
def doubtful_settings(machine: MachineConfig, platform: PlatformConfig) -> Iterator[Problem]:
    def problems(settings: KubeletSettings, behind: int = 0) -> list[Problem]:
        return [
            *_invalid_labels(settings),
            *_reserved_labels(settings),
            *_invalid_taints(settings),
            *_invalid_settings(settings, machine),
            *_removed_flags(settings, kubernetes_of(machine, platform), behind=behind),
        ]

    if not (own := own_user_data(machine)):
        return
    system, declared = os_of(machine), kubelet_settings_of(machine)
    sure = problems(declared, _versions_behind(machine))
    sources = (declared, system.kubelet_settings(one_to_a_part(own)), from_commands(system.commands(own)))
    for problem in dict.fromkeys(each for settings in sources for each in problems(settings)):
        if problem not in sure:
            yield replace(problem, later=None)


@checks(OVERRULED)
def two_lists_of_taints(group: NodeGroupConfig) -> Iterator[Problem]:
    settings = kubelet_settings_of(group)
    is_a_list = "register-with-taints" in settings.flags or "registerWithTaints" in settings.configuration
    if is_a_list and group.taints:
        message = (
            "both user_data and the node group's `taints` set taints, and the kubelet uses only one of the "
            "two lists"
        )
        yield Problem(HERE, message, "move the taints from user_data to the node group's `taints`")


def _has_role_mapped_elsewhere(node_class: NodeClassConfig, platform: PlatformConfig) -> bool:
    if node_class.spec.get("role") or node_class.spec.get("instanceProfile"):
        return True
    return bool(platform.karpenter.existing) and not node_class.has_own_role


@rule(
    "user-data-node-name",
    "error",
    "User data can't rename a node, because eksmith lets a node's IAM role join only under its private DNS name.",
    later="the API server would forbid the kubelet to register its node",
)
def named_after_instance(machine: MachineConfig, platform: PlatformConfig) -> Iterator[Problem]:
    """Only for roles that eksmith maps. Any other may be mapped to `system:node:{{SessionName}}`, which works."""
    if isinstance(machine, NodeClassConfig) and _has_role_mapped_elsewhere(machine, platform):
        return
    if setting := kubelet_settings_of(machine).instance_id_name:
        message = (
            f"{setting} names the node after its instance id, but its IAM role can join only under its "
            "private DNS name"
        )
        fix, network = "remove that setting", platform.network
        if network.hostname_type == "ip-name" and not (network.existing or platform.cluster.existing):
            fix += ". For names that start with the instance id, set network.hostname_type: resource-name"
        yield Problem(HERE, message, fix)
