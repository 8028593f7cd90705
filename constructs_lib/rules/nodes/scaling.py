"""The keys that only a managed node group has, or only a self-managed one."""

from collections.abc import Iterator

from constructs_lib.config.findings import Rule
from constructs_lib.config.node_options import RepairConfig
from constructs_lib.config.nodes import NodeGroupConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.scalars import is_token
from constructs_lib.facts.auto_scaling import GROUP_METRICS
from constructs_lib.node_kinds import kind_of
from constructs_lib.reader.suggestions import nearest
from constructs_lib.rules.engine import Problem, checks, rule
from constructs_lib.rules.values import placed

_SELF_MANAGED_KEYS = ("mixed", "target_groups", "load_balancers", "metrics", "suspended_processes")
_MONITORING_AGENT = "eks-node-monitoring-agent"

SCALING = Rule(
    code="auto-scaling-setting",
    severity="error",
    summary="A self-managed node group's `mixed`, `metrics` and `target_groups` must be valid for Auto Scaling.",
    later="Auto Scaling would fail with ValidationError, or a key would be ignored",
)


@rule(
    "group-type-key",
    "error",
    (
        "`repair` is only for managed node groups. `mixed` and the other Auto Scaling keys are "
        "only for self-managed ones."
    ),
    later="the key would be ignored",
)
def keys_of_other_type(group: NodeGroupConfig) -> Iterator[Problem]:
    if kind_of(group).managed_by_eks:
        for key in _SELF_MANAGED_KEYS:
            if getattr(group, key):
                fix = "set type: self_managed, or remove this key"
                yield Problem(
                    (key,), f"`{key}` works only on a self-managed node group, and this one is managed", fix
                )
    elif group.repair and group.repair.enabled:
        yield Problem(
            ("repair",),
            "EKS repairs only managed node groups, and this one is self-managed",
            "set type: managed, or remove this key",
        )


@rule(
    "repair-limit",
    "error",
    "Each limit of `repair` can be a count or a percentage, and not both.",
    later="EKS would refuse the node group, with InvalidParameterException",
)
def repair_limits(repair: RepairConfig) -> Iterator[Problem]:
    for key in ("max_unhealthy", "max_parallel"):
        if getattr(repair, key) and getattr(repair, f"{key}_percentage"):
            yield Problem((key,), f"{key} and {key}_percentage can't both be set", "remove one of the two")


@rule(
    "repair-without-agent",
    "warning",
    f"Repair `overrides` need the add-on `{_MONITORING_AGENT}`, which reports their conditions.",
    later="the overrides would never apply",
)
def repair_without_agent(repair: RepairConfig, platform: PlatformConfig) -> Iterator[Problem]:
    needs_agent = any(each.condition != "Ready" for each in repair.overrides)
    if needs_agent and not platform.cluster.existing and _MONITORING_AGENT not in platform.enabled_addons:
        fix = f"add `{_MONITORING_AGENT}: true` under addons"
        yield Problem(
            ("overrides",), "repair overrides need the node monitoring agent, which isn't installed", fix
        )


@checks(SCALING)
def spot_settings(group: NodeGroupConfig) -> Iterator[Problem]:
    if not (mixed := group.mixed):
        return
    if mixed.spot_pools and mixed.spot_allocation_strategy not in (None, "lowest-price"):
        yield Problem(
            ("mixed", "spot_pools"),
            "spot_pools works only with spot_allocation_strategy: lowest-price",
            "remove spot_pools, or use that strategy",
        )
    if mixed.on_demand_base > group.largest_size:
        message = f"{mixed.on_demand_base} is more than max_size, which is {group.largest_size}"
        yield Problem(("mixed", "on_demand_base"), message, "lower it, or raise max_size")
    for _, price in placed([mixed.spot_max_price] if mixed.spot_max_price else []):
        if float(price) < 0.001:
            yield Problem(
                ("mixed", "spot_max_price"),
                "the Spot price must be at least 0.001 US dollars an hour",
                "raise it, or remove it",
            )


@rule(
    "mixed-without-spot",
    "warning",
    "Spot settings in `mixed` have no effect unless the node group launches some Spot Instances.",
    later="every node would be an On-Demand Instance",
)
def no_spot(group: NodeGroupConfig) -> Iterator[Problem]:
    if group.mixed and group.on_demand_percentage == 100:
        fix = "set mixed.on_demand_percentage below 100, or remove `mixed`"
        yield Problem(
            ("mixed",), "this node group is 100% On-Demand, so `mixed` launches no Spot Instances", fix
        )


@checks(SCALING)
def unknown_metrics(group: NodeGroupConfig) -> Iterator[Problem]:
    for at, metric in placed(group.metrics, "metrics"):
        if metric != "all" and metric not in (*GROUP_METRICS, "WarmPoolMinSize"):
            guess = nearest(metric, GROUP_METRICS)
            fix = f"did you mean {guess}?" if guess else "remove it, or write `metrics: all`"
            yield Problem(at, f"Auto Scaling has no metric named {metric}", fix)


@rule(
    "roll-suspended",
    "warning",
    (
        "A self-managed node group shouldn't suspend an Auto Scaling process that is needed to "
        "replace its nodes."
    ),
    later="a deploy would succeed, and the nodes would keep their old AMI, keys and user data",
)
def roll_suspended(group: NodeGroupConfig) -> Iterator[Problem]:
    """Even Launch only warns: the AWS provider waits for a new group's nodes before it suspends anything."""
    for at, process in placed(group.suspended_processes, "suspended_processes"):
        if process in ("InstanceRefresh", "Launch", "Terminate"):
            fix = f"remove {process}, or replace the nodes yourself after each change"
            yield Problem(at, f"with {process} suspended, Auto Scaling can't replace the nodes", fix)


@checks(SCALING)
def target_groups_nearby(group: NodeGroupConfig, platform: PlatformConfig) -> Iterator[Problem]:
    for at, arn in placed(group.target_groups, "target_groups"):
        if (region := arn.split(":")[3]) != platform.region and not is_token(platform.region):
            yield Problem(
                at,
                f"this target group is in {region}, but the cluster is in {platform.region}",
                f"use a target group in {platform.region}",
            )
