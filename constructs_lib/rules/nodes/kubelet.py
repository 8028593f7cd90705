"""The key `kubelet` on a node group, and its `extra_config`."""

import re
from collections.abc import Iterator

from constructs_lib.config.findings import KeyPath
from constructs_lib.config.karpenter import NodeClassConfig
from constructs_lib.config.kubelet import KubeletConfig
from constructs_lib.config.nodes import NodeGroupConfig
from constructs_lib.node_os import os_of, shapes
from constructs_lib.node_os.kubelet import KEYS, configuration_of
from constructs_lib.node_os.machines import kubelet_settings_of
from constructs_lib.node_os.node_config import is_respelling
from constructs_lib.rules.engine import Problem, checks, rule
from constructs_lib.rules.karpenter.kubelet import IGNORED, INVALID, contradictions
from constructs_lib.rules.user_data.contents import OVERRULED
from constructs_lib.rules.user_data.kubelet import unreadable_values

_EXTRA = ("kubelet", "extra_config")
_SET_BY_THE_NODE = {
    "apiVersion": "remove it",
    "kind": "remove it",
    "providerID": "remove it",
    "registerWithTaints": "use the node group's `taints` instead",
}


def _path(kubelet: KubeletConfig, name: str) -> KeyPath:
    return (*_EXTRA, name) if name in kubelet.extra_config else ("kubelet", KEYS[name])


def _mismatches(kubelet: KubeletConfig) -> Iterator[shapes.Mismatch]:
    if kubelet.extra_config:
        yield from shapes.mismatches(
            kubelet.extra_config, shapes.table("node_config")["spec"]["kubelet"]["config"]
        )


@checks(INVALID)
def invalid_fields(group: NodeGroupConfig) -> Iterator[Problem]:
    kubelet = group.kubelet
    if not (fields := configuration_of(kubelet)):
        return
    for found in _mismatches(kubelet):
        if found.expected:
            yield Problem(
                (*_EXTRA, *found.path), f"this kubelet setting must be {found.expected}", "correct the value"
            )
    for name, value in kubelet.extra_config.items():
        if name in _SET_BY_THE_NODE:
            yield Problem(
                (*_EXTRA, name),
                f"{name} can't be set here, because the node sets it when it joins",
                _SET_BY_THE_NODE[name],
            )
        elif name in KEYS and getattr(kubelet, KEYS[name]) not in (None, [], {}):
            yield Problem(
                (*_EXTRA, name), f"kubelet.{KEYS[name]} sets the same thing", "remove one of the two"
            )
        elif not re.fullmatch(r"[a-z][A-Za-z0-9]*", name):
            fix = "use the field's name in camel case, such as cpuManagerPolicy, and not the flag's name"
            yield Problem((*_EXTRA, name), "this is not a field of a KubeletConfiguration", fix)
        elif value is None:
            yield Problem((*_EXTRA, name), "this field has no value", "give it one, or remove it")
        for message, fix in unreadable_values({name: value}):
            yield Problem((*_EXTRA, name), message, fix)
    own = kubelet_settings_of(group)
    for names, message, fix in contradictions(own.laid_with(fields)):
        given = [name for name in names if name in fields]
        # Other rules check settings that user data shares in, and the keys eviction_soft*.
        is_checked_elsewhere = own.fields.keys() & set(names) or (
            "evictionSoft" in names and not kubelet.extra_config.keys() & set(names)
        )
        if given and not is_checked_elsewhere:
            yield Problem(_path(kubelet, given[0]), message, fix)


@rule(
    "kubelet-field-unknown",
    "warning",
    "A field of `kubelet.extra_config` that is close to a real kubelet field is probably misspelled.",
    later="the kubelet would ignore the field",
)
def misspelt_fields(kubelet: KubeletConfig) -> Iterator[Problem]:
    for found in _mismatches(kubelet):
        if is_respelling(found):
            yield Problem(
                ("extra_config", *found.path), "the kubelet has no such field", f"did you mean {found.meant}?"
            )


@checks(IGNORED)
def refused_by_system(group: NodeGroupConfig) -> Iterator[Problem]:
    names = configuration_of(group.kubelet)
    refused = os_of(group).refused_kubelet_fields(names, joins_by_itself=group.joins_by_itself)
    for name, mistake in refused.items():
        yield Problem(_path(group.kubelet, name), mistake.message, mistake.fix)


@checks(IGNORED)
def extra_config_of_class(node_class: NodeClassConfig) -> Iterator[Problem]:
    if node_class.kubelet.extra_config:
        fix = "remove extra_config"
        if not node_class.is_windows:  # there, user data can't configure the kubelet either
            fix += f", and use user_data to set those fields in {os_of(node_class).kubelet_settings_place}"
        yield Problem(
            _EXTRA, "extra_config works only on node groups, because an EC2NodeClass has no such field", fix
        )


@checks(OVERRULED)
def set_twice(group: NodeGroupConfig) -> Iterator[Problem]:
    for name, value in configuration_of(group.kubelet).items():
        other = kubelet_settings_of(group).fields.get(name, value)
        if not isinstance(value, dict) and str(other) != str(value):
            yield Problem(
                _path(group.kubelet, name),
                f"user_data sets {name} too, to a different value",
                "remove one of the two",
            )
