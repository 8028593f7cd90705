"""`eksmith setup`: install the toolchain."""

import shlex
from typing import Annotated

import typer

from eksmith.commands.options import progress


def setup(
    force: Annotated[bool, typer.Option("--force", help="Install everything again.")] = False,
) -> None:
    """Install Node, Terraform, OpenTofu, the providers and the other pinned tools into .toolchain/."""
    from eksmith.toolchain import Toolchain
    from eksmith.toolchain.installer import install

    toolchain = Toolchain.locate()
    install(toolchain, progress, force=force)
    script = shlex.quote(str(toolchain.activation_script))
    typer.echo(f"The toolchain is ready. To use it in your shell: . {script}")
