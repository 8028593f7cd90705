"""Options that several commands take."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from eksmith.access.route import Route


class ReportFormat(StrEnum):
    TEXT = "text"
    JSON = "json"


Config = Annotated[
    str | None, typer.Option("--config", metavar="FILE", help="Omitted: EKSMITH_CONFIG, or platform.yaml.")
]
Format = Annotated[ReportFormat, typer.Option("--format", help="How to print the report.")]
Via = Annotated[Route | None, typer.Option("--via", help="Omitted: the first route that is open.")]
Jump = Annotated[
    str | None,
    typer.Option("--jump", "-J", metavar="[USER@]HOST[:PORT]", help="A jump host, for the direct route."),
]
User = Annotated[str | None, typer.Option("--user", "-l", help="Omitted: the node's login_user.")]
IdentityFile = Annotated[
    Path | None, typer.Option("--identity", "-i", help="A private key, in place of a short-lived one.")
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Print the command, and connect to nothing.")]


def progress(line: str) -> None:
    typer.echo(line, err=True)
