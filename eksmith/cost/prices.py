"""Where a region's prices come from: AWS's price list if it can be asked, and otherwise the shipped tables."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Protocol, TypeVar

from constructs_lib.facts.arns import partition_of
from constructs_lib.facts.prices import PRICED_REGION, instance_prices, prices_date, rates
from eksmith.cost.billable import Place
from eksmith.errors import UserError

T = TypeVar("T")
OFFLINE = "To get the region's own prices, leave out --offline."


class Prices(Protocol):
    def rate(self, name: str) -> float | None:
        """One price, by its name in tables/prices.csv."""

    def instances(self, names: Collection[str]) -> Mapping[str, float]:
        """The hourly price of each instance type that has one."""


class ShippedPrices:
    def rate(self, name: str) -> float | None:
        return rates().get(name)

    def instances(self, names: Collection[str]) -> Mapping[str, float]:
        return {name: instance_prices()[name] for name in names if name in instance_prices()}


@dataclass(frozen=True)
class PriceSource:
    region: str
    priced_as: str
    """The region whose prices were used."""
    date: str | None
    """None: AWS gave them just now."""
    why_not_own: str = ""

    def __str__(self) -> str:
        if self.date is None:
            return f"On-demand list prices for {self.region}, from AWS's price list."
        if self.region == self.priced_as:
            return f"On-demand list prices for {self.region}, from {self.date} or later."
        return (
            f"These are {self.priced_as}'s list prices, from {self.date} or later. Prices in {self.region} may differ."
            f" {self.why_not_own}"
        )


def with_prices(place: Place, use: Callable[[Prices], T], *, why_not_ask: str) -> tuple[T, PriceSource]:
    """Calls `use` with the region's prices. With a `why_not_ask`, it doesn't ask AWS for them.

    If AWS fails part of the way, `use` runs again with the shipped prices, so that no sum mixes two regions.
    """
    region = place.region
    if region == PRICED_REGION:
        why = ""
    elif partition_of(region) != "aws":
        why = "eksmith can get prices only for AWS's commercial regions."
    elif why_not_ask:
        why = why_not_ask
    else:
        # Imported here, since loading boto3 takes longer than the rest of the command.
        from eksmith.cost.price_list import PriceList, explained_briefly

        try:
            with explained_briefly():
                return use(PriceList.open(place.identity, region)), PriceSource(region, region, None)
        except UserError as error:
            why = str(error)
    return use(ShippedPrices()), PriceSource(region, PRICED_REGION, prices_date(), why)
