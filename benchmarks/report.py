"""The option, progress lines and Markdown tables that the benchmarks share."""

import argparse
import os
import platform
import sys
from collections.abc import Sequence

from benchmarks.cases import Results, Target


def runs_asked(program: str, default: int) -> int:
    parser = argparse.ArgumentParser(
        prog=program, description="Prints Markdown, and exits 1 on a missed target."
    )
    parser.add_argument(
        "--runs", type=int, default=default, help=f"rounds of timed runs (default: {default})"
    )
    runs: int = parser.parse_args().runs
    if runs < 1:
        parser.error("--runs must be at least 1")
    return runs


def progress(stage: str) -> None:
    print(stage, file=sys.stderr)


def print_report(results: Results, targets: Sequence[Target]) -> bool:
    """Returns whether every target is met."""
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(f"{machine}, Python {platform.python_version()}.\n")
    print("| Command | Runs | Median time | Range | Peak memory |\n|---|--:|--:|--:|--:|")
    for name, result in results.items():
        spread = f"{min(result.seconds):.2f} to {max(result.seconds):.2f} s"
        memory = "not measured" if result.peak_mib is None else f"{result.peak_mib:,.0f} MiB"
        print(f"| {name} | {len(result.seconds)} | {result.median_seconds:.2f} s | {spread} | {memory} |")
    print("\n| Target | Measured | At most | Met |\n|---|--:|--:|---|")
    met = []
    for target in targets:
        value = target.value(results)
        met.append(value <= target.at_most)
        print(f"| {target.name} | {value:.3g} | {target.at_most:g} | {'yes' if met[-1] else '**no**'} |")
    return all(met)
