"""Declaring rules, and running them.

A rule is a generator in any module under this package. Its first parameter's type says which section it
looks at, and it runs on each such section, whether in a whole platform or given to a construct alone:

    @rule("group-size-order", "error", "`min_size` can't be more than `max_size`.", later="...")
    def size_order(group: NodeGroupConfig) -> Iterator[Problem]:
        if group.min_size > group.largest_size:
            yield Problem(("min_size",), "this is more than max_size", fix="lower it, or raise max_size")

- A second parameter, `platform: PlatformConfig`, gives the whole configuration. Such a rule doesn't run on a
  construct that is used alone.
- A rule sees what the `spec` of a node class or node pool sets as if eksmith's own keys had set it. With
  `as_written=True`, it sees the section as the user wrote it.
- Sections that are switched off are skipped, with everything in them.
- A value may be an unresolved token. Test with `is_token` before parsing one, or go through `values.placed`.
  A problem whose path leads to a token is dropped. Any exception in a rule is a bug, and is never caught.
- If the file has an invalid value, a rule stops silently when it reads that field.
  So read fields as attributes, and not through `model_dump` or `==` on a section.
"""

import importlib
import pkgutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, TypeVar, get_args, get_type_hints

from constructs_lib.config.base import Feature, Model, UnreadFieldError
from constructs_lib.config.findings import ConfigError, Finding, KeyPath, Rule, Severity, has_errors, in_order
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.scalars import is_token
from constructs_lib.reader.loading import Location, read_files
from constructs_lib.reader.rules import READER_RULES
from constructs_lib.rules.karpenter.spec_view import SpecView


@dataclass(frozen=True)
class Problem:
    path: KeyPath
    """The keys that lead from the rule's section to the wrong value."""
    message: str
    fix: str
    later: str | None = None
    """Replaces the rule's `later`, if this case would fail differently."""
    place: tuple[str, int | None] | None = None
    """A file and a line, where the fault is in a file that the configuration names."""


Function = TypeVar("Function", bound=Callable[..., Iterable[Problem]])


@dataclass(frozen=True)
class _Check:
    rule: Rule
    function: Callable[..., Iterable[Problem]]
    subjects: frozenset[type[Model]]
    needs_platform: bool
    as_written: bool


_RULES = {declared.code: declared for declared in READER_RULES}
_CHECKS: list[_Check] = []

_NEW_CLUSTERS_ONLY = {
    "addon-disabled",
    "addon-unschedulable",
    "admin-missing",
    "api-private-only",
    "api-unreachable",
    "eice-in-new-vpc",
    "karpenter-one-zone",
    "nodes-unreachable",
    "pods-unschedulable",
    "service-range-overlap",
    "version-ended",
    "version-extended",
    "zone-count",
    "zone-refused",
}
"""These assume that the configuration describes the whole cluster, so they don't run with `cluster.existing`."""


def rule(
    code: str, severity: Severity, summary: str, *, later: str = "", as_written: bool = False
) -> Callable[[Function], Function]:
    """Declares a rule, and the function that checks it."""
    return checks(Rule(code=code, severity=severity, summary=summary, later=later), as_written=as_written)


def checks(declared: Rule, *, as_written: bool = False) -> Callable[[Function], Function]:
    """For a rule that several functions check: make one `Rule`, and put this on each."""
    if _RULES.setdefault(declared.code, declared) is not declared:
        raise ValueError(f"two rules have the code {declared.code}")

    def register(function: Function) -> Function:
        subject, *rest = (kind for name, kind in get_type_hints(function).items() if name != "return")
        subjects = frozenset(get_args(subject) or [subject])
        _CHECKS.append(_Check(declared, function, subjects, needs_platform=bool(rest), as_written=as_written))
        return function

    return register


def all_rules() -> list[Rule]:
    """Returns every rule, sorted by code."""
    _import_topics()
    return [_RULES[code] for code in sorted(_RULES)]


