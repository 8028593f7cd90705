"""Destroying whatever a deploy made, however far it got."""

import json
from contextlib import suppress
from pathlib import Path

from constructs_lib.names import STACK_NEEDS, local_state_name, stack_name
from eksmith.aws.target import Target
from eksmith.errors import UserError
from eksmith.smoke_test import tools
from eksmith.smoke_test.programs import DESTROY_LOG, Programs


def destroy(target: Target, programs: Programs) -> str:
    """Runs Terraform only on the stacks that have resources. The others may read state that was never written."""
    stacks = [stack_name(target.name, kind) for kind in reversed(STACK_NEEDS)]
    deployed = [stack for stack in stacks if _resources_in(programs.folder, stack)]
    for stack in deployed:
        programs.say(f"  {stack}")
        terraform = [tools.engine(programs.environment), f"-chdir={Path('cdktf.out', 'stacks', stack)}"]
        programs.run_terraform(
            [*terraform, "destroy", "-auto-approve", "-input=false", "-no-color"], DESTROY_LOG
        )
        if left := _resources_in(programs.folder, stack):
            raise UserError(
                f"The state of {stack} still has {', '.join(left)}. If you moved the folder, move it back."
            )
    _delete_log_group(target)
    return f"Stacks destroyed: {len(deployed)}."


def _delete_log_group(target: Target) -> None:
    """EKS may create it again after Terraform has deleted it, even after an earlier destroy has ended."""
    logs = target.aws.client("logs")
    with suppress(logs.exceptions.ResourceNotFoundException):
        logs.delete_log_group(logGroupName=f"/aws/eks/{target.name}/cluster")


def _resources_in(folder: Path, stack: str) -> list[str]:
    file = folder / local_state_name(stack)
    try:
        state = json.loads(file.read_bytes() or "{}") if file.exists() else {}
    except ValueError as error:
        raise UserError(f"{file} is damaged. Copy {file.name}.backup over it.") from error
    return [
        f"{each['type']}.{each['name']}"
        for each in state.get("resources", [])
        if each["mode"] == "managed" and each["instances"]
    ]
