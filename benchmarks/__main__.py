"""`python -m benchmarks`: prints Markdown tables, and exits 1 when a target is missed."""

import argparse
import os
import platform
import sys

from benchmarks.cases import CASES, TARGETS, Results
from benchmarks.measure import PROJECT, measure
from eksmith.errors import UserError
from eksmith.toolchain import Toolchain


def print_measurements(results: Results) -> None:
    print("| Command | Median time | Range | Peak memory |\n|---|--:|--:|--:|")
    for name, result in results.items():
        spread = f"{min(result.seconds):.2f} to {max(result.seconds):.2f} s"
        print(f"| {name} | {result.median_seconds:.2f} s | {spread} | {result.peak_mib:,.0f} MiB |")


def print_targets(results: Results) -> bool:
    """Returns whether every target is met."""
    print("| Target | Measured | At most | Met |\n|---|--:|--:|---|")
    met = []
    for target in TARGETS:
        value = target.value(results)
        met.append(value <= target.at_most)
        print(f"| {target.name} | {value:.3g} | {target.at_most:g} | {'yes' if met[-1] else '**no**'} |")
    return all(met)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="timed runs of each command (default: 3)")
    runs = parser.parse_args().runs
    if runs < 1:
        parser.error("--runs must be at least 1")
    try:
        environment = Toolchain.find().environment(os.environ)
        environment["EKSMITH_CONFIG"] = str(PROJECT / "platform.yaml")
        results = measure(CASES, environment, runs, lambda stage: print(stage, file=sys.stderr))
    except UserError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(f"{machine}, Python {platform.python_version()}; timed runs of each command: {runs}.\n")
    print_measurements(results)
    print()
    return 0 if print_targets(results) else 1


if __name__ == "__main__":
    sys.exit(main())
