"""Comparing sets of address ranges."""

from collections.abc import Iterable
from ipaddress import IPv4Network, collapse_addresses
from typing import Any

from eksmith.plan.model import listed, value_at


def beyond(ranges: Iterable[Any], others: Iterable[Any]) -> list[str]:
    """Those of `ranges` that have an address which none of `others` has. What is no range is left out."""
    covering = list(collapse_addresses(_networks(others)))
    return [str(each) for each in _networks(ranges) if not any(map(each.subnet_of, covering))]


def _networks(ranges: Iterable[Any]) -> list[IPv4Network]:
    return [
        IPv4Network(each, strict=False) for each in ranges if isinstance(each, str) and each[:1].isdigit()
    ]


def public_api_ranges(cluster: Any) -> list[Any]:
    if not value_at(cluster, "vpc_config.endpoint_public_access"):
        return []
    return listed(value_at(cluster, "vpc_config.public_access_cidrs")) or ["0.0.0.0/0"]
