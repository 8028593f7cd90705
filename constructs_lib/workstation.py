"""Checks that this machine can run a synth, without starting Node."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path


def missing_node(environment: Mapping[str, str]) -> str | None:
    """What is wrong and how to fix it, or None."""
    node = environment.get("JSII_NODE", "node")
    if shutil.which(node, path=environment.get("PATH")):
        return None
    return (
        f"Can't find Node ({node}), which CDKTF runs on. "
        "Run `eksmith setup` and then `. .toolchain/activate`, or install Node 22 yourself."
    )


def unwritable_output(folder: Path) -> str | None:
    """The same, for the folder that the stacks are written to."""
    folder = folder.absolute()
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not (os.access(nearest, os.W_OK | os.X_OK) and nearest.is_dir()):
        blocked: Path | None = nearest
    else:
        rewritten = ("manifest.json", "stacks", "stacks/*/", "stacks/*/cdk.tf.json")
        paths = (path for pattern in rewritten for path in folder.glob(pattern))
        blocked = next((path for path in paths if not os.access(path, os.W_OK)), None)
    if blocked is None:
        return None
    return (
        f"Can't write the stacks to {folder}: {blocked} is read-only, another user's, or not a folder. "
        'Make it writable or remove it, or name another folder as "output" in cdktf.json.'
    )
