"""Whether some node could ever take users' pods: those in manifests, and those that a chart's values describe."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase

from constructs_lib.config.apps import HelmChartConfig, ManifestConfig
from constructs_lib.config.findings import ConfigError, Rule
from constructs_lib.config.karpenter import NodePoolConfig
from constructs_lib.config.nodes import NodeGroupConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.values import table_at, value_at
from constructs_lib.facts.instance_types import capacity_of
from constructs_lib.facts.kubernetes_kinds import POD_SPEC_AT
from constructs_lib.facts.quantities import amount_of
from constructs_lib.reader.charts import chart_values
from constructs_lib.reader.manifests import sound_objects
from constructs_lib.rules.addons.placement import Node, Pods, auto_mode_takes
from constructs_lib.rules.addons.scheduling import tolerations_within
from constructs_lib.rules.apps.documents import problem_in
from constructs_lib.rules.engine import Problem, checks
from constructs_lib.rules.nodes.labels import is_under

UNSCHEDULABLE = Rule(
    code="workload-unschedulable",
    severity="error",
    summary=(
        "The pods of a manifest must be able to run on a node group, a node pool or Fargate, unless it"
        " sets `wait: false`."
    ),
    later="the pods would stay Pending, and the deploy would wait for them until it timed out",
)
MAYBE_UNSCHEDULABLE = Rule(
    code="workload-may-not-run",
    severity="warning",
    summary="The pods of a chart, or of a manifest with `wait: false`, should have somewhere to run.",
    later="the pods would stay Pending",
)
_FIX = "add a node group or a node pool for these pods, or change their tolerations, nodeSelector or requests"
_UNLIMITED = 2.0**40


def _node(owner: str, group: NodeGroupConfig, instance_type: str = "") -> Node:
    """An empty one."""
    capacity = capacity_of(instance_type) if instance_type else None
    cpus, memory = (capacity.cpus, capacity.memory_mib) if capacity else (_UNLIMITED, _UNLIMITED)
    return Node(owner=owner, group=group, instance_type=instance_type, cpus=cpus, memory_mib=memory, slots=1)


def _pool_refusal(name: str, pool: NodePoolConfig, pods: Pods, platform: PlatformConfig) -> str | None:
    required = {requirement.key for requirement in pool.requirements}
    selector = {
        key: value
        for key, value in pods.node_selector.items()
        if key == "karpenter.sh/nodepool"
        or not (key in required or is_under(key, "karpenter.sh", "karpenter.k8s.aws"))
    }
    like = NodeGroupConfig.model_construct(
        taints=pool.taints, labels=pool.labels | {"karpenter.sh/nodepool": name}
    )
    if (node_class := platform.karpenter.classes.get(pool.node_class)) and node_class.is_windows:
        like = like.model_copy(update={"os": node_class.os})
    return _node(f'the node pool "{name}"', like).refusal(replace(pods, node_selector=selector))


def _why_no_node(pods: Pods, platform: PlatformConfig) -> str | None:
    if platform.cluster.existing:  # It has nodes that the file doesn't describe.
        return None
    pods = replace(pods, needs_linux=False)
    objects = (each for manifest in platform.manifests.values() for each, _ in sound_objects(manifest))
    reasons = [_pool_refusal(name, pool, pods, platform) for name, pool in platform.karpenter.pools.items()]
    for name, group in platform.node_groups.items():
        nodes = (_node(f'the node group "{name}"', group, each) for each in group.instance_types)
        reasons += [node.refusal(pods) or node.shortage(pods) for node in nodes]
    if None in reasons or auto_mode_takes(pods, platform) or any(each.kind == "NodePool" for each in objects):
        return None
    return "; ".join(list(dict.fromkeys(filter(None, reasons)))[:4]) or "the platform has no nodes"


def _requested(spec: object, resource: str) -> float:
    containers = value_at(spec, ("containers",))
    return sum(
        amount_of(value_at(each, ("resources", "requests", resource))) or 0
        for each in (containers if isinstance(containers, list) else ())
    )


def _stranded(manifest: ManifestConfig, platform: PlatformConfig, *, awaited: bool) -> Iterator[Problem]:
    for each, document in sound_objects(manifest):
        at = POD_SPEC_AT.get(each.built_in_kind)
        # A DaemonSet with no node has no pods.
        if not at or each.kind == "DaemonSet" or value_at(document.body, ("spec", "replicas")) == 0:
            continue
        if awaited != (manifest.wait and each.kind not in ("Job", "CronJob")):
            continue
        labels = {
            key: str(value)
            for key, value in table_at(document.body, (*at[:-1], "metadata", "labels")).items()
        }
        if any(profile.runs(each.namespace, labels) for profile in platform.fargate_profiles.values()):
            continue
        spec = table_at(document.body, at)
        pods = Pods(
            name=str(each),
            path=(),
            replicas=1,
            tolerations=list(tolerations_within(spec)),
            node_selector=table_at(spec, ("nodeSelector",)),
            cpus=_requested(spec, "cpu"),
            memory_mib=_requested(spec, "memory") / 2**20,
        )
        if reason := _why_no_node(pods, platform):
            fix = f"{_FIX}. If you will add their nodes later, set `wait: false`" if awaited else _FIX
            yield problem_in(document, at, f"no node can run the {each}: {reason}", fix)


@checks(UNSCHEDULABLE)
def awaited_pods(manifest: ManifestConfig, platform: PlatformConfig) -> Iterator[Problem]:
    yield from _stranded(manifest, platform, awaited=True)


@checks(MAYBE_UNSCHEDULABLE)
def other_pods(manifest: ManifestConfig, platform: PlatformConfig) -> Iterator[Problem]:
    yield from _stranded(manifest, platform, awaited=False)


@checks(MAYBE_UNSCHEDULABLE)
def pods_of_chart(chart: HelmChartConfig, platform: PlatformConfig) -> Iterator[Problem]:
    """By the values that most charts have. The chart's own defaults and its pods' labels aren't known."""
    selectors = (selector for profile in platform.fargate_profiles.values() for selector in profile.selectors)
    if any(fnmatchcase(chart.namespace, selector.namespace) for selector in selectors):
        return
    with suppress(ConfigError):
        values = chart_values(chart)
        pods = Pods(
            name=chart.chart,
            path=(),
            replicas=1,
            tolerations=list(tolerations_within(values)),
            node_selector=table_at(values, ("nodeSelector",)),
            cpus=_requested({"containers": [values]}, "cpu"),
            memory_mib=_requested({"containers": [values]}, "memory") / 2**20,
        )
        if reason := _why_no_node(pods, platform):
            yield Problem((), f"judging by its values, no node can run this chart's pods: {reason}", _FIX)
