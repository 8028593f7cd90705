"""A plan for programs."""

import json
from collections.abc import Sequence

from eksmith.plan.model import Plan, Risk


def render(plan: Plan, risks: Sequence[Risk]) -> str:
    stacks = [
        {
            "name": stack.name,
            "status": stack.status,
            **{str(action): count for action, count in stack.counts.items()},
            "placeholders_from": stack.placeholders_from,
            "warnings": stack.warnings,
            "error": stack.error or None,
        }
        for stack in plan.stacks
    ]
    found = [{"kind": r.kind, "stack": r.stack, "address": r.address, "reason": r.reason} for r in risks]
    return json.dumps({"offline": plan.offline, "stacks": stacks, "risks": found}, indent=2)
