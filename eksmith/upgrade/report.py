"""An assessment as text or JSON."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from eksmith.doctor.report import result_lines
from eksmith.terminal import printable
from eksmith.upgrade.steps import Change
from eksmith.upgrade.verdict import Assessment, Verdict

_DEPLOY = "`cdktf deploy '*'`"


def as_json(found: Assessment, diff: str | None) -> dict[str, Any]:
    return {
        "cluster": found.cluster,
        "current_version": found.goal.current,
        "target_version": found.goal.target,
        "verdict": found.verdict,
        "results": [asdict(each) for each in found.results],
        "not_deployed": found.undeployed,
        "steps": [
            asdict(step) | {"changes": [{"key": c.key, "from": c.old, "to": c.new} for c in step.changes]}
            for step in found.steps
        ],
        "written": diff is not None,
        "diff": diff or "",
    }


def text_lines(found: Assessment, diff: str | None, *, asked_to_write: bool) -> Iterator[str]:
    if found.results:
        yield from [*result_lines(found.results), ""]
    yield from map(printable, _step_lines(found))
    if diff is not None:
        yield from [*map(printable, diff.splitlines()), ""]
        yield f"Step 1 is now in the file. Review it with `eksmith plan`, run {_DEPLOY}, and then run this again."
    else:
        yield _conclusion(found) + (" Nothing was written." if asked_to_write else "")


def _step_lines(found: Assessment) -> Iterator[str]:
    if found.undeployed:
        yield "Not deployed yet:"
        yield from [*(f"  {line}" for line in found.undeployed), ""]
    for number, step in enumerate(found.steps, 1):
        rolls = "This replaces nodes." if step.rolls_nodes else "This replaces no nodes."
        yield f"Step {number}: {step.summary} {rolls}"
        yield from [*(f"  {line}" for line in [*map(_change_line, step.changes), *step.notes]), ""]


def _change_line(change: Change) -> str:
    return f"{change.key}: {change.old or '(not set)'} -> {change.new or '(not set)'}"


def _conclusion(found: Assessment) -> str:
    goal, has_edits = found.goal, any(step.changes for step in found.steps)
    return {
        Verdict.DONE: f"{found.cluster} already runs Kubernetes {goal.target}.",
        Verdict.READY: f"Nothing blocks the upgrade from {goal.current}."
        + (f" Make step 1's edits with `eksmith upgrade {goal.target} --write`." if has_edits else ""),
        Verdict.NOT_DEPLOYED: f"The file isn't fully deployed yet. Run {_DEPLOY}, and then run this again.",
        Verdict.BLOCKED: "The upgrade is blocked. Fix each problem above, and run this again.",
        Verdict.UNKNOWN: "eksmith can't tell whether the upgrade is safe. Fix each check above that is unknown."
        + (
            " If you have checked those yourself, use --write --allow-unknown."
            if has_edits and found.knows_next_step
            else ""
        ),
    }[found.verdict]
