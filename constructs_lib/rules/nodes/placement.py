"""Placement groups and capacity reservations."""

from collections.abc import Iterator

from constructs_lib.config.findings import Rule
from constructs_lib.config.karpenter import NodeClassConfig, NodePoolConfig
from constructs_lib.config.node_options import PlacementConfig
from constructs_lib.config.nodes import NodeGroupConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.requirements import CAPACITY_TYPE, requirements_of
from constructs_lib.rules.engine import Problem, checks
from constructs_lib.rules.values import placed

_SPREAD_NODES_PER_ZONE = 7
_MOST_DEDICATED_PARTITIONS = 2
_KEY = "capacity_reservation"

PLACEMENT = Rule(
    code="placement-group",
    severity="error",
    summary="`placement` must name or create one placement group, and EC2 must be able to put the nodes in it.",
    later="EC2 would refuse to launch the nodes, or a key would be ignored",
)
RESERVATION = Rule(
    code="capacity-reservation",
    severity="error",
    summary=(
        "`capacity_reservation` must select a reservation, with keys that work together and that its node "
        "group or node class supports."
    ),
    later="EC2 would refuse to launch the nodes, or a key would be ignored",
)
RESERVATION_UNUSED = Rule(
    code="capacity-reservation-unmatched",
    severity="warning",
    summary=(
        "Nodes should have the zone and instance type of their capacity reservation, and a node pool with "
        "`reserved` capacity should have a reservation."
    ),
    later="nodes would fail to launch, or you would pay for both the unused reservation and other nodes",
)


def _zone_count(machine: NodeGroupConfig | NodeClassConfig, platform: PlatformConfig) -> int | None:
    """None for several subnets by id, whose zones only AWS knows."""
    if machine.zones:
        return len(set(machine.zones))
    if machine.chosen_subnets:
        return 1 if len(machine.chosen_subnets) == 1 else None
    existing = platform.network.existing
    return len(existing.public_subnets if existing and machine.is_public else platform.zones)


@checks(PLACEMENT)
def one_group(placement: PlacementConfig) -> Iterator[Problem]:
    if placement.group and placement.strategy:
        fix = "keep `group` for an existing placement group, or `strategy` to create one"
        yield Problem(("strategy",), "`group` and `strategy` can't both be set", fix)
    if placement.partitions and placement.strategy != "partition":
        yield Problem(
            ("partitions",),
            "`partitions` applies only to the partition strategy",
            "set strategy: partition, or remove partitions",
        )


@checks(PLACEMENT)
def class_tenancy(node_class: NodeClassConfig) -> Iterator[Problem]:
    if node_class.placement.tenancy != "default":
        fix = (
            "remove it, and give the node pool the requirement "
            "{key: karpenter.k8s.aws/instance-tenancy, values: dedicated}"
        )
        yield Problem(
            ("placement", "tenancy"),
            "a node class can't set tenancy, because Karpenter chooses it for each node pool",
            fix,
        )


@checks(PLACEMENT)
def burstable_or_dedicated(group: NodeGroupConfig) -> Iterator[Problem]:
    """Source: the EC2 user guide, "Placement strategies"."""
    placement = group.placement
    if placement.strategy == "spread" and placement.tenancy == "dedicated":
        message = "a spread placement group can't have Dedicated Instances"
        yield Problem(("placement", "tenancy"), message, "remove tenancy, or choose another strategy")
    if placement.tenancy == "dedicated" and (placement.partitions or 0) > _MOST_DEDICATED_PARTITIONS:
        message = (
            f"with Dedicated Instances, a placement group can have at most {_MOST_DEDICATED_PARTITIONS} "
            "partitions"
        )
        yield Problem(("placement", "partitions"), message, "lower partitions, or remove tenancy")
    for _, instance_type in placed(group.instance_types if placement.strategy == "cluster" else []):
        if instance_type.partition(".")[0] in ("t2", "t3", "t3a", "t4g"):
            message = (
                f"a cluster placement group can't have a burstable instance type, such as {instance_type}"
            )
            yield Problem(
                ("placement", "strategy"),
                message,
                "set instance_types to types that aren't burstable, such as c6i.large",
            )
            return


@checks(PLACEMENT)
def room_in_group(group: NodeGroupConfig, platform: PlatformConfig) -> Iterator[Problem]:
    strategy, at = group.placement.strategy, ("placement", "strategy")
    zones = _zone_count(group, platform) if strategy else None
    if zones and strategy == "cluster" and zones > 1:
        message = f"a cluster placement group must be in one zone, but these nodes use {zones} zones"
        yield Problem(at, message, "list a single zone in the node group's `zones`")
    if zones and strategy == "spread" and group.largest_size > zones * _SPREAD_NODES_PER_ZONE:
        message = (
            f"a spread placement group allows {_SPREAD_NODES_PER_ZONE} nodes in each zone, and this node "
            f"group can grow to {group.largest_size}"
        )
        yield Problem(
            at, message, f"lower max_size to {zones * _SPREAD_NODES_PER_ZONE}, or use strategy: partition"
        )


