"""The deploys that take a configuration to a version, and the edits for each.

A deploy upgrades the control plane, then the node groups, then Karpenter and its node classes. That is AWS's order
too, so one deploy covers one version. Only what must be ready before the control plane needs an extra deploy.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from constructs_lib.catalog import addon_entry
from constructs_lib.config import PlatformConfig
from constructs_lib.config.findings import KeyPath
from constructs_lib.config.values import overlay
from constructs_lib.facts.versions import minor
from constructs_lib.rules.engine import check
from eksmith.doctor.check import CannotTellError
from eksmith.upgrade.goal import MAX_SKEW, Goal, after
from eksmith.versions import Choice, Component, Kind, components, is_newer

_CLUSTER_VERSION = ("cluster", "version")
# They launch nodes for the pods of a draining node group, so they must keep working while the groups roll.
_READY_BEFORE = (Kind.KARPENTER, Kind.NODE_CLASS)
_NODES = (Kind.NODE_GROUP, Kind.NODE_CLASS, Kind.AUTO_MODE)
_MOVED = (Kind.ADDON, Kind.NODE_GROUP, *_READY_BEFORE)


@dataclass(frozen=True)
class Change:
    path: KeyPath
    old: str | None
    new: str | None
    """None removes the key."""

    @property
    def key(self) -> str:
        return ".".join(map(str, self.path))


@dataclass(frozen=True, kw_only=True)
class Step:
    summary: str
    version: str
    """The control plane's version once the step is deployed."""
    changes: list[Change] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    rolls_nodes: bool = True


def steps_without_file(goal: Goal) -> list[Step]:
    notes = [
        "Upgrade the control plane, then the nodes, then the add-ons, with the tool that built the cluster."
    ]
    return [Step(summary=f"Move to Kubernetes {each}.", version=each, notes=notes) for each in goal.remaining]


class Planner:
    """`written` is the file's keys. `installed` is the live version of each add-on."""

    def __init__(
        self, goal: Goal, config: PlatformConfig, written: dict[str, Any], installed: Mapping[str, str]
    ) -> None:
        self._goal, self._versions, self._installed = goal, goal.versions, installed
        self._config, self._written = config, written
        self.steps: list[Step] = []
        self.mistakes: list[tuple[str, str]] = []
        """The errors of the first step that `eksmith check` would refuse, each with its fix."""

    def plan(self) -> None:
        """Raises CannotTellError, and keeps the steps so far, when a version that it needs can't be read."""
        goal = self._goal
        if minor(self._version) < minor(goal.current):
            self._move(
                goal.current, f"Update the file to Kubernetes {goal.current}, which the cluster already runs."
            )
        while minor(self._version) < minor(goal.target):
            following = after(self._version)
            if changes := self._preparation(following):
                self._add(f"Prepare for Kubernetes {following}.", changes)
            self._move(following, f"Move to Kubernetes {following}.")
        if changes := [change for each in self._groups_behind() for change in self._unpin_kubernetes(each)]:
            self._add(f"Move the remaining node groups to Kubernetes {goal.target}.", changes)

    @property
    def _version(self) -> str:
        return self._config.cluster.version

    def _groups_behind(self) -> list[Component]:
        parts = components(self._config)
        return [each for each in parts if each.held_at and minor(each.held_at) < minor(self._version)]

    def _unpin_kubernetes(self, group: Component) -> Iterator[Change]:
        yield Change((*group.path[:-1], "version"), group.held_at, None)
        yield from self._to_newest(group, self._version)

    def _preparation(self, following: str) -> list[Change]:
        changes: list[Change] = []
        for group in self._groups_behind():
            is_managed = self._config.node_groups[group.name].type == "managed"
            if is_managed or minor(following) - minor(group.held_at or following) > MAX_SKEW:
                changes += self._unpin_kubernetes(group)
        for each in components(self._config):
            if each.kind in _READY_BEFORE and self._is_unsuited(each, each.version, following):
                changes += self._to_newest(each, self._version)
        return changes

    def _move(self, version: str, summary: str) -> None:
        changes, notes = [Change(_CLUSTER_VERSION, self._version, version)], []
        for each in components(self._config):
            if each.held_at:
                notes.append(
                    f"The node group {each.name} stays at {each.held_at}, because it has its own `version`."
                )
            elif each.choice is Choice.CUSTOM:
                notes.append(
                    f"Before you deploy, make sure that {each.key} selects an AMI for Kubernetes {version}."
                )
            elif each.kind in _MOVED and not self._may_stay_unpinned(each, version):
                changes += self._to_newest(each, version)
        if self._config.fargate_profiles:
            notes.append(
                "After the deploy, restart the pods on Fargate. They keep their old kubelet until then."
            )
        self._add(summary, changes, notes)

    def _may_stay_unpinned(self, part: Component, kubernetes: str) -> bool:
        """EKS never updates an add-on by itself, so one that falls behind needs a pin."""
        if part.kind is not Kind.ADDON or part.version or addon_entry(part.name).follows_kubernetes:
            return False
        return not self._is_unsuited(part, self._installed.get(part.name), kubernetes)

    def _is_unsuited(self, part: Component, version: str | None, kubernetes: str) -> bool:
        return version is not None and self._versions.suits(part, version, kubernetes).value is False

    def _to_newest(self, part: Component, kubernetes: str) -> Iterator[Change]:
        if not part.can_be_written:
            return
        newest, old = self._versions.newest(part, kubernetes), part.version
        if newest.value is None:
            fix = f"Fix that, or set {part.key} yourself and make this step by hand."
            raise CannotTellError(
                f"no version of {part.name} was found for Kubernetes {kubernetes}. {newest.reason}", fix
            )
        if old is None or is_newer(newest.value, old) or self._is_unsuited(part, old, kubernetes):
            yield Change(part.path, old, newest.value)

    def _add(self, summary: str, changes: list[Change], notes: list[str] | None = None) -> None:
        notes = notes or []
        for change in changes:
            layer: Any = change.new
            for key in reversed(change.path):
                layer = {key: layer}
            self._written = overlay(self._written, layer)
        source = self._config._source
        self._config = PlatformConfig.model_validate(self._written)
        self._config._source = source
        self.mistakes = self.mistakes or [
            (f"at {self._version}, {each.path}: {each.message}", each.fix)
            for each in check(self._config)
            if each.severity == "error"
        ]
        moved = {change.path for change in changes}
        if ("karpenter", "version") in moved:
            notes.append("Read Karpenter's upgrade guide first: a new release may need more permissions.")
        rolls_nodes = any(
            each.path in moved
            or (*each.path[:-1], "version") in moved
            or (_CLUSTER_VERSION in moved and not each.held_at)
            for each in components(self._config)
            if each.kind in _NODES
        )
        self.steps.append(
            Step(
                summary=summary, version=self._version, changes=changes, notes=notes, rolls_nodes=rolls_nodes
            )
        )
