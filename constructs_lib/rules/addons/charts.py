"""Controllers' Helm charts."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from constructs_lib.catalog import controller_of
from constructs_lib.config.findings import KeyPath, Rule, dotted, quoted
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.values import Values
from constructs_lib.config.workloads import ChartConfig
from constructs_lib.rules.engine import Problem, checks

_SCHEMES = ("oci", "https", "http")

REPOSITORY = Rule(
    code="chart-repository",
    severity="error",
    summary=(
        "A chart repository must be an oci://, https:// or http:// address, or a folder that contains"
        " the charts of that version."
    ),
    later="Helm would not find the chart, after the cluster and its nodes had been built",
)
RESERVED_VALUE = Rule(
    code="chart-value-reserved",
    severity="error",
    summary="Helm values can't change the cluster, service account or queue that eksmith sets for a controller.",
    later="the controller would get no credentials, or AccessDenied",
)


def _pull_command(section: ChartConfig, chart: str) -> str:
    upstream = type(section).model_fields["chart_repository"].default
    source = f"{upstream}/{chart}" if upstream.startswith("oci://") else f"{chart} --repo {upstream}"
    folder = shlex.quote(section.chart_repository)
    return f"helm pull {source} --version {section.version} --untar --untardir {folder}"


@checks(REPOSITORY)
def unusable_repository(section: ChartConfig) -> Iterator[Problem]:
    repository, path = section.chart_repository, ("chart_repository",)
    scheme, is_address, _ = repository.partition("://")
    if is_address:
        if scheme not in _SCHEMES:
            fix = "use an oci:// or https:// address, or the path of a folder"
            yield Problem(path, f"eksmith can't download charts with the URL scheme {quoted(scheme)}", fix)
        return
    for chart in controller_of(section).charts:
        fix = f"download the chart with `{_pull_command(section, chart)}`"
        try:
            text = Path(repository, chart, "Chart.yaml").read_text(encoding="utf-8-sig", errors="replace")
        except OSError:
            yield Problem(path, f"the folder {quoted(repository)} has no readable {chart}/Chart.yaml", fix)
            continue
        found = re.search(r"""^version:\s*["']?v?([\w.+-]+)""", text, re.MULTILINE)
        if found and found[1] != section.version.removeprefix("v"):
            message = f"the folder has version {found[1]} of the chart {chart}, not {section.version}"
            yield Problem(("version",), message, f"set version to {found[1]}, or replace the chart")


def _leaves(values: Values, path: KeyPath = ()) -> Iterator[tuple[KeyPath, object]]:
    for key, value in values.items():
        yield from _leaves(value, (*path, key)) if isinstance(value, dict) else [((*path, key), value)]


def _overrides(values: Values, reserved: Values) -> Iterator[Problem]:
    for key, ours in _leaves(reserved):
        value: object = values
        for depth, step in enumerate(key, 1):
            if not isinstance(value, dict) or step not in value:
                break
            value = value[step]
            # Anything but a map replaces all that is below it.
            if value != ours if depth == len(key) else not isinstance(value, dict):
                message = f"this overrides the Helm value {dotted(key)}, which must be {ours}"
                yield Problem(("values", *key[:depth]), message, "remove it: eksmith sets it")


@checks(RESERVED_VALUE)
def fixed_values(section: ChartConfig) -> Iterator[Problem]:
    return _overrides(section.values, controller_of(section).fixed_values)


@checks(RESERVED_VALUE)
def cluster_values(section: ChartConfig, platform: PlatformConfig) -> Iterator[Problem]:
    return _overrides(section.values, controller_of(section).cluster_values(platform.name, platform.region))
