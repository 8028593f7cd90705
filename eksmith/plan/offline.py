"""A plan with no credentials: the app validated, and compared with itself on another configuration."""

import copy
import json
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from constructs_lib.names import RECREATE_STEP, RESTORE_STEP
from eksmith.errors import UserError
from eksmith.plan.app import Project, Stack
from eksmith.plan.chart_contents import in_folder
from eksmith.plan.model import Action, Plan, Resource, StackPlan, blocks_at, listed, value_at
from eksmith.plan.planner import chosen, protected_losses, synthesize, working_folder
from eksmith.plan.states import in_reading_order, upstream_stacks
from eksmith.plan.symbolic import SymbolicStack, create_only, evaluate
from eksmith.plan.terraform import Terraform, TerraformError, at_once, in_words
from eksmith.terminal import Report


def plan_offline(
    project: Project, config: str | None, base: str | None, report: Report, only: Sequence[str] = ()
) -> Plan:
    """With no `base`, everything is new."""
    with working_folder(project) as (folder, terraform):
        stacks = synthesize(project, folder / "new", config, report)
        try:
            base_stacks = (
                in_reading_order(project, project.synthesize(folder / "base", base)[0]) if base else []
            )
        except UserError as error:
            raise UserError(f"With --base {base}: {error}") from error
        planned = chosen(project, stacks, only)
        whole = compare(project, base_stacks, stacks)
        plan = Plan(
            [whole.stack(stack.name) for stack in planned],
            offline=True,
            left_out=[stack.name for stack in stacks if stack not in planned],
        )

        def validate(stack: Stack) -> None:
            plan.stack(stack.name).error = _validation_errors(stack, terraform)
            report(f"Validated {stack.name}")

        with ThreadPoolExecutor(at_once()) as pool:
            list(pool.map(validate, planned))
        return plan


def compare(project: Project, base_stacks: Sequence[Stack], stacks: Sequence[Stack]) -> Plan:
    moves = {stack.name: _moves(stack) for stack in stacks}
    old, new = (
        evaluate(each, {stack.name: upstream_stacks(project, stack, each) for stack in each}, moves)
        for each in (base_stacks, stacks)
    )
    plans = [_compare_stack(old.get(name), stack) for name, stack in new.items()]
    if plans and (gone := sorted(set(old) - set(new))):
        plans[0].warnings.append(
            f"These stacks are no longer in the app, so a deploy leaves their resources as they are: {', '.join(gone)}."
        )
        plans[0].refusals += _refusals_of_dropping([old[name].stack for name in gone], stacks)
    return Plan(plans, offline=True)


def _refusals_of_dropping(gone: Sequence[Stack], stacks: Sequence[Stack]) -> list[tuple[str, str]]:
    """The conditions that look for a mark which a dropped stack has set."""
    marked = {
        str(body.get("name")).rpartition("/")[0]
        for stack in gone
        for type, _, body in stack.blocks("resource")
        if type == "aws_ssm_parameter"
    }
    return [
        (f"data.{type}.{name}", condition["error_message"])
        for stack in stacks
        for type, name, body in stack.blocks("data")
        if type == "aws_ssm_parameters_by_path" and body.get("path") in marked
        for condition in blocks_at(body, "lifecycle.postcondition")
    ]


def _moves(stack: Stack) -> dict[str, str]:
    return {each["from"]: each["to"] for each in blocks_at(stack.document, "moved")}


def _compare_stack(old: SymbolicStack | None, new: SymbolicStack) -> StackPlan:
    document = new.stack.document
    plan = StackPlan(name=new.stack.name, follows=new.stack.follows, document=document)
    plan.outputs_before, plan.outputs_after = old.outputs if old else {}, new.outputs
    moves = _moves(new.stack)
    old_addresses = {moves.get(address, address): address for address in (old.bodies if old else ())}
    # An import with `for_each` depends on what is in the account.
    imported = {each["to"] for each in blocks_at(document, "import") if "for_each" not in each}
    forgotten = {
        each["from"]
        for each in blocks_at(document, "removed")
        if value_at(each, "lifecycle.destroy") is False
    }
    # Only the cluster can say whether there is an object to restore.
    for address in sorted({*old_addresses, *new.bodies} - {RESTORE_STEP, RECREATE_STEP}):
        origin = old_addresses.get(address)
        before = old.attributes(origin) if old and origin else None
        after = new.attributes(address) if address in new.bodies else None
        is_imported, is_forgotten = not before and address in imported, not after and address in forgotten
        if is_imported or is_forgotten:
            before = after = before or after
        forcing: list[str] = []
        action: Action = "add" if before is None else "destroy"
        if before and after:
            ignored = listed(value_at(new.bodies.get(address), "lifecycle.ignore_changes"))
            updated = _with_old_values(ignored, before, after)
            forcing = [key for key in create_only(address) if value_at(before, key) != value_at(updated, key)]
            forcing += _repetitions_that_may_shrink(before, after)
            # A replacement starts from what is written, ignored or not.
            after = after if forcing else updated
            action = "replace" if forcing else "change" if before != after else "none"
        plan.resources.append(
            Resource(
                stack=plan.name,
                address=address,
                type=address.partition(".")[0],
                action=action,
                before=before,
                after=after,
                replaced_for=[key.partition(".")[0] for key in forcing],
                depends_on=old.dependencies(origin) if old and origin and action != "none" else frozenset(),
                moved_from=origin if origin and origin != address else "",
                is_imported=is_imported,
                is_forgotten=is_forgotten,
            )
        )
    if old:
        plan.resources = [in_folder(each, old.stack.folder) for each in plan.resources]
    protected = {
        address for address, body in new.bodies.items() if value_at(body, "lifecycle.prevent_destroy")
    }
    plan.refusals = protected_losses(plan, protected)
    return plan


def _repetitions_that_may_shrink(before: dict[str, Any], after: dict[str, Any]) -> list[str]:
    """Instances aren't worked out, so a block that may lose some counts as replaced."""
    old, new = before.get("count"), after.get("count")
    is_larger = isinstance(old, int) and isinstance(new, int) and new > old
    return [key for key in ("count", "for_each") if before.get(key) != after.get(key) and not is_larger]


def _with_old_values(ignored: Sequence[str], before: dict[str, Any], after: dict[str, Any]) -> dict[str, Any]:
    after = copy.deepcopy(after)
    for path in (re.sub(r"\[\d+\]", "", each) for each in ignored):
        parents, _, key = path.rpartition(".")
        holder = value_at(after, parents) if parents else after
        if isinstance(holder, dict) and key in holder:
            holder[key] = value_at(before, path)
    return after


def _validation_errors(stack: Stack, terraform: Terraform) -> str:
    try:
        terraform.prepare(stack.folder, stack.document)
    except TerraformError as error:
        return str(error)
    result = terraform.attempt(stack.folder, "validate", "-json")
    if not result.stdout.lstrip().startswith("{"):
        return result.stderr.strip() or "Terraform was stopped."
    diagnostics = json.loads(result.stdout)["diagnostics"]
    return "\n\n".join(in_words(each for each in diagnostics if each["severity"] == "error"))
