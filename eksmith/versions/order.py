"""Compares the versions of Kubernetes, AMIs, add-ons and charts."""

from collections.abc import Iterable

from constructs_lib.facts.addons import build_order
from constructs_lib.facts.versions import numbers


def is_newer(version: str, than: str) -> bool:
    return sort_key(version) > sort_key(than)


def in_order(versions: Iterable[str]) -> list[str]:
    """From the oldest, each once."""
    return sorted(dict.fromkeys(versions), key=sort_key)


def sort_key(version: str) -> tuple[tuple[int, ...], bool, tuple[int, ...]]:
    """A pre-release such as 1.2.0-rc.1 precedes 1.2.0. An EKS build is no pre-release."""
    suffix = version.partition("-")[2]
    return numbers(version), not suffix or "eksbuild" in suffix, build_order(suffix)
