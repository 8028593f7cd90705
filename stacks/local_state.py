"""Warns if a plain stack falls back to a local state file while the platform's state is in S3."""

from functools import cache
from pathlib import Path

from cdktf import TerraformStack
from constructs import Construct

from constructs_lib.terraform.base import show_warning
from stacks.base import PlatformStack
from stacks.readable_stack import Validation


@cache
def warn_of_local_state(app: Construct) -> None:
    """Warns at synth, when every stack has its backend. The cache adds the check to each app only once."""

    def warn() -> list[str]:
        for stack in app.node.find_all():
            if not isinstance(stack, TerraformStack) or isinstance(stack, PlatformStack):
                continue
            if file := _default_state_file(stack):
                show_warning(
                    stack,
                    f"warning: the stack {stack.node.path} has no backend, so its state is only in the local file"
                    f" {file.name}, while the platform's state is in S3\n"
                    "  fix: create the stack with platform.add_stack, or give it a backend."
                    f' To keep the file, add LocalBackend(stack, path="{file.name}")',
                )
        return []

    app.node.add_validation(Validation(warn))


def _default_state_file(stack: TerraformStack) -> Path | None:
    """CDKTF gives a stack without a backend a local one, with an absolute path."""
    backends = stack.to_terraform().get("terraform", {}).get("backend", {})
    if backends.keys() != {"local"}:
        return None
    file = Path(backends["local"].get("path", ""))
    return file if file.is_absolute() and file.name == f"terraform.{stack.node.id}.tfstate" else None
