"""Finding the configuration's files, and loading them."""

import os
from dataclasses import replace
from pathlib import Path

from constructs_lib.config.findings import ConfigError, quoted
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.reader.file import Reading, read_file
from constructs_lib.reader.layers import bases_of, real_path
from constructs_lib.reader.rules import DUPLICATE_NAME, FILE_UNREADABLE, MISSING_KEY, SEVERAL_PLATFORMS
from constructs_lib.reader.text_files import SUFFIXES

CONFIG_VARIABLE = "EKSMITH_CONFIG"
DEFAULT_FILE = "platform.yaml"

Location = str | os.PathLike[str] | None
"""A file or a folder of files. None: the one that EKSMITH_CONFIG names, or else ./platform.yaml."""


def load_config(path: Location = None) -> PlatformConfig:
    """Reads one platform's configuration from a YAML file.

    Raises `ConfigError` for bad syntax, unknown keys and wrong types. It doesn't run the rules across keys:
    `Platform` and `constructs_lib.rules.check` do.
    """
    return load_configs(only_file(path))[0]


def only_file(path: Location = None) -> Path:
    """Raises ConfigError for a folder of several platforms."""
    files = config_files(path)
    if len(files) > 1:
        message = (
            f"this folder contains {len(files)} configurations: {', '.join(file.name for file in files)}"
        )
        fix = f"choose one, as in --config {files[0]} or {CONFIG_VARIABLE}={files[0]}"
        raise ConfigError([SEVERAL_PLATFORMS.finding(message, fix, file=str(files[0].parent))])
    return files[0]


def load_configs(path: Location = None) -> list[PlatformConfig]:
    """Like `load_config`, but returns a list: one configuration for each file of a folder, sorted by file name."""
    readings = read_files(path)
    if findings := [finding for reading in readings for finding in reading.findings]:
        raise ConfigError(findings)
    return [reading.config for reading in readings if reading.config is not None]


def read_files(path: Location = None) -> list[Reading]:
    readings = [read_file(file) for file in config_files(path)]
    first_files: dict[str, str | None] = {}
    for index, reading in enumerate(readings):
        if reading.config is None or (name := vars(reading.config).get("name")) is None:
            continue
        source = reading.config._source
        # IAM's names ignore case.
        if (first := first_files.setdefault(name.lower(), source.file)) != source.file:
            message, fix = f"{quoted(name)} is also the name in {first}", "give each platform its own name"
            duplicate = source.finding(DUPLICATE_NAME, ("name",), message, fix)
            readings[index] = replace(reading, findings=[*reading.findings, duplicate])
    return readings


def config_files(path: Location = None) -> list[Path]:
    """Returns the configuration files at `path`. Raises `ConfigError` if there are none."""
    from_variable = None if path else os.environ.get(CONFIG_VARIABLE)
    location = Path(os.path.expanduser(path or from_variable or DEFAULT_FILE))  # noqa: PTH111 - never raises
    fix = f"name a configuration with --config or {CONFIG_VARIABLE}, or write {DEFAULT_FILE} here"
    try:
        location.stat()
        if not location.is_dir():
            return [location]
        if files := sorted(filter(_is_configuration, location.iterdir())):
            return without_partial_bases(files)
        message = "this folder contains no .yaml, .yml or .json file"
    except FileNotFoundError:
        message = "no such file or folder" + (f" ({CONFIG_VARIABLE} names it)" if from_variable else "")
        others = (location.parent / (location.stem + suffix) for suffix in SUFFIXES)
        if other := next(filter(Path.is_file, others), None):
            fix = f"did you mean {other}? Name it with --config or {CONFIG_VARIABLE}"
    except OSError as error:
        message = f"this can't be read: {error.strerror}"
    raise ConfigError([FILE_UNREADABLE.finding(message, fix, file=str(location))])


def without_partial_bases(files: list[Path]) -> list[Path]:
    """A file that another extends is a platform too only if it has every required key."""
    bases = {file: bases_of(file) for file in files} if len(files) > 1 else {}
    extended = {base for each in bases.values() for base in each}

    def is_only_a_base(file: Path) -> bool:
        if (real := real_path(file)) not in extended or real in bases[file]:  # a cycle must be reported
            return False
        reading = read_file(file)
        # What makes it unreadable is reported for the file that extends it.
        return reading.config is None or any(each.code == MISSING_KEY.code for each in reading.findings)

    return [file for file in files if not is_only_a_base(file)]


def _is_configuration(file: Path) -> bool:
    ours = file.suffix.lower() in SUFFIXES and file.name != "cdktf.json"
    return ours and not file.name.startswith(".") and not file.is_dir()
