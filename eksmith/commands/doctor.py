"""`eksmith doctor`: why a node can't join or be reached."""

import json
from dataclasses import asdict
from enum import StrEnum
from functools import partial
from typing import Annotated

import typer

from eksmith.errors import UserError


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


def doctor(
    node: Annotated[
        str | None, typer.Argument(help="A node, named as for `eksmith ssh`. Omitted: the whole cluster.")
    ] = None,
    logs: Annotated[
        bool, typer.Option("--logs", help="Also fetch NODE's boot logs: over SSH, or else from its console.")
    ] = False,
    config: Annotated[
        str | None,
        typer.Option("--config", metavar="FILE", help="Omitted: EKSMITH_CONFIG, or platform.yaml."),
    ] = None,
    output_format: Annotated[Format, typer.Option("--format")] = Format.TEXT,
) -> None:
    """Say why nodes can't join or be reached, and how to fix it. Changes nothing; exits with 1 on a problem."""
    if logs and node is None:
        raise UserError("--logs needs a node: `eksmith doctor NODE --logs`. `eksmith nodes` lists them.")
    from eksmith.access.naming import find_node
    from eksmith.aws import explained, open_platform
    from eksmith.doctor import Status, examine
    from eksmith.doctor.logs import collect_logs
    from eksmith.doctor.report import log_lines, result_lines

    platform, aws = open_platform(config)
    with explained():
        chosen = None if node is None else find_node(aws, platform, node)
        results = examine(aws, platform, chosen)
    collected, log_failure = None, None
    if logs and chosen:
        try:
            with explained():
                collected = collect_logs(aws, platform, chosen, partial(typer.echo, err=True))
        except UserError as error:
            log_failure = UserError(f"There are no logs to show. {error}")
    has_problem = any(result.status is Status.PROBLEM for result in results)
    if output_format is Format.JSON:
        report = {
            "ok": not has_problem,
            "results": [asdict(result) for result in results],
            "logs": asdict(collected) if collected else None,
        }
        typer.echo(json.dumps(report, indent=2))
    else:
        typer.echo("\n".join([*(log_lines(collected) if collected else []), *result_lines(results)]))
    raise log_failure or typer.Exit(1 if has_problem else 0)
