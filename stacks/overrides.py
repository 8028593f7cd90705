"""Merges the file's `overrides` into a stack's Terraform arguments.

`python -m stacks.overrides FILE` prints their mistakes as JSON, for `eksmith check`, which can't import this.
"""

import json
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from cdktf import App, Token

from constructs_lib.config import ConfigError, Finding, load_config
from constructs_lib.terraform.text import literal, literal_map
from stacks.override_mistakes import blocks_of, mistakes

if TYPE_CHECKING:
    from stacks.base import PlatformStack

_ADDED_TO_OURS = (("depends_on",), ("lifecycle", "ignore_changes"), ("lifecycle", "replace_triggered_by"))
"""Replacing these would reorder a deploy, or undo an autoscaler's work."""


class OverrideError(ConfigError, SystemExit):
    """Raised once the stacks exist, too late for `load_or_exit`. Uncaught, it exits without a traceback."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        super().__init__(findings)
        self.code = str(self)


def require_valid_overrides(stacks: "list[PlatformStack]") -> None:
    if findings := list(mistakes(stacks)):
        raise OverrideError(findings)


def apply_overrides(stack: "PlatformStack") -> None:
    blocks = blocks_of(stack)
    for address, arguments in stack.config.overrides[stack.kind].items():
        at = address if address.startswith("data.") else f"resource.{address}"
        for name, value in arguments.items() if address in blocks else ():
            merged = _merged(blocks[address].get(name), value, (name,))
            # CDKTF would join lists, merge mappings and drop empty ones, but takes a token as it is.
            # Tags are left to it, so that those which an aspect adds later are kept.
            is_whole = isinstance(merged, dict | list) and not _only_adds_text(merged, value)
            stack.add_override(f"{at}.{name}", Token.as_string(merged) if is_whole else merged)


def _merged(ours: Any, theirs: Any, path: tuple[str, ...]) -> Any:
    if path in _ADDED_TO_OURS and theirs is not None and theirs != "all":
        added = [_merged(None, each, ()) for each in (theirs if isinstance(theirs, list) else [theirs])]
        return (
            ours if ours == "all" else [*(ours or []), *(each for each in added if each not in (ours or []))]
        )
    if isinstance(theirs, list):
        return [_merged(None, each, (*path, "")) for each in theirs]
    if not isinstance(theirs, dict):
        return literal(theirs) if isinstance(theirs, str) else theirs
    if isinstance(ours, list) and ours:  # a block that may be repeated, and isn't
        return [_merged(ours[0], theirs, path)]
    merged = dict(ours) if isinstance(ours, dict) else {}
    for key, value in theirs.items():
        (written,) = literal_map({key: ""})
        merged[written] = _merged(merged.get(written), value, (*path, key))
    return {key: value for key, value in merged.items() if value is not None}


def _only_adds_text(merged: Any, theirs: Any) -> bool:
    if not (theirs and isinstance(merged, dict)):
        return False
    return all(isinstance(each, str) for each in (*merged.values(), *theirs.values()))


def _main(file: str) -> None:
    from stacks.platform import Platform

    findings = []
    with tempfile.TemporaryDirectory() as folder:
        try:
            Platform(App(outdir=folder), load_config(file))
        except ConfigError as error:
            findings = error.findings
    print(json.dumps([asdict(finding) for finding in findings]))


if __name__ == "__main__":
    _main(sys.argv[1])
