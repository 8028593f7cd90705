"""`eksmith smoke-test`."""

from pathlib import Path
from typing import Annotated

import typer

from eksmith.addresses import PRIVATE_NETWORKS, is_within, parse_network
from eksmith.commands.options import Profile
from eksmith.errors import UserError


def smoke_test(
    api_cidr: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CIDR",
            help="Required. The range that may reach the Kubernetes API. It must include this machine's"
            " public address. You can repeat it.",
        ),
    ] = None,
    region: Annotated[
        str | None,
        typer.Option(
            "--region",
            metavar="REGION",
            help="The AWS region to deploy to. Default: AWS_REGION, or the profile's.",
        ),
    ] = None,
    profile: Profile = None,
    folder: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="A new folder for the state, the logs and the report. Default: eksmith-smoke-ID in the "
            "current folder.",
        ),
    ] = None,
    wait: Annotated[
        int, typer.Option(min=0, metavar="MINUTES", help="How long to wait for a node after the deploy.")
    ] = 10,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Don't ask. Required without a terminal.")] = False,
    destroy: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Only destroy what the smoke test in this folder left behind."),
    ] = None,
) -> None:
    """Deploy a small platform to your AWS account, test it and destroy it.

    It deploys the platform under a new name, waits for a node to join, and runs a command on the node
    through Session Manager and through the Instance Connect Endpoint. It then destroys everything, also
    after a failure or Ctrl-C, and writes a report without secrets.

    AWS bills you for the platform while it exists. The command shows the cost and asks first.

    Examples:
      eksmith smoke-test --api-cidr 198.51.100.7/32 --region us-east-1
      eksmith smoke-test --destroy eksmith-smoke-1a2b3c4d  # finish a destroy that failed

    Exit status:
      0  Every step passed, and nothing is left.
      1  The test didn't start, or a step failed. Nothing is left.
      3  Resources may be left in AWS. The last lines say how to destroy them.
      130  You pressed Ctrl-C. Nothing is left.
    """
    from eksmith.smoke_test import run

    if destroy:
        if api_cidr or region or profile or folder:
            raise UserError("--destroy reads the region and the profile from its folder. Give it alone.")
        raise typer.Exit(run.finish(destroy))
    _require_public(api_cidr or [])
    raise typer.Exit(run.start(api_cidr or [], region, profile, folder, wait, yes))


def _require_public(ranges: list[str]) -> None:
    remedy = "Give this machine's public address, as in --api-cidr 198.51.100.7/32."
    if not ranges:
        raise UserError(f"--api-cidr is required: eksmith asks no outside service for your address. {remedy}")
    for text in ranges:
        network = parse_network(text)
        if network is None or is_within(network, PRIVATE_NETWORKS):
            raise UserError(f"--api-cidr {text!r} isn't a range of public addresses. {remedy}")
