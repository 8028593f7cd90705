"""The `eksmith` entry point: gathers the commands and turns users' mistakes into messages."""

import sys

import typer

from eksmith.commands import sandbox
from eksmith.commands.check import check
from eksmith.commands.setup import setup
from eksmith.errors import UserError

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, add_completion=False)


@app.callback()
def eksmith() -> None:
    """Build, check and reach an Amazon EKS platform."""


app.command()(check)
app.command()(setup)
app.add_typer(sandbox.app, name="sandbox")


def main() -> None:
    try:
        app()
    except UserError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(1)
