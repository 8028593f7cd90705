"""A month's cost, by item."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from eksmith.cost.billable import NotPriced
from eksmith.cost.prices import PriceSource


@dataclass(frozen=True)
class Amount:
    """US dollars a month, in whole cents so that items add up to their total."""

    usd: float = 0
    """At the size that it has after a deploy. `least` and `most` are at its smallest and largest sizes."""
    least: float = 0
    most: float = 0

    @classmethod
    def of(cls, usd: float, least: float | None = None, most: float | None = None) -> Self:
        # Adding 0.0 turns -0.0 into 0.0.
        return cls(*(round(usd if each is None else each, 2) + 0.0 for each in (usd, least, most)))

    def __add__(self, other: Self) -> Self:
        return self.of(self.usd + other.usd, self.least + other.least, self.most + other.most)

    def __sub__(self, other: Self) -> Self:
        return self.of(self.usd - other.usd, self.least - other.least, self.most - other.most)

    @property
    def is_range(self) -> bool:
        return not self.least == self.usd == self.most

    def as_json(self) -> dict[str, float]:
        return {"monthly_usd": self.usd, "min_monthly_usd": self.least, "max_monthly_usd": self.most}


@dataclass(frozen=True)
class Item:
    stack: str
    what: str
    detail: str
    amount: Amount


@dataclass(frozen=True)
class Saving:
    usd: float
    how: str


@dataclass
class Estimate:
    items: list[Item] = field(default_factory=list)
    not_priced: list[NotPriced] = field(default_factory=list)
    savings: list[Saving] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    sources: list[PriceSource] = field(default_factory=list)

    @property
    def total(self) -> Amount:
        return total_of(self.items)

    def extend(self, other: Self) -> None:
        for name, values in vars(other).items():
            getattr(self, name).extend(values)


def total_of(items: Iterable[Item]) -> Amount:
    return sum((item.amount for item in items), Amount.of(0))


def dollars(usd: float, *, signed: bool = False) -> str:
    sign = "-" if usd < 0 else "+" if signed else ""
    return f"{sign}${abs(usd):,.2f}"
