"""`eksmith setup`: install the toolchain."""

import shlex
import shutil
from enum import StrEnum
from typing import Annotated

import typer

from eksmith.commands.options import progress


class CondaPlatform(StrEnum):
    LINUX_X86 = "linux-64"
    LINUX_ARM = "linux-aarch64"
    MAC_X86 = "osx-64"
    MAC_ARM = "osx-arm64"


def setup(
    force: Annotated[bool, typer.Option("--force", help="Install everything again.")] = False,
    sandbox: Annotated[
        bool,
        typer.Option("--sandbox", help="Install the sandbox's tools now, instead of when it first starts."),
    ] = False,
    pinned: Annotated[
        bool,
        typer.Option(
            "--pinned",
            help="Ignore the tools on your PATH. Install every tool at an exact version, with a local "
            "mirror of the Terraform providers.",
        ),
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Check that every tool is available, and install nothing.")
    ] = False,
    platform: Annotated[
        list[CondaPlatform] | None,
        typer.Option(
            "--platform",
            metavar="PLATFORM",
            help="With --dry-run, check that the tools are available for this platform: "
            f"{', '.join(CondaPlatform)}. You can repeat it.",
        ),
    ] = None,
) -> None:
    """Install the tools that you lack, without root.

    It installs Node, Terraform, cdktf, the AWS CLI, the Session Manager plugin and OpenSSH into .toolchain/,
    unless a suitable version is already on your PATH.

    Examples:
      eksmith setup
      eksmith setup --dry-run --platform osx-arm64

    Exit status:
      1  The command failed. With --dry-run, a tool isn't available.
    """
    from eksmith.toolchain import Toolchain
    from eksmith.toolchain.dry_run import resolves
    from eksmith.toolchain.installer import install

    toolchain = Toolchain.locate()
    if dry_run:
        # A named platform is a new machine, whatever is installed on this one.
        pinned = pinned or sandbox or (toolchain.is_pinned and not platform)
        names: list[str | None] = [each.value for each in platform] if platform else [None]
        results = [resolves(toolchain, name, typer.echo, pinned=pinned) for name in names]
        raise typer.Exit(0 if all(results) else 1)
    if platform:
        raise typer.BadParameter("It only works with --dry-run.", param_hint="--platform")
    install(toolchain, progress, force=force, pinned=pinned, sandbox=sandbox)
    if not toolchain.is_pinned:
        progress("Terraform downloads its providers on the first plan or deploy, about 1 GB on disk.")
        # Release 0.1.0 installed these, so scripts may count on them.
        if lacking := [name for name in ("kubectl", "rsync") if not shutil.which(name)]:
            progress(
                f"Not on your PATH, and not installed: {', '.join(lacking)}. eksmith doesn't need them. "
                "If you do, install them yourself, or run `eksmith setup --pinned`."
            )
    script = shlex.quote(str(toolchain.activation_script))
    typer.echo(f"The toolchain is ready. To use it in your shell: . {script}")
