"""Add-ons that don't support the next Kubernetes version, and kube-proxy's version skew."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from constructs_lib.facts.versions import minor, numbers
from eksmith.doctor.check import CannotTellError, Check, Fault
from eksmith.doctor.facts import Facts
from eksmith.doctor.fixes import aws_command
from eksmith.upgrade.goal import MAX_SKEW, Goal
from eksmith.versions import Component, Kind, components

_PROXY = "kube-proxy"
_PROXY_PODS = f"/apis/apps/v1/namespaces/kube-system/daemonsets/{_PROXY}"
_ASK_AGAIN = "Check that your role allows eks:DescribeAddonVersions, and run this again."


def _configured(facts: Facts) -> dict[str, Component]:
    parts = components(facts.built) if facts.built else []
    return {each.name: each for each in parts if each.kind is Kind.ADDON}


def is_moved(goal: Goal, facts: Facts, name: str) -> bool:
    """Whether the deploy that upgrades the control plane updates this add-on too."""
    if (addon := _configured(facts).get(name)) is None:
        return False
    if not goal.is_next_in_file:
        return True
    return bool(addon.version and goal.versions.addon_suits(name, addon.version, goal.next).value)


def installed_addons(facts: Facts) -> list[str]:
    return facts.read.every("eks", "list_addons", "addons", clusterName=facts.name)


def image_tag(workload: Any) -> str:
    """The tag of its first container's image."""
    image: str = workload["spec"]["template"]["spec"]["containers"][0]["image"]
    return image.partition("@")[0].rpartition("/")[2].partition(":")[2]


def _update_fix(goal: Goal, facts: Facts, name: str) -> str:
    newest = goal.versions.newest_addon(name, goal.current).value
    if not (newest and goal.versions.addon_suits(name, newest, goal.next).value):
        options = {"addon_name": name, "kubernetes_version": goal.next}
        return f"Choose a version of {name} from: {aws_command(facts, 'eks describe-addon-versions', **options)}."
    if addon := _configured(facts).get(name):
        return f"Set {addon.key} to {newest}, and deploy."
    options = {"cluster_name": facts.name, "addon_name": name, "addon_version": newest}
    return f"Update it first with: {aws_command(facts, 'eks update-addon', **options, resolve_conflicts='PRESERVE')}."


def _judge_addon(goal: Goal, facts: Facts, name: str) -> Iterator[Fault]:
    if (addon := facts.addon(name)) is None:
        return
    fits = goal.versions.addon_suits(name, addon["addonVersion"], goal.next)
    if fits.value is None:
        raise CannotTellError(fits.reason, _ASK_AGAIN)
    if lacking := [each for each in goal.remaining if not goal.versions.newest_addon(name, each).value]:
        yield Fault(
            f"EKS has no version of the add-on {name} for Kubernetes {lacking[0]}.",
            [goal.versions.newest_addon(name, lacking[0]).reason],
            "Wait for its publisher to release one, or remove the add-on.",
        )
    elif not fits.value and not is_moved(goal, facts, name):
        yield Fault(
            f"The add-on {name} is too old for Kubernetes {goal.next}.",
            [fits.reason],
            _update_fix(goal, facts, name),
        )


def _proxies(facts: Facts) -> list[str]:
    """Auto Mode and some CNIs have none."""
    return [_PROXY] if facts.addon(_PROXY) or facts.read.resource(_PROXY_PODS) else []


def _judge_proxy(goal: Goal, facts: Facts, name: str) -> Iterator[Fault]:
    addon = facts.addon(name)
    version = addon["addonVersion"] if addon else image_tag(facts.read.resource(_PROXY_PODS))
    if len(parts := numbers(version)) < 2:
        raise CannotTellError(f"{name}'s image has no version in its tag", "Compare its version by hand.")
    if minor(goal.next) - parts[1] > MAX_SKEW:
        by_hand = f"Update the image of the DaemonSet kube-system/{name} to version {goal.current}."
        yield Fault(
            f"{name} would be more than {MAX_SKEW} minor versions behind {goal.next}.",
            [f"{name} is {version}"],
            _update_fix(goal, facts, name) if addon else by_hand,
        )


def checks(goal: Goal) -> list[Check]:
    return [
        Check(
            "addon-versions",
            f"each add-on supports {goal.next}, or a step updates it",
            installed_addons,
            partial(_judge_addon, goal),
        ),
        Check(
            "kube-proxy-skew",
            f"the cluster's kube-proxy is new enough for {goal.next}",
            _proxies,
            partial(_judge_proxy, goal),
        ),
    ]
