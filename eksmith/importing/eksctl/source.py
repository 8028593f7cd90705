"""The ClusterConfigs of one cluster, and ways of reading that all their parts share."""

from collections.abc import Mapping
from functools import reduce
from operator import getitem
from typing import Any

from constructs_lib.config.cluster import ClusterConfig
from constructs_lib.config.findings import quoted
from constructs_lib.config.values import table_at
from constructs_lib.facts.arns import partition_of
from constructs_lib.node_os import al2
from eksmith.importing.fields import Field
from eksmith.importing.result import Result, given

Settings = dict[str, Any]


class Source:
    """The ClusterConfigs of one cluster. People often keep node groups or service accounts in separate files."""

    def __init__(self, objects: list[Field], result: Result) -> None:
        self.result = result
        self.documents: list[Field] = []
        for found in objects:
            if found["kind"].peek() != "ClusterConfig":
                found.refuse("an eksctl document must have `kind: ClusterConfig`")
            elif self.documents and _identity(found) != _identity(self.documents[0]):
                found.record.label = f"ClusterConfig/{_identity(found)[0]}"
                found.refuse("this ClusterConfig has a different name or region; import it separately")
            else:
                self.documents.append(found)

    def at(self, *path: str) -> Field:
        """A setting that the cluster has once."""
        fields = [reduce(getitem, path, document) for document in self.documents]
        first = next(filter(None, fields), fields[0])
        for other in fields:
            if other is not first and other.peek() == first.peek():
                other.accept()
            elif other is not first:
                other.refuse(f"{first.record.file} has a different value, and that one is imported")
        return first

    def items(self, *path: str) -> list[Field]:
        """The items of a list, from every document."""
        lists = (reduce(getitem, path, document) for document in self.documents)
        return [item for each in lists for item in each.items() if item]

    def put(self, *path: str, **settings: Any) -> None:
        """Writes the settings that aren't None or empty."""
        if written := given(settings):
            self.result.section(*path).update(written)

    def written(self, *path: str) -> Settings:
        """A section of the output so far. Empty if there is none."""
        return table_at(self.result.settings, path)

    def add(self, section: str, name: Field, settings: Settings) -> None:
        self.result.section(section)[str(name.text())] = settings

    def is_new(self, section: str, item: Field) -> bool:
        """Whether the item has a name that no earlier item has. If not, it is reported."""
        name = item["name"].text()
        if not name:
            item.refuse("this has no name")
        elif name in self.written(section):
            item.refuse(f"the name {quoted(name)} is used twice")
        return bool(name) and name not in self.written(section)

    @property
    def name(self) -> str:
        return str(self.result.name or self.result.settings.get("name") or "")

    @property
    def region(self) -> str:
        return str(self.result.region or self.result.settings.get("region") or "")

    @property
    def partition(self) -> str:
        return partition_of(self.region)

    @property
    def kubernetes(self) -> str:
        """The cluster's version. If no file says it, the newest that suits the groups."""
        into = table_at(self.result.into, ("cluster",))
        if version := self.written("cluster").get("version") or into.get("version"):
            return str(version)
        has_al2 = any(str(group["amiFamily"].peek()).lower() == "amazonlinux2" for group in self.groups)
        last = al2.SYSTEM.amis.last_kubernetes if has_al2 else None
        return last or str(ClusterConfig.model_fields["version"].default)

    @property
    def groups(self) -> list[Field]:
        return [*self.items("managedNodeGroups"), *self.items("nodeGroups")]


def _identity(document: Field) -> tuple[Any, Any]:
    return document["metadata"]["name"].peek(), document["metadata"]["region"].peek()


def only(field: Field, value: bool | str, reason: str) -> None:
    """Reports the field unless it has `value`, which is the only one that eksmith supports."""
    if field.data() != value:
        field.refuse(reason)


def refuse_all(parent: Field, reasons: Mapping[str, str]) -> None:
    """Reports each of these keys, unless it is empty or `false`."""
    for key, reason in reasons.items():
        if parent[key].data():
            parent[key].refuse(reason)


def is_enabled(section: Field) -> bool:
    """Whether the section has `enabled: true`. If not, its other keys are reported."""
    if section["enabled"].boolean():
        return True
    others = [key for key in section.entries() if key != "enabled"]
    refuse_all(section, dict.fromkeys(others, "this has no effect without `enabled: true`"))
    return False


def unless(value: Any, default: Any) -> Any:
    """None in place of eksmith's own default, which keeps the output short."""
    return None if value == default else value
