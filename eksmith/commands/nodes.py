"""`eksmith nodes`."""

import json

import typer

from eksmith.commands.options import Config, Format, ReportFormat, progress


def nodes(config: Config = None, output_format: Format = ReportFormat.TEXT) -> None:
    """List the cluster's instances, those that never joined too, with the routes into each."""
    from eksmith.access.listing import as_json, as_table, survey
    from eksmith.aws import explained, open_platform

    platform, aws = open_platform(config)
    with explained():
        entries = survey(aws, platform, progress)
    if output_format is ReportFormat.JSON:
        typer.echo(json.dumps({"nodes": [as_json(entry) for entry in entries]}, indent=2))
    elif entries:
        typer.echo("\n".join(as_table(entries)))
    else:
        progress(
            f"{platform.name} has no instances in {platform.region}. `eksmith doctor` looks for the cause."
        )
