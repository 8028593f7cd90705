"""A stack's place among its platform's: its name, and the stacks that it follows."""

import pkgutil
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from constructs import Construct

from constructs_lib.config import PlatformConfig
from constructs_lib.names import stack_name
from constructs_lib.stack_registry import BuiltInStack, built_in_stacks

if TYPE_CHECKING:
    from stacks.base import PlatformStack

After = Iterable["str | PlatformStack"]

# jsii keeps every construct for the life of the process anyway.
_STACKS: dict[tuple[Construct, str], dict[str, "PlatformStack"]] = defaultdict(dict)


def stacks_of(scope: Construct, config: PlatformConfig) -> dict[str, "PlatformStack"]:
    """The platform's stacks in `scope`, by kind, as they are added."""
    return _STACKS[scope, config.name]


def class_of(stack: BuiltInStack) -> Any:
    """Its class, which takes a scope and a configuration."""
    return pkgutil.resolve_name(stack.built_by)


class StackOrder:
    """A stack can deploy after a built-in one that is in the app already, is added later, or is in another app."""

    def __init__(self, scope: Construct, config: PlatformConfig) -> None:
        self._scope, self._platform = scope, config.name
        self.built_in = built_in_stacks(config)
        self.stacks = stacks_of(scope, config)

    def require_free(self, kind: str, builder: type) -> None:
        if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", kind):
            raise ValueError(f"{kind!r} can't name a stack: use lower-case letters and digits, joined by -")
        name, built_in = stack_name(self._platform, kind), self.built_in.get(kind)
        if (built_in and not issubclass(builder, class_of(built_in))) or self._scope.node.try_find_child(
            name
        ):
            raise ValueError(f"there is already a stack called {name}: choose another name")

    def needs(self, kind: str, after: After | None) -> tuple[str, ...]:
        if after is None:
            if kind in self.built_in:
                return self.built_in[kind].needs
            # `apps` may be in the app without being in this configuration, if an `add_` method created it.
            present = (each for each, stack in self.stacks.items() if stack._is_built_in)
            return tuple(dict.fromkeys([*self.built_in, *present]))
        known = {**self.built_in, **self.stacks}
        kinds: dict[object, str] = {stack: need for need, stack in self.stacks.items()}
        kinds.update({need: need for need in known})
        listed = [after] if isinstance(after, str | Construct) else list(after)
        for each in listed:
            if each not in kinds:
                shown = each.node.id if isinstance(each, Construct) else each
                raise ValueError(
                    f"the {kind} stack can't deploy after {shown!r}, which {self._platform} doesn't have."
                    f" Name one of {', '.join(known)}, or add that stack first"
                )
        return tuple(dict.fromkeys(kinds[each] for each in listed))

    def add(self, stack: "PlatformStack") -> None:
        for need in stack.needs:
            if need in self.stacks:
                stack.add_dependency(self.stacks[need])
        for other in self.stacks.values():
            if stack._is_built_in and other._follows_every_built_in and stack.kind not in other.needs:
                other.needs += (stack.kind,)
            if stack.kind in other.needs:
                other.add_dependency(stack)
        self.stacks[stack.kind] = stack

    def preceding(self, stack: "PlatformStack") -> set[str]:
        """The kinds of those that it follows, directly or not."""
        found, waiting = set(), list(stack.needs)
        while waiting:
            if (kind := waiting.pop()) not in found:
                found.add(kind)
                waiting += (self.stacks.get(kind) or self.built_in[kind]).needs
        return found
