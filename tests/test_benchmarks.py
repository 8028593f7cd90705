"""The measuring itself. The targets are checked by `make benchmark`, never by a test."""

import sys

import pytest

from benchmarks.cases import CASES, LAZY, ORDINARY, TARGETS
from benchmarks.measure import Case, Measurement, peak_mib, wall_seconds
from benchmarks.report import print_report
from eksmith.errors import UserError


def test_memory_includes_child_processes():
    child = "import time; held = b'x' * 100 * 2**20; time.sleep(0.5)"
    parent = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])"
    assert 100 < peak_mib(Case("tree", [sys.executable, "-c", parent]), {}) < 200


def test_a_failing_command_is_never_reported_as_fast():
    with pytest.raises(UserError, match="broken"):
        wall_seconds(Case("case", [sys.executable, "-c", "exit('broken')"]), {})


@pytest.mark.parametrize(("seconds", "mib", "met"), [(1, 300, True), (1.3, 300, False), (1, 301, False)])
def test_a_missed_target_fails(seconds, mib, met):
    results = {case.name: Measurement([1], 1) for case in CASES}
    results |= {ORDINARY.name: Measurement([10], 900), LAZY.name: Measurement([seconds], mib)}
    assert print_report(results, TARGETS, 1) is met
