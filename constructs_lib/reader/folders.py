"""Listing a folder of manifests, or a chart's."""

from collections.abc import Callable
from pathlib import Path

from constructs_lib.config.findings import ConfigError, quoted
from constructs_lib.reader.kubernetes_yaml import unreadable
from constructs_lib.reader.rules import FILE_LIMIT

MAX_ENTRIES = 2000


def files_under(folder: Path, *, skip: Callable[[str], bool]) -> list[Path]:
    """Returns the files at every depth, sorted. Follows links, and leaves out the names that `skip` accepts. Raises
    ConfigError.
    """
    files: list[Path] = []
    folders = [folder]
    try:
        for each in folders:
            for entry in each.iterdir():
                if not skip(entry.name):
                    (folders if entry.is_dir() else files).append(entry)
                if len(files) + len(folders) > MAX_ENTRIES:
                    message = f"{quoted(str(folder))} contains more than {MAX_ENTRIES:,} files and folders"
                    raise ConfigError([FILE_LIMIT.finding(message, "check that this is the folder you mean")])
    except OSError as error:
        raise unreadable(folder, error) from None
    return sorted(files)
