"""Converts the fields of a spec to the shortest settings from which eksmith generates the same fields."""

from collections.abc import Iterable
from typing import Any

from constructs_lib.config.base import Model
from constructs_lib.config.findings import KeyPath
from constructs_lib.config.karpenter import NodeClassConfig, NodePoolConfig
from constructs_lib.config.values import overlay
from constructs_lib.rules.karpenter.spec_keys import Link, Settings, own_keys
from eksmith.importing.result import Result


def take(spec: Settings, path: KeyPath) -> Any:
    """Removes a field, and the mappings that this empties."""
    first = str(path[0])
    if len(path) == 1:
        return spec.pop(first, None)
    value = take(spec.get(first, {}), path[1:])
    if not spec.get(first):
        spec.pop(first, None)
    return value


def moved_to_keys(
    model: type[NodeClassConfig | NodePoolConfig], links: list[Link], spec: Settings
) -> Settings:
    """Returns the fields that have a key in eksmith, and removes them from `spec`."""
    settings: Settings = {}
    for link, keys in list(own_keys(model, links, spec)):
        settings = overlay(settings, keys)
        take(spec, link.path)
    return settings


def shortened(model: type[Model], settings: Settings) -> Settings:
    """Returns the settings in the model's order, without those that have their default value."""
    short = {}
    for key, field in model.model_fields.items():
        value = settings.get(key)
        if isinstance(field.default, Model) and value:
            value = shortened(type(field.default), value)
        if value not in (None, {}) and (value != field.default or key == "capacity_types"):
            short[key] = value
    return short


def mark_replaced(result: Result, at: tuple[str, ...], links: Iterable[Link], *others: str) -> None:
    """Marks the keys that the import replaces if the `--into` file has a pool or a class of this name."""
    keys = [*(key for link in links for key in link.keys), "spec", *others]
    result.replaced += [(*at, *key.split(".")) for key in keys]
