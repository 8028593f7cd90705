"""The versions of EKS's add-ons, and the values that add-ons and charts accept."""

import csv
import re
from dataclasses import dataclass
from functools import cache

from constructs_lib.facts.table_files import TABLES, table_lines

ADDONS_DATE = "2026-08-22"
ANY_KEY, ANY_ITEM = "*", "[]"


@dataclass(frozen=True, kw_only=True)
class Shape:
    """What one value must be."""

    types: frozenset[str] = frozenset()
    """JSON Schema's names. Empty: any."""
    is_closed: bool = False
    """True for a mapping that accepts only the keys that have a Shape."""
    required: frozenset[str] = frozenset()


Shapes = dict[tuple[str, ...], Shape]
"""By the keys that lead to each value. Empty where nothing is known."""


@cache
def _shapes(folder: str, name: str) -> Shapes:
    return {
        tuple(keys.split()): Shape(
            types=frozenset(types.split()), is_closed=bool(closed), required=frozenset(required.split())
        )
        for file in (TABLES / folder).glob("*.csv")
        if file.stem == name
        for keys, types, closed, required in csv.reader(table_lines(f"{folder}/{file.name}"))
    }


def addon_shapes(name: str) -> Shapes:
    """The shapes refuse only what every version of the add-on refuses."""
    return _shapes("addon_values", name)


def chart_shapes(name: str) -> Shapes:
    return _shapes("chart_values", name)


def keys_within(shapes: Shapes, steps: tuple[str, ...]) -> list[str]:
    return [each[-1] for each in shapes if each and each[:-1] == steps]


@cache
def addon_builds() -> dict[str, dict[str, list[str]]]:
    """By add-on, then by version from the oldest: the Kubernetes versions that EKS offers it for."""
    builds: dict[str, dict[str, list[str]]] = {}
    for name, version, clusters in csv.reader(table_lines("addon_versions.csv")):
        builds.setdefault(name, {})[version] = clusters.split()
    return builds


def offered_versions(name: str, kubernetes: str) -> list[str]:
    """From the oldest."""
    return [version for version, clusters in addon_builds().get(name, {}).items() if kubernetes in clusters]


def build_order(version: str) -> tuple[int, ...]:
    """`v1.19.2-eksbuild.5` is (1, 19, 2, 5)."""
    return tuple(map(int, re.findall(r"\d{1,9}", version)))
