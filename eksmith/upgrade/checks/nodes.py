"""Kubelets that are too far behind the control plane, and operating systems that get no more AMIs."""

from collections.abc import Iterator
from functools import partial

from constructs_lib.facts.versions import minor
from constructs_lib.node_os import LINUX_SYSTEMS, os_of_image
from eksmith.doctor.check import Check, Fault
from eksmith.doctor.facts import Facts
from eksmith.doctor.fixes import aws_command, redeploy
from eksmith.upgrade.goal import MAX_SKEW, Goal
from eksmith.upgrade.kubelets import kubelets

_GROUPS, _NODES, _CLASSES = "managed node groups", "nodes", "node classes"


def _behind(goal: Goal, facts: Facts, group: str, evidence: str, *, is_custom: bool) -> Iterator[Fault]:
    """EKS's user guide says that managed and Fargate nodes must match the control plane before an upgrade."""
    name = facts.configured_group(group) if facts.built else None
    if facts.built and name:
        written = facts.built.node_groups[name]
        if goal.is_next_in_file:
            fix = goal.revert_version_fix
        elif written.has_custom_ami:
            fix = f"Give node_groups.{name} an AMI for {goal.current}, and deploy."
        elif minor(written.version or facts.built.cluster.version) < minor(goal.current):
            return  # A step upgrades it first.
        else:
            fix = f"Run {redeploy(facts, 'nodes')}, and wait for the nodes to be replaced."
    elif is_custom:
        fix = f"Update {group} to a version of its launch template that has an AMI for {goal.current}."
    else:
        options = {"cluster_name": facts.name, "nodegroup_name": group}
        fix = f"Update it first with: {aws_command(facts, 'eks update-nodegroup-version', **options)}."
    yield Fault(
        f"A managed node group is behind the control plane, which runs {goal.current}.", [evidence], fix
    )


def _judge_skew(goal: Goal, facts: Facts, source: str) -> Iterator[Fault]:
    custom = {each["nodegroupName"] for each in facts.node_groups if each.get("amiType") == "CUSTOM"}
    if source == _GROUPS:
        # EKS doesn't know the version in a custom AMI, so only its kubelets can say.
        for group in facts.node_groups:
            name = group["nodegroupName"]
            if name not in custom and minor(group["version"]) < minor(goal.current):
                yield from _behind(goal, facts, name, f"{name} is at {group['version']}", is_custom=False)
        return
    for each in kubelets(facts):
        if each.minor >= minor(goal.current):
            continue
        evidence = f"{each} runs 1.{each.minor}"
        if group := each.managed_group:
            yield from _behind(goal, facts, group, evidence, is_custom=group in custom)
        elif each.is_fargate:
            fix = "Restart the pods on those nodes, for example with `kubectl rollout restart`. New pods get new nodes."
            yield Fault(
                f"Fargate nodes are behind the control plane, which runs {goal.current}.", [evidence], fix
            )
        elif minor(goal.next) - each.minor > MAX_SKEW:
            summary = f"Kubelets would be more than {MAX_SKEW} minor versions behind {goal.next}."
            yield Fault(summary, [evidence], f"Replace those nodes with ones from an AMI for {goal.current}.")


def _images(facts: Facts, source: str) -> Iterator[tuple[str, str]]:
    """Each thing that runs or launches nodes, with words that name its operating system."""
    if source == _GROUPS:
        for group in facts.node_groups:
            yield f"the node group {group['nodegroupName']}", group.get("amiType", "").replace("_", " ")
    elif source == _NODES:
        yield from ((f"the node {each}", each.os_image) for each in kubelets(facts) if not each.is_fargate)
    else:
        for name, node_class in facts.node_classes.items():
            spec = node_class.get("spec", {})
            aliases = [term.get("alias", "") for term in spec.get("amiSelectorTerms", [])]
            yield f"the node class {name}", " ".join([spec.get("amiFamily", ""), *aliases])


def _judge_os(goal: Goal, facts: Facts, source: str) -> Iterator[Fault]:
    others = " or ".join(each.name for each in LINUX_SYSTEMS if not each.amis.last_kubernetes)
    for what, words in _images(facts, source):
        system = os_of_image(words)
        if system and (last := system.amis.last_kubernetes) and minor(goal.target) > minor(last):
            yield Fault(
                f"{system.title} has no AMIs after Kubernetes {last}.",
                [f"{what} uses it"],
                f"Set `os` to {others}, and deploy."
                if facts.built
                else f"Move those nodes to {others} first.",
            )


def checks(goal: Goal) -> list[Check]:
    return [
        Check(
            "kubelet-skew",
            f"each kubelet is new enough for {goal.next}, or a step updates it first",
            lambda _: [_GROUPS, _NODES],
            partial(_judge_skew, goal),
        ),
        Check(
            "operating-system",
            f"each node's operating system has AMIs for {goal.target}",
            lambda _: [_GROUPS, _NODES, _CLASSES],
            partial(_judge_os, goal),
        ),
    ]
