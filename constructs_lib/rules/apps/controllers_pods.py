"""Whether controllers' pods have a node. They are installed once the autoscalers can add nodes."""

from collections.abc import Iterator

from constructs_lib.catalog.app_controllers import app_controllers
from constructs_lib.config.karpenter import NodePoolConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.rules.addons.placement import (
    Pods,
    auto_mode_takes,
    first_nodes,
    group_refusal,
    place,
    untolerated,
)
from constructs_lib.rules.addons.scheduling import MAKE_ROOM, UNSCHEDULABLE, known_pods, pods_of
from constructs_lib.rules.engine import Problem, checks
from constructs_lib.rules.karpenter.requirement_conflicts import may_have_label


def _pool_can_run(pool: NodePoolConfig, pods: Pods) -> bool:
    wanted = {key: value for key, value in pods.node_selector.items() if value is not None}
    return not untolerated(pool.taints, pods) and all(
        may_have_label(pool, key, str(value).lower() if isinstance(value, bool) else str(value))
        for key, value in wanted.items()
    )


def _gets_new_node(pods: Pods, platform: PlatformConfig) -> bool:
    if auto_mode_takes(pods, platform):
        return True
    groups = platform.node_groups if platform.cluster_autoscaler.enabled else {}
    return any(_pool_can_run(pool, pods) for pool in platform.karpenter.pools.values()) or any(
        group.largest_size > group.initial_size and not group_refusal(name, group, pods)
        for name, group in groups.items()
    )


@checks(UNSCHEDULABLE)
def controller_pods(platform: PlatformConfig) -> Iterator[Problem]:
    if not (controllers := app_controllers(platform)):
        return
    nodes = first_nodes(platform)
    for earlier in known_pods(platform):
        place(earlier, nodes)
    for each in controllers:
        for deployment in each.deployments:
            values = each.values_of(deployment)
            is_off = values.get("enabled") is False or values.get("create") is False
            if is_off or deployment.on_every_node or each.fargate_profile(platform, deployment):
                continue
            pods = pods_of(deployment, each.path, values)
            if not _gets_new_node(pods, platform) and (reason := place(pods, nodes)):
                pools = "; no Karpenter node pool can run them either" if platform.karpenter.pools else ""
                fargate = f"add the namespace {each.namespace} to a Fargate profile's selectors; or "
                yield Problem(
                    each.path, reason + pools, (fargate if platform.fargate_profiles else "") + MAKE_ROOM
                )
                break
