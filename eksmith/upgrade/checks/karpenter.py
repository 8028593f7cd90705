"""Whether Karpenter supports the next version, whoever installed it."""

import re
from collections.abc import Iterator
from functools import partial

from eksmith.doctor.check import CannotTellError, Check, Fault
from eksmith.doctor.controllers import Controller
from eksmith.doctor.facts import Facts
from eksmith.upgrade.checks.addons import image_tag
from eksmith.upgrade.goal import Goal
from eksmith.versions import Kind, components

_KARPENTER = Controller("Karpenter", "karpenter", "karpenter", is_addon=False)


def running_versions(facts: Facts) -> list[str]:
    """Empty without Karpenter."""
    if (deployment := _KARPENTER.deployment(facts)) is None:
        return []
    labels = deployment["metadata"].get("labels", {})
    chart = labels.get("helm.sh/chart", "").removeprefix("karpenter-")
    for each in (chart, labels.get("app.kubernetes.io/version", ""), image_tag(deployment)):
        if re.match(r"v?\d+\.\d+\.\d+", each):
            return [each.removeprefix("v")]
    fix = "Give its Deployment the label app.kubernetes.io/version."
    raise CannotTellError("neither Karpenter's image nor its labels name a version", fix)


def _judge(goal: Goal, facts: Facts, version: str) -> Iterator[Fault]:
    ours = [each for each in components(facts.built) if each.kind is Kind.KARPENTER] if facts.built else []
    is_ours = any(each.can_be_written for each in ours)
    for kubernetes in goal.remaining if ours else [goal.next]:
        fits = goal.versions.karpenter_suits(version, kubernetes)
        if fits.value is None:
            raise CannotTellError(fits.reason, "Update eksmith, or read Karpenter's compatibility table.")
        is_moved = is_ours and not (goal.is_next_in_file and kubernetes == goal.next)
        if not fits.value and not is_moved:
            fix = (ours[0].why_not_writable or goal.revert_version_fix) if ours else None
            yield Fault(
                f"Karpenter {version} doesn't support Kubernetes {kubernetes}.",
                [fits.reason],
                fix
                or "Before you upgrade the control plane, upgrade Karpenter's CRDs and then its Helm chart.",
            )
            return


def checks(goal: Goal) -> list[Check]:
    claim = f"Karpenter supports {goal.next}, or a step upgrades it first"
    return [Check("karpenter-version", claim, running_versions, partial(_judge, goal))]
