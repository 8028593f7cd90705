"""`eksmith graph`."""

from enum import StrEnum
from typing import Annotated

import typer

from eksmith.commands.options import Config
from eksmith.errors import UserError


class View(StrEnum):
    STACKS = "stacks"
    NETWORK = "network"


def graph(
    only: Annotated[View | None, typer.Option(help="Omitted: both, in one diagram.")] = None,
    config: Config = None,
) -> None:
    """Draw the stacks and the network as Mermaid, from the configuration and without credentials."""
    from constructs_lib.config import ConfigError, load_config
    from constructs_lib.rules import require_valid
    from eksmith.graph.mermaid import flowchart, group
    from eksmith.graph.network_view import network_lines
    from eksmith.graph.stack_view import stack_lines

    try:
        platform = load_config(config)
        require_valid(platform)
    except ConfigError as error:
        raise UserError(f"The configuration has mistakes.\n{error}") from error
    stacks, network = stack_lines(platform), network_lines(platform)
    views = {View.STACKS: stacks, View.NETWORK: network, None: [*group("stacks", "Stacks", stacks), *network]}
    typer.echo(flowchart(views[only]))
