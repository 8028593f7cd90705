"""A user's chart: its values, and its files if it is a folder."""

from dataclasses import dataclass
from functools import reduce
from pathlib import Path

from constructs_lib.config.apps import HelmChartConfig
from constructs_lib.config.findings import ConfigError, quoted
from constructs_lib.config.scalars import is_token
from constructs_lib.config.values import Values, overlay, value_at
from constructs_lib.reader.folders import files_under
from constructs_lib.reader.kubernetes_yaml import Document, read_documents, unreadable
from constructs_lib.reader.rules import FILE_LIMIT, FILE_UNREADABLE, INVALID_VALUE

_MAX_CHART_BYTES = 20 * 2**20
_NEVER_OF_A_CHART = (".git", ".DS_Store", "cdktf.out")


@dataclass(frozen=True)
class ChartFolder:
    version: str
    files: dict[str, bytes]
    """By their paths inside the folder."""

    @property
    def may_have_crds(self) -> bool:
        return any("crds" in name.split("/") or name.endswith(".tgz") for name in self.files)


def values_documents(config: HelmChartConfig) -> list[Document]:
    """Returns the chart's values files and then its `values`. Later ones win. Raises ConfigError, listing every bad
    file.
    """
    documents, findings = [], []
    for index, file in enumerate(config.values_files):
        try:
            documents += [] if is_token(file) else read_documents(Path(file), ("values_files", index))
        except ConfigError as error:
            findings += error.findings
    for each in documents:
        if not isinstance(each.body, dict):
            message, line = "Helm values must be a mapping", each.tree.line if each.tree else None
            findings.append(
                INVALID_VALUE.finding(message, "write `key: value` lines", file=each.file, line=line)
            )
    if findings:
        raise ConfigError(findings)
    return [*documents, Document(config.values, ("values",))]


def chart_values(config: HelmChartConfig) -> Values:
    return reduce(overlay, (document.body for document in values_documents(config)))


def read_chart_folder(folder: Path) -> ChartFolder:
    """Raises ConfigError."""
    files: dict[str, bytes] = {}
    room = _MAX_CHART_BYTES
    try:
        if not (folder / "Chart.yaml").exists():
            fix = (
                "give the path of the chart's folder, relative to the configuration file; for a remote "
                "chart, set `repository`"
            )
            raise ConfigError(
                [FILE_UNREADABLE.finding(f"there is no Chart.yaml in {quoted(str(folder))}", fix)]
            )
        for file in files_under(folder, skip=lambda name: name in _NEVER_OF_A_CHART):
            if (room := room - file.stat().st_size) < 0:
                message = f"the files in {quoted(str(folder))} add up to more than 20 MB"
                raise ConfigError([FILE_LIMIT.finding(message, "give the chart a folder of its own")])
            if file.is_file():
                files[file.relative_to(folder).as_posix()] = file.read_bytes()
    except OSError as error:
        raise unreadable(folder, error) from None
    return ChartFolder(_version(folder / "Chart.yaml"), files)


def _version(file: Path) -> str:
    for document in read_documents(file, ("chart",)):
        if version := value_at(document.body, ("version",)):
            return str(version)
    finding = INVALID_VALUE.finding(
        "the chart has no version", "add `version: 0.1.0`", file=str(file), line=1
    )
    raise ConfigError([finding])
