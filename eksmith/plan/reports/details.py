"""The lines that describe one stack's changes. Sensitive values never get into them."""

import difflib
import json
from collections.abc import Iterator, Sequence
from typing import Any

from eksmith.plan.model import UNKNOWN, Plan, Resource, Risk, StackPlan
from eksmith.plan.risks.user_data import decoded

_SIGNS = {"add": "+", "change": "~", "replace": "!", "destroy": "-"}
# Helm's metadata repeats the values without their sensitivity.
_NOISE = ("metadata", "tags_all")
_LONGEST_VALUE = 160
_MOST_DIFF_LINES = 30


def stack_lines(stack: StackPlan) -> list[str]:
    lines = []
    for resource in stack.changed:
        forced = f" (replaced for {', '.join(resource.replaced_for)})" if resource.replaced_for else ""
        lines.append(f"{_SIGNS[resource.action]} {resource.address}{forced}")
        if resource.action in ("change", "replace"):
            lines += (f"      {line}" for line in _attribute_lines(resource))
    if stack.outputs_before and not stack.error:
        names = {**stack.outputs_before, **stack.outputs_after}
        lines += (
            f"~ output {name}"
            for name in names
            if stack.outputs_before.get(name) != stack.outputs_after.get(name)
        )
    return lines


def _attribute_lines(resource: Resource) -> Iterator[str]:
    for key in sorted({*resource.before, *resource.after}):
        if key not in _NOISE:
            old, new = resource.before.get(key), resource.after.get(key)
            if key == "user_data" and new is not UNKNOWN:
                old, new = decoded(old), decoded(new)
            yield from _differences(key, old, new, [_within(mask, key) for mask in resource.sensitive])


def _within(mask: Any, step: str | int) -> Any:
    if isinstance(mask, list):
        return mask[step] if isinstance(step, int) and step < len(mask) else False
    return mask.get(step, False) if isinstance(mask, dict) else mask


def _marks_any(mask: Any) -> bool:
    parts = mask.values() if isinstance(mask, dict) else mask if isinstance(mask, list) else None
    return mask is True if parts is None else any(map(_marks_any, parts))


def _differences(path: str, old: Any, new: Any, masks: Sequence[Any]) -> Iterator[str]:
    if (old or None) == (new or None):
        return
    if isinstance(old, dict) and isinstance(new, dict) and True not in masks:
        for key in sorted({*old, *new}):
            yield from _differences(
                f"{path}.{key}", old.get(key), new.get(key), [_within(m, key) for m in masks]
            )
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new) and True not in masks:
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from _differences(f"{path}[{index}]", pair[0], pair[1], [_within(m, index) for m in masks])
    elif _marks_any(list(masks)):
        yield f"{path}: (not shown)"
    elif isinstance(old, str) and isinstance(new, str) and "\n" in old + new:
        yield f"{path}:"
        # A manifest holds its user data as one line, with escapes for the line breaks.
        sides = (text.replace("\\n", "\n").splitlines() for text in (old, new))
        edits = [
            line
            for line in difflib.unified_diff(next(sides), next(sides), n=0, lineterm="")
            if line[0] != "@"
        ][2:]
        yield from (f"  {_short(line)}" for line in edits[:_MOST_DIFF_LINES])
        if len(edits) > _MOST_DIFF_LINES:
            yield f"  and {len(edits) - _MOST_DIFF_LINES} more lines"
    else:
        yield f"{path}: {_shown(old)} -> {_shown(new)}"


def _shown(value: Any) -> str:
    return repr(value) if value is UNKNOWN else _short(json.dumps(value, default=repr, ensure_ascii=False))


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."


def by_cause(risks: Sequence[Risk]) -> list[tuple[str, str]]:
    """Each cause once, with all that follows from it: the kinds, and the sentence."""
    groups: dict[str, list[Risk]] = {}
    for risk in risks:
        groups.setdefault(risk.cause or risk.effect, []).append(risk)
    return [
        (
            ", ".join(dict.fromkeys(risk.kind for risk in group)),
            "; ".join(
                dict.fromkeys(
                    [group[0].reason, *(r.effect for r in group[1:] if r.effect != group[0].effect)]
                )
            ),
        )
        for group in groups.values()
    ]


def caveats(plan: Plan) -> list[str]:
    notes = [f"{stack.name}: {warning}" for stack in plan.stacks for warning in stack.warnings]
    if plan.offline:
        notes.append("This compares two configurations, and knows nothing of what is deployed.")
    if resting := [stack.name for stack in plan.stacks if stack.placeholders_from]:
        notes.append(f"Planned on placeholders, for outputs that don't exist yet: {', '.join(resting)}.")
    return notes
