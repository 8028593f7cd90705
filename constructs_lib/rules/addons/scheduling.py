"""Whether the pods that a deploy waits for have somewhere to run."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from constructs_lib.catalog import addon_entry, controller_of, enabled_controllers
from constructs_lib.catalog.entries import CRITICAL_ADDONS_TOLERATION, SYSTEM_NAMESPACE, Deployment
from constructs_lib.config.findings import KeyPath, Rule
from constructs_lib.config.karpenter import KarpenterConfig
from constructs_lib.config.nodes import NodeGroupConfig, Taint
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.values import Values, table_at, value_at
from constructs_lib.config.workloads import ChartConfig
from constructs_lib.facts.quantities import amount_of
from constructs_lib.node_os.kubelet import split_taint
from constructs_lib.node_os.machines import kubelet_settings_of
from constructs_lib.rules.addons.placement import Pods, auto_mode_takes, first_nodes, place
from constructs_lib.rules.engine import Problem, checks, rule

_MIB = 2**20
MAKE_ROOM = (
    "add or enlarge a node group that has no taint other than CriticalAddonsOnly, or change the pods'"
    " tolerations, nodeSelector or requests in `values`"
)

UNSCHEDULABLE = Rule(
    code="pods-unschedulable",
    severity="error",
    summary=(
        "The pods of add-ons and controllers must be able to run on the nodes that the node groups start"
        " with."
    ),
    later="the pods would stay Pending, and the deploy would wait for them until it timed out",
)


def pods_of(deployment: Deployment, path: KeyPath, values: Values) -> Pods:
    """The user's values win over every default."""
    count, affinity = str(values.get(deployment.replicas_key)), values.get("affinity", {})
    tolerations = values.get("tolerations", [CRITICAL_ADDONS_TOLERATION])

    def request(resource: str) -> float:
        own = amount_of(value_at(values, (*deployment.requests_path, resource)))
        return amount_of(deployment.requests.get(resource)) or 0 if own is None else own

    return Pods(
        name=deployment.title,
        path=path,
        replicas=int(count) if count.isdecimal() else deployment.replicas,
        tolerations=tolerations if isinstance(tolerations, list) else [tolerations],
        node_selector=table_at(values, ("nodeSelector",)),
        cpus=request("cpu"),
        memory_mib=request("memory") / _MIB,
        one_a_node=deployment.one_a_node and isinstance(affinity, dict) and "podAntiAffinity" not in affinity,
    )


def _controller_pods(section: ChartConfig) -> Pods:
    entry = controller_of(section)
    return pods_of(entry.deployment, entry.path, section.values)


def known_pods(platform: PlatformConfig) -> list[Pods]:
    """The pods that must run before any autoscaler can add a node, the hardest to place first."""
    scalers = [entry for entry in enabled_controllers(platform) if entry.adds_nodes]
    found = [_controller_pods(entry.config_in(platform)) for entry in scalers]
    for name, addon in platform.enabled_addons.items():
        entry, profiles = addon_entry(name), platform.fargate_profiles.values()
        if (deployment := entry.deployment) is None:
            continue
        if not any(
            each.runs(entry.namespace or SYSTEM_NAMESPACE, dict(deployment.labels)) for each in profiles
        ):
            path = ("addons", name) if name in platform.addons else ("node_groups",)
            found.append(pods_of(deployment, path, addon.values))
    return sorted(found, key=lambda pods: (not pods.one_a_node, -pods.replicas))


def tolerations_within(value: Any) -> Iterator[Any]:
    """Each add-on has a schema of its own, so any toleration in its values counts."""
    for key, child in value.items() if isinstance(value, dict) else ():
        if key == "tolerations" and isinstance(child, list):
            yield from child
        else:
            yield from tolerations_within(child)


def _other_addons(platform: PlatformConfig) -> Iterator[Pods]:
    """The add-ons whose pods eksmith doesn't know. One that a Fargate profile might select is left out."""
    selectors = [selector for profile in platform.fargate_profiles.values() for selector in profile.selectors]
    for name, addon in platform.enabled_addons.items():
        on_fargate = any(
            fnmatchcase(namespace, selector.namespace) and "kube-dns" not in selector.labels.values()
            for selector in selectors
            for namespace in (SYSTEM_NAMESPACE, name)
        )
        entry = addon_entry(name)
        if not (entry.deployment or entry.has_only_daemon_sets(addon.values) or on_fargate):
            tolerations = [CRITICAL_ADDONS_TOLERATION, *tolerations_within(addon.values)]
            yield Pods(name=name, path=("addons", name), replicas=1, tolerations=tolerations)


