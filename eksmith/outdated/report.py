"""A survey as text and as JSON."""

from collections.abc import Iterator
from datetime import date
from typing import Any

from constructs_lib.facts.addons import ADDONS_DATE
from constructs_lib.facts.prices import CONTROL_PLANE_HOURLY, EXTENDED_SUPPORT_HOURLY, HOURS_A_MONTH
from constructs_lib.facts.releases import AMIS_DATE, CHARTS_DATE
from constructs_lib.facts.versions import TABLE_DATE
from eksmith.outdated.rows import Row, Status
from eksmith.outdated.survey import Survey
from eksmith.terminal import columns, printable
from eksmith.versions import Choice, Kind

_TABLES = {
    "kubernetes": ("Kubernetes versions", TABLE_DATE),
    "amis": ("AMIs", AMIS_DATE),
    "addons": ("add-ons", ADDONS_DATE),
    "charts": ("charts", CHARTS_DATE),
}
_STANDARD_USD = round(CONTROL_PLANE_HOURLY * HOURS_A_MONTH, 2)
_EXTENDED_USD = round(EXTENDED_SUPPORT_HOURLY * HOURS_A_MONTH, 2)


def lines(survey: Survey, today: date) -> Iterator[str]:
    yield f"{survey.config.name} in {survey.config.region} ({printable(str(survey.file))})\n"
    heading = ["KIND", "NAME", "FILE", "LIVE", "NEWEST", "STATUS", "ROLLS NODES"]
    yield from columns([heading, *(list(map(printable, _cells(row))) for row in survey.rows)])
    yield ""
    names_by_note: dict[str, list[str]] = {}
    for row in survey.rows:
        for note in row.notes:
            names_by_note.setdefault(note, []).append(row.component.name)
    yield from (printable(f"{', '.join(names)}: {note}") for note, names in names_by_note.items())
    yield from [""] if names_by_note else []
    yield _support(survey, today)
    if tables := _tables(survey, today).values():
        yield "These versions come from eksmith's own tables, so there may be newer ones:"
        yield from (f"  {what}: {age} days old ({day})" for what, day, age in tables)
    else:
        yield "Every version comes from AWS."
    for row in survey.rows:
        if row.written_to:
            yield printable(f"Set {row.component.key} to {row.proposed} in {row.written_to}.")
    counts = ", ".join(f"{count} {status}" for status in Status if (count := survey.count(status)))
    waiting = sum(bool(row.proposed and not row.written_to) for row in survey.rows)
    yield f"\n{counts}." + (f" Add --write to update {waiting} of them." if waiting else "")


def as_json(survey: Survey, today: date) -> dict[str, Any]:
    support = survey.support
    return {
        "file": survey.file.as_posix(),
        "name": survey.config.name,
        "region": survey.config.region,
        "asked_aws": survey.asked_aws,
        "tables": {
            key: {"date": day, "days_old": age} for key, (_, day, age) in _tables(survey, today).items()
        },
        "support": {
            "kubernetes": survey.kubernetes,
            "standard_ends": support and support.standard_ends.isoformat(),
            "extended_ends": support and support.extended_ends.isoformat(),
            "source": support and support.source,
            "upgrade_policy": survey.upgrade_policy,
            "standard_monthly_usd": _STANDARD_USD,
            "extended_monthly_usd": _EXTENDED_USD,
        },
        "components": [
            {
                "kind": row.component.kind,
                "name": row.component.name,
                "key": row.component.key,
                "chosen_by": row.component.choice,
                "version": row.component.version,
                "live": row.live and row.live.value,
                "newest": row.newest.value,
                "source": row.newest.source if row.newest.value else None,
                "status": row.status,
                "rolls_nodes": row.component.rolls_nodes,
                "proposed": row.proposed,
                "written_to": row.written_to and row.written_to.as_posix(),
                "notes": row.notes,
            }
            for row in survey.rows
        ],
    }


def _cells(row: Row) -> list[str]:
    component = row.component
    in_file = {
        Choice.PINNED: component.version or "-",
        Choice.DEFAULT: f"{component.version} (default)",
        Choice.EKS: "not pinned",
        Choice.LATEST: "latest",
        Choice.CUSTOM: (component.machine and component.machine.ami_id) or "own AMI",
    }[component.choice]
    live = (
        "-" if row.live is None else "unknown" if row.live.value is None else ",".join(row.running) or "none"
    )
    newest = row.newest.value or ("-" if row.status is Status.AUTOMATIC else "unknown")
    rolls = "yes" if component.rolls_nodes else "no"
    return [component.kind, component.name, in_file, live, newest, row.status, rolls]


def _tables(survey: Survey, today: date) -> dict[str, tuple[str, str, int]]:
    """The tables that were used, each with its title, its date and its age in days."""
    used = {*(() if survey.asked_aws else ("kubernetes", "amis", "addons"))}
    if survey.support and survey.support.source == "tables":
        used.add("kubernetes")
    if any(row.component.kind in (Kind.KARPENTER, Kind.CONTROLLER) for row in survey.rows):
        used.add("charts")
    return {
        key: (what, day, max((today - date.fromisoformat(day)).days, 0))
        for key, (what, day) in _TABLES.items()
        if key in used
    }


def _support(survey: Survey, today: date) -> str:
    version, support = f"Kubernetes {survey.kubernetes}", survey.support
    if support is None:
        return "The dates on which support for this cluster's version ends are unknown."
    price = f"${_EXTENDED_USD:,.0f} a month instead of ${_STANDARD_USD:,.0f} (list prices of us-east-1)"
    if today >= support.extended_ends:
        return f"All support for {version} ended on {support.extended_ends}. EKS may upgrade the cluster at any time."
    if today >= support.standard_ends:
        ended = f"Standard support for {version} ended on {support.standard_ends}."
        if survey.upgrade_policy == "standard":
            return f"{ended}\nEKS may upgrade the cluster at any time, since its upgrade policy is standard."
        return f"{ended}\nThe control plane costs {price}, until extended support ends on {support.extended_ends}."
    days = (support.standard_ends - today).days
    ends = (
        f"Standard support for {version} ends on {support.standard_ends}, in {days} day{'s' * (days != 1)}."
    )
    if survey.upgrade_policy == "standard":
        return f"{ends}\nEKS will then upgrade the cluster itself, since its upgrade policy is standard."
    return f"{ends}\nThe control plane will then cost {price}."
