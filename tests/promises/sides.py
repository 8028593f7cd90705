"""Running Python with the release's eksmith, or with today's."""

import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent


def python(source, *arguments, cwd, **variables):
    """With the eksmith in the folder `source`."""
    environment = {**os.environ, "PYTHONPATH": str(source), **variables}
    result = subprocess.run(
        [sys.executable, *arguments], cwd=cwd, env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    return result.stdout
