"""Runs a script of ours in jsii's Node process.

Unlike NODE_OPTIONS, an assembly can be loaded once Node has started, and reaches no other process.
"""

import io
import json
import tarfile
import tempfile
from collections.abc import Mapping
from pathlib import Path

import jsii

_VERSION = "1.0.0"


def load_script(name: str, script: Path, types: Mapping[str, object]) -> None:
    """`types` are what Python may use of it, as a `.jsii` file describes them."""
    package = {"name": name, "version": _VERSION}
    assembly = package | {"schema": "jsii/0.10.0", "jsiiVersion": "5.0.0", "types": types}
    files = {
        "package.json": json.dumps(package).encode(),
        ".jsii": json.dumps(assembly).encode(),
        "index.js": script.read_bytes(),
    }
    with tempfile.NamedTemporaryFile(suffix=".tar") as tarball:
        with tarfile.open(fileobj=tarball, mode="w") as archive:
            for file, content in files.items():
                member = tarfile.TarInfo(f"package/{file}")
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
        tarball.flush()
        jsii.load(name, _VERSION, tarball.name)


def class_description(fqn: str, **members: object) -> dict[str, object]:
    """The `types` of a script that exports one class."""
    assembly, _, name = fqn.partition(".")
    return {fqn: {"assembly": assembly, "fqn": fqn, "name": name, "kind": "class", **members}}


def signature(*parameters: str) -> dict[str, object]:
    anything = {"type": {"primitive": "any"}}
    return {"parameters": [{"name": name, **anything} for name in parameters], "returns": anything}
