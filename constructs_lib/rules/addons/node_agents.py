"""Nodes that are of no use without a DaemonSet: a device plugin, or the agent that removes a taint."""

from collections.abc import Iterator

from constructs_lib.catalog import ADDONS, CONTROLLERS, comes_with_apps, installs
from constructs_lib.catalog.node_agents import DEVICE_PLUGINS, TAINT_AGENTS
from constructs_lib.config.findings import KeyPath, Rule, dotted
from constructs_lib.config.karpenter import NodePoolConfig
from constructs_lib.config.nodes import MachineConfig, NodeGroupConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.facts.instance_types import Accelerator
from constructs_lib.facts.scheduling import scheduling_facts
from constructs_lib.node_os import SYSTEMS, os_of
from constructs_lib.node_os.machines import own_user_data
from constructs_lib.rules.addons.accelerators import (
    DEVICE_PLUGIN_MISSING,
    group_accelerators,
    groups_with_two_plugins,
    pool_accelerators,
    with_device_plugin,
)
from constructs_lib.rules.engine import Problem, checks, rule
from constructs_lib.rules.nodes.labels import is_under

DEVICE_PLUGIN = Rule(
    code=DEVICE_PLUGIN_MISSING,
    severity="warning",
    summary="Nodes with NVIDIA GPUs or Neuron devices need their device plugin.",
    later="pods that request the devices would stay Pending, while you pay for the instances",
)
TAINT_AGENT = Rule(
    code="taint-agent-missing",
    severity="warning",
    summary="A startup taint needs an installed agent that removes it.",
    later="the nodes would keep the taint, and run no pod that doesn't tolerate it",
)


def _missing_plugins(
    accelerators: set[Accelerator], machine: MachineConfig, platform: PlatformConfig, path: KeyPath
) -> Iterator[Problem]:
    if machine.is_windows:  # These plugins run only on Linux.
        return
    for accelerator, plugin in DEVICE_PLUGINS.items():
        if accelerator not in accelerators or accelerator in os_of(machine).device_plugins:
            continue
        if not any(installs(with_device_plugin(platform), chart) for chart in plugin.charts):
            keys = [dotted(each.path) for each in CONTROLLERS.values() if each.name in plugin.charts]
            fix = f"set {keys[0]}: true" if keys else f"add the Helm chart {plugin.charts[0]} to charts"
            fix += ", or install it yourself and suppress this warning"
            having = [name for name, each in SYSTEMS.items() if accelerator in each.device_plugins]
            fix += "".join(f", or use os: {name}, whose AMI includes it" for name in having)
            message = (
                f"pods can't use {plugin.resource} on these nodes, because nothing in this file installs"
                f" {plugin.title}"
            )
            yield Problem(path, message, fix)


@checks(DEVICE_PLUGIN)
def group_devices(group: NodeGroupConfig, platform: PlatformConfig) -> Iterator[Problem]:
    return _missing_plugins(group_accelerators(group), group, platform, ("instance_types",))


@checks(DEVICE_PLUGIN)
def pool_devices(pool: NodePoolConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if node_class := platform.karpenter.classes.get(pool.node_class):
        path = ("instance_types",) if pool.instance_types else ("requirements",)
        yield from _missing_plugins(pool_accelerators(pool), node_class, platform, path)


@rule(
    "device-plugin-twice",
    "warning",
    "The NVIDIA device plugin shouldn't run on nodes whose AMI already has it.",
    later="two plugins would offer the same GPUs",
)
def second_plugin(platform: PlatformConfig) -> Iterator[Problem]:
    for name, other in groups_with_two_plugins(platform):
        message = (
            "the AMI of these nodes includes the NVIDIA device plugin, and they would also run the"
            f" copy that is meant for the node group {other}, which has the same labels and shares an"
            " instance type"
        )
        yield Problem(
            ("node_groups", name),
            message,
            "add a label to one of the two node groups, so that eksmith can tell their nodes apart",
        )


def _missing_agent(key: str, platform: PlatformConfig, path: KeyPath) -> Iterator[Problem]:
    agent = TAINT_AGENTS.get(key)
    if agent and not installs(platform, agent):
        title = scheduling_facts()["temporary_taints"][key]
        how = (
            f"add `{agent}: true` to addons"
            if agent in ADDONS
            else f"install {title} and suppress this warning"
        )
        yield Problem(
            path,
            f"only {title} removes the taint {key}, and nothing in this file installs it",
            f"{how}, or remove the taint",
        )


@checks(TAINT_AGENT)
def group_taints(group: NodeGroupConfig, platform: PlatformConfig) -> Iterator[Problem]:
    for index, taint in enumerate(group.taints):
        yield from _missing_agent(taint.key, platform, ("taints", index, "key"))
        agent, groups = TAINT_AGENTS.get(taint.key), platform.node_groups.values()
        is_on_all = all(taint.key in (each.key for each in other.taints) for other in groups)
        if agent and is_on_all and comes_with_apps(platform, agent) and not platform.coredns_is_on_fargate:
            message = (
                f"every node group has this taint, so CoreDNS can't start. {agent} removes the taint, but"
                " is installed only after CoreDNS is running"
            )
            yield Problem(("taints", index, "key"), message, "keep one node group without this taint")
    if group.user_data:
        for written in os_of(group).kubelet_settings(own_user_data(group)).taints:
            yield from _missing_agent(written.partition("=")[0].partition(":")[0], platform, ("user_data",))


@checks(TAINT_AGENT)
def startup_taints(pool: NodePoolConfig, platform: PlatformConfig) -> Iterator[Problem]:
    for index, taint in enumerate(pool.startup_taints):
        path = ("startup_taints", index, "key")
        yield from _missing_agent(taint.key, platform, path)
        # Kubernetes and Karpenter remove their own.
        if taint.key not in TAINT_AGENTS and not is_under(taint.key, "kubernetes.io", "karpenter.sh"):
            fix = (
                "if your own agent removes the taint, suppress this warning. If the taint should stay,"
                " move it to `taints`"
            )
            yield Problem(path, "eksmith installs nothing that removes this taint", fix)
