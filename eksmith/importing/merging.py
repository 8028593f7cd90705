"""Adds the imported settings to the `--into` file, and keeps its comments and layout."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from constructs_lib.config.auto_mode import with_auto_mode_defaults
from constructs_lib.config.existing import with_existing_defaults
from constructs_lib.config.findings import ConfigError, KeyPath, dotted
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.values import overlay, table_at, value_at
from constructs_lib.reader import yaml_tree
from constructs_lib.reader.conversion import Conversion
from constructs_lib.reader.editing import Edit
from constructs_lib.reader.layers import EXTENDS, Layers
from constructs_lib.reader.merging import Merge
from eksmith.errors import UserError
from eksmith.importing.result import Result

_COMMENT = re.compile(r"(?:^|(?<=\s))#.*", re.MULTILINE)
_DEFAULT_GROUPS = tuple(PlatformConfig.model_fields["node_groups"].default)
_JOINED_LISTS = (
    ("auth", "roles"),
    ("auth", "users"),
    ("auth", "accounts"),
    ("cluster", "private_access_cidrs"),
    ("cluster", "security_groups"),
    ("network", "endpoints"),
)
"""An import adds to these lists, because replacing one would take away access that the `--into` file gives."""


def settings_of(file: Path) -> dict[str, Any]:
    """Returns the file's settings, merged with those of its bases. Required keys may be missing."""
    if file.exists() and not file.is_file():
        raise UserError(f"--into needs a configuration file, but {file} isn't a file.")
    layers, conversion = Layers().read(file), Conversion(str(file))
    data = conversion.convert(Merge(layers.trees).tree, PlatformConfig)
    if findings := [*layers.duplicates, *conversion.findings]:
        raise ConfigError(findings)
    return dict(data)


def merged_text(file: Path, result: Result) -> str:
    """Returns the file's text with the import added. Adds a note of each value that this changes or removes."""
    if overridden := ", ".join(map(dotted, _defaults_overridden(result))):
        result.note(f"The import set these keys, for which {file.name} had eksmith's defaults: {overridden}.")
    _keep_default_nodes(result)
    _keep_list_items(result)
    _keep_feature_settings(result.into, result.settings)
    edit = Edit(file)
    before = edit.text()
    stale = [at for whole in result.replaced for at in _stale(result.into, result.settings, whole)]
    for key, value in result.settings.items():
        edit.set((key,), value, in_leaf=True)
    for path in stale:
        edit.set(path, None, in_leaf=True)
    for paths, verb in ((list(_changed(result.into, result.settings, ())), "changed"), (stale, "removed")):
        if paths:
            result.note(f"The import {verb} these keys of {file.name}: {', '.join(map(dotted, paths))}.")
    text = _without_nulls(edit.text(), stale, str(file))
    lost = [comment for comment in _COMMENT.findall(before) if comment not in text]
    return "\n".join(
        [text.rstrip("\n"), *(["", "# Comments on replaced values:", *lost] if lost else []), ""]
    )


def _defaults_overridden(result: Result) -> Iterator[KeyPath]:
    """These keys are new to the file, but they change a VPC, a cluster or a node group that it already has."""
    for section in ("network", "cluster"):
        new, old = (table_at(each, (section,)) for each in (result.settings, result.into))
        # `public_access_cidrs` has no default.
        yield from ((section, key) for key in new if key not in (*old, "public_access_cidrs"))
    if "node_groups" not in _with_defaults(result.into):
        imported = table_at(result.settings, ("node_groups",))
        yield from (("node_groups", name) for name in _DEFAULT_GROUPS if name in imported)


