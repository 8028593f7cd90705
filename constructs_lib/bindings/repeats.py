"""Spares eksmith's own code the work that every generated binding repeats."""

import importlib.metadata
import typing
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from constructs_lib.bindings import lazy


@contextmanager
def versions_remembered() -> Iterator[None]:
    """Each resource type, as it is imported, reads typeguard's version from the disk."""
    with _replaced(importlib.metadata, "version", cache(importlib.metadata.version)):
        yield


@contextmanager
def arguments_trusted() -> Iterator[None]:
    """Turns off the bindings' checks of arguments' types. Only for calls that mypy has checked; Node still does."""
    hints_of = typing.get_type_hints

    def hints_unless_generated(function: Any, *arguments: Any, **options: Any) -> dict[str, Any]:
        if getattr(function, "__name__", "").startswith("_typecheckingstub__"):
            return defaultdict(lambda: Any)
        return hints_of(function, *arguments, **options)

    with _replaced(typing, "get_type_hints", hints_unless_generated):
        yield


@contextmanager
def _replaced(module: object, name: str, replacement: object) -> Iterator[None]:
    original = getattr(module, name)
    setattr(module, name, replacement if lazy.is_wanted() else original)
    try:
        yield
    finally:
        setattr(module, name, original)
