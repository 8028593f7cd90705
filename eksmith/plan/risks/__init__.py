"""What in a plan deserves a second look, one topic a module."""

from eksmith.plan.model import Plan, Risk
from eksmith.plan.risk_kind import RiskKind
from eksmith.plan.risks import access, cluster, exposure, karpenter, network, node_groups, stored_data

_TOPICS = (cluster, network, stored_data, access, exposure, node_groups, karpenter)


def risks_of(plan: Plan) -> list[Risk]:
    refusals = [
        Risk(kind=RiskKind.WILL_FAIL, stack=stack.name, address=address, cause="", effect=message)
        for stack in plan.stacks
        for address, message in stack.refusals
    ]
    found = [*refusals, *(risk for topic in _TOPICS for risk in topic.risks(plan))]
    return sorted(dict.fromkeys(found), key=lambda risk: list(RiskKind).index(risk.kind))
