"""The parts of a platform that have a version."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum

from constructs_lib.catalog import enabled_controllers, enabled_drivers
from constructs_lib.config import PlatformConfig
from constructs_lib.config.findings import KeyPath
from constructs_lib.config.karpenter import NodeClassConfig
from constructs_lib.config.nodes import MachineConfig, NodeGroupConfig
from constructs_lib.config.workloads import AddonConfig, ChartConfig
from constructs_lib.facts.instance_types import Hardware, hardware_of
from constructs_lib.node_kinds import kind_of
from constructs_lib.node_os import os_of
from constructs_lib.node_os.machines import ami_hardware_of, ami_release_of
from constructs_lib.rules.addons.accelerators import with_device_plugin


class Kind(StrEnum):
    CONTROL_PLANE = "control-plane"
    NODE_GROUP = "node-group"
    NODE_CLASS = "node-class"
    AUTO_MODE = "auto-mode"
    ADDON = "addon"
    KARPENTER = "karpenter"
    CONTROLLER = "controller"
    CHART = "chart"
    """One of the user's own, under `charts`."""


class Choice(StrEnum):
    """What decides the version."""

    PINNED = "pinned"
    DEFAULT = "default"
    """The file leaves it to eksmith's default, which never changes."""
    EKS = "eks"
    """EKS chose it, when it created the add-on or last rolled the managed node group. This also covers Auto Mode's
    nodes, and an existing cluster whose version isn't in the file."""
    LATEST = "latest"
    """Each deploy, or Karpenter, moves to the newest."""
    CUSTOM = "custom"
    """An AMI of the user's, by id or by search."""


@dataclass(frozen=True, kw_only=True)
class Component:
    kind: Kind
    name: str
    """The name of the cluster, node group, node class, add-on or chart."""
    path: KeyPath
    """The key of its pin, whether or not the file has that key."""
    choice: Choice
    version: str | None = None
    """What a deploy asks for: the pin, or eksmith's default. None under any other choice."""
    rolls_nodes: bool = False
    why_not_writable: str | None = None
    """Why `--write` must not set its version, as a sentence for the user."""
    held_at: str | None = None
    """A node group's own Kubernetes version. Its AMI is for that version, and not for the cluster's."""
    machine: MachineConfig | None = None
    hardware: tuple[Hardware, ...] = ()
    """What its nodes need an AMI for. Empty for a custom AMI."""

    @property
    def key(self) -> str:
        return ".".join(map(str, self.path))

    @property
    def can_be_written(self) -> bool:
        return self.why_not_writable is None


def components(config: PlatformConfig) -> list[Component]:
    return [_control_plane(config), *_nodes(config), *_addons(config), *_charts(config)]


def _control_plane(config: PlatformConfig) -> Component:
    cluster = config.cluster
    unwritten = Choice.EKS if cluster.existing else Choice.DEFAULT
    choice = Choice.PINNED if "version" in cluster.model_fields_set else unwritten
    return Component(
        kind=Kind.CONTROL_PLANE,
        name=config.name,
        path=("cluster", "version"),
        choice=choice,
        version=None if choice is Choice.EKS else cluster.version,
        rolls_nodes=True,
        why_not_writable="The cluster's owner upgrades it." if cluster.existing else None,
    )


def _nodes(config: PlatformConfig) -> Iterator[Component]:
    for name, group in config.node_groups.items():
        hardware: tuple[Hardware, ...] = ()
        with suppress(ValueError):  # `check` reports the unknown instance types
            hardware = (ami_hardware_of(group),)
        yield _machine(Kind.NODE_GROUP, ("node_groups", name), group, hardware)
    for name, node_class in config.karpenter.classes.items():
        section = ("karpenter", "node_classes", name)
        yield _machine(Kind.NODE_CLASS, section, node_class, _class_hardware(config, name))
    if config.cluster.has_auto_mode:
        yield Component(
            kind=Kind.AUTO_MODE,
            name="nodes",
            path=("cluster", "auto_mode"),
            choice=Choice.EKS,
            rolls_nodes=True,
            why_not_writable="EKS updates Auto Mode's nodes and their built-in add-ons itself.",
        )


