"""One component's versions, and the status and advice that follow from them."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from constructs_lib.config import PlatformConfig
from constructs_lib.facts.versions import numbers
from constructs_lib.node_os import os_of
from eksmith.versions import Answer, Choice, Component, Kind, is_newer


class Status(StrEnum):
    BEHIND = "behind"
    PENDING = "pending"
    """The file has the newest, and the cluster runs an older one."""
    UNKNOWN = "unknown"
    AUTOMATIC = "automatic"
    CURRENT = "current"


@dataclass
class Row:
    component: Component
    live: Answer[list[str]] | None
    """None: AWS wasn't asked."""
    newest: Answer[str]
    status: Status = Status.UNKNOWN
    notes: list[str] = field(default_factory=list)
    proposed: str | None = None
    """What `--write` sets."""
    written_to: Path | None = None

    @property
    def running(self) -> list[str]:
        return (self.live and self.live.value) or []

    def withdraw(self, why: str) -> None:
        self.proposed = None
        self.notes.append(why)


def judge(
    component: Component, live: Answer[list[str]] | None, newest: Answer[str], config: PlatformConfig
) -> Row:
    row = Row(component, live, newest)
    row.status, note = _status(row)
    row.notes += filter(None, [note])
    if row.status is Status.BEHIND and newest.value:
        _advise(row, newest.value, config)
    return row


def _status(row: Row) -> tuple[Status, str | None]:
    component, newest, asked = row.component, row.newest.value, row.component.version
    if component.kind is Kind.AUTO_MODE:
        return Status.AUTOMATIC, component.why_not_writable
    is_unread = row.live is not None and row.live.value is None
    if component.choice is Choice.LATEST and row.live is None:
        return Status.AUTOMATIC, component.why_not_writable
    if newest is None:
        return Status.UNKNOWN, row.newest.reason
    releases = [each for each in row.running if not each.startswith("ami-")]
    if any(is_newer(newest, each) for each in ([asked] if asked else releases)):
        return Status.BEHIND, None
    if row.live and is_unread:
        return Status.UNKNOWN, row.live.reason
    if ahead := [each for each in [asked, *releases] if each and is_newer(each, newest)]:
        where = "that AWS lists for this cluster" if row.newest.source == "aws" else "in eksmith's tables"
        return Status.UNKNOWN, f"{ahead[0]} is newer than any version {where}."
    if len(releases) < len(row.running):
        return (
            Status.UNKNOWN,
            "The nodes run an AMI that isn't one of AWS's releases of this operating system.",
        )
    if asked and any(is_newer(asked, each) for each in releases):
        return (
            Status.PENDING,
            "The cluster doesn't run this version yet. Deploy, or wait for the nodes to roll.",
        )
    if asked or releases:
        return Status.CURRENT, None
    if component.choice is Choice.LATEST:
        return Status.AUTOMATIC, component.why_not_writable
    if row.live is None:
        return Status.UNKNOWN, "EKS chose the version. To see it, run this with AWS credentials."
    return Status.UNKNOWN, "It isn't deployed yet. EKS will choose the version."


def _advise(row: Row, newest: str, config: PlatformConfig) -> None:
    component = row.component
    if component.kind is Kind.CONTROL_PLANE:
        row.notes.append(component.why_not_writable or f"Run `eksmith upgrade {newest}` for the steps.")
    elif component.machine and component.choice is Choice.EKS:
        row.notes.append(
            f"{component.why_not_writable} To move it to the newest AMI, run `aws eks update-nodegroup-version"
            f" --region {config.region} --cluster-name {config.name} --nodegroup-name NAME"
            f"{f' --kubernetes-version {component.held_at}' if component.held_at else ''}`."
            " `aws eks list-nodegroups` shows its NAME."
        )
    elif component.why_not_writable:
        row.notes.append(component.why_not_writable)
    elif component.machine and not os_of(component.machine).amis.can_be_pinned:
        row.notes.append("This operating system's AMIs can't be pinned to a release.")
    elif ahead := [each for each in row.running if not each.startswith("ami-") and is_newer(each, newest)]:
        row.notes.append(f"The cluster runs {ahead[-1]}, so {newest} would be a downgrade. Pin {ahead[-1]}.")
    else:
        row.proposed = newest
        if not component.machine and _skips_a_minor_version(component.version or row.running[0], newest):
            row.notes.append(
                "This skips a minor version. Read the release notes first, since you may have to upgrade in steps."
            )


def _skips_a_minor_version(old: str, new: str) -> bool:
    major, least = (*numbers(old), 0)[:2]
    return numbers(new)[:2] > (major, least + 1)