def check(config: Model, *, at: KeyPath = ()) -> list[Finding]:
    """Runs the rules on a `PlatformConfig` or on one section, and returns the findings.

    Warnings that a `PlatformConfig` suppresses are left out.

    Args:
        config: The configuration, or one section of it.
        at: The section's keys, such as `("node_groups", "system")`. Findings name them.
    """
    _import_topics()
    whole = isinstance(config, PlatformConfig)
    is_existing = whole and _children(vars(config).get("cluster")).get("existing")
    applicable = [each for each in _CHECKS if not (is_existing and each.rule.code in _NEW_CLUSTERS_ONLY)]
    findings = []
    view = SpecView()
    seen = view.of(config, at)
    for as_written, root in ((False, seen), (True, config)):
        chosen = [each for each in applicable if each.as_written == as_written]
        for (path, section), each in product(_sections(root, at), chosen):
            # Not `isinstance`, which is slow on pydantic's models.
            if not each.subjects.isdisjoint(type(section).__mro__) and (whole or not each.needs_platform):
                arguments = [section, root] if each.needs_platform else [section]
                for problem in _problems(each, arguments):
                    place = (*path, *problem.path)
                    place = place if as_written else view.as_written(place)
                    finding = config._source.finding(each.rule, place, problem.message, problem.fix)
                    file, line = problem.place or (finding.file, finding.line)
                    findings.append(
                        replace(finding, file=file, line=line, later=problem.later or finding.later)
                    )
    reasons = vars(config).get("suppress")
    if whole and reasons is None:  # `suppress` is invalid, so any warning may be a suppressed one
        return in_order(finding for finding in findings if finding.severity == "error")
    suppressed = {code for code, reason in (reasons or {}).items() if reason.strip()}
    return in_order(f for f in findings if f.severity == "error" or f.code not in suppressed)


def require_valid(config: Model, *, at: KeyPath = ()) -> list[Finding]:
    """Like `check`, but raises `ConfigError` if there is an error. Otherwise it returns the warnings.

    Args:
        config: The configuration, or one section of it.
        at: The section's keys, as for `check`.
    """
    findings = check(config, at=at)
    if has_errors(findings):
        raise ConfigError(findings)
    return findings


def check_files(
    path: Location = None, *, then: Callable[[PlatformConfig], list[Finding]] | None = None
) -> list[Finding]:
    """Reads a file or a folder, runs the rules and returns every finding, as `eksmith check` does.

    Args:
        then: A further check, which runs on each configuration that has no error.
    """
    try:
        readings = read_files(path)
    except ConfigError as error:
        return error.findings
    findings = []
    for reading in readings:
        found = list(reading.findings)
        if reading.config is not None:
            found += check(reading.config)
            found += then(reading.config) if then and not has_errors(found) else []
        findings += found
    return in_order(findings)


@cache
def _import_topics() -> None:
    for module in pkgutil.walk_packages([str(Path(__file__).parent)], prefix=f"{__package__}."):
        importlib.import_module(module.name)


def _problems(each: _Check, arguments: list[Model]) -> Iterator[Problem]:
    with suppress(UnreadFieldError):
        for problem in each.function(*arguments):
            if not _is_about_token(arguments[0], problem.path):
                yield problem


def _sections(value: Any, path: KeyPath) -> Iterator[tuple[KeyPath, Model]]:
    if isinstance(value, Feature) and not vars(value).get("enabled"):
        return
    if isinstance(value, Model):
        yield path, value
    for key, child in _children(value).items():
        yield from _sections(child, (*path, key))


def _is_about_token(value: Any, path: KeyPath) -> bool:
    for step in path:
        value = _children(value).get(step)
    return any(isinstance(text, str) and is_token(text) for text in (*path[-1:], value))


def _children(value: Any) -> dict[Any, Any]:
    if isinstance(value, Model):
        return vars(value)
    if isinstance(value, list):
        return dict(enumerate(value))
    return value if isinstance(value, dict) else {}
