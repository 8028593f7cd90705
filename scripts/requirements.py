"""Prints Pipfile.lock as a pip requirements file, so that `make setup` needs no pipenv."""

import json
from pathlib import Path

lock = json.loads(Path("Pipfile.lock").read_text())
for name, entry in sorted((lock["develop"] | lock["default"]).items()):
    if "path" not in entry and "file" not in entry:
        markers = f" ; {entry['markers']}" if "markers" in entry else ""
        print(f"{name}{entry['version']}{markers}", *(f"--hash={digest}" for digest in entry["hashes"]))
