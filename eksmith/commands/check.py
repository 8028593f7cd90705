"""`eksmith check`: every finding on a configuration, at once."""

import json
import os
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from eksmith.commands.help import choices
from eksmith.commands.options import FileOrFolder, SameAsFile, file_given, progress

if TYPE_CHECKING:
    from constructs_lib.config import Finding, PlatformConfig

_COLOURS = {"error": typer.colors.RED, "warning": typer.colors.YELLOW}


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    GITHUB = "github"


def check(
    file: FileOrFolder = None,
    config: SameAsFile = None,
    output_format: Annotated[
        Format,
        typer.Option(
            "--format",
            metavar=choices(Format),
            help="The output format. `github` prints annotations for GitHub Actions.",
        ),
    ] = Format.TEXT,
) -> None:
    """Find the mistakes in a configuration file.

    It lists the mistakes together, each with its line and how to fix it. It needs no AWS credentials.

    Examples:
      eksmith check
      eksmith check environments/ --format github

    Exit status:
      0  There are no errors. There may be warnings.
      1  The configuration has an error.
    """
    from constructs_lib.config.findings import has_errors, tally
    from constructs_lib.rules import check_files

    location = file_given(file, config)
    findings = check_files(location, then=_of_overrides)
    if output_format is Format.JSON:
        report = {"ok": not has_errors(findings), "findings": [asdict(finding) for finding in findings]}
        typer.echo(json.dumps(report, indent=2))
    else:
        for finding in findings:
            typer.echo(_annotation(finding) if output_format is Format.GITHUB else _text(finding))
        typer.echo(tally(findings))
    raise typer.Exit(1 if has_errors(findings) else 0)


def _of_overrides(config: "PlatformConfig") -> "list[Finding]":
    if not config.overrides:
        return []
    from eksmith.override_check import override_findings

    progress("Building the stacks, to check `overrides`.")
    return override_findings(config)


def _text(finding: "Finding") -> str:
    label = f"{finding.severity}[{finding.code}]"
    shown = (
        label if os.environ.get("NO_COLOR") else typer.style(label, fg=_COLOURS[finding.severity], bold=True)
    )
    return str(finding).replace(label, shown, 1) + "\n"


def _annotation(finding: "Finding") -> str:
    """A workflow command, which puts the finding beside its line in a pull request."""

    def escaped(text: object, special: str = "") -> str:
        return "".join(f"%{ord(c):02X}" if c in f"%\r\n{special}" else c for c in str(text))

    properties = {"file": _in_workspace(finding.file), "line": finding.line, "title": finding.code}
    heading = ",".join(f"{name}={escaped(value, ':,')}" for name, value in properties.items() if value)
    lines = [
        ": ".join(filter(None, [finding.path, finding.message])),
        finding.later and f"later: {finding.later}",
        f"fix: {finding.fix}",
    ]
    return f"::{finding.severity} {heading}::" + escaped("\n".join(filter(None, lines)))


def _in_workspace(file: str | None) -> str | None:
    """GitHub matches paths from the repository's root, wherever the step runs."""
    if file is None:
        return None
    root, path = Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve(), Path(file).resolve()
    return path.relative_to(root).as_posix() if path.is_relative_to(root) else file
