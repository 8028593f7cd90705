"""The instance types of node groups, node pools and the relay host."""

from collections.abc import Iterator

from constructs_lib.config.access import RelayConfig
from constructs_lib.config.findings import KeyPath
from constructs_lib.config.karpenter import NodePoolConfig
from constructs_lib.config.nodes import NodeGroupConfig
from constructs_lib.config.scalars import is_token
from constructs_lib.facts.instance_types import (
    TOO_OLD_FOR_NVIDIA_DRIVER,
    Hardware,
    capacity_of,
    hardware_of,
    known_instance_types,
)
from constructs_lib.node_kinds import kind_of
from constructs_lib.node_os import os_of
from constructs_lib.node_os.machines import ami_hardware_of, types_that_choose_ami
from constructs_lib.reader.suggestions import nearest
from constructs_lib.rules.engine import Problem, rule


def _types(section: NodeGroupConfig | NodePoolConfig | RelayConfig) -> list[tuple[KeyPath, str]]:
    if isinstance(section, RelayConfig):
        return [(("instance_type",), section.instance_type)]
    return [(("instance_types", index), name) for index, name in enumerate(section.instance_types)]


def _known(section: NodeGroupConfig | RelayConfig) -> list[tuple[KeyPath, str, Hardware]]:
    return [(path, name, hardware) for path, name in _types(section) if (hardware := hardware_of(name))]


def _did_you_mean(name: str) -> str:
    family, _, size = name.partition(".")
    parts = [known.split(".") for known in known_instance_types()]
    if hardware_of(name):
        guess = nearest(size, (s for f, s in parts if f == family))
        return f"did you mean {family}.{guess}? " if guess else ""
    guess = nearest(family, (f for f, s in parts if s == size))
    return f"did you mean {guess}.{size}? " if guess else ""


@rule(
    "instance-types-list",
    "error",
    "A node group must list 1 to 20 instance types, or up to 40 if it is self-managed, each once.",
    later="EKS would fail with InvalidParameterException, or Auto Scaling with ValidationError",
)
def types_list(group: NodeGroupConfig) -> Iterator[Problem]:
    types, most = group.instance_types, kind_of(group).most_instance_types
    if not types:
        yield Problem(
            ("instance_types",),
            "a node group needs at least one instance type",
            "list one, or remove the key to use the default",
        )
    elif most and len(types) > most:
        message = (
            f"this kind of node group can have at most {most} instance types, and this one has {len(types)}"
        )
        yield Problem(("instance_types",), message, "remove some, or split the node group in two")
    seen = set()
    for path, name in _types(group):
        if name in seen:
            yield Problem(path, f"{name} is listed twice", "remove the duplicate")
        seen.add(name)


@rule(
    "instance-types-mixed",
    "error",
    "A node group has one AMI, so its instance types must have the same architecture and accelerator.",
    later="EKS would refuse the instance type for the node group's AMI, or the instance would fail to launch",
)
def mixed_types(group: NodeGroupConfig) -> Iterator[Problem]:
    if not (known := _known(group)):
        return
    _, first, wanted = known[0]
    for path, name, hardware in known[1:]:
        if hardware.architecture != wanted.architecture:
            message = f"{name} is {hardware.architecture}, and {first} is {wanted.architecture}"
            yield Problem(path, message, "make a node group for each architecture")
    choosing = [each for each in known if each[1] in types_that_choose_ami(group)]
    if not choosing or group.accelerator or group.has_custom_ami:
        return
    _, first, wanted = choosing[0]
    for path, name, hardware in choosing[1:]:
        if hardware.architecture == wanted.architecture and hardware.accelerator != wanted.accelerator:
            message = (
                f"a node group can't mix accelerators: {name}'s is {hardware.accelerator}, and {first}'s is "
                f"{wanted.accelerator}"
            )
            fix = "make a node group for each, or set `accelerator` to choose the AMI's drivers"
            yield Problem(path, message, fix, later="some of the nodes would have the wrong drivers")


