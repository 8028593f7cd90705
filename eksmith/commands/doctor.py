"""`eksmith doctor`: why a node can't join or be reached, or an application lacks what it needs."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from eksmith.commands.options import (
    Cluster,
    Config,
    Format,
    KubeContext,
    Profile,
    Region,
    ReportFormat,
    progress,
)
from eksmith.errors import UserError
from eksmith.terminal import printable

if TYPE_CHECKING:
    from eksmith.aws.target import Target


def doctor(
    node: Annotated[
        str | None,
        typer.Argument(
            metavar="[NODE]",
            help="The node to check, named as for `eksmith ssh`. Default: the whole cluster.",
        ),
    ] = None,
    logs: Annotated[
        bool,
        typer.Option(
            "--logs", help="Also print NODE's boot logs, or its EC2 console output if they can't be read."
        ),
    ] = False,
    before_destroy: Annotated[
        bool,
        typer.Option(
            "--before-destroy", help="Skip the usual checks, and list what would block `cdktf destroy`."
        ),
    ] = False,
    config: Config = None,
    cluster: Cluster = None,
    region: Region = None,
    profile: Profile = None,
    context: KubeContext = None,
    output_format: Format = ReportFormat.TEXT,
) -> None:
    """Find out why nodes or applications don't work.

    It looks for the reasons that a node can't join the cluster or can't be reached. It also checks load
    balancers, volumes and the IAM roles of pods. It changes nothing.

    Examples:
      eksmith doctor --cluster shop --region eu-west-1
      eksmith doctor i-0123456789abcdef0 --logs
      eksmith doctor --before-destroy

    Exit status:
      0  No problem was found.
      1  A problem was found, or the command failed.
    """
    if before_destroy and (node or logs):
        raise UserError("--before-destroy checks the whole VPC. Leave out the node and --logs.")
    if logs and node is None:
        raise UserError("--logs needs a node: `eksmith doctor NODE --logs`. `eksmith nodes` lists them.")
    from eksmith.access.naming import find_node
    from eksmith.aws import explained
    from eksmith.aws.target import choose_target
    from eksmith.doctor import Status
    from eksmith.doctor.logs import collect_logs
    from eksmith.doctor.report import log_lines, result_lines
    from eksmith.doctor.run_checks import examine_target

    target = choose_target(config, cluster, region, profile, context, progress)
    if before_destroy:
        raise typer.Exit(_list_blockers(target, output_format))
    with explained():
        chosen = None if node is None else find_node(target, node)
        progress(f"Checking {chosen.instance_id if chosen else target.name}.")
        results = examine_target(target, chosen)
    collected, log_failure = None, None
    if logs and chosen:
        try:
            with explained():
                collected = collect_logs(target, chosen, progress)
        except UserError as error:
            log_failure = UserError(f"There are no logs to show. {error}")
    has_problem = any(result.status is Status.PROBLEM for result in results)
    if output_format is ReportFormat.JSON:
        report = {
            "ok": not has_problem,
            "results": [asdict(result) for result in results],
            "logs": asdict(collected) if collected else None,
        }
        typer.echo(json.dumps(report, indent=2))
    else:
        typer.echo("\n".join([*(log_lines(collected) if collected else []), *result_lines(results)]))
    raise log_failure or typer.Exit(1 if has_problem else 0)


def _list_blockers(target: "Target", output_format: ReportFormat) -> int:
    from eksmith.aws import explained
    from eksmith.doctor.before_destroy import blockers_of

    progress(f"Looking for what would block a destroy of {target.name}.")
    with explained():
        found = blockers_of(target)
    if output_format is ReportFormat.JSON:
        typer.echo(json.dumps({"ok": not found, "blockers": [asdict(each) for each in found]}, indent=2))
    else:
        lines = [f"{each.kind} {each.id} ({each.origin}): {each.fix}" for each in found]
        typer.echo("\n".join(map(printable, lines)) or "Nothing was found that would block a destroy.")
    return 1 if found else 0
