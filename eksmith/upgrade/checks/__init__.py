"""What must be true before the control plane is upgraded. Each module's `checks(goal)` returns doctor's `Check`s."""

from eksmith.doctor.check import Check
from eksmith.upgrade.checks import addons, control_plane, disruption_budgets, insights, karpenter, nodes
from eksmith.upgrade.goal import Goal

_TOPICS = (control_plane, insights, nodes, addons, karpenter, disruption_budgets)


def upgrade_checks(goal: Goal) -> list[Check]:
    return [check for topic in _TOPICS for check in topic.checks(goal)]
