"""Joins the checks and the steps into one answer."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path

from constructs_lib.facts.versions import minor
from constructs_lib.reader.file import read_file
from eksmith.aws.cluster_api import describe_cluster
from eksmith.aws.target import Target
from eksmith.doctor.check import Check, Fault
from eksmith.doctor.facts import Facts
from eksmith.doctor.results import Result, Status
from eksmith.doctor.run_checks import run_checks
from eksmith.errors import UserError
from eksmith.upgrade import deployed
from eksmith.upgrade.checks import disruption_budgets, upgrade_checks
from eksmith.upgrade.checks.addons import installed_addons
from eksmith.upgrade.goal import Goal
from eksmith.upgrade.steps import Planner, Step, steps_without_file
from eksmith.versions import Versions

_STEPS = "steps"


class Verdict(StrEnum):
    DONE = "done"
    READY = "ready"
    NOT_DEPLOYED = "not-deployed"
    BLOCKED = "blocked"
    UNKNOWN = "unknown"


@dataclass(kw_only=True)
class Assessment:
    cluster: str
    goal: Goal
    results: list[Result] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    undeployed: list[str] = field(default_factory=list)
    """What the file asks for, and the cluster doesn't have yet."""
    is_finishing: bool = False
    """The deploy that is due doesn't upgrade the control plane, so no problem with the next version blocks it."""

    @property
    def verdict(self) -> Verdict:
        statuses = {each.status for each in self.results}
        if self.undeployed and self.is_finishing:
            return Verdict.NOT_DEPLOYED
        if Status.PROBLEM in statuses:
            return Verdict.BLOCKED
        if Status.UNKNOWN in statuses:
            return Verdict.UNKNOWN
        if self.undeployed:
            return Verdict.NOT_DEPLOYED
        return Verdict.READY if self.steps else Verdict.DONE

    @property
    def knows_next_step(self) -> bool:
        """--allow-unknown doesn't override this, because a wrong guess could skip a deploy."""
        doubts = {each.code for each in self.results if each.status is Status.UNKNOWN}
        return not self.undeployed and doubts.isdisjoint((deployed.CODE, _STEPS))


def assess(target: Target, version: str, file: Path | None) -> Assessment:
    """`file` is the configuration that the cluster was built from, if there is one."""
    facts = Facts(target, None, datetime.now(UTC))
    current = describe_cluster(target.aws, target.name)["version"]
    is_next_in_file = bool(facts.built and minor(facts.built.cluster.version) > minor(current))
    goal = Goal(current, version, Versions(target.aws), is_next_in_file)
    _refuse_impossible(goal, facts)
    found = Assessment(cluster=target.name, goal=goal)
    if file and facts.built:
        found.is_finishing = facts.built.cluster.version == goal.current
        found.undeployed, found.results = deployed.compare(facts, facts.built)
        found.results += _plan(facts, file, found)
    else:
        found.steps = steps_without_file(goal)
    if goal.remaining:
        found.results += run_checks(facts, upgrade_checks(goal))
    elif found.steps:
        found.results += run_checks(facts, disruption_budgets.checks(goal))
    return found


def _refuse_impossible(goal: Goal, facts: Facts) -> None:
    if minor(goal.target) < minor(goal.current):
        raise UserError(
            f"{facts.name} already runs Kubernetes {goal.current}, which is newer than {goal.target}."
            ' To go back, see "Roll back an upgrade" in docs/upgrade.md.'
        )
    offered = goal.versions.kubernetes_versions().value or []
    if offered and minor(goal.target) > minor(offered[-1]):
        raise UserError(f"EKS doesn't offer Kubernetes {goal.target}. The newest is {offered[-1]}.")
    furthest = min(minor(goal.next), minor(goal.target))
    if facts.built and minor(written := facts.built.cluster.version) > furthest:
        why = (
            "EKS upgrades one minor version at a time"
            if minor(written) > minor(goal.next)
            else f"The file is already past {goal.target}"
        )
        raise UserError(
            f"cluster.version is {written}, and {facts.name} runs {goal.current}. {why}."
            f' Set cluster.version to "{goal.current}", and run this again.'
        )


def _plan(facts: Facts, file: Path, found: Assessment) -> list[Result]:
    """This runs as a check, so that a version which can't be read is reported like any other unknown."""

    def judge(facts: Facts, _: str) -> list[Fault]:
        assert facts.built
        addons = filter(None, map(facts.addon, installed_addons(facts)))
        installed = {each["addonName"]: each["addonVersion"] for each in addons}
        planner = Planner(found.goal, facts.built, read_file(file).written, installed)
        found.steps = planner.steps
        planner.plan()
        summary = "One of the steps would give a file that `eksmith check` refuses."
        return [Fault(summary, [mistake], fix) for mistake, fix in planner.mistakes]

    return run_checks(facts, [Check(_STEPS, "each step leaves a valid file", lambda _: [str(file)], judge)])
