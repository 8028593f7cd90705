"""Runs an import, and returns the configuration with its lists of what is missing and what differs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from constructs_lib.reader.file import read_file
from constructs_lib.reader.loading import DEFAULT_FILE
from constructs_lib.rules import check
from eksmith.importing.essentials import Answers, add_essentials
from eksmith.importing.merging import merged_text, settings_of
from eksmith.importing.result import Result, Unsupported
from eksmith.importing.translation import translate
from eksmith.importing.writing import as_yaml, comment_block, comment_item

_NEW_CLUSTER = """\
# This file describes a new cluster. Deploying it doesn't change or take over the cluster that you have.
# To add to that cluster instead, run `eksmith init --cluster NAME`, which sets `cluster.existing`.
"""
_ADDED = """\
# `eksmith import` added settings to this file. A deploy creates new resources for them, and takes over none.
# If this platform is already deployed, run `eksmith plan` to see what would change.
"""


@dataclass(frozen=True)
class Report:
    yaml: str
    unsupported: list[Unsupported]
    notes: list[str]
    to_do: list[str]


def import_files(files: Sequence[Path], answers: Answers, into: Path | None = None) -> Report:
    """Raises UserError or ConfigError."""
    accounts = {found[1] for arn in answers.admins if (found := re.search(r":iam::(\d{12}):", arn))}
    result = Result(
        into=settings_of(into) if into else {}, account=accounts.pop() if len(accounts) == 1 else None
    )
    result.name = answers.name or result.into.get("name")
    result.region = answers.region or result.into.get("region")
    unsupported = translate(files, result)
    to_do = [*add_essentials(result, answers), *dict.fromkeys(result.to_do)]
    body = merged_text(into, result) if into else as_yaml(result.settings, result.comments)
    to_do += _errors(body, into or Path(DEFAULT_FILE), to_do)
    # An `--into` file may still have the notes of an earlier import.
    notes = [note for note in result.notes if comment_item(note) not in body]
    introduction = _ADDED if into else _NEW_CLUSTER
    head = (
        ("" if introduction in body else introduction)
        + comment_block("Left to fill in or correct:", to_do)
        + comment_block("Not carried over:", [f"{each.path}: {each.reason}" for each in unsupported])
        + comment_block("Carried over with a difference:", notes)
    )
    return Report(f"{head}\n{body}".removeprefix("#\n").lstrip("\n"), unsupported, result.notes, to_do)


def _errors(text: str, file: Path, known: list[str]) -> list[str]:
    """Returns the errors that `eksmith check` would report, such as for a sample's dummy id."""
    reading = read_file(file, text)
    findings = [*reading.findings, *(check(reading.config) if reading.config else ())]
    said = {line.partition(":")[0] for line in known}
    return [
        f"{each.path}: {each.message}. Fix: {each.fix}"
        for each in findings
        if each.severity == "error" and each.path not in said
    ]
