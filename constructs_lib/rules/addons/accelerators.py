"""Which nodes have GPUs or Neuron devices, and the device plugin that comes for them."""

from collections.abc import Iterator

from pydantic import JsonValue

from constructs_lib.catalog import installs
from constructs_lib.catalog.node_agents import DEVICE_PLUGINS
from constructs_lib.config.controllers import NvidiaDevicePluginConfig
from constructs_lib.config.karpenter import NodePoolConfig
from constructs_lib.config.nodes import NodeGroupConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.requirements import INSTANCE_TYPE
from constructs_lib.config.values import Values, nested
from constructs_lib.facts.instance_types import Accelerator, hardware_of, known_instance_types
from constructs_lib.node_os import os_of
from constructs_lib.rules.karpenter.requirement_conflicts import usable_types

_INSTANCE = "karpenter.k8s.aws/instance-"
_POOL = "karpenter.sh/nodepool"
_NAMES_TYPES = (INSTANCE_TYPE, f"{_INSTANCE}family", f"{_INSTANCE}category")
_DEVICE_LABELS: dict[Accelerator, str] = {"nvidia": f"{_INSTANCE}gpu-", "neuron": f"{_INSTANCE}accelerator-"}

DEVICE_PLUGIN_MISSING = "device-plugin-missing"


def _accelerator_of(instance_type: str) -> Accelerator:
    hardware = hardware_of(instance_type)
    return hardware.accelerator if hardware else "none"


def pool_accelerators(pool: NodePoolConfig) -> set[Accelerator]:
    """A pool that only fails to exclude them doesn't count: Karpenter takes cheaper types."""
    asked = [(each.key, each.operator, each.values) for each in pool.requirements]
    asked += [(key, "In", [value]) for key, value in pool.labels.items()]
    found: set[Accelerator] = set()
    if pool.instance_types or any(key in _NAMES_TYPES and how == "In" for key, how, _ in asked):
        accelerated = [name for name in known_instance_types() if _accelerator_of(name) != "none"]
        found.update(map(_accelerator_of, usable_types(pool, {*accelerated, *pool.instance_types})))
    for accelerator, prefix in _DEVICE_LABELS.items():
        own = [(key, how, values) for key, how, values in asked if key.startswith(prefix)]
        makers = [values for key, how, values in own if key.endswith("manufacturer") and how == "In"]
        if any(how == "DoesNotExist" for _, how, _ in own) or any(
            {"nvidia", "aws"}.isdisjoint(m) for m in makers
        ):
            found.discard(accelerator)
        elif any(how != "NotIn" for _, how, _ in own):
            found.add(accelerator)
    return found


def group_accelerators(group: NodeGroupConfig) -> set[Accelerator]:
    return {group.accelerator} if group.accelerator else set(map(_accelerator_of, group.instance_types))


def _is_in(key: str, values: list[str]) -> Values:
    return {"key": key, "operator": "In", "values": [*sorted(set(values))]}


def _nvidia_groups(platform: PlatformConfig, *, have_plugin: bool) -> dict[str, NodeGroupConfig]:
    return {
        name: group
        for name, group in platform.node_groups.items()
        if ("nvidia" in os_of(group).device_plugins) == have_plugin
        and "nvidia" in group_accelerators(group)
        and not group.is_windows
    }


def _told_apart(wanted: NodeGroupConfig, other: NodeGroupConfig) -> Values | None:
    """A node selector expression that holds for the first group's nodes, and not for the second's."""
    for key in sorted({*wanted.labels, *other.labels}):
        if wanted.labels.get(key) != other.labels.get(key):
            if key in wanted.labels:
                return _is_in(key, [wanted.labels[key]])
            return {"key": key, "operator": "NotIn", "values": [other.labels[key]]}
    return None


def _lookalikes(group: NodeGroupConfig, platform: PlatformConfig) -> dict[str, Values | None]:
    """The groups that share an instance type with it and whose AMI has the plugin, each with what leaves it out."""
    return {
        name: _told_apart(group, other)
        for name, other in sorted(_nvidia_groups(platform, have_plugin=True).items())
        if set(other.instance_types) & set(group.instance_types)
    }


def groups_with_two_plugins(platform: PlatformConfig) -> Iterator[tuple[str, str]]:
    """Each group whose AMI has the plugin, with a group that needs ours and can't be told from it."""
    config = with_device_plugin(platform).controllers.nvidia_device_plugin
    written = platform.controllers.nvidia_device_plugin
    if config and config.enabled and not (written and written.values.keys() & {"affinity", "nodeSelector"}):
        for name, group in _nvidia_groups(platform, have_plugin=False).items():
            yield from ((other, name) for other, apart in _lookalikes(group, platform).items() if not apart)


def _nvidia_nodes(platform: PlatformConfig) -> list[JsonValue]:
    """Node selector terms for the GPU nodes whose AMI lacks the plugin. No label names a node's group in advance."""
    classes = platform.karpenter.classes
    of_groups: Values = {"key": _POOL, "operator": "DoesNotExist"}
    terms: list[JsonValue] = [
        {
            "matchExpressions": [
                _is_in(INSTANCE_TYPE, group.instance_types),
                of_groups,
                *filter(None, _lookalikes(group, platform).values()),
            ]
        }
        for _, group in sorted(_nvidia_groups(platform, have_plugin=False).items())
    ]
    pools = [
        name
        for name, pool in platform.karpenter.pools.items()
        if pool.node_class in classes
        and not classes[pool.node_class].is_windows
        and "nvidia" not in os_of(classes[pool.node_class]).device_plugins
        and "nvidia" in pool_accelerators(pool)
    ]
    if pools:
        of_nvidia = _is_in(f"{_INSTANCE}gpu-manufacturer", ["nvidia"])
        terms.append({"matchExpressions": [_is_in(_POOL, pools), of_nvidia]})
    return terms


def with_device_plugin(platform: PlatformConfig) -> PlatformConfig:
    """The platform with the NVIDIA plugin on where it comes unasked, and aimed at the nodes that need it.

    It never brings the `apps` stack into being. Whoever suppressed the warning has installed a plugin already.
    """
    if not platform.has_apps or not (terms := _nvidia_nodes(platform)):
        return platform
    config = platform.controllers.nvidia_device_plugin
    if config is None:
        has_one = any(installs(platform, chart) for chart in DEVICE_PLUGINS["nvidia"].charts)
        if has_one or DEVICE_PLUGIN_MISSING in platform.suppress:
            return platform
        config = NvidiaDevicePluginConfig()
    # The chart's own affinity asks for labels that not every AMI sets.
    ours = nested(
        "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms", terms
    )
    config = config.model_copy(update={"values": ours | config.values})
    controllers = platform.controllers.model_copy(update={"nvidia_device_plugin": config})
    return platform.model_copy(update={"controllers": controllers})
