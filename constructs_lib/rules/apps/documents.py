"""What charts and manifests share: files that can be read, references that exist, and Helm's size limit."""

import json
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress

from constructs_lib.config.apps import HelmChartConfig, ManifestConfig
from constructs_lib.config.findings import ConfigError, KeyPath, Rule, quoted
from constructs_lib.config.output_references import OWN_ROLE, platform_references, references_in
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.reader.charts import values_documents
from constructs_lib.reader.kubernetes_yaml import Document
from constructs_lib.reader.manifests import manifest_documents
from constructs_lib.reader.suggestions import nearest
from constructs_lib.rules.engine import Problem, checks, rule

FILE_INVALID = Rule(
    code="app-file-invalid",
    severity="error",
    summary=(
        "Manifests, values files and chart folders must exist, and be in a form that kubectl and Helm can"
        " read."
    ),
)
TOO_LARGE = Rule(
    code="release-too-large",
    severity="error",
    summary=(
        "A chart with its values, or an object of a manifest, must fit in the 1 MB Secret in which"
        " Helm stores a release."
    ),
    later="Helm would fail with: Too long: may not be more than 1048576 bytes",
)
_SECRET_BYTES = 2**20


def problem_in(document: Document, inner: KeyPath, message: str, fix: str) -> Problem:
    path, place = document.locate(inner)
    return Problem(path, message, fix, place=place)


def reading_problems(read: Callable[[], object], path: KeyPath) -> Iterator[Problem]:
    try:
        read()
    except ConfigError as error:
        for each in error.findings:
            yield Problem(path, each.message, each.fix, place=(each.file, each.line) if each.file else None)


def exceeds_release(content: object) -> bool:
    """Helm keeps a release as JSON, compressed and then in base64."""
    return len(zlib.compress(json.dumps(content, ensure_ascii=False).encode())) * 4 / 3 > _SECRET_BYTES


def _documents(section: HelmChartConfig | ManifestConfig) -> list[Document]:
    return values_documents(section) if isinstance(section, HelmChartConfig) else manifest_documents(section)


@checks(FILE_INVALID)
def unreadable_files(section: HelmChartConfig | ManifestConfig) -> Iterator[Problem]:
    key = "values_files" if isinstance(section, HelmChartConfig) else "path"
    yield from reading_problems(lambda: _documents(section), (key,))


@rule(
    "reference-unknown",
    "error",
    "Each `${eksmith.NAME}` in values and manifests must name an output that the platform has.",
)
def unknown_references(
    section: HelmChartConfig | ManifestConfig, platform: PlatformConfig
) -> Iterator[Problem]:
    known = platform_references(platform.workload_roles)
    if isinstance(section, HelmChartConfig) and section.role:
        known.append(OWN_ROLE)
    with suppress(ConfigError):
        for document in _documents(section):
            for path, name in references_in(document.body):
                if name not in known:
                    message = f"the platform has no output called {quoted(name)}"
                    yield problem_in(document, path, message, _how_to_refer(name, known))


def _how_to_refer(name: str, known: list[str]) -> str:
    if name == OWN_ROLE:
        return "use it in a chart that has a `role`, or write ${eksmith.workload_roles.NAME.arn}"
    guess = f"did you mean {meant}? " if (meant := nearest(name, known)) else ""
    return f"{guess}the outputs are {', '.join(known)}. If you meant plain text, write $$ in place of $"