@rule(
    "instance-architecture",
    "error",
    "A declared `architecture` must be that of the instance types.",
    later="EC2 would refuse to launch an AMI of another architecture",
)
def declared_architecture(section: NodeGroupConfig | RelayConfig) -> Iterator[Problem]:
    for _, name, hardware in _known(section):
        if section.architecture not in (None, hardware.architecture):
            message = f"{name} is {hardware.architecture}, not {section.architecture}"
            yield Problem(("architecture",), message, "remove architecture, or choose other instance types")
            return


@rule(
    "instance-accelerator",
    "warning",
    "A declared `accelerator` should be one that the instance types have.",
    later="the AMI's drivers would find no device, which can stop a node from starting",
)
def declared_accelerator(group: NodeGroupConfig) -> Iterator[Problem]:
    for _, name, hardware in _known(group):
        if group.accelerator not in (None, "none", hardware.accelerator):
            message = f"{name} has no {group.accelerator} accelerator"
            yield Problem(("accelerator",), message, "remove accelerator, or choose other instance types")
            return


@rule(
    "instance-drivers-missing",
    "warning",
    "A node group of GPU or Neuron instances that sets `architecture` should set `accelerator` too.",
    later="the nodes would join, but pods couldn't use the GPU or Neuron device",
)
def missing_drivers(group: NodeGroupConfig) -> Iterator[Problem]:
    if group.accelerator or group.has_custom_ami:
        return
    for path, name, hardware in _known(group):
        needed = hardware.accelerator
        if name not in types_that_choose_ami(group) and needed not in (
            "none",
            ami_hardware_of(group).accelerator,
        ):
            fix = f"set accelerator: {needed}, which replaces the nodes, or accelerator: none to keep them"
            yield Problem(path, f"{name} needs {needed} drivers, and this node group's AMI has none", fix)
            return


@rule(
    "instance-type-too-old",
    "warning",
    "An instance type should be new enough for the operating system and the NVIDIA driver of the EKS AMI.",
    later="the instance would not boot, or pods could not use its GPU",
)
def old_types(group: NodeGroupConfig) -> Iterator[Problem]:
    for path, name in [] if group.has_custom_ami else _types(group):
        family = name.partition(".")[0]
        if family in os_of(group).unbootable_families:
            fix = "choose a newer instance type, such as m6g.large, or another os"
            yield Problem(path, f"{group.os} doesn't support the processor of {name}", fix)
        elif family in TOO_OLD_FOR_NVIDIA_DRIVER and group.accelerator != "none":
            fix = "choose a newer instance type, such as g4dn.xlarge, or set ami_id to an AMI with NVIDIA driver 470"
            yield Problem(path, f"the NVIDIA driver of the EKS AMIs doesn't support the GPU of {name}", fix)


@rule(
    "instance-family-unknown",
    "error",
    "If eksmith doesn't know an instance family, the node group must set `architecture`.",
    later="eksmith would have to guess the AMI's architecture, and a wrong one wouldn't launch",
)
def unknown_family(section: NodeGroupConfig | RelayConfig) -> Iterator[Problem]:
    if section.architecture:
        return
    declare = "set architecture to x86_64 or arm64"
    if isinstance(section, NodeGroupConfig):
        declare += ", and accelerator if it has one"
    for path, name in _types(section):
        if is_token(name):
            # The section's own path, since a problem with a token is dropped.
            if not _known(section):
                yield Problem(
                    (),
                    "the instance type is a token that is known only at deploy, but eksmith must choose the "
                    "AMI at synth",
                    declare,
                )
        elif not hardware_of(name):
            message = f"eksmith doesn't know the instance family of {name}, so it can't choose an AMI"
            yield Problem(path, message, f"{_did_you_mean(name)}if {name} is new, {declare}")


@rule(
    "instance-type-unknown",
    "warning",
    "An instance type should be one that eksmith knows.",
    later="if EC2 has no such instance type, no node of that type would launch",
)
def unknown_type(section: NodeGroupConfig | NodePoolConfig | RelayConfig) -> Iterator[Problem]:
    # Karpenter finds each type's architecture itself, so a pool has nothing to declare.
    is_pool = isinstance(section, NodePoolConfig)
    for path, name in _types(section):
        if not capacity_of(name) and (is_pool or hardware_of(name)):
            yield Problem(
                path,
                f"eksmith doesn't know the instance type {name}",
                f"{_did_you_mean(name)}if {name} is new, suppress this warning",
            )
