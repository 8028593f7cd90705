"""What Terraform's resources bill for, before or after a plan."""

from collections.abc import Callable, Iterable, Iterator

from constructs_lib.config import Identity
from constructs_lib.facts.prices import PRICED_REGION
from eksmith.cost import not_priced
from eksmith.cost.billable import Billable, ControlPlane, Counted, Disk, Inventory, Place
from eksmith.cost.from_resources.helm import helm_release
from eksmith.cost.from_resources.instances import auto_scaling_group, instance, managed_group, volume_of
from eksmith.cost.from_resources.planned import KNOWN_AFTER_DEPLOY, Planned, Side, is_true, text_like
from eksmith.cost.resource_types import FREE, NOT_PRICED
from eksmith.plan.model import UNKNOWN, Plan, StackPlan, listed, value_at


def inventory_of(plan: Plan, side: Side) -> Inventory:
    inventory: Inventory = {}
    for stack in plan.stacks:
        found = inventory.setdefault(_place(stack, next(iter(inventory), None)), [])
        for resource in stack.resources:
            if resource.type not in FREE and getattr(resource, side) is not None:
                found += _billable(Planned(plan, resource, side))
    return inventory


def _place(stack: StackPlan, otherwise: Place | None) -> Place:
    def setting(path: str) -> str | None:
        value = value_at(stack.document, f"provider.aws.{path}")
        return value if isinstance(value, str) and "${" not in value else None

    if region := setting("region"):
        return Place(
            region, Identity(profile=setting("profile"), assume_role=setting("assume_role.role_arn"))
        )
    return otherwise or Place(PRICED_REGION, Identity())


def _billable(planned: Planned) -> list[Billable]:
    type = planned.resource.type
    # Terraform's own plan has an entry for each instance. Only synthesized JSON has `count` and `for_each`.
    count = 1 if planned["count"] is None else planned["count"]
    if isinstance(repeated := planned["for_each"], dict | list):
        count = len(repeated)
    elif repeated is not None:
        count = UNKNOWN
    if count == 0:
        return []
    if type in NOT_PRICED:
        return [NOT_PRICED[type]]
    if type not in READERS:
        return [planned.not_priced("eksmith has no price for this type of resource")]
    billable = list(READERS[type](planned))
    if isinstance(count, int):
        return billable * count
    return [planned.not_priced(KNOWN_AFTER_DEPLOY)] if billable else []


def _cluster(planned: Planned) -> Iterator[Billable]:
    version = text_like(planned["version"], r"1\.\d+")
    yield ControlPlane(planned.stack, version, planned["upgrade_policy.support_type"] != "STANDARD")
    if is_true(planned["compute_config.enabled"]):
        yield not_priced.AUTO_MODE
    if str(planned["control_plane_scaling_config.tier"]).startswith("tier-"):
        yield not_priced.SCALING_TIER


def _endpoint(planned: Planned) -> Iterator[Billable]:
    if planned["vpc_endpoint_type"] in (None, "Gateway"):
        return
    zones = len(listed(planned["subnet_ids"]))
    prefix, is_ours, _ = planned.resource.logical_id.partition("_endpoint_")
    if not zones and is_ours:
        # A deploy looks up which zones offer the service. Until then, count every zone that has a private subnet.
        subnets = planned.others("aws_subnet", planned.stack)
        zones = sum(each.resource.logical_id.startswith(f"{prefix}_private_") for each in subnets)
    if zones and planned["vpc_endpoint_type"] == "Interface":
        yield Counted(planned.stack, "endpoint_hour", zones)
    else:
        yield planned.not_priced("eksmith prices only interface endpoints whose subnets are known")


def _parameter(planned: Planned) -> Iterator[Billable]:
    if planned["tier"] in ("Advanced", "Intelligent-Tiering"):
        yield planned.not_priced("it may be an advanced parameter, which has a monthly charge")


READERS: dict[str, Callable[[Planned], Iterable[Billable]]] = {
    "aws_autoscaling_group": auto_scaling_group,
    "aws_ebs_volume": lambda planned: [
        Disk(planned.stack, planned.resource.address, volume_of(planned.attributes, "type", "size"))
    ],
    "aws_eip": lambda planned: [Counted(planned.stack, "public_address_hour")],
    "aws_eks_addon": lambda planned: not_priced.of_addon(
        text_like(planned["addon_name"], r"[\w-]+") or planned.resource.address
    ),
    "aws_eks_cluster": _cluster,
    "aws_eks_node_group": managed_group,
    "aws_instance": instance,
    "aws_kms_key": lambda planned: [Counted(planned.stack, "kms_key_month")],
    "aws_nat_gateway": lambda planned: [Counted(planned.stack, "nat_gateway_hour")],
    "aws_ssm_parameter": _parameter,
    "aws_vpc_endpoint": _endpoint,
    "helm_release": helm_release,
}
