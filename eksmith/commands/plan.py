"""`eksmith plan`."""

from dataclasses import replace
from enum import StrEnum
from typing import Annotated

import typer

from eksmith.commands.help import choices
from eksmith.commands.options import Config, progress
from eksmith.commands.today import today
from eksmith.errors import UserError
from eksmith.plan.risk_kind import RiskKind

_ANY = "any"


class PlanFormat(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    JSON = "json"


def plan(
    output_format: Annotated[
        PlanFormat,
        typer.Option(
            "--format",
            metavar=choices(PlanFormat),
            help="The output format. `markdown` suits a comment on a pull request.",
        ),
    ] = PlanFormat.TEXT,
    fail_on: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KIND,...",
            help="Exit with 1 if the plan has a risk of one of these kinds: "
            f"{', '.join(RiskKind)}. `{_ANY}` stands for all of them.",
        ),
    ] = None,
    detailed_exitcode: Annotated[
        bool, typer.Option("--detailed-exitcode", help="Exit with 2 if there are changes.")
    ] = False,
    offline: Annotated[
        bool,
        typer.Option(
            "--offline", help="Use no AWS credentials. Validate the stacks, and compare them with --base."
        ),
    ] = False,
    base: Annotated[
        str | None,
        typer.Option(
            metavar="FILE",
            help="With --offline, the configuration file as it was before the change. Without it, "
            "everything counts as new.",
        ),
    ] = None,
    show_values: Annotated[
        bool,
        typer.Option(
            "--show-values", help="Print Helm values, user data and other text that may hold secrets."
        ),
    ] = False,
    config: Config = None,
    stacks: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[STACK]...",
            help="Plan only these stacks, such as `nodes`, and the stacks whose outputs they read. "
            "Default: every stack.",
        ),
    ] = None,
) -> None:
    """Show what a deploy would change, with the risks first.

    It plans every stack, including stacks that aren't deployed yet. The report starts with the changes that
    would replace nodes or lose something. It changes nothing in AWS.

    Examples:
      eksmith plan
      eksmith plan --format markdown --fail-on will-fail,state-mismatch
      eksmith plan --offline --base before.yaml

    Exit status:
      0  Every stack was planned.
      1  A stack's plan failed, the plan has a risk that --fail-on names, or the command failed.
      2  With --detailed-exitcode, there are changes. A wrong option also gives 2.
    """
    from eksmith.cost.difference import cost_difference
    from eksmith.plan.addons import note_addon_refusals
    from eksmith.plan.app import Project
    from eksmith.plan.offline import plan_offline
    from eksmith.plan.planner import plan_all
    from eksmith.plan.redaction import redacted
    from eksmith.plan.reports import as_json, markdown, text
    from eksmith.plan.risks import risks_of
    from eksmith.state.mismatches import note_mismatches

    gates = _kinds(fail_on or [])
    if base and not offline:
        raise UserError(
            "--base works only with --offline. Add --offline, or leave out --base to compare with what is deployed."
        )
    project = Project.find()
    if offline:
        found = plan_offline(project, config, base, progress, stacks or ())
    else:
        found = plan_all(project, config, progress, stacks or ())
        note_mismatches(project, config, found)
        note_addon_refusals(found)
    found = replace(found, shows_values=True) if show_values else redacted(found)
    risks = risks_of(found)
    report = {PlanFormat.TEXT: text, PlanFormat.MARKDOWN: markdown, PlanFormat.JSON: as_json}[output_format]
    typer.echo(report.render(found, risks, cost_difference(found, today())))

    if failed := [stack.name for stack in found.failed]:
        raise UserError(f"The plan of {', '.join(failed)} failed.")
    if stopped := sorted(gates & {risk.kind for risk in risks}):
        raise UserError(f"The plan has a risk that --fail-on names: {', '.join(stopped)}.")
    if detailed_exitcode and any(stack.status == "changes" for stack in found.stacks):
        raise typer.Exit(2)


def _kinds(lists: list[str]) -> set[str]:
    kinds = {word.strip() for each in lists for word in each.split(",")} - {""}
    if unknown := sorted(kinds - {_ANY, *RiskKind}):
        raise UserError(
            f"--fail-on: {unknown[0]!r} isn't a kind of risk. Choose from {', '.join([_ANY, *RiskKind])}."
        )
    return set(RiskKind) if _ANY in kinds else kinds
