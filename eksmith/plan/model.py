"""What a plan finds, whether Terraform made it or two configurations were compared."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from eksmith.plan.risk_kind import RiskKind

Action = Literal["none", "add", "change", "replace", "destroy"]
ACTIONS: tuple[Action, ...] = ("add", "change", "replace", "destroy")


class _Unknown:
    def __repr__(self) -> str:
        return "(known after apply)"


UNKNOWN = _Unknown()


def value_at(value: Any, path: str) -> Any:
    """By a dotted path. Terraform has a block as a list of one, where synthesized JSON has the block itself."""
    for key in path.split("."):
        if isinstance(value, list):
            value = value[0] if value else None
        if not isinstance(value, dict):
            return UNKNOWN if value is UNKNOWN else None
        value = value.get(key)
    return value


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


@dataclass(frozen=True, kw_only=True)
class Resource:
    stack: str
    address: str
    type: str
    action: Action
    before: Any = None
    after: Any = None
    """May hold UNKNOWN."""
    sensitive: Sequence[Any] = ()
    """Masks of the shape of `before` and `after`, true where a value must not be shown."""
    replaced_for: Sequence[str] = ()
    """The attributes that force a replacement."""

    def old(self, path: str) -> Any:
        return value_at(self.before, path)

    def new(self, path: str) -> Any:
        return value_at(self.after, path)

    def differs(self, path: str) -> bool:
        """None and empty are the same to a provider."""
        return (self.old(path) or None) != (self.new(path) or None)

    @property
    def is_lost(self) -> bool:
        return self.action in ("replace", "destroy")


@dataclass(frozen=True, kw_only=True)
class Risk:
    kind: RiskKind
    stack: str
    address: str
    cause: str
    """In the configuration's terms where they are known; may be empty."""
    effect: str

    @property
    def reason(self) -> str:
        return f"{self.cause}: {self.effect}" if self.cause else self.effect


@dataclass(kw_only=True)
class StackPlan:
    name: str
    follows: frozenset[str] = frozenset()
    """The stacks that it depends on."""
    resources: list[Resource] = field(default_factory=list)
    """The unchanged ones too."""
    outputs_before: dict[str, Any] = field(default_factory=dict)
    outputs_after: dict[str, Any] = field(default_factory=dict)
    placeholders_from: list[str] = field(default_factory=list)
    """The stacks whose outputs had to be made up."""
    refusals: list[tuple[str, str]] = field(default_factory=list)
    """Each address whose condition would stop a deploy, with the message."""
    warnings: list[str] = field(default_factory=list)
    error: str = ""

    @property
    def changed(self) -> list[Resource]:
        return [resource for resource in self.resources if resource.action != "none"]

    @property
    def counts(self) -> dict[Action, int]:
        found = Counter(resource.action for resource in self.resources)
        return {action: found[action] for action in ACTIONS}

    @property
    def status(self) -> Literal["failed", "changes", "no-changes"]:
        if self.error:
            return "failed"
        return "changes" if self.changed or self.outputs_before != self.outputs_after else "no-changes"


@dataclass(frozen=True)
class Plan:
    stacks: Sequence[StackPlan]
    """In an order that deploys."""
    offline: bool = False

    def of_type(self, *types: str, stack: str | None = None) -> Iterator[Resource]:
        for each in self.stacks:
            if stack in (None, each.name):
                yield from (resource for resource in each.resources if resource.type in types)

    def stack(self, name: str) -> StackPlan:
        return next(each for each in self.stacks if each.name == name)

    def following(self, name: str) -> list[StackPlan]:
        """The stack itself, and those that depend on it however indirectly."""
        found = [self.stack(name)]
        for each in self.stacks:
            if each.follows & {earlier.name for earlier in found}:
                found.append(each)
        return found