def _class_hardware(config: PlatformConfig, name: str) -> tuple[Hardware, ...]:
    found: list[Hardware] = []
    for pool in config.karpenter.pools.values():
        if pool.node_class == name:
            listed = list(filter(None, map(hardware_of, pool.instance_types)))
            found += listed or [Hardware(each, "none") for each in pool.architectures]
    return tuple(dict.fromkeys(found)) or (Hardware("x86_64", "none"),)


def _machine(
    kind: Kind, section: KeyPath, machine: MachineConfig, hardware: tuple[Hardware, ...]
) -> Component:
    key, release, why_not_writable = "ami_version", ami_release_of(machine), None
    has_own_terms = isinstance(machine, NodeClassConfig) and "amiSelectorTerms" in machine.spec
    if machine.has_custom_ami or has_own_terms or not os_of(machine).amis.is_published:
        key = "ami_id" if machine.ami_id else "ami" if machine.ami else "spec"
        choice, why_not_writable = (
            Choice.CUSTOM,
            f"You chose this AMI with `{key}`, so eksmith doesn't know whether there is a newer one.",
        )
        hardware = ()
    elif kind_of(machine).managed_by_eks and not machine.ami_version:
        choice, why_not_writable = (
            Choice.EKS,
            "eksmith won't pin this node group, because adding `ami_version` would replace it.",
        )
    elif release == "latest":
        who = "Karpenter" if kind is Kind.NODE_CLASS else "Each deploy"
        choice = Choice.LATEST
        why_not_writable = f"{who} moves the nodes to the newest {os_of(machine).title} AMI."
    else:
        choice = Choice.PINNED if machine.ami_version else Choice.DEFAULT
    if not (hardware or why_not_writable):
        why_not_writable = "eksmith doesn't know these instance types. Set the node group's `architecture`."
    return Component(
        kind=kind,
        name=str(section[-1]),
        path=(*section, key),
        choice=choice,
        version=release if choice in (Choice.PINNED, Choice.DEFAULT) else None,
        rolls_nodes=True,
        why_not_writable=why_not_writable,
        held_at=machine.version if isinstance(machine, NodeGroupConfig) else None,
        machine=machine,
        hardware=hardware,
    )


def _addons(config: PlatformConfig) -> Iterator[Component]:
    sections: list[tuple[KeyPath, str, AddonConfig]] = [
        *((("addons", name), name, addon) for name, addon in config.enabled_addons.items()),
        *((driver.path, entry.name, driver.config_in(config)) for entry, driver in enabled_drivers(config)),
    ]
    for section, name, addon in sections:
        choice = Choice.PINNED if addon.version else Choice.EKS
        yield Component(
            kind=Kind.ADDON, name=name, path=(*section, "version"), choice=choice, version=addon.version
        )


def _charts(config: PlatformConfig) -> Iterator[Component]:
    if config.karpenter.enabled and config.karpenter.existing:
        yield _controller("karpenter", ("karpenter",), config.karpenter)
    config = with_device_plugin(config)
    for entry in enabled_controllers(config):
        yield _controller(entry.name, entry.path, entry.config_in(config))
    for name, chart in config.charts.items():
        if chart.remote:
            yield Component(
                kind=Kind.CHART,
                name=name,
                path=("charts", name, "version"),
                choice=Choice.PINNED,
                version=chart.version,
                why_not_writable="eksmith doesn't look for newer versions of your own charts.",
            )


def _controller(name: str, section: KeyPath, chart: ChartConfig) -> Component:
    publisher = type(chart).model_fields["chart_repository"].default
    is_mirror = chart.chart_repository.rstrip("/") != publisher.rstrip("/")
    why_not_writable = None
    if not chart.is_installed:
        why_not_writable = "The cluster's owner upgrades it."
    elif is_mirror:
        why_not_writable = "Copy the new chart version to your `chart_repository`, and then set `version`."
    is_karpenter = section == ("karpenter",)
    return Component(
        kind=Kind.KARPENTER if is_karpenter else Kind.CONTROLLER,
        name=name,
        path=(*section, "version"),
        choice=Choice.PINNED if "version" in chart.model_fields_set else Choice.DEFAULT,
        version=chart.version,
        why_not_writable=why_not_writable,
    )
