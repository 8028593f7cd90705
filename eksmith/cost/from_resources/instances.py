"""What EC2 instances, node groups and their disks bill for."""

from collections.abc import Iterator
from typing import Any

from constructs_lib.names import RELAY_TAG
from eksmith.cost.billable import (
    RELAY,
    RELAY_DISK,
    Billable,
    Group,
    Machine,
    NotPriced,
    Volume,
    special_pricing,
)
from eksmith.cost.from_resources.planned import KNOWN_AFTER_DEPLOY, Planned, is_true, text_like, whole_number
from eksmith.plan.model import blocks_at, listed, value_at
from eksmith.plan.values.documents import decoded


def volume_of(block: Any, type_key: str = "volume_type", size_key: str = "volume_size") -> Volume:
    type = value_at(block, type_key)
    return Volume(
        text_like(type or "gp2", r"gp\d|io\d|st1|sc1|standard") or "unknown",
        whole_number(value_at(block, size_key)) or None,
        whole_number(value_at(block, "iops")) or None,
        whole_number(value_at(block, "throughput")) or None,
    )


def instance(planned: Planned) -> Iterator[Billable]:
    is_relay = isinstance(planned["tags"], dict) and RELAY_TAG in planned["tags"]
    root = volume_of(planned["root_block_device"])
    volumes = (
        RELAY_DISK if is_relay and not root.gib else root,
        *map(volume_of, blocks_at(planned.attributes, "ebs_block_device")),
    )
    if not is_relay:
        why = "it may have a licence fee, and the instance is priced as Linux"
        yield NotPriced(f"The AMI of {planned.resource.address}", why)
    yield Group(
        stack=planned.stack,
        name=RELAY if is_relay else planned.resource.address,
        instance_types=_instance_types([planned["instance_type"]]),
        machine=Machine(
            volumes,
            is_public=is_true(planned["associate_public_ip_address"]),
            has_detailed_monitoring=is_true(planned["monitoring"]),
        ),
        on_demand_percentage=0 if planned["instance_market_options.market_type"] == "spot" else 100,
        special_pricing=special_pricing(
            planned["instance_market_options.market_type"] == "capacity-block", planned["tenancy"]
        ),
    )


def managed_group(planned: Planned) -> Iterator[Billable]:
    yield _group(
        planned,
        template_id=planned["launch_template.id"],
        types=listed(planned["instance_types"]),
        sizes=[planned[f"scaling_config.{key}_size"] for key in ("desired", "min", "max")],
        on_demand=(0, 0 if planned["capacity_type"] == "SPOT" else 100),
        subnets="subnet_ids",
    )


def auto_scaling_group(planned: Planned) -> Iterator[Billable]:
    mixed = planned["mixed_instances_policy.launch_template"]
    shares = planned["mixed_instances_policy.instances_distribution"]
    percentage = whole_number(value_at(shares, "on_demand_percentage_above_base_capacity"))
    yield _group(
        planned,
        template_id=planned["launch_template.id"]
        or value_at(mixed, "launch_template_specification.launch_template_id"),
        types=[value_at(each, "instance_type") for each in blocks_at(mixed, "override")],
        sizes=[planned[key] for key in ("desired_capacity", "min_size", "max_size")],
        on_demand=(
            whole_number(value_at(shares, "on_demand_base_capacity")) or 0,
            100 if percentage is None else percentage,
        ),
        subnets="vpc_zone_identifier",
    )


def _group(
    planned: Planned,
    *,
    template_id: Any,
    types: list[Any],
    sizes: list[Any],
    on_demand: tuple[int, int],
    subnets: str,
) -> Billable:
    size, least, most = map(whole_number, sizes)
    if least is None or most is None:
        return planned.not_priced(KNOWN_AFTER_DEPLOY)
    template = _launch_template(planned, template_id)
    disks = [value_at(each, "ebs") for each in blocks_at(template, "block_device_mappings")]
    has_address = is_true(value_at(template, "network_interfaces.associate_public_ip_address"))
    user_data = str(decoded(value_at(template, "user_data")))
    return Group(
        stack=planned.stack,
        name=_group_name(planned),
        instance_types=_instance_types(types or [value_at(template, "instance_type")]),
        machine=Machine(
            tuple(map(volume_of, list(filter(None, disks)) or [None])),
            is_public=has_address or _is_in_public_subnets(planned, subnets),
            is_windows=str(planned["ami_type"]).startswith("WINDOWS") or "<powershell>" in user_data.lower(),
            has_detailed_monitoring=is_true(value_at(template, "monitoring.enabled")),
        ),
        size=least if size is None else size,
        min_size=least,
        max_size=most,
        on_demand_base=on_demand[0],
        on_demand_percentage=on_demand[1],
        special_pricing=special_pricing(
            value_at(template, "instance_market_options.market_type") == "capacity-block",
            value_at(template, "placement.tenancy"),
        ),
    )


def _group_name(planned: Planned) -> str:
    """One of several from `count` or `for_each` keeps its address, which tells them apart."""
    id, address = planned.resource.logical_id, planned.resource.address
    return f"Node group {id.removeprefix('group_')}" if address.endswith(f".{id}") else address


def _launch_template(group: Planned, template_id: Any) -> Any:
    """Its attributes, or None. A new template has no id yet, so eksmith's own are also found by their address."""
    for each in group.others("aws_launch_template", group.stack):
        has_id = isinstance(template_id, str) and each["id"] == template_id
        if has_id or each.resource.logical_id == f"{group.resource.logical_id}_template":
            return each.attributes
    return None


def _is_in_public_subnets(planned: Planned, key: str) -> bool:
    resource = planned.resource
    if planned.side == "after" or not resource.differs(key):
        # Before a deploy a subnet has no id, but the block names the output that will have it.
        blocks = planned.plan.stack(planned.stack).document.get("resource", {}).get(resource.type, {})
        if "outputs.public_subnet_ids" in str(blocks.get(resource.logical_id, {}).get(key)):
            return True
    public = [each["id"] for each in planned.others("aws_subnet") if is_true(each["map_public_ip_on_launch"])]
    return any(isinstance(each, str) and each in public for each in listed(planned[key]))


def _instance_types(values: list[Any]) -> tuple[str, ...]:
    names = [text_like(each, r"[a-z][\w-]*\.[\w-]+") for each in values]
    return () if None in names else tuple(filter(None, names))
