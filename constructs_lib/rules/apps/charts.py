"""Where users' charts come from, and how they get their role."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from constructs_lib.config.apps import HelmChartConfig
from constructs_lib.config.findings import ConfigError, quoted
from constructs_lib.config.output_references import OWN_ROLE, references_in
from constructs_lib.config.scalars import is_token
from constructs_lib.reader.charts import chart_values, read_chart_folder
from constructs_lib.rules.addons.charts import REPOSITORY
from constructs_lib.rules.apps.documents import FILE_INVALID, TOO_LARGE, exceeds_release, reading_problems
from constructs_lib.rules.engine import Problem, checks, rule

_ROLE_ANNOTATION = "eks.amazonaws.com/role-arn"


def _folder(chart: HelmChartConfig) -> Path | None:
    return None if chart.remote or is_token(chart.chart) else Path(chart.chart)


@checks(REPOSITORY)
def unusable_address(chart: HelmChartConfig) -> Iterator[Problem]:
    if not chart.remote or is_token("".join(chart.remote)):
        return
    repository, name = chart.remote
    if chart.repository is None and not repository.startswith("oci://"):
        fix = "put the repository's address in `repository`, and the chart's name in `chart`"
        yield Problem(("chart",), "`chart` can be a URL only if it begins with oci://", fix)
    elif not re.fullmatch(r"(oci|https?)://[^\s/]\S*", repository):
        fix = (
            "begin it with https:// or oci://. For a local chart, remove `repository` and put the folder's"
            " path in `chart`"
        )
        yield Problem(("repository",), f"{quoted(repository)} is not the address of a chart repository", fix)
    elif re.match(r"\w+://[^/]*@", repository):
        fix = "remove the credentials, and sign in with `helm registry login` or `helm repo add`"
        yield Problem(("repository",), "this URL contains credentials, which plans and state would show", fix)
    elif not re.fullmatch(r"\w[\w.-]*", name):
        fix = "write only the chart's name. Put any path in `repository`, and any tag in `version`"
        yield Problem(("chart",), f"{quoted(name)} is not a valid chart name", fix)


@rule(
    "chart-version",
    "error",
    "A remote chart needs an exact `version`. For a local chart, `version` must match Chart.yaml.",
    later="any deploy could upgrade the chart without warning",
)
def versions(chart: HelmChartConfig) -> Iterator[Problem]:
    if chart.remote and chart.version is None:
        fix = "add `version`. `helm show chart` prints the newest version"
        yield Problem(("version",), "a chart from a repository needs an exact version", fix)
    elif chart.version and (folder := _folder(chart)):
        with suppress(ConfigError):
            if (found := read_chart_folder(folder).version).lstrip("v") != chart.version.lstrip("v"):
                message = f"the chart's Chart.yaml has version {quoted(found)}, not {chart.version}"
                yield Problem(
                    ("version",),
                    message,
                    "remove `version`",
                    later="the Helm provider would refuse the version during the plan",
                )


@checks(FILE_INVALID)
def unreadable_folder(chart: HelmChartConfig) -> Iterator[Problem]:
    if folder := _folder(chart):
        yield from reading_problems(lambda: read_chart_folder(folder), ("chart",))


@checks(TOO_LARGE)
def too_large(chart: HelmChartConfig) -> Iterator[Problem]:
    """Counts only what is sure to be in the release: other files may be in .helmignore."""
    with suppress(ConfigError):
        files = read_chart_folder(folder).files if (folder := _folder(chart)) else {}
        kept = [
            base64.b64encode(files[name]).decode()
            for name in files
            if name.startswith(("templates/", "crds/"))
        ]
        if exceeds_release([chart_values(chart), kept]):
            message = (
                "this chart and its values exceed Helm's limit of 1 MB for a release, even when compressed"
            )
            yield Problem((), message, "split the chart, or move large data to an image or a bucket")


@rule(
    "chart-role-unused",
    "warning",
    "A chart that gets its IAM role by IRSA should put the role's ARN on its service account.",
    later="its pods would get no credentials",
)
def unannotated_account(chart: HelmChartConfig) -> Iterator[Problem]:
    if not (chart.role and chart.role.via == "irsa"):
        return
    with suppress(ConfigError):
        values = chart_values(chart)
        if OWN_ROLE not in (name for _, name in references_in(values)) and _ROLE_ANNOTATION not in str(
            values
        ):
            fix = f"in values, give the service account the annotation {_ROLE_ANNOTATION}: ${{eksmith.{OWN_ROLE}}}"
            yield Problem(
                ("role", "via"),
                "IRSA needs the role's ARN in an annotation on the service account, and the chart's values"
                " have none",
                fix,
            )