def _keep_default_nodes(result: Result) -> None:
    """Writing `node_groups`, or turning on Auto Mode, would remove the nodes that the file has by default."""
    settings, before = result.settings, _with_defaults(result.into)
    after = _with_defaults(overlay(result.into, settings))
    kept = [name for name in _DEFAULT_GROUPS if name not in table_at(after, ("node_groups",))]
    if kept and "node_groups" not in before and "node_groups" in after:
        settings["node_groups"] = {name: {} for name in kept} | settings.get("node_groups", {})
        result.note(
            f"The --into file had the default node group, `{kept[0]}`, which is now written out so that "
            "it stays. Remove it if you don't need it."
        )
    if "karpenter" not in before and after.get("karpenter") is False:
        settings["karpenter"] = True
        result.note("The --into file had Karpenter by default. It is now written out so that it stays.")


def has_karpenter(settings: dict[str, Any]) -> bool:
    section = _with_defaults(settings).get("karpenter")
    return section is not False and value_at(section, ("enabled",)) is not False


def _with_defaults(settings: dict[str, Any]) -> dict[str, Any]:
    """Adds `node_groups` and `karpenter` if Auto Mode or `cluster.existing` turns them off by default."""
    return dict(with_existing_defaults(with_auto_mode_defaults(settings)))


def _keep_list_items(result: Result) -> None:
    def identity(item: Any) -> Any:
        return item.get("arn") if isinstance(item, dict) else item

    for section, key in _JOINED_LISTS:
        old, new = (value_at(each, (section, key)) for each in (result.into, result.settings))
        if isinstance(old, list) and isinstance(new, list):
            result.section(section)[key] = list({identity(item): item for item in (*old, *new)}.values())


def _keep_feature_settings(old: dict[str, Any], new: dict[str, Any]) -> None:
    """An imported `true` only turns a feature on, so it must not replace the feature's settings."""
    for key in (new.keys() & old.keys()) - {"values", "spec"}:  # free-form, so no feature is in them
        if isinstance(old[key], dict) and new[key] is True:
            new[key] = {"enabled": True} if old[key].get("enabled") is False else {}
        elif isinstance(old[key], dict) and isinstance(new[key], dict):
            _keep_feature_settings(old[key], new[key])


def _changed(old: Any, new: Any, path: KeyPath) -> Iterator[KeyPath]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in (key for key in new if key in old):
            yield from _changed(old[key], new[key], (*path, key))
    elif old != new and old != [new] and str(old) != str(new):
        yield path


def _stale(old: dict[str, Any], new: dict[str, Any], path: KeyPath) -> Iterator[KeyPath]:
    if value_at(old, path) is not None and value_at(new, path) is None:
        yield path
    elif table_at(new, path):
        for key in table_at(old, path):
            yield from _stale(old, new, (*path, key))


def _without_nulls(text: str, paths: list[KeyPath], file: str) -> str:
    """Deletes the keys that were set to null. A null is only needed to remove a value of a base or of `<<`."""
    if EXTENDS in _mapping_at(text, (), file).entries:
        return text
    for path in paths:
        parent, key = path[:-1], str(path[-1])
        shorter = _without_key(text, _mapping_at(text, parent, file), key)
        if key not in _mapping_at(shorter, parent, file).entries:
            text = shorter
    return text


def _mapping_at(text: str, path: KeyPath, file: str) -> yaml_tree.Mapping:
    node = yaml_tree.parse(text, file)[0]
    for step in path:
        if isinstance(node, yaml_tree.Mapping):
            node = node.entries[str(step)].value
    return node if isinstance(node, yaml_tree.Mapping) else yaml_tree.Mapping(node.line)


def _without_key(text: str, mapping: yaml_tree.Mapping, key: str) -> str:
    entry = mapping.entries[key]
    found = re.search(rf"[\"']?{re.escape(key)}[\"']?\Z", text[: entry.key_end])
    if not found:
        return text
    before, after = text[: found.start()], text[entry.end :]
    if mapping.indent is None:  # in braces, a comma goes too
        comma = re.match(r"\s*,\s*", after)
        return before + after[comma.end() :] if comma else re.sub(r",\s*\Z", "", before) + after
    if after.lstrip(" ").startswith("#"):
        return before + after.lstrip(" ")
    return before.rstrip(" ") + after.partition("\n")[2]
