"""Text that goes through Helm: a chart's values, and a node class."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from constructs_lib.config.findings import Rule
from constructs_lib.config.karpenter import NodeClassConfig, NodePoolConfig
from constructs_lib.config.workloads import ChartConfig
from constructs_lib.node_os import Login, UserDataError, render_user_data
from constructs_lib.rules.engine import Problem, checks

# Helm writes values as JSON, which leaves these bare, and reads that as YAML, which refuses or folds them.
_LOST_IN_HELM = re.compile("[\x7f-\x9f\ufffe\uffff]")

HELM_TEXT = Rule(
    code="helm-text",
    severity="error",
    summary="Helm values and node classes can't contain the characters U+007F to U+009F, U+FFFE or U+FFFF.",
    later="Helm would fail with: Failed to marshal map to YAML: control characters are not allowed",
)


def _problems(key: str, value: object) -> Iterator[Problem]:
    if found := _LOST_IN_HELM.search(json.dumps(value, ensure_ascii=False)):
        yield Problem(
            (key,),
            f"this contains the character U+{ord(found[0]):04X}, which Helm can't process",
            "remove that character",
        )


@checks(HELM_TEXT)
def in_values(chart: ChartConfig) -> Iterator[Problem]:
    yield from _problems("values", chart.values)


@checks(HELM_TEXT)
def in_object(section: NodeClassConfig | NodePoolConfig) -> Iterator[Problem]:
    yield from _problems("spec", section.spec)
    yield from _problems("object_annotations", section.object_annotations)


@checks(HELM_TEXT)
def in_node_class(node_class: NodeClassConfig) -> Iterator[Problem]:
    yield from _problems("tags", node_class.tags)
    # As rendered, since most scripts with such a character are encoded. Other rules report what can't be.
    with suppress(UserDataError, RecursionError):
        yield from _problems(
            "user_data", render_user_data(node_class.os, login=Login(), own=node_class.user_data)
        )
