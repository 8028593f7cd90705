"""`python -m benchmarks`: synth and check."""

import os
import sys

from benchmarks.cases import CASES, SIZES, TARGETS
from benchmarks.measure import PROJECT, measure
from benchmarks.report import print_report, progress, runs_asked
from eksmith.errors import UserError
from eksmith.toolchain import Toolchain


def main() -> int:
    runs = runs_asked("python -m benchmarks", default=3)
    environment = Toolchain.find().environment(os.environ)
    environment["EKSMITH_CONFIG"] = str(PROJECT / "platform.yaml")
    # The peer is installed compiled, so the checkout's code may be too.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    for size in SIZES:
        size.write(size.folder)
    return 0 if print_report(measure(CASES, environment, runs, progress), TARGETS) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except UserError as error:
        sys.exit(f"error: {error}")
