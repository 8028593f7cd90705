"""How a plan changes the monthly cost."""

from collections import Counter
from dataclasses import asdict, dataclass
from datetime import date
from functools import partial
from typing import Any

from eksmith.cost.billable import Billable, Inventory, NotPriced
from eksmith.cost.estimate import Amount, Estimate, Item, dollars, total_of
from eksmith.cost.from_resources import inventory_of
from eksmith.cost.prices import OFFLINE, Prices, with_prices
from eksmith.cost.pricing import price
from eksmith.cost.report import lines_of
from eksmith.plan.model import Plan

_UNCHANGED = "Nothing with a price changes, so eksmith didn't ask AWS for the region's own prices."


@dataclass(frozen=True)
class CostDifference:
    before: Estimate
    after: Estimate
    is_complete: bool

    @property
    def amount(self) -> Amount:
        return self.after.total - self.before.total

    @property
    def items(self) -> list[Item]:
        """The items whose cost changes, each with the change as its amount."""
        found = []
        for key in dict.fromkeys((item.stack, item.what) for item in [*self.after.items, *self.before.items]):
            old, new = (
                [item for item in side.items if (item.stack, item.what) == key]
                for side in (self.before, self.after)
            )
            if (change := total_of(new) - total_of(old)) != Amount():
                found.append(Item(*key, new[0].detail if new else "removed", change))
        return found

    @property
    def not_priced(self) -> list[str]:
        """What has no price and is added, removed or changed."""
        old, new = Counter(self.before.not_priced), Counter(self.after.not_priced)
        remaining = {each.what for each in new}
        gone = sorted({f"{each.what}: no longer applies" for each in old if each.what not in remaining})
        return [*lines_of(new - old), *gone]

    @property
    def is_nothing(self) -> bool:
        return not (self.items or self.not_priced)

    def lines(self) -> list[str]:
        scope = "Monthly cost" if self.is_complete else "Monthly cost, of the stacks that were planned"
        if self.is_nothing:
            return [f"{scope}: no change."]
        not_priced = [f"  not priced  {line}" for line in self.not_priced]
        if not self.items:
            return [f"{scope}: eksmith has no price for the things that change.", *not_priced]
        old, new = self.before.total, self.after.total
        return [
            f"{scope}: {_change(self.amount)}, from {dollars(old.usd)} to {dollars(new.usd)}.",
            *map(_item_line, self.items),
            *not_priced,
            *dict.fromkeys(map(str, self.after.sources)),
        ]

    def as_json(self) -> dict[str, Any]:
        return {
            "before": self.before.total.as_json(),
            "after": self.after.total.as_json(),
            "difference": self.amount.as_json(),
            "items": [
                {"stack": item.stack, "what": item.what, **item.amount.as_json()} for item in self.items
            ],
            "not_priced": self.not_priced,
            "prices": [asdict(each) for each in dict.fromkeys(self.after.sources)],
        }


def _item_line(item: Item) -> str:
    detail = f" ({item.detail})" if item.detail else ""
    return f"  {_change(item.amount)}  {item.stack}: {item.what}{detail}"


def _change(amount: Amount) -> str:
    most = f" ({dollars(amount.most, signed=True)} at full size)" if amount.most != amount.usd else ""
    return dollars(amount.usd, signed=True) + most


def cost_difference(plan: Plan, today: date) -> CostDifference:
    whole = CostDifference(Estimate(), Estimate(), plan.is_complete)
    before, after = inventory_of(plan, "before"), inventory_of(plan, "after")
    why_not_ask = OFFLINE if plan.offline else _UNCHANGED if _priced(before) == _priced(after) else ""
    for place, billable in after.items():
        both = partial(_both, before[place], billable, today)
        part, source = with_prices(place, both, why_not_ask=why_not_ask)
        whole.before.extend(part.before)
        whole.after.extend(part.after)
        whole.after.sources.append(source)
    return whole


def _priced(inventory: Inventory) -> Counter[object]:
    pairs = ((place, each) for place, billable in inventory.items() for each in billable)
    return Counter(pair for pair in pairs if not isinstance(pair[1], NotPriced))


def _both(before: list[Billable], after: list[Billable], today: date, prices: Prices) -> CostDifference:
    return CostDifference(price(before, today, prices), price(after, today, prices), is_complete=True)
