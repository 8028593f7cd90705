"""`eksmith ssh`."""

import shlex
import sys
from typing import TYPE_CHECKING, Annotated, Any

import typer

from eksmith.access.route import Route
from eksmith.commands.help import Command
from eksmith.commands.options import (
    Cluster,
    Config,
    DryRun,
    IdentityFile,
    Jump,
    KubeContext,
    Profile,
    Region,
    User,
    Via,
    brief_progress,
    progress,
)
from eksmith.errors import UserError

if TYPE_CHECKING:
    from eksmith.access.inventory import Node
    from eksmith.aws.target import Target

AFTER_DASHES = "eksmith.after_dashes"


class SshCommand(Command):
    """Keeps what follows `--` apart, so that a command's first word is never taken for NODE."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        ctx.meta[AFTER_DASHES] = args[end + 1 :]
        rest = super().parse_args(ctx, args[:end])
        # Without `--`, the -n of `eksmith ssh NODE tail -n 5 FILE` is eksmith's, and `tail 5 FILE` runs.
        if (command := ctx.params.get("command")) and not ctx.resilient_parsing:
            after = args[args.index(command[0]) : end]
            if option := next((word for word in after if word.startswith("-") and word not in command), None):
                progress(
                    f"warning: eksmith read {option} as its own option. If it is meant for {command[0]}, put --"
                    " before the command."
                )
        return rest


def ssh(
    invocation: typer.Context,
    node: Annotated[
        str | None,
        typer.Argument(
            metavar="[NODE]",
            help="A node name or an instance ID, or the start of either. A private IP address, a provider "
            "ID, pod/NAMESPACE/NAME and `relay` also work. Default: pick from a list.",
        ),
    ] = None,
    command: Annotated[
        list[str] | None,
        typer.Argument(metavar="[-- COMMAND]", help="The command to run on the node. Default: open a shell."),
    ] = None,
    via: Via = None,
    jump: Jump = None,
    user: User = None,
    identity: IdentityFile = None,
    tty: Annotated[bool, typer.Option("--tty", "-t", help="Give COMMAND a terminal.")] = False,
    no_stdin: Annotated[
        bool,
        typer.Option(
            "--no-stdin", "-n", help="Don't read standard input. Use this inside a `while read` loop."
        ),
    ] = False,
    session: Annotated[
        bool, typer.Option("--session", help="Open a Session Manager shell, which needs no sshd and no key.")
    ] = False,
    dry_run: DryRun = False,
    config: Config = None,
    cluster: Cluster = None,
    region: Region = None,
    profile: Profile = None,
    context: KubeContext = None,
) -> None:
    """Open a shell on a node, or run a command there.

    It works on any EKS cluster, and on nodes that never joined it. You need no SSH key of your own.

    Examples:
      eksmith ssh --cluster shop
      eksmith ssh ip-10-0-3-17 -- sudo journalctl -u kubelet
      eksmith ssh pod/kube-system/coredns-7d4f-x2k9q

    Exit status:
      1  eksmith failed. The reason is on stderr.
      255  ssh couldn't connect, or lost the connection.
      other  The exit status of the shell or COMMAND, which can also be any of these.
    """
    from eksmith.access.connection import ConnectionRequest, open_connection
    from eksmith.access.session import session_command, suits_session
    from eksmith.access.tools import child_environment, require_tool
    from eksmith.aws import explained
    from eksmith.aws.target import choose_target

    remote_command = [*(command or []), *invocation.meta[AFTER_DASHES]]
    needs_ssh = bool(remote_command or no_stdin or jump or user or identity or via not in (None, Route.SSM))
    if session and needs_ssh:
        raise UserError(
            "--session opens an interactive Session Manager shell. It can't be combined with a command,"
            " -n, --user, --identity, --jump or a --via other than ssm."
        )
    target = choose_target(config, cluster, region, profile, context, progress)
    brief_progress("Looking up the node and its routes.")
    with explained():
        chosen = _chosen_node(target, node)
        if session or (not needs_ssh and suits_session(target, chosen)):
            line = session_command(target, chosen)
            progress(f"Opening a Session Manager shell on {chosen.name} ({chosen.instance_id}), via ssm.")
            environment = child_environment(target.aws.credential_environment())
            raise typer.Exit(
                run_or_print(target.aws.signing_in(line) if dry_run else line, environment, dry_run)
            )
        require_tool("ssh")
        request = ConnectionRequest(
            route=via, jump_host=jump, user=user, identity_file=identity, dry_run=dry_run
        )
        with open_connection(target, chosen, request, progress) as connection:
            flags = [flag for flag, given in (("-t", tty), ("-n", no_stdin)) if given]
            line = connection.ssh(remote_command, flags=flags)
            raise typer.Exit(run_or_print(line, connection.environment, dry_run))


def run_or_print(command: list[str], environment: dict[str, str], dry_run: bool) -> int:
    from eksmith.access.running import run_attached

    if dry_run:
        typer.echo(shlex.join(command))
        return 0
    return run_attached(command, environment)


def _chosen_node(target: "Target", wanted: str | None) -> "Node":
    from eksmith.access.inventory import list_nodes
    from eksmith.access.naming import find_node
    from eksmith.access.picker import pick

    if wanted is not None:
        return find_node(target, wanted)
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        raise UserError("Name a node, since there is no terminal to pick one on. `eksmith nodes` lists them.")
    if not (nodes := list_nodes(target)):
        raise UserError(f"{target.name} has no instances. `eksmith doctor` looks for the cause.")
    return pick(nodes, lambda question: typer.prompt(question, err=True), progress)
