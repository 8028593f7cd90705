"""Reading a text file, however an editor saved it."""

import json
from pathlib import Path

from constructs_lib.config.findings import ConfigError
from constructs_lib.reader.rules import FILE_ENCODING, FILE_LIMIT

MAX_BYTES = 1024 * 1024
SUFFIXES = (".yaml", ".yml", ".json")
"""The files that are read from a folder."""


def read_text(path: Path) -> str:
    """The text, with no byte order mark and with Unix line ends. Raises OSError or ConfigError."""
    with path.open("rb") as stream:
        data = stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        message, fix = "the file is larger than 1 MB", "check that this is the file you mean"
        raise ConfigError([FILE_LIMIT.finding(message, fix, file=str(path))])
    # JSON has the same encodings as YAML, and ruamel.yaml reads neither UTF-32 nor UTF-16 without a mark.
    encoding = json.detect_encoding(data)
    try:
        return _unix_lines(data.decode(encoding).lstrip("\ufeff"))
    except UnicodeDecodeError as error:
        line = _unix_lines(error.object[: error.start].decode(error.encoding)).count("\n") + 1
        message = (
            f"this line is not valid {error.encoding.upper()}: the file has another encoding, or isn't text"
        )
        finding = FILE_ENCODING.finding(message, "save the file as UTF-8", file=str(path), line=line)
        raise ConfigError([finding]) from None


def read_regular_file(path: Path) -> str:
    """Like `read_text`, for a file that a configuration names. A pipe or a device could block for ever."""
    if path.exists() and not path.is_file():
        raise OSError(0, "it is not a regular file")
    return read_text(path)


def why_unreadable(error: OSError) -> str:
    """The end of a sentence that begins with the file's name."""
    return "doesn't exist" if isinstance(error, FileNotFoundError) else f"can't be read: {error.strerror}"


def _unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
