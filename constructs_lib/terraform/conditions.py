"""Refusals and warnings that Terraform gives while it plans, for what synth can't know."""

from collections.abc import Mapping
from typing import Any

from cdktf import Postcondition, TerraformResourceLifecycle, TerraformStack
from constructs import Construct


def must_hold(code: str, message: str) -> Postcondition:
    """`code` is an expression, in which `self` is the resource. `message` is a template."""
    return Postcondition(condition="${" + code + "}", error_message=message)


def refuse_unless(*conditions: Postcondition) -> TerraformResourceLifecycle:
    return TerraformResourceLifecycle(postcondition=list(conditions))


def data_source(
    stack: TerraformStack, type: str, id: str, /, *conditions: Postcondition, **arguments: Any
) -> str:
    """Adds a data source and returns its address. `filter` maps names to values.

    It is written as an override, since the provider's classes are slow to import.
    """
    if "filter" in arguments:
        arguments["filter"] = [
            {"name": name, "values": values} for name, values in arguments["filter"].items()
        ]
    if conditions:
        written = [{"condition": each.condition, "error_message": each.error_message} for each in conditions]
        arguments["lifecycle"] = {"postcondition": written}
    stack.add_override(f"data.{type}.{id}", arguments)
    return f"data.{type}.{id}"


def warn_unless(
    scope: Construct, id: str, assertions: Mapping[str, str], data: Mapping[str, object] | None = None
) -> None:
    """A `check` block, for which CDKTF has no class. `assertions` maps each expression to its warning."""
    block: dict[str, object] = {
        "assert": [
            {"condition": "${" + code + "}", "error_message": text} for code, text in assertions.items()
        ]
    }
    if data:
        block["data"] = data
    TerraformStack.of(scope).add_override(f"check.{logical_id(scope)}_{id}", block)


def logical_id(scope: Construct) -> str:
    return TerraformStack.of(scope).get_logical_id(scope.node)
