"""A configuration as the rules see it: what each `spec` sets appears in eksmith's own keys."""

from contextlib import suppress
from typing import Any, TypeVar

from constructs_lib.config.base import Model, UnreadFieldError
from constructs_lib.config.findings import KeyPath
from constructs_lib.config.karpenter import KarpenterConfig, NodeClassConfig, NodePoolConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.specs import laid_over
from constructs_lib.config.values import nested, table_at, value_at
from constructs_lib.node_os import os_of
from constructs_lib.rules.karpenter.spec_keys import POOL_LINKS, Link, class_links, fits, own_keys
from constructs_lib.rules.karpenter.spec_shape import misfits, schema_of, unknown_fields

M = TypeVar("M", bound=Model)


class SpecView:
    """Makes that view of a configuration, and remembers which field of `spec` each value came from."""

    def __init__(self) -> None:
        self._origins: dict[KeyPath, KeyPath] = {}

    def of(self, config: M, path: KeyPath) -> M:
        fields = vars(config)
        changes: dict[str, Any] = {}
        if isinstance(config, PlatformConfig) and "karpenter" in fields:
            changes["karpenter"] = self.of(config.karpenter, (*path, "karpenter"))
        elif isinstance(config, KarpenterConfig):
            for key in ("node_classes", "node_pools"):
                if any(vars(each).get("spec") for each in (fields.get(key) or {}).values()):
                    changes[key] = {
                        name: self.of(each, (*path, key, name)) for name, each in fields[key].items()
                    }
        elif isinstance(config, NodeClassConfig | NodePoolConfig) and fields.get("spec"):
            with suppress(UnreadFieldError):
                changes = self._changes(config, path)
        changes = {key: value for key, value in changes.items() if value is not fields.get(key)}
        return config.model_copy(update=changes) if changes else config

    def as_written(self, path: KeyPath) -> KeyPath:
        """The path at which the user wrote the value that the view has at `path`."""
        for end in range(len(path), 0, -1):
            if origin := self._origins.get(path[:end]):
                return (*origin, *(step for step in path[end : end + 1] if isinstance(step, int)))
        return path

    def _changes(self, section: NodeClassConfig | NodePoolConfig, at: KeyPath) -> dict[str, Any]:
        model, schema = type(section), schema_of(section)
        if any(misfits(section.spec, schema)):
            return {}
        spec, links = _known_part(section), links_of(section)
        found = dict(own_keys(model, links, spec))
        changes: dict[str, Any] = {}
        for link in (link for link in links if link in found or removes(spec, link.path)):
            for key in link.keys:
                path, given = tuple(key.split(".")), found.get(link, {})
                new: Any = value_at(given, path)
                old = written_value(section, key)
                if isinstance(new, dict) and isinstance(value_at(spec, link.path), dict):
                    self._origins |= {(*at, *path, name): (*at, "spec", *link.path, name) for name in new}
                    new = laid_over(old, new)
                else:
                    self._origins[*at, *path] = (*at, "spec", *link.path)
                if fits(model, settings := laid_over(None, nested(key, new))):
                    read = getattr(model.model_validate(settings), path[0])
                    if path[1:]:
                        inner = changes.get(path[0], getattr(section, path[0]))
                        read = inner.model_copy(update={path[1]: getattr(read, path[1])})
                    changes[path[0]] = read
            if "requirements" in link.keys:
                changes |= {"default_requirements": False, "capacity_types": []}
        return changes


def links_of(section: NodeClassConfig | NodePoolConfig) -> list[Link]:
    return class_links(os_of(section)) if isinstance(section, NodeClassConfig) else POOL_LINKS


def removes(spec: dict[str, Any], path: KeyPath) -> bool:
    """Whether `spec` has null at this path, or on the way to it."""
    return any(table_at(spec, path[:end]).get(str(step), True) is None for end, step in enumerate(path))


def written_value(section: Model, key: str) -> Any:
    """The value of a dotted key, or None if the file leaves it out."""
    value: Any = section
    for name in key.split("."):
        value = getattr(value, name) if name in value.model_fields_set else None
        if value is None:
            break
    return value


def _known_part(section: NodeClassConfig | NodePoolConfig) -> dict[str, Any]:
    """`spec` without its unknown fields, so that the rules still check the fields beside them."""
    unknown = {path for path, _ in unknown_fields(section.spec, schema_of(section))}

    def known(value: Any, path: KeyPath) -> Any:
        if isinstance(value, dict):
            return {
                key: known(each, (*path, key)) for key, each in value.items() if (*path, key) not in unknown
            }
        return [known(each, (*path, i)) for i, each in enumerate(value)] if isinstance(value, list) else value

    return dict(known(section.spec, ()))
