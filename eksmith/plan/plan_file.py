"""Terraform's JSON forms of a plan and of a state, as resources."""

from collections.abc import Mapping
from typing import Any

from eksmith.plan.model import UNKNOWN, Action, Resource
from eksmith.plan.rehearsal import PENDING

_ACTIONS: dict[frozenset[str], Action] = {
    frozenset({"create"}): "add",
    frozenset({"update"}): "change",
    frozenset({"delete"}): "destroy",
    frozenset({"create", "delete"}): "replace",
}


def planned_resources(stack: str, plan: Mapping[str, Any]) -> list[Resource]:
    return [
        Resource(
            stack=stack,
            address=each["address"],
            type=each["type"],
            action=_ACTIONS.get(frozenset(each["change"]["actions"]), "none"),
            before=each["change"].get("before"),
            after=_after(each["change"]),
            sensitive=[each["change"].get("before_sensitive"), each["change"].get("after_sensitive")],
            replaced_for=sorted({str(path[0]) for path in each["change"].get("replace_paths", [])}),
        )
        for each in plan.get("resource_changes", [])
        if each["mode"] == "managed" and each["address"] != PENDING
    ]


def planned_outputs(plan: Mapping[str, Any]) -> dict[str, Any]:
    changes = plan.get("output_changes", {}).items()
    return {name: _after(change) for name, change in changes if change["actions"] != ["delete"]}


def unchanged_resources(stack: str, state: Mapping[str, Any]) -> list[Resource]:
    return [
        Resource(
            stack=stack,
            address=f"{each['type']}.{each['name']}",
            type=each["type"],
            action="none",
            before=instance["attributes"],
            after=instance["attributes"],
        )
        for each in state.get("resources", [])
        if each["mode"] == "managed"
        for instance in each["instances"]
    ]


def _after(change: Mapping[str, Any]) -> Any:
    return _with_unknowns(change.get("after"), change.get("after_unknown"))


def _with_unknowns(value: Any, unknown: Any) -> Any:
    if unknown is True:
        return UNKNOWN
    if isinstance(unknown, dict) and isinstance(value, dict):
        return {key: _with_unknowns(value.get(key), unknown.get(key)) for key in {**value, **unknown}}
    if isinstance(unknown, list) and isinstance(value, list) and len(value) == len(unknown):
        return list(map(_with_unknowns, value, unknown))
    return value
