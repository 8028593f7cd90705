"""Karpenter's NodePools and EC2NodeClasses, as the `karpenter` section."""

from typing import Any

from constructs_lib.config.values import table_at, value_at
from eksmith.importing.fields import Field
from eksmith.importing.karpenter.classes import class_settings
from eksmith.importing.karpenter.objects import Original, read_original
from eksmith.importing.karpenter.pools import pool_settings
from eksmith.importing.merging import has_karpenter
from eksmith.importing.result import Result


def translate(objects: list[Field], result: Result) -> None:
    originals: dict[tuple[str, str], Original] = {}
    for found in objects:
        if original := read_original(found, result):
            first = originals.setdefault((original.kind, original.name), original)
            if first is not original and first.spec.peek() == original.spec.peek():
                original.spec.accept()
            elif first is not original:
                found.refuse(f"another {first.kind} has this name, in {first.spec.record.file}; rename one")
    pools = {
        each.name: settings
        for each in originals.values()
        if each.kind == "NodePool" and (settings := pool_settings(each, result)) is not None
    }
    users: dict[str, list[Original]] = {}
    for name, pool in pools.items():
        users.setdefault(pool.get("node_class", "default"), []).append(originals["NodePool", name])
    classes = {
        each.name: settings
        for each in originals.values()
        if each.kind == "EC2NodeClass"
        and (settings := class_settings(each, users.get(each.name, []), result)) is not None
    }
    for user in (user for name in users.keys() - classes.keys() for user in users[name]):
        user.spec["template"]["spec"]["kubelet"].refuse(
            "kubelet settings go on the node class; import the pool's EC2NodeClass together with it"
        )
    for name in sorted(users.keys() - {*classes, *table_at(result.into, ("karpenter", "node_classes"))}):
        classes[name] = {}
        result.comments["karpenter", "node_classes", name] = (
            "TODO: no EC2NodeClass was imported, so this has eksmith's defaults"
        )
        for user in users[name]:
            user.spec["template"]["spec"]["nodeClassRef"].refuse(
                f"the imported files have no EC2NodeClass {name}, so the pool gets a node class with "
                "eksmith's defaults"
            )
    if classes or pools:
        _add(classes, pools, result)


def _add(classes: dict[str, Any], pools: dict[str, Any], result: Result) -> None:
    section, theirs = result.section("karpenter"), table_at(result.into, ("karpenter",))
    section.pop("enabled", None)
    was_on = has_karpenter(result.into)
    if not was_on and "karpenter" in result.into:
        section["enabled"] = True
    their_pools = table_at(theirs, ("node_pools",)).values()
    if "node_classes" not in theirs and any(
        pool.get("node_class", "default") == "default" for pool in their_pools
    ):
        classes.setdefault("default", {})
    if classes:
        section["node_classes"] = classes
    if pools or "node_pools" not in theirs:  # omitted, there would be a pool for each class
        section["node_pools"] = pools
    if result.into and was_on and "node_pools" not in theirs:
        result.note(
            "The --into file had no `node_pools`, so it had a default node pool for each node class. It "
            "now has only the imported pools. If the default pools are deployed, the next deploy deletes "
            "them and their nodes."
        )
    if value_at(result.into, ("cluster", "existing")):
        result.note(
            "A deploy can't take over a NodePool or EC2NodeClass that the cluster already has. Give the "
            "imported ones new names."
        )
