"""Values that name other files: SSH keys, user data, charts, their values, and manifests."""

import os.path
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from constructs_lib.config.controllers import ControllersConfig
from constructs_lib.config.findings import ConfigError, Finding, KeyPath, dotted, quoted
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.private_keys import holds_private_key
from constructs_lib.config.text import clean_text, looks_like_token
from constructs_lib.config.values import table_at
from constructs_lib.config.workloads import ChartConfig
from constructs_lib.reader.annotations import is_model
from constructs_lib.reader.conversion import REFUSED, Conversion
from constructs_lib.reader.rules import (
    FILE_UNREADABLE,
    INVALID_TEXT,
    INVALID_VALUE,
    PRIVATE_KEY,
    SSH_KEY_INVALID,
)
from constructs_lib.reader.ssh_keys import SshKeyError, key_lines, looks_like_key, parse_key
from constructs_lib.reader.text_files import read_regular_file, why_unreadable
from constructs_lib.reader.yaml_tree import Scalar

_MACHINES = (("node_groups",), ("karpenter", "node_classes"))
_CHART_SECTIONS = [
    (*at, name)
    for at, model in (((), PlatformConfig), (("controllers",), ControllersConfig))
    for name, field in model.model_fields.items()
    for kind in get_args(field.annotation) or [field.annotation]
    if is_model(kind) and issubclass(kind, ChartConfig)
]

_Line = tuple[str, str | None, int]
"""A line that should be a key, with its file and its number."""


def resolve_references(data: dict[str, Any], conversion: Conversion) -> None:
    """Replaces, in `data`, paths of key and user data files with their contents, and makes other paths absolute."""
    _locate_apps(data, conversion)
    machines = [(*at, name) for at in _MACHINES for name in table_at(data, at)]
    for owner in [("access",), *machines]:
        ssh = table_at(data, (*owner, "ssh"))
        if isinstance(ssh.get("keys"), list):
            ssh["keys"] = _read_keys(ssh["keys"], (*owner, "ssh", "keys"), conversion)
    for at in _CHART_SECTIONS:
        section = table_at(data, at)
        if isinstance(written := section.get("chart_repository"), str) and "://" not in written:
            section["chart_repository"] = _chart_folder(written, (*at, "chart_repository"), conversion)
    for at in _MACHINES:
        for name, machine in table_at(data, at).items():
            if isinstance(machine, dict) and "user_data_file" in machine:
                machine["user_data"] = _user_data(machine, (*at, name), conversion)
                del machine["user_data_file"]


def _user_data(machine: dict[str, Any], at: KeyPath, conversion: Conversion) -> Any:
    path, places = (*at, "user_data_file"), conversion.source.places
    if (written := machine["user_data_file"]) is REFUSED:
        return REFUSED
    if machine.get("user_data"):
        fix = "keep only one of them; to combine several parts, use a MIME archive"
        return conversion.refuse(INVALID_VALUE, path, "user_data and user_data_file are both set", fix)
    places[(*at, "user_data")] = places[path]
    file = conversion.beside(path, written)
    name = f"the file {quoted(str(file))}"
    try:
        text = read_regular_file(file)
    except OSError as error:
        fix = "write a path relative to this file; to write the text itself, use user_data"
        return conversion.refuse(FILE_UNREADABLE, path, f"{name} {why_unreadable(error)}", fix)
    except ConfigError as error:
        found = error.findings[0]
        message = (f"line {found.line} of " if found.line else "") + f"{name}: {found.message}"
        conversion.findings.append(
            replace(found, file=places[path][0], line=places[path][1], path=dotted(path), message=message)
        )
        return REFUSED
    if holds_private_key(text):
        return conversion.refuse(
            PRIVATE_KEY,
            path,
            f"{name} contains a private key",
            "remove the key, and have the node fetch it at boot",
        )
    if not text.strip():
        return conversion.refuse(INVALID_VALUE, path, f"{name} is empty", "fill it, or remove this key")
    if looks_like_token(text):
        message = f"CDKTF would mistake part of {name} for one of its tokens"
        return conversion.refuse(
            INVALID_TEXT, path, message, "remove `TfToken[`, or the huge negative number"
        )
    try:
        return clean_text(text)
    except ValueError as error:
        return conversion.refuse(INVALID_TEXT, path, f"{name}: {error}", "name a plain text file")


