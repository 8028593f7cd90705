"""Helpers that the rules of several topics share. Those that read text skip unresolved tokens."""

from collections.abc import Hashable, Iterable, Iterator
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import TypeVar

from constructs_lib.config.findings import KeyPath
from constructs_lib.config.scalars import is_token
from constructs_lib.facts.versions import TABLE_DATE, eks_releases, numbers

Key = TypeVar("Key", bound=Hashable)

RFC_1918 = tuple(map(IPv4Network, ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16")))
NEVER_A_VPC = tuple(map(IPv4Network, ("0.0.0.0/8", "127.0.0.0/8", "169.254.0.0/16", "224.0.0.0/4")))
BLOCK_SIZES = range(16, 29)
"""The prefix lengths that a VPC's range or a subnet may have."""

Network = IPv4Network | IPv6Network


def placed(values: Iterable[str], *at: str | int) -> Iterator[tuple[KeyPath, str]]:
    """The items of the list at `at`, each with its path."""
    return (((*at, index), value) for index, value in enumerate(values) if not is_token(value))


def ranges(cidrs: Iterable[str], *at: str | int) -> Iterator[tuple[KeyPath, Network]]:
    return ((path, ip_network(cidr)) for path, cidr in placed(cidrs, *at))


def overlap(one: str, other: str) -> bool:
    return not (is_token(one) or is_token(other)) and ip_network(one).overlaps(ip_network(other))


def is_older(version: str, other: str, *, parts: int = 3) -> bool:
    """Compares the first `parts` numbers of each version. False if either is a token."""
    return not (is_token(version) or is_token(other)) and numbers(version)[:parts] < numbers(other)[:parts]


def supported_from(version: str = "1.0") -> str:
    """The oldest Kubernetes version that EKS still supports, and that isn't older than `version`."""
    supported = (name for name, release in eks_releases().items() if release.extended_ends > TABLE_DATE)
    return max(version, min(supported, key=numbers), key=numbers)


def within(network: Network, blocks: Iterable[Network]) -> bool:
    return any(network[0] in block and network[-1] in block for block in blocks)


def is_the_world(network: Network) -> bool:
    """Whether the range is wider than anyone's own network. So 0.0.0.0/1 counts, as well as 0.0.0.0/0."""
    return network.prefixlen < 8


def repeats(items: Iterable[tuple[KeyPath, Key]]) -> Iterator[tuple[KeyPath, KeyPath, Key]]:
    """For each repeated key: its path, the path of its first use, and the key."""
    first_paths: dict[Key, KeyPath] = {}
    for path, key in items:
        if (first := first_paths.setdefault(key, path)) != path:
            yield path, first, key