@checks(RESERVATION)
def group_reservation(group: NodeGroupConfig) -> Iterator[Problem]:
    if not (reservation := group.capacity_reservation):
        return
    for key in ("tags", "owner"):
        if getattr(reservation, key):
            yield Problem(
                (_KEY, key),
                f"`{key}` works only on a Karpenter node class",
                "use ids or resource_group instead",
            )
    is_targeted = bool(reservation.ids or reservation.resource_group)
    if not (is_targeted or reservation.preference or reservation.tags or reservation.capacity_block):
        yield Problem(
            (_KEY,),
            "capacity_reservation doesn't say which reservation to use",
            "add ids, resource_group or preference",
        )
    if len(set(reservation.ids)) + bool(reservation.resource_group) > 1:
        fix = "keep one id, or put the reservations in a resource group and give only resource_group"
        yield Problem((_KEY, "ids"), "a node group can use only one reservation or one resource group", fix)
    if is_targeted and reservation.preference in ("open", "none"):
        yield Problem(
            (_KEY, "preference"),
            f"preference: {reservation.preference} can't be combined with ids or resource_group",
            "remove one of the two",
        )
    if reservation.capacity_block and not (reservation.ids and len(group.instance_types) == 1):
        fix = "put the Capacity Block's id in ids, and list only its instance type in instance_types"
        yield Problem(
            (_KEY, "capacity_block"), "a Capacity Block needs one reservation id and one instance type", fix
        )
    if reservation.capacity_block and group.mixed:
        yield Problem(
            ("mixed",),
            "a node group in a Capacity Block can't mix in On-Demand or Spot Instances",
            "remove `mixed`",
        )
    elif group.capacity_type == "spot" and reservation.preference != "none":
        yield Problem(
            ("capacity_type",),
            "Spot Instances can't use a capacity reservation",
            "set capacity_type: on_demand, or remove capacity_reservation",
        )


@checks(RESERVATION)
def class_reservation(node_class: NodeClassConfig) -> Iterator[Problem]:
    if not (reservation := node_class.capacity_reservation):
        return
    for key in ("resource_group", "preference", "capacity_block"):
        if getattr(reservation, key):
            fix = "remove it: Karpenter uses the reservations that ids and tags select, including Capacity Blocks"
            yield Problem((_KEY, key), f"`{key}` works only on a node group", fix)
    if not (reservation.ids or reservation.tags):
        yield Problem((_KEY,), "capacity_reservation doesn't say which reservation to use", "add ids or tags")
    elif reservation.owner and not reservation.tags:
        yield Problem((_KEY, "owner"), "`owner` applies only to a search by tags", "remove owner")
    for key, value in reservation.tags.items():
        if not (key and value):
            yield Problem(
                (_KEY, "tags", key),
                "a tag's key or value is empty",
                "fill it in; to match any value, write '*'",
            )


@checks(RESERVATION_UNUSED)
def one_zone_and_type(group: NodeGroupConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if not (group.capacity_reservation and group.capacity_reservation.ids):
        return
    if (_zone_count(group, platform) or 1) > 1 or len(set(group.instance_types)) > 1:
        message = (
            "a capacity reservation is for one instance type in one zone, but this node group has several "
            "types or zones"
        )
        yield Problem((_KEY, "ids"), message, "set `zones` and `instance_types` to those of the reservation")


def _capacity_types(pool: NodePoolConfig) -> list[list[str]]:
    return [
        each.values for each in requirements_of(pool) if (each.key, each.operator) == (CAPACITY_TYPE, "In")
    ]


@checks(RESERVATION_UNUSED)
def pools_and_classes(platform: PlatformConfig) -> Iterator[Problem]:
    karpenter = platform.karpenter
    for name, node_class in karpenter.classes.items():
        pools = {key: pool for key, pool in karpenter.pools.items() if pool.node_class == name}
        if node_class.capacity_reservation:
            if pools and not any(all("reserved" in v for v in _capacity_types(p)) for p in pools.values()):
                at = ("karpenter", "node_classes", name, _KEY)
                fix = "add reserved to the capacity_types of one of its node pools"
                yield Problem(at, "no node pool of this node class has the capacity type reserved", fix)
            continue
        for key, pool in pools.items():
            if "reserved" in pool.capacity_types:
                message = (
                    f"the node class {name} has no capacity_reservation, and Karpenter uses only "
                    "reservations that it selects"
                )
                fix = f"add capacity_reservation to the node class {name}, or remove reserved"
                yield Problem(("karpenter", "node_pools", key, "capacity_types"), message, fix)
