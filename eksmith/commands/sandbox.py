"""`eksmith sandbox`: a local AWS and Kubernetes to deploy to."""

import json
import shlex
import signal
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from eksmith.commands.help import Command, Group
from eksmith.commands.options import Format, ReportFormat, brief_progress, progress

if TYPE_CHECKING:
    from eksmith.sandbox import Sandbox

app = typer.Typer(cls=Group, no_args_is_help=True)

ConfigPath = Annotated[
    Path | None,
    typer.Option(
        "--config",
        metavar="FILE",
        envvar="EKSMITH_CONFIG",
        help="A configuration file, or a folder of them. Default: EKSMITH_CONFIG, or else platform.yaml.",
    ),
]


@app.callback()
def sandbox() -> None:
    """Try eksmith on your machine, with no AWS account.

    The sandbox is a local AWS emulator and a real Kubernetes API server.

    Examples:
      eksmith sandbox demo
      eksmith sandbox run -- eksmith plan
    """


@app.command(cls=Command)
def up(config: ConfigPath = None) -> None:
    """Start the sandbox, and leave it running.

    Examples:
      eksmith sandbox up
    """
    sandbox = _sandbox()
    with sandbox.running():
        endpoint = sandbox.environment(config=config)["AWS_ENDPOINT_URL"]
        sandbox.up()
    typer.echo(f"The sandbox is up, with AWS at {endpoint}. Try: eksmith sandbox run -- cdktf deploy '*'")


@app.command(cls=Command)
def down() -> None:
    """Stop the sandbox, and discard everything deployed to it.

    Examples:
      eksmith sandbox down
    """
    typer.echo("The sandbox has stopped." if _sandbox().down() else "The sandbox wasn't up.")


@app.command(cls=Command)
def status(output_format: Format = ReportFormat.TEXT) -> None:
    """Show whether the sandbox is running, and its endpoints.

    Examples:
      eksmith sandbox status --format json

    Exit status:
      0  The sandbox is running.
      1  The sandbox isn't running, or the command failed.
    """
    sandbox = _sandbox()
    found = sandbox.status()
    if output_format is ReportFormat.JSON:
        summary = {"up": found is not None, "folder": str(sandbox.folder.root)}
        typer.echo(json.dumps(summary | (asdict(found) if found else {}), indent=2))
    elif found:
        typer.echo(f"The sandbox is up (process {found.pid}).")
        typer.echo(f"Folder: {sandbox.folder.root}\nAWS: {found.aws_endpoint}")
        for arn, endpoint in found.clusters.items():
            typer.echo(f"Cluster {arn}: {endpoint}")
    else:
        typer.echo("The sandbox is down.")
    raise typer.Exit(0 if found else 1)


@app.command(cls=Command, context_settings={"allow_interspersed_args": False})
def run(
    command: Annotated[list[str], typer.Argument(metavar="-- COMMAND...", help="The command to run.")],
    config: ConfigPath = None,
    principal: Annotated[
        str | None,
        typer.Option("--as", metavar="ARN", help="Act as this IAM role or user instead of the first admin."),
    ] = None,
) -> None:
    """Run a command against the sandbox instead of AWS.

    If the sandbox isn't running, it starts for the command and stops afterwards.

    Examples:
      eksmith sandbox run -- cdktf deploy '*'
      eksmith sandbox run -- eksmith nodes

    Exit status:
      126  COMMAND can't be executed.
      127  COMMAND wasn't found.
      other  The exit status of COMMAND, which can also be any of these.
    """
    from eksmith.sandbox.prerequisites import require_principal
    from eksmith.sandbox.supervisor import exit_as

    if principal is not None:
        require_principal(principal)
    exit_as(_sandbox().run(command, config=config, principal=principal))


@app.command(cls=Command)
def node(
    config: ConfigPath = None,
    group: Annotated[
        str | None, typer.Option(metavar="NAME", help="Launch the node in this node group.")
    ] = None,
    pool: Annotated[
        str | None, typer.Option(metavar="NAME", help="Launch the node in this Karpenter NodePool.")
    ] = None,
    join: Annotated[
        bool,
        typer.Option(
            help="Register the node with Kubernetes, if its IAM role has an access entry or an aws-auth "
            "row. This is on by default."
        ),
    ] = True,
    output_format: Format = ReportFormat.TEXT,
) -> None:
    """Start a stand-in node that you can SSH into.

    Deploy to the sandbox first. The node runs a real sshd, and it stops when the sandbox does.

    Examples:
      eksmith sandbox node --group system
      eksmith sandbox node --pool default --no-join
    """
    brief_progress("Starting the node.")
    started = _sandbox().start_node(config=config, group=group, pool=pool, join=join)
    if output_format is ReportFormat.JSON:
        typer.echo(json.dumps(asdict(started), indent=2))
        return
    typer.echo(f"Started {started.name} ({started.instance_id}), a {started.kind} node of {started.group}.")
    typer.echo(f"{started.kubelet_log}.")
    chosen = ["--config", str(config)] if config else []
    command = ["eksmith", "sandbox", "run", *chosen, "--", "eksmith", "ssh", started.instance_id]
    typer.echo(f"Try: {shlex.join(command)}")


@app.command(cls=Command)
def demo(config: ConfigPath = None) -> None:
    """Deploy every stack to the sandbox, and log in to a node.

    It deploys with the real cdktf, and then shows what exists.

    Examples:
      eksmith sandbox demo
    """
    from eksmith.sandbox.demo import demo

    demo(_sandbox(), config)


def _sandbox() -> "Sandbox":
    from eksmith.sandbox import Sandbox

    # Unwind as Ctrl-C does, so that the sandbox has gone by the time this process has.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda received, _: _exit_by(received))
    return Sandbox(report=progress)


def _exit_by(signal_number: int) -> None:
    raise SystemExit(128 + signal_number)