def _locate_apps(data: dict[str, Any], conversion: Conversion) -> None:
    def absolute(written: Any, *path: str | int) -> Any:
        is_path = written and isinstance(written, str)
        return os.path.realpath(conversion.beside(path, written)) if is_path else written

    charts, manifests = table_at(data, ("charts",)), table_at(data, ("manifests",))
    for name in charts:
        chart = table_at(charts, (name,))
        if isinstance(files := chart.get("values_files"), list):
            files[:] = (absolute(file, "charts", name, "values_files", i) for i, file in enumerate(files))
        if "chart" in chart and "repository" not in chart and "://" not in str(chart["chart"]):
            chart["chart"] = absolute(chart["chart"], "charts", name, "chart")
    for name in manifests:
        if "path" in (manifest := table_at(manifests, (name,))):
            manifest["path"] = absolute(manifest["path"], "manifests", name, "path")


def _chart_folder(written: str, path: KeyPath, conversion: Conversion) -> Any:
    charts = os.path.realpath(conversion.beside(path, written))
    if not written or (re.match(r"[\w-]+\.[\w.:-]+/", written) and not os.path.isdir(charts)):  # noqa: PTH112
        fix = "begin a registry with oci:// or a repository with https://, or name a folder"
        return conversion.refuse(INVALID_VALUE, path, f"{quoted(written)} is neither a URL nor a folder", fix)
    return charts


def _read_keys(entries: list[Any], at: KeyPath, conversion: Conversion) -> Any:
    keys: list[_Line] = []
    findings: list[Finding] = []
    for index, entry in enumerate(entries):
        if entry is not REFUSED:
            path = (*at, index)
            try:
                keys += [_parsed(line, path) for line in _lines(entry, path, conversion)]
            except ConfigError as error:
                findings += error.findings
    conversion.findings += findings
    if findings or REFUSED in entries:
        return REFUSED
    conversion.source.places.update({(*at, i): (file, line) for i, (_, file, line) in enumerate(keys)})
    return [key for key, _, _ in keys]


def _lines(entry: str, path: KeyPath, conversion: Conversion) -> Iterator[_Line]:
    node, source = conversion.nodes[path], conversion.source
    if not (lines := list(key_lines(entry))):
        raise ConfigError([source.finding(SSH_KEY_INVALID, path, "this entry contains no key", "remove it")])
    for offset, line in lines:
        number = node.line + (1 + offset if isinstance(node, Scalar) and node.block else 0)
        if looks_like_key(line):
            yield line, node.file, number
            continue
        file = conversion.beside(path, line)
        try:
            yield from _file_lines(file, path)
        except OSError as error:
            message = f"this is not a public key, and the file {quoted(str(file))} {why_unreadable(error)}"
            fix = "write the public key itself, or the path of a .pub file relative to this file"
            finding = FILE_UNREADABLE.finding(message, fix, path=path, file=node.file, line=number)
            raise ConfigError([finding]) from None
        except ConfigError as error:
            found = error.findings[0]
            message = f"{quoted(str(file))}: {found.message}"
            if found.line:
                message = f"line {found.line} of {message}"
            finding = replace(found, file=node.file, line=number, path=dotted(path), message=message)
            raise ConfigError([finding]) from None


def _file_lines(file: Path, path: KeyPath) -> list[_Line]:
    text = read_regular_file(file)
    if holds_private_key(text):
        fix = "name its .pub file instead; `ssh-keygen -y -f FILE` prints the public key"
        raise ConfigError([PRIVATE_KEY.finding("this file contains a private key", fix)])
    if not (lines := [(line, str(file), offset + 1) for offset, line in key_lines(text)]):
        raise ConfigError(
            [SSH_KEY_INVALID.finding("this file contains no key", "add one, or remove the entry")]
        )
    return [_parsed(line, path) for line in lines]


def _parsed(found: _Line, path: KeyPath) -> _Line:
    line, file, number = found
    try:
        key = clean_text(str(parse_key(line)))
    except SshKeyError as error:
        finding = SSH_KEY_INVALID.finding(str(error), error.fix, path=path, file=file, line=number)
        raise ConfigError([finding]) from None
    if looks_like_token(key):
        message, fix = (
            "CDKTF would mistake part of this line for one of its tokens",
            "change the key's comment",
        )
        raise ConfigError([INVALID_TEXT.finding(message, fix, path=path, file=file, line=number)])
    return key, file, number
