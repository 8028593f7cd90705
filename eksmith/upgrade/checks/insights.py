"""EKS's upgrade insights, which are the only record of calls to deprecated APIs."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from constructs_lib.facts.versions import numbers
from eksmith.doctor.check import CannotTellError, Check, Fault
from eksmith.doctor.facts import Facts
from eksmith.doctor.fixes import aws_command
from eksmith.upgrade.checks.addons import is_moved
from eksmith.upgrade.goal import Goal


@dataclass(frozen=True)
class _Insight:
    id: str
    name: str
    status: str

    def __str__(self) -> str:
        return self.name


def _refresh(facts: Facts) -> str:
    command = aws_command(facts, "eks start-insights-refresh", cluster_name=facts.name)
    return f"EKS refreshes its insights once a day. Refresh them now with: {command}."


def _insights(goal: Goal, facts: Facts) -> Iterator[_Insight]:
    wanted = {"clusterName": facts.name, "filter": {"categories": ["UPGRADE_READINESS"]}}
    listed = facts.read.every("eks", "list_insights", "insights", **wanted)
    for each in listed:
        if numbers(each.get("kubernetesVersion", "")) <= numbers(goal.target):
            status = each.get("insightStatus", {}).get("status", "UNKNOWN")
            yield _Insight(each["id"], each.get("name", each["id"]), status)
    if not any(each.get("kubernetesVersion") == goal.next for each in listed):
        raise CannotTellError(f"EKS has no insights for {goal.next} yet", _refresh(facts))


def _judge(goal: Goal, facts: Facts, listed: _Insight) -> Iterator[Fault]:
    if listed.status == "PASSING":
        return
    insight = facts.read.one("eks", "describe_insight", clusterName=facts.name, id=listed.id)["insight"]
    failing = [
        each
        for each in insight.get("resources", [])
        if each.get("insightStatus", {}).get("status") != "PASSING"
    ]
    if failing and all(is_moved(goal, facts, _addon_of(each)) for each in failing):
        return  # A step updates these add-ons. The check `addon-versions` says whether it can.
    reason = insight.get("insightStatus", {}).get("reason", "")
    calls = list(_deprecated_calls(insight))
    fix = [insight.get("recommendation", ""), _refresh(facts)]
    if calls:
        fix.append("EKS keeps reporting a deprecated API for 30 days after the last call to it.")
    # EKS only warns when a later version removes the API. This upgrade goes through that version.
    if listed.status == "ERROR" or (listed.status == "WARNING" and calls):
        places = [each.get("kubernetesResourceUri") or each.get("arn", "") for each in failing]
        evidence = [line for line in (reason, *calls, *places) if line]
        yield Fault(
            f'EKS\'s upgrade insight "{listed}" found a problem.', evidence, "\n".join(filter(None, fix))
        )
    else:
        raise CannotTellError(f"{listed} is {listed.status}: {reason}", "\n".join(filter(None, fix)))


def _addon_of(resource: Any) -> str:
    """An add-on's ARN ends in addon/CLUSTER/NAME/ID."""
    parts = resource.get("arn", "").rpartition(":")[2].split("/")
    return parts[2] if parts[0] == "addon" and len(parts) > 2 else ""


def _deprecated_calls(insight: Any) -> Iterator[str]:
    for detail in insight.get("categorySpecificSummary", {}).get("deprecationDetails", []):
        successor = f"; use {detail['replacedWith']}" if detail.get("replacedWith") else ""
        for client in detail.get("clientStats", []):
            yield f"{client.get('userAgent', 'a client')} calls {detail.get('usage')}{successor}"


def checks(goal: Goal) -> list[Check]:
    return [
        Check(
            "insights",
            "EKS's upgrade insights find no blocker",
            partial(_insights, goal),
            partial(_judge, goal),
        )
    ]
