"""A VPC's EC2 Instance Connect Endpoint, as DescribeInstanceConnectEndpoints gives it."""

from collections.abc import Iterable
from typing import Any


def is_broken(endpoint: Any) -> bool:
    return bool(endpoint["State"].startswith(("create-failed", "delete")))


def current_endpoint(of_one_vpc: Iterable[Any]) -> Any:
    """None if there is none. Failed ones stay listed beside the one that replaced them."""
    return min(
        (each for each in of_one_vpc if each["State"] != "delete-complete"), key=is_broken, default=None
    )
