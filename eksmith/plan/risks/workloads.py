"""Add-ons and network paths that running pods rely on."""

from collections.abc import Iterator

from constructs_lib.catalog import addon_entry
from constructs_lib.config.findings import dotted
from eksmith.plan.model import Plan, Resource, Risk
from eksmith.plan.risk_kind import RiskKind
from eksmith.plan.risks.access import is_access_rule
from eksmith.plan.risks.wording import risk, rule_changed
from eksmith.plan.values.security_rules import SecurityRules


def risks(plan: Plan) -> Iterator[Risk]:
    yield from _addons(plan)
    yield from _paths(plan)


def _addons(plan: Plan) -> Iterator[Risk]:
    for addon in plan.of_type("aws_eks_addon"):
        name = addon.old("addon_name")
        # With `preserve`, its pods stay, and it is a plain removal.
        if addon.is_lost and not addon.old("preserve"):
            cause = _why_removed(addon) if addon.action == "destroy" else ""
            effect = f"EKS deletes the pods of {name}"
            if without_it := addon_entry(name).without_it:
                effect += f", and without them {without_it}"
            yield risk(RiskKind.OUTAGE, addon, cause, effect)


def _why_removed(addon: Resource) -> str:
    name = addon.old("addon_name")
    driver = addon_entry(name).driver
    if driver and not addon.logical_id.startswith("addon_"):
        return f"`{dotted(driver.path)}` is turned off"
    return f"`addons.{name}` is removed"


def _paths(plan: Plan) -> Iterator[Risk]:
    for rule in SecurityRules(plan).closed:
        if not is_access_rule(rule) or rule.traffic.first != rule.traffic.last:
            direction = "from" if rule.direction == "ingress" else "outbound to"
            effect = f"{rule.traffic} is no longer allowed {direction} {rule.peer}"
            yield risk(RiskKind.OUTAGE, rule.resource, rule_changed(rule.resource), effect)
    lost_vpcs = {vpc.old("id") for vpc in plan.of_type("aws_vpc") if vpc.is_lost}
    for resource in plan.of_type("aws_vpc_endpoint", "aws_vpc_peering_connection"):
        if not resource.is_lost or resource.old("vpc_id") in lost_vpcs:
            continue
        is_endpoint = resource.type == "aws_vpc_endpoint"
        cause = "the VPC's endpoints changed" if is_endpoint else "the VPC's peering changed"
        effect = f"connections through {resource.address} drop"
        yield risk(RiskKind.OUTAGE, resource, cause, effect)
