"""What is measured, and what must hold. Add a `Case` to CASES, and a `Target` to TARGETS."""

import math
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from benchmarks.measure import Case, Measurement

Results = Mapping[str, Measurement]


@dataclass(frozen=True)
class Target:
    name: str
    value: Callable[[Results], float]
    at_most: float


LAZY = Case("`python main.py`", [sys.executable, "main.py"], {"EKSMITH_LAZY_BINDINGS": "1"})
ORDINARY = Case("`python main.py`, ordinary imports", LAZY.command, {"EKSMITH_LAZY_BINDINGS": "0"})
EMPTY_APP = Case("an empty `cdktf.App`", [sys.executable, "-c", "import cdktf; cdktf.App().synth()"])
CHECK = Case("`eksmith check`", [sys.executable, "-m", "eksmith", "check"])

CASES = [LAZY, ORDINARY, EMPTY_APP, CHECK]


def time_ratio(case: Case, baseline: Case) -> Callable[[Results], float]:
    return lambda results: results[case.name].median_seconds / results[baseline.name].median_seconds


TARGETS = [
    Target("Synth time, as a share of ordinary imports", time_ratio(LAZY, ORDINARY), at_most=0.12),
    Target("Synth peak memory, MiB", lambda results: results[LAZY.name].peak_mib or math.inf, at_most=300),
    Target("`eksmith check` time, as a share of an empty app", time_ratio(CHECK, EMPTY_APP), at_most=1),
]
