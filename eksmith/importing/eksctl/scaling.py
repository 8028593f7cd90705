"""A node group's size, Spot settings, load balancers and node repair."""

from eksmith.importing.eksctl.source import Settings, is_enabled, only, refuse_all, unless
from eksmith.importing.fields import Field
from eksmith.importing.result import given

NODE_TEMPLATE = "k8s.io/cluster-autoscaler/node-template"
# The API's names, and those of eksctl's documentation.
_REPAIRS = {
    "Replace": "replace",
    "Terminate": "replace",
    "Reboot": "reboot",
    "Restart": "reboot",
    "NoAction": "no_action",
}


def sizes(group: Field) -> Settings:
    least, most, desired = (group[key].integer() for key in ("minSize", "maxSize", "desiredCapacity"))
    if least is None:
        least = 2 if desired is None else desired
    return {"min_size": least, "desired_size": unless(desired, least), "max_size": most}


def managed(group: Field) -> Settings:
    # Cluster Autoscaler reads a managed group's labels and taints from EKS. Only tags are left to copy.
    if group["propagateASGTags"].boolean() and any(
        key.startswith(NODE_TEMPLATE)
        and not key.startswith((f"{NODE_TEMPLATE}/label/", f"{NODE_TEMPLATE}/taint/"))
        for key in group["tags"].entries()
    ):
        group["propagateASGTags"].refuse(
            "eksmith doesn't copy tags to a managed node group's Auto Scaling group"
        )
    return {
        "capacity_type": "spot" if group["spot"].boolean() else None,
        "repair": _repair(group["nodeRepairConfig"]),
    }


def _repair(section: Field) -> Settings | bool | None:
    if not is_enabled(section):
        return None
    overrides = [
        {
            "condition": each["nodeMonitoringCondition"].text(),
            "reason": each["nodeUnhealthyReason"].text(),
            "wait_minutes": each["minRepairWaitTimeMins"].integer(),
            "action": each["repairAction"].choice(_REPAIRS),
        }
        for each in section["nodeRepairConfigOverrides"].items()
    ]
    settings = {
        "max_unhealthy": section["maxUnhealthyNodeThresholdCount"].integer(),
        "max_unhealthy_percentage": section["maxUnhealthyNodeThresholdPercentage"].integer(),
        "max_parallel": section["maxParallelNodesRepairedCount"].integer(),
        "max_parallel_percentage": section["maxParallelNodesRepairedPercentage"].integer(),
        "overrides": overrides,
    }
    return given(settings) or True


def self_managed(group: Field) -> Settings:
    refuse_all(
        group, dict.fromkeys(("spot", "instanceTypes"), "eksctl supports this key only in managedNodeGroups")
    )
    section = group["instancesDistribution"]
    mixed = given(
        {
            "on_demand_base": section["onDemandBaseCapacity"].integer() or None,
            "on_demand_percentage": section["onDemandPercentageAboveBaseCapacity"].integer(),
            "spot_allocation_strategy": section["spotAllocationStrategy"].text(),
            "spot_pools": section["spotInstancePools"].integer(),
            "spot_max_price": section["maxPrice"].text(),
            "capacity_rebalance": section["capacityRebalance"].boolean() or None,
        }
    )
    if mixed.get("on_demand_percentage", 100) < 100:
        mixed.setdefault("spot_allocation_strategy", "lowest-price")  # Auto Scaling's default
    metrics = []
    for collection in group["asgMetricsCollection"].items():
        only(collection["granularity"], "1Minute", "Auto Scaling supports only 1Minute")
        metrics += collection["metrics"].texts() or ["all"]
    return {
        "mixed": mixed,
        "target_groups": group["targetGroupARNs"].texts(),
        "load_balancers": group["classicLoadBalancerNames"].texts(),
        "metrics": metrics,
        "suspended_processes": group["asgSuspendProcesses"].texts(),
    }
