"""`python run_commands.py LINE...` prints each exit status and output, with whichever eksmith Python finds."""

import io
import json
import shlex
import sys
from contextlib import redirect_stdout

from eksmith.cli import main

results = {}
for line in sys.argv[1:]:
    sys.argv = ["eksmith", *shlex.split(line)]
    with redirect_stdout(io.StringIO()) as output:
        try:
            main()
        except SystemExit as ending:
            results[line] = ending.code or 0, output.getvalue()
json.dump(results, sys.stdout)
