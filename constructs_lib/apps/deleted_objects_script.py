"""Records the objects of Helm releases, and creates again those that were deleted.

Run by Terraform during a deploy, with whichever `python3` is at hand: the standard library only.
"""

from __future__ import annotations

import json
import os
import re
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

if TYPE_CHECKING or __package__:
    from constructs_lib.cluster import api_step_support as support
else:  # In a stack's folder, where PYTHONPATH leads to the copy.
    import api_step_support as support

LABEL = "eksmith.dev/object-record"
INDEX_KEY = "objects.json"
"""In the record of kube-system: every object, with its release, its uid and its record's namespace."""

_RECORD = "eksmith-objects"
_HOME = "kube-system"
_END_BY_THEMSELVES = ("Job", "Pod")
_NEEDED_BY_OTHERS = ("Namespace", "CustomResourceDefinition")
_AT_ONCE = 8


@dataclass(frozen=True)
class Declared:
    """An object in a release's manifest."""

    release: str
    """As namespace/name."""
    api_version: str
    kind: str
    namespace: str
    name: str
    text: str


def _declared(api: support.Api, release: str) -> Iterator[Declared]:
    namespace, name = release.split("/")
    deployed = support.deployed_release(api, namespace, name)
    for text in support.manifest_documents(deployed["manifest"] if deployed else ""):
        api_version, kind, own_namespace, object_name = _identity(text)
        if api_version and kind and object_name and kind not in _END_BY_THEMSELVES:
            yield Declared(release, api_version, kind, own_namespace or namespace, object_name, text)


def _identity(text: str) -> tuple[str, str, str, str]:
    """Python has no YAML parser, so this reads JSON, and the block style that charts are written in."""
    text = re.sub(r"(?m)^\s*#.*\n|\r", "", text + "\n")
    try:
        body = json.loads(text)
        return (
            body["apiVersion"],
            body["kind"],
            body["metadata"].get("namespace", ""),
            body["metadata"]["name"],
        )
    except (ValueError, KeyError, TypeError):
        block = re.search(r"(?m)^metadata: *\n(?: *\n)*(( +).*\n(?: .*\n|\n)*)", text)

    def field(key: str, within: str, indent: str = "") -> str:
        found = re.search(rf"""(?m)^{indent}{key}: +["']?([^\s"']+)""", within)
        return found[1] if found else ""

    metadata, indent = block.groups() if block else ("", "")
    namespace, name = (field(key, metadata, indent) for key in ("namespace", "name"))
    return field("apiVersion", text), field("kind", text), namespace, name


