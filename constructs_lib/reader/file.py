"""Reading one file, with the bases that it extends, into a configuration."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from constructs_lib.config.existing import with_existing_defaults
from constructs_lib.config.findings import ConfigError, Finding
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.reader.conversion import REFUSED, Conversion
from constructs_lib.reader.layers import Layers, real_path
from constructs_lib.reader.merging import Merge
from constructs_lib.reader.model_errors import model_findings
from constructs_lib.reader.partial import partial_config
from constructs_lib.reader.references import resolve_references


@dataclass(frozen=True)
class Reading:
    findings: list[Finding]
    config: PlatformConfig | None = None
    """With findings, only the parts that are free of mistakes."""
    written: dict[str, Any] = field(default_factory=dict)
    """The merged keys, without defaults, and with the files that they name resolved."""


def read_file(path: Path, text: str | None = None, *, texts: dict[Path, str] | None = None) -> Reading:
    """Reads a file and its bases. `text` is used as the file's content, and `texts` as that of any file, by real
    path.
    """
    try:
        layers = Layers({real_path(path): text} if text else texts).read(path)
    except ConfigError as error:
        return Reading(error.findings)

    merge, conversion = Merge(layers.trees), Conversion(str(path))
    conversion.source.idle.extend(merge.idle)
    conversion.source.files.extend(tree.file for tree in layers.trees)
    if (data := conversion.convert(merge.tree, PlatformConfig)) is REFUSED:
        return Reading(conversion.findings)
    resolve_references(data, conversion)
    findings = [*layers.duplicates, *merge.findings, *conversion.findings]
    try:
        config = PlatformConfig.model_validate(data)
    except ValidationError as error:
        findings += model_findings(error, conversion)
    if layers.duplicates or merge.findings:  # either value may be the one meant, so rules would be guessing
        return Reading(findings)
    if findings:
        config = partial_config(with_existing_defaults(data), conversion.unknown_keys)
    config._source = conversion.source
    return Reading(findings, config, data)
