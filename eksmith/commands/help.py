"""What `--help` and docs/commands.md say about a command.

A command's docstring has a one-line summary, any further paragraphs, `Examples:`, and `Exit status:` for the
statuses that mean more than `EXIT_STATUSES` says. Examples are shell lines, and a status is `NUMBER  TEXT`.
"""

import inspect
import re
import textwrap
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from typer.core import TyperArgument, TyperCommand, TyperGroup

EXIT_STATUSES = {
    "0": "The command succeeded.",
    "1": "The command failed. The reason is on stderr.",
    "2": "An option or an argument is wrong or missing.",
    "130": "You pressed Ctrl-C.",
}

_NAME_WIDTH = 24

Rows = list[tuple[str, str]]


@dataclass(frozen=True)
class Help:
    paragraphs: list[str]
    examples: list[str]
    own_statuses: dict[str, str]
    commands: dict[str, Rows] = field(default_factory=dict)
    parameters: dict[str, Rows] = field(default_factory=dict)
    """Like `commands`, by heading."""

    @property
    def statuses(self) -> Rows:
        merged = EXIT_STATUSES | self.own_statuses
        return sorted(merged.items(), key=lambda row: (len(row[0]), row[0]))


def help_of(command: Any) -> Help:
    text, *parts = re.split(r"^(Examples|Exit status):\n", inspect.cleandoc(command.help or ""), flags=re.M)
    sections = {
        name: textwrap.dedent(body).strip() for name, body in zip(parts[::2], parts[1::2], strict=True)
    }
    statuses = re.findall(r"^(\S+) +(.*(?:\n .*)*)", sections.get("Exit status", ""), re.M)
    found = Help(
        paragraphs=[" ".join(each.split()) for each in text.strip().split("\n\n")],
        examples=sections.get("Examples", "").splitlines(),
        own_statuses={status: " ".join(meaning.split()) for status, meaning in statuses},
    )
    for name, child in getattr(command, "commands", {}).items():
        if not child.hidden:
            row = (name, help_of(child).paragraphs[0])
            found.commands.setdefault(_heading(child, "Commands"), []).append(row)
    for each in sorted(
        command.params, key=lambda each: (not isinstance(each, TyperArgument), bool(_heading(each, "")))
    ):
        if isinstance(each, TyperArgument):
            found.parameters.setdefault("Arguments", []).append((_argument(each), each.help or ""))
        elif not each.hidden:
            found.parameters.setdefault(_heading(each, "Options"), []).append(_option(each))
    return found


def usage_of(command: Any) -> list[str]:
    """The words after the command's name."""
    if isinstance(command, TyperGroup):
        return ["[OPTIONS]", "COMMAND", "..."]
    return ["[OPTIONS]", *(_argument(each) for each in command.params if isinstance(each, TyperArgument))]


def choices(values: type[Enum]) -> str:
    """The metavar of an option that takes one of these."""
    return "|".join(each.value for each in values)


def _heading(item: Any, otherwise: str) -> str:
    return item.rich_help_panel if isinstance(item.rich_help_panel, str) else otherwise


def _argument(argument: Any) -> str:
    name = argument.name.upper()
    return str(argument.metavar or (name if argument.required else f"[{name}]"))


def _option(option: Any) -> tuple[str, str]:
    names = ", ".join([*sorted(option.opts, key=len), *option.secondary_opts])
    if option.is_flag:
        return names, option.help or ""
    default = f" Default: {option.default}." if option.default and option.show_default else ""
    return f"{names} {option.metavar or option.name.upper()}", f"{option.help or ''}{default}"


def _wrapped(rows: Rows, width: int) -> Rows:
    """Click would break `state-mismatch` or `--base` at a hyphen. It leaves a paragraph after \\b as it is."""
    room = max(width - min(max(len(name) for name, _ in rows), _NAME_WIDTH) - 4, 10)
    return [
        (name, text and "\b\n" + textwrap.fill(text, room, break_on_hyphens=False, break_long_words=False))
        for name, text in rows
    ]


class _PlainHelp:
    """Typer's own help shows Python's types, such as `<bool>`, and rewraps examples."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return usage_of(self)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        found = help_of(self)
        formatter.write_usage(ctx.command_path, " ".join(usage_of(self)))
        for paragraph in found.paragraphs:
            formatter.write_paragraph()
            formatter.write_text(paragraph)
        with formatter.section("Examples"):
            formatter.write("".join(f"  {line}\n" for line in found.examples))
        width = max((len(name) for rows in found.commands.values() for name, _ in rows), default=0)
        tables = {
            heading: [(name.ljust(width), summary) for name, summary in rows]
            for heading, rows in found.commands.items()
        }
        tables |= found.parameters
        tables.setdefault("Options", []).append(("-h, --help", "Show this help."))
        for heading, rows in (tables | {"Exit status": found.statuses}).items():
            with formatter.section(heading):
                formatter.write_dl(_wrapped(rows, formatter.width), col_max=_NAME_WIDTH)


class Command(_PlainHelp, TyperCommand):
    pass


class Group(_PlainHelp, TyperGroup):
    pass
