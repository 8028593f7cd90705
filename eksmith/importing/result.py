"""What an import produces."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Unsupported:
    """A key of a source file that isn't carried over."""

    path: str
    reason: str
    file: str
    line: int


@dataclass
class Result:
    """Shared by the importers, which run in turn."""

    settings: dict[str, Any] = field(default_factory=dict)
    """The configuration, as plain data."""
    notes: list[str] = field(default_factory=list)
    """What was carried over in another form, in whole sentences."""
    comments: dict[tuple[str, ...], str] = field(default_factory=dict)
    """A short remark for the line of a key of `settings`."""
    into: dict[str, Any] = field(default_factory=dict)
    """The settings of the `--into` file, to read only."""
    replaced: list[tuple[str, ...]] = field(default_factory=list)
    """The keys that the import replaces as a whole. Under them, a value that only the `--into` file has is removed."""
    to_do: list[str] = field(default_factory=list)
    """What the files don't say and the configuration needs, each beginning with its key and a colon."""
    name: str | None = None
    region: str | None = None
    """`name` and `region` come from the options or the `--into` file, and override those of the imported files."""
    account: str | None = None
    """The AWS account of the `--admin` ARNs, if they all have the same one."""

    def section(self, *path: str) -> dict[str, Any]:
        """The mapping at a path of `settings`, made if need be."""
        section = self.settings
        for key in path:
            if not isinstance(section.get(key), dict):
                section[key] = {}
            section = section[key]
        return section

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)


def given(settings: dict[str, Any]) -> dict[str, Any]:
    """Returns the settings without those that are None or empty. `false` and 0 stay."""
    return {key: value for key, value in settings.items() if value not in (None, [], {})}
