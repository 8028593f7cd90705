"""Runs commands and measures their wall time and the memory of their whole process tree."""

import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from eksmith.errors import UserError

PROJECT = Path(__file__).parent.parent
_SAMPLE_SECONDS = 0.005


@dataclass(frozen=True)
class Case:
    name: str
    command: Sequence[str]
    variables: Mapping[str, str] = field(default_factory=dict)
    runs_a_round: int = 1
    """More for a short command, which one busy second would throw far off."""


@dataclass(frozen=True)
class Measurement:
    seconds: Sequence[float]
    peak_mib: float | None = None

    @property
    def median_seconds(self) -> float:
        return statistics.median(self.seconds)


def measure(
    cases: Sequence[Case], environment: Mapping[str, str], rounds: int, report: Callable[[str], None]
) -> dict[str, Measurement]:
    """Cases take turns, so a change in the machine's load falls on all of them alike."""
    report("Warming caches")
    for case in cases:
        wall_seconds(case, environment)
    turns = range(max(case.runs_a_round for case in cases))
    one_round = [case for turn in turns for case in cases if turn < case.runs_a_round]
    seconds: dict[str, list[float]] = {case.name: [] for case in cases}
    for number in range(1, rounds + 1):
        report(f"Timing, round {number} of {rounds}")
        for case in one_round:
            seconds[case.name].append(wall_seconds(case, environment))
    # Sampling takes processor time, so it gets a run of its own.
    report("Sampling memory")
    return {case.name: Measurement(seconds[case.name], peak_mib(case, environment)) for case in cases}


def wall_seconds(case: Case, environment: Mapping[str, str]) -> float:
    start = time.perf_counter()
    with _running(case, environment) as process:
        process.wait()
        return time.perf_counter() - start


def peak_mib(case: Case, environment: Mapping[str, str]) -> float:
    """The largest sum of resident memory. Pages that processes share count once for each, erring high."""
    peak = 0
    with _running(case, environment) as process:
        root = psutil.Process(process.pid)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                tree = [root, *root.children(recursive=True)]
                # A child caught between fork and exec would count its parent's memory a second time.
                distinct = {(*member.cmdline(), (rss := member.memory_info().rss)): rss for member in tree}
                peak = max(peak, sum(distinct.values()))
            time.sleep(_SAMPLE_SECONDS)
    return peak / 2**20


@contextmanager
def _running(case: Case, environment: Mapping[str, str]) -> Iterator[subprocess.Popen[bytes]]:
    with tempfile.TemporaryDirectory() as outdir, tempfile.TemporaryFile() as output:
        variables = {**environment, "CDKTF_OUTDIR": outdir, **case.variables}
        with subprocess.Popen(
            case.command, cwd=PROJECT, env=variables, stdout=output, stderr=output
        ) as process:
            yield process
        if process.returncode != 0:
            output.seek(0)
            raise UserError(f"{case.name} failed:\n{output.read().decode(errors='replace')}")
