"""One resource, before or after a plan, and how to read its values. A value may be unknown, or a symbol."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from eksmith.cost.billable import NotPriced
from eksmith.plan.model import Plan, Resource, value_at

Side = Literal["before", "after"]
KNOWN_AFTER_DEPLOY = "its price depends on a value that isn't known until it is deployed"


@dataclass(frozen=True)
class Planned:
    """`planned["a.b"]` is the attribute at that path."""

    plan: Plan
    resource: Resource
    side: Side

    @property
    def stack(self) -> str:
        return self.resource.stack

    @property
    def attributes(self) -> Any:
        return getattr(self.resource, self.side)

    def __getitem__(self, path: str) -> Any:
        return value_at(self.attributes, path)

    def others(self, type: str, stack: str | None = None) -> list["Planned"]:
        """The resources of a type that exist on the same side of the plan."""
        found = (Planned(self.plan, each, self.side) for each in self.plan.of_type(type, stack=stack))
        return [each for each in found if each.attributes is not None]

    def not_priced(self, why: str) -> NotPriced:
        return NotPriced(f"{self.resource.address} in {self.stack}", why, repr(self.attributes))


def whole_number(value: Any) -> int | None:
    return int(float(value)) if re.fullmatch(r"\d{1,9}(\.0)?", str(value), re.ASCII) else None


def is_true(value: Any) -> bool:
    return value in (True, "true")


def text_like(value: Any, pattern: str) -> str | None:
    """Reports go into pull requests, so they show only text of a known form, which can't be a secret."""
    return value if isinstance(value, str) and re.fullmatch(pattern, value, re.ASCII) else None
