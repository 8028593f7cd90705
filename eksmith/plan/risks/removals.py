"""Every loss is reported: under the risk that it is part of, or else as a `removal`."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import replace

from eksmith.plan.model import Plan, Resource, Risk, leaves
from eksmith.plan.risk_kind import RiskKind
from eksmith.plan.risks.harmless import harmless_losses
from eksmith.plan.risks.wording import risk
from eksmith.plan.values.security_rules import GROUP_TYPES, RULE_TYPES

_NOT_ABOUT_A_LOSS = (RiskKind.WILL_FAIL, RiskKind.STATE_MISMATCH, RiskKind.EXPOSURE, RiskKind.DRIFT)
_PARTS = (
    *GROUP_TYPES,
    *RULE_TYPES,
    "aws_autoscaling_group_tag",
    "aws_cloudwatch_event_rule",
    "aws_cloudwatch_event_target",
    "aws_efs_mount_target",
    "aws_eip",
    "aws_eks_access_entry",
    "aws_eks_pod_identity_association",
    "aws_iam_instance_profile",
    "aws_iam_role",
    "aws_iam_role_policy",
    "aws_iam_role_policy_attachment",
    "aws_internet_gateway",
    "aws_kms_alias",
    "aws_launch_template",
    "aws_placement_group",
    "aws_route",
    "aws_route_table",
    "aws_route_table_association",
    "aws_subnet",
    "aws_vpc_endpoint",
)
"""Types that only serve another resource, and so have its kind of risk when they go with it."""


def with_removals(plan: Plan, risks: Sequence[Risk]) -> list[Risk]:
    """`risks` come gravest first. Losses that are built on one another end up with one cause."""
    harmless = harmless_losses(plan)
    lost = [each for each in plan.resources if each.is_lost and each not in harmless]
    links = _links(lost)
    # That a deleted cluster's add-on stops goes without saying.
    parts = {(part.stack, part.address) for each in risks for part in each.also}
    found = [
        each for each in risks if each.kind != RiskKind.OUTAGE or (each.stack, each.address) not in parts
    ]
    by_place = {(each.stack, each.address): each for each in lost}
    subjects = [by_place.get((each.stack, each.address)) for each in found]
    reported_in: dict[Resource, int] = {}
    for index, (each, subject) in enumerate(zip(found, subjects, strict=True)):
        if each.kind not in _NOT_ABOUT_A_LOSS:
            for resource in filter(None, (subject, *each.also)):
                reported_in.setdefault(resource, index)

    def add_parts(owners: Sequence[Resource]) -> None:
        waiting = deque(owners)
        while waiting:
            owner = waiting.popleft()
            for other in links.get(owner, ()):
                is_sibling = (other.stack, other.block) == (owner.stack, owner.block)
                if other not in reported_in and (other.type in _PARTS or is_sibling):
                    index = reported_in[other] = reported_in[owner]
                    found[index] = replace(found[index], also=(*found[index].also, other))
                    waiting.append(other)

    add_parts(list(reported_in))
    # A whole comes before its parts, and what was built first before what was built on it.
    for resource in sorted(lost, key=lambda each: (each.type in _PARTS, len(each.depends_on))):
        if resource not in reported_in:
            reported_in[resource] = len(found)
            found.append(_removal(resource))
            subjects.append(resource)
            add_parts([resource])
    return _with_shared_causes(found, subjects, links)


def _removal(resource: Resource) -> Risk:
    keys = ", ".join(f"`{key}`" for key in resource.replaced_for)
    verb = (
        "deleted"
        if resource.action == "destroy"
        else f"replaced because of a change to {keys}"
        if keys
        else "replaced"
    )
    return risk(RiskKind.REMOVAL, resource, "", f"{resource.address} in {resource.stack} is {verb}")


def _links(lost: Sequence[Resource]) -> dict[Resource, list[Resource]]:
    """Both ways, between each loss and those that it depends on, holds the id of, or shares a block with."""
    links: dict[Resource, dict[Resource, None]] = {each: {} for each in lost}
    by_block: dict[tuple[str, str], Resource] = {}
    by_id: dict[str, Resource] = {}
    for each in lost:
        by_block.setdefault((each.stack, each.block), each)
        by_id.update({id: each for key in ("id", "arn") if isinstance(id := each.old(key), str) and id})
    for each in lost:
        built_on = [by_block.get((each.stack, block)) for block in (each.block, *sorted(each.depends_on))]
        # Tags are left out, since a cluster's id is its name, and that is on everything.
        attributes = {key: value for key, value in (each.before or {}).items() if not key.startswith("tag")}
        built_on += [by_id.get(value) for value in leaves(attributes) if isinstance(value, str)]
        for other in filter(None, built_on):
            links[each][other] = links[other][each] = None
    return {each: list(others) for each, others in links.items()}


def _with_shared_causes(
    risks: Sequence[Risk], subjects: Sequence[Resource | None], links: Mapping[Resource, Sequence[Resource]]
) -> list[Risk]:
    """A risk that has no cause takes that of the nearest loss that has one, or joins the line of the first."""
    leader: dict[Resource, Risk] = {}

    def spread(pairs: Sequence[tuple[Risk, Resource]]) -> None:
        waiting = deque((each, subject) for each, subject in pairs)
        while waiting:
            each, resource = waiting.popleft()
            if resource not in leader:
                leader[resource] = each
                waiting.extend((each, other) for other in links[resource])

    pairs = [(each, subject) for each, subject in zip(risks, subjects, strict=True) if subject]
    spread([pair for pair in pairs if pair[0].cause])
    for pair in pairs:
        spread([pair])
    return [
        each
        if each.cause or subject is None or leader[subject] is each
        else replace(each, cause=leader[subject].cause, shares_line_with=leader[subject].effect)
        for each, subject in zip(risks, subjects, strict=True)
    ]
