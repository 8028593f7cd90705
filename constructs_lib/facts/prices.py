"""AWS's list prices in one region, in US dollars. scripts/prices.py refreshes the tables."""

from functools import cache

from constructs_lib.facts.table_files import table_lines

PRICED_REGION = "us-east-1"
HOURS_A_MONTH = 730
"""A twelfth of a year, as AWS's Pricing Calculator counts it."""


def _rows(table: str) -> list[list[str]]:
    return [line.split(",") for line in table_lines(table)]


@cache
def rates() -> dict[str, float]:
    """The price of everything but instances. Each name ends in `_hour` or `_month`."""
    return {name: float(usd) for name, usd, *_ in _rows("prices.csv")}


@cache
def instance_prices() -> dict[str, float]:
    """The hourly on-demand price of each instance type, with Linux."""
    return {name: float(usd) for name, usd in _rows("instance_prices.csv")[1:]}


def prices_date() -> str:
    """The date of the oldest price."""
    return min(_rows("instance_prices.csv")[0][1], *(row[2] for row in _rows("prices.csv")))


CONTROL_PLANE_HOURLY = rates()["control_plane_hour"]
EXTENDED_SUPPORT_HOURLY = CONTROL_PLANE_HOURLY + rates()["extended_support_hour"]
"""The whole price of a control plane in extended support, including the standard price."""