def _has_deployment(addon: Pods) -> bool:
    return addon_entry(addon.name).waits_for_pods


@checks(UNSCHEDULABLE)
def unschedulable(platform: PlatformConfig) -> Iterator[Problem]:
    nodes = first_nodes(platform)
    for pods in [*known_pods(platform), *filter(_has_deployment, _other_addons(platform))]:
        # Karpenter's chart keeps it off the nodes of any pool.
        if pods.path != ("karpenter",) and auto_mode_takes(pods, platform):
            continue
        if reason := place(pods, nodes):
            yield Problem(pods.path, reason, MAKE_ROOM)


def _with_written_taints(group: NodeGroupConfig) -> NodeGroupConfig:
    written = [
        Taint.model_validate({"key": key, "value": value, "effect": effect})
        for key, value, effect in map(split_taint, kubelet_settings_of(group).taints)
        if effect in ("NoSchedule", "NoExecute")
    ]
    return group.model_copy(update={"taints": [*group.taints, *written]}) if written else group


# Only a warning, since the kubelet sets these taints once, and an agent of the user's may remove them.
@rule(
    "user-data-taints",
    "warning",
    "Taints set in user data should leave a node on which add-ons and controllers can run.",
    later=UNSCHEDULABLE.later,
)
def tainted_by_user_data(platform: PlatformConfig) -> Iterator[Problem]:
    groups = {name: _with_written_taints(group) for name, group in platform.node_groups.items()}
    if any(groups[name] is not group for name, group in platform.node_groups.items()):
        refused = {problem.path for problem in unschedulable(platform)}
        for problem in unschedulable(platform.model_copy(update={"node_groups": groups})):
            if problem.path not in refused:
                yield problem


@rule(
    "addon-unschedulable",
    "warning",
    "An add-on should have a node whose taints it tolerates, unless it is only a DaemonSet.",
    later="if the add-on has a Deployment, it would stay DEGRADED until the deploy timed out",
)
def unknown_addons(platform: PlatformConfig) -> Iterator[Problem]:
    for pods in _other_addons(platform):
        if _has_deployment(pods) or auto_mode_takes(pods, platform):
            continue
        if reason := place(pods, first_nodes(platform)):
            yield Problem(
                pods.path, reason, f"{MAKE_ROOM}. If the add-on is only a DaemonSet, suppress this warning"
            )


def _zones(karpenter: KarpenterConfig, platform: PlatformConfig) -> tuple[set[str], set[str]]:
    """The zones of the nodes that Karpenter may run on, and of all that count for its spread. Empty: no spread."""
    pods = _controller_pods(karpenter)
    if pods.replicas < 2 or {"topologySpreadConstraints", "affinity"} & set(karpenter.values):
        return set(), set()
    # The spread counts nodes whatever their taints, but not those that the selector rules out.
    untainted = Pods(
        name="", path=(), replicas=1, tolerations=[{"operator": "Exists"}], node_selector=pods.node_selector
    )
    usable: set[str] = set()
    counted: set[str] = set()
    for node in first_nodes(platform):
        zones = node.group.zones or platform.zones
        usable.update(() if node.refusal(pods) or node.shortage(pods) else zones)
        counted.update(() if node.refusal(untainted) else zones)
    return usable, counted


@checks(UNSCHEDULABLE)
def blocked_spread(karpenter: KarpenterConfig, platform: PlatformConfig) -> Iterator[Problem]:
    usable, counted = _zones(karpenter, platform)
    if len(usable) == 1 < len(counted):
        message = (
            "Karpenter's replicas must be spread across the zones that have nodes, but can run only in"
            f" {usable.pop()}"
        )
        yield Problem(
            (),
            message,
            "add a second zone to the node group that runs Karpenter, or set karpenter.values.replicas: 1",
        )


@rule(
    "karpenter-one-zone",
    "warning",
    "Karpenter's replicas should be able to run in two zones.",
    later=(
        "an outage of that zone would stop all scaling. Once a node joined in another zone, a second"
        " replica could not be scheduled"
    ),
)
def one_zone(karpenter: KarpenterConfig, platform: PlatformConfig) -> Iterator[Problem]:
    usable, counted = _zones(karpenter, platform)
    if len(usable) == 1 == len(counted):
        message = f"every node that can run Karpenter is in {usable.pop()}"
        yield Problem(
            (),
            message,
            "add a second zone to the node group that runs Karpenter, or set karpenter.values.replicas: 1",
        )
