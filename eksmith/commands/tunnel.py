"""`eksmith tunnel`."""

import shlex
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from eksmith.commands.options import (
    Cluster,
    Config,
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


def tunnel(
    command: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[-- COMMAND]",
            help="The command to run through the tunnel. Default: print the variables to export in another"
            " shell, and stay open until Ctrl-C.",
        ),
    ] = None,
    node: Annotated[
        str | None,
        typer.Option(
            "--node",
            metavar="NODE",
            help="Tunnel through this node. Default: the relay host, or else any node.",
        ),
    ] = None,
    port: Annotated[
        int,
        typer.Option(
            "--port", min=0, max=65535, metavar="PORT", help="The local port. Default: any free port."
        ),
    ] = 0,
    via: Via = None,
    jump: Jump = None,
    user: User = None,
    identity: IdentityFile = None,
    config: Config = None,
    cluster: Cluster = None,
    region: Region = None,
    profile: Profile = None,
    context: KubeContext = None,
) -> None:
    """Open a tunnel to a cluster's private API endpoint.

    kubectl, Helm and cdktf can then reach the Kubernetes API. They verify its TLS certificate as usual.

    Examples:
      eksmith tunnel -- kubectl get nodes
      eksmith tunnel -- cdktf deploy '*'

    Exit status:
      0  COMMAND succeeded. Without a command, you closed the tunnel with Ctrl-C.
      1  eksmith failed. The reason is on stderr.
      other  The exit status of COMMAND, which can also be any of these.
    """
    from eksmith.access.connection import ConnectionRequest
    from eksmith.access.running import run_attached
    from eksmith.access.tools import child_environment
    from eksmith.access.tunnel import open_tunnel
    from eksmith.aws import explained
    from eksmith.aws.lending import lent_profiles
    from eksmith.aws.target import choose_target

    target = choose_target(config, cluster, region, profile, context, progress)
    request = ConnectionRequest(route=via, jump_host=jump, user=user, identity_file=identity)
    for number in (signal.SIGTERM, signal.SIGHUP):
        # Exiting by an exception ends the forwarding process too.
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    brief_progress("Looking for a node to tunnel through.")
    with explained(), open_tunnel(target, node, request, port, progress) as variables:
        if command:
            with (
                tempfile.TemporaryDirectory(prefix="eksmith-") as folder,
                lent_profiles({target.aws.identity.profile: target.aws.region}, Path(folder)) as lent,
            ):
                raise typer.Exit(run_attached(command, child_environment() | variables | lent))
        progress("The tunnel is open until Ctrl-C. In the shell that runs kubectl or cdktf:")
        for name, value in variables.items():
            typer.echo(f"export {name}={shlex.quote(value)}")
        with suppress(KeyboardInterrupt):
            signal.pause()
