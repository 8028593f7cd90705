"""PodDisruptionBudgets that would stop a node from draining."""

from collections.abc import Iterator

from eksmith.doctor.check import CannotTellError, Check, Fault
from eksmith.doctor.facts import Facts
from eksmith.upgrade.goal import Goal


def _judge(facts: Facts, _: str) -> Iterator[Fault]:
    uncounted = []
    for budget in facts.read.resources("/apis/policy/v1/poddisruptionbudgets"):
        metadata, status = budget["metadata"], budget.get("status", {})
        name = f"{metadata['namespace']}/{metadata['name']}"
        if status.get("observedGeneration", 0) < metadata.get("generation", 1):
            uncounted.append(name)
            continue
        healthy, expected = status["currentHealthy"], status["expectedPods"]
        allows_every_eviction = (
            not healthy and budget["spec"].get("unhealthyPodEvictionPolicy") == "AlwaysAllow"
        )
        if (expected or healthy) and not status["disruptionsAllowed"] and not allows_every_eviction:
            yield Fault(
                "Nodes can't be drained: a PodDisruptionBudget allows no eviction.",
                [f"{name} needs {status['desiredHealthy']} healthy pods, and has {healthy} of {expected}"],
                "Fix the pods that aren't ready, add a replica, or loosen the budget with:"
                f" `kubectl edit pdb {metadata['name']} --namespace {metadata['namespace']}`.",
            )
    if uncounted:
        reason = f"Kubernetes has not yet counted the pods of {', '.join(uncounted)}"
        raise CannotTellError(reason, "Run this again in a minute.")


def checks(_: Goal) -> list[Check]:
    claim = "each PodDisruptionBudget allows an eviction"
    return [Check("disruption-budgets", claim, lambda facts: [facts.name], _judge)]