class Objects:
    def __init__(self, api: support.Api, releases: Sequence[str]) -> None:
        self._api = api
        self._kinds = cache(self._read_kinds)
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            self._all = [
                each for found in pool.map(lambda r: list(_declared(api, r)), releases) for each in found
            ]

    def _read_kinds(self, root: str) -> dict[str, Any]:
        _, listing = self._api.call("GET", root)
        return {
            each["kind"]: each for each in (listing or {}).get("resources", []) if "/" not in each["name"]
        }

    def _collection(self, each: Declared) -> str:
        """Empty if the cluster lacks its kind."""
        root = f"/{'apis' if '/' in each.api_version else 'api'}/{each.api_version}"
        if not (kind := self._kinds(root).get(each.kind)):
            return ""
        return f"{root}{f'/namespaces/{each.namespace}' if kind['namespaced'] else ''}/{kind['name']}"

    def _live(self, each: Declared) -> Any:
        if not (collection := self._collection(each)):
            return None
        status, live = self._api.call("GET", f"{collection}/{quote(each.name)}")
        if status not in (200, 404):
            raise support.StepError(
                f"Can't read {each.kind} {each.name}: the Kubernetes API answers HTTP {status}."
            )
        return live

    def recreate(self, deleted: Sequence[str]) -> None:
        """A failure doesn't stop the deploy, which may be what fixes it. The next plan reports the object again."""
        for each in sorted(self._all, key=lambda each: each.kind not in _NEEDED_BY_OTHERS):
            if not set(_names(each)) & set(deleted) or self._live(each):
                continue
            collection, name = self._collection(each), f"{each.kind} {each.name}"
            status = support.create_from_yaml(self._api, collection, each.text) if collection else 404
            if status != 201:
                print(f"Warning: can't create {name} again: the Kubernetes API answers HTTP {status}.")
                continue
            namespace, release = each.release.split("/")
            support.give_to_release(self._api, f"{collection}/{quote(each.name)}", namespace, release)
            print(f"Created {name} again.")
            if each.kind == "CustomResourceDefinition":
                time.sleep(2)  # A new kind takes a moment to be served.
                self._kinds.cache_clear()

    def record(self, guard: Any) -> None:
        """`guard` is a Secret that lasts as long as the stack. It keeps the index when every object is deleted."""
        _, home = self._api.call("GET", f"/api/v1/namespaces/{_HOME}/configmaps/{_RECORD}")
        earlier = json.loads(home["data"][INDEX_KEY]) if home else {}
        index: dict[str, Any] = {}
        by_namespace: dict[str, dict[str, Any]] = {_HOME: {}}
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            for each, live in pool.map(lambda each: (each, self._live(each)), self._all):
                if live is None:  # It stays reported until it is back.
                    index |= {name: earlier[name] for name in _names(each) if name in earlier}
                    continue
                # An owner is in the same namespace, or in none.
                namespace = live["metadata"].get("namespace")
                name = _names(each)[0 if namespace else 1]
                by_namespace.setdefault(namespace or _HOME, {})[name] = each, live["metadata"]["uid"]
        # The index goes last, so that it never names an object whose record is still to be written.
        for namespace, found in sorted(by_namespace.items(), key=lambda pair: pair[0] == _HOME):
            owners = [
                {"apiVersion": each.api_version, "kind": each.kind, "name": each.name, "uid": uid}
                for each, uid in found.values()
            ]
            entries = {
                name: {"release": each.release, "uid": uid, "record": namespace}
                for name, (each, uid) in found.items()
            }
            if namespace == _HOME:
                owners.append({"apiVersion": "v1", "kind": "Secret", **guard})
                self._write(namespace, owners, {INDEX_KEY: json.dumps(index | entries, sort_keys=True)})
            elif self._write(namespace, owners, {}):
                index |= entries

    def _write(self, namespace: str, owners: list[Any], data: dict[str, str]) -> bool:
        path = f"/api/v1/namespaces/{namespace}/configmaps"
        body = {
            "metadata": {"name": _RECORD, "labels": {LABEL: "true"}, "ownerReferences": owners},
            "data": data,
        }
        status, _ = self._api.call("PUT", f"{path}/{_RECORD}", body)
        if status == 404:
            status, _ = self._api.call("POST", path, body)
        if status >= 300:
            print(
                f"Warning: can't write the ConfigMap {namespace}/{_RECORD}: the Kubernetes API answers HTTP {status}."
                " Plans won't notice objects that are deleted from that namespace."
            )
        return status < 300


def _names(each: Declared) -> tuple[str, str]:
    """Its name in a plan: first for a namespaced kind, then for a cluster-scoped one."""
    return f"{each.kind} {each.namespace}/{each.name}", f"{each.kind} {each.name}"


def main(api: support.Api, _: support.Aws) -> None:
    objects = Objects(api, json.loads(os.environ["EKSMITH_RELEASES"]))
    if sys.argv[1] == "recreate":
        objects.recreate(json.loads(os.environ["EKSMITH_DELETED"]))
    objects.record(json.loads(os.environ["EKSMITH_GUARD"]))
    if sys.argv[1] == "recreate":
        support.end_step(api)


if __name__ == "__main__":
    support.run(main)
