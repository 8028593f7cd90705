"""Wraps Terraform or OpenTofu, and refuses work that could read or write state outside the sandbox.

It runs as a script before every Terraform command, so it imports the standard library alone.
"""

import hashlib
import json
import os
import re
import shlex
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

_STATELESS_COMMANDS = {"version", "fmt", "validate", "metadata"}
_STATELESS_OPTIONS = {"-help", "--help", "-h", "-version", "--version", "-v"}
_STATE_FILE_OPTIONS = {"state", "state-out", "backup", "backup-out"}
_HCL_STATE = re.compile(r'\bbackend\s+"?\w+"?\s*\{|\bcloud\s*\{|terraform_remote_state')


class RefusedError(Exception):
    pass


def launcher(terraform: Path, live: Path) -> str:
    """A shell script that runs `terraform` behind this guard."""
    command = shlex.join([sys.executable, "-I", "-S", __file__, str(terraform), str(live)])
    return f'#!/bin/sh\nexec {command} "$@"\n'


def check(arguments: Sequence[str], cwd: Path, live: Path) -> None:
    working = working_folder(arguments, cwd)
    words = [argument for argument in arguments if not argument.startswith("-")]
    if not words or words[0] in _STATELESS_COMMANDS or _STATELESS_OPTIONS & set(arguments[:2]):
        return

    def require_inside(what: str, path: str) -> None:
        if not (working / path).resolve().is_relative_to(live):
            raise RefusedError(f"{what} is {(working / path).resolve()}, which is outside the sandbox")

    for name, value in _options(arguments):
        if name in _STATE_FILE_OPTIONS and value != "-":
            require_inside(f"the file given to -{name}", value)
        if name == "backend-config":
            raise RefusedError("-backend-config could move the state outside the sandbox")
    if words[0] == "init" and "-backend=false" in arguments:
        return
    if words[0] == "apply":
        # A saved plan carries the backend that it was made with.
        for word in words[1:]:
            if (working / word).is_file() and _is_plan(working / word):
                require_inside("the saved plan", word)

    for file in (*working.glob("*.tf"), *working.glob("*.tofu")):
        if _HCL_STATE.search(file.read_text(errors="replace")):
            raise RefusedError(f"{file} names a backend in HCL, which the sandbox can't check")
    documents = [_read(file) for file in (*working.glob("*.tf.json"), *working.glob("*.tofu.json"))]
    backends = [backend for document in documents for backend in _backends(document)]
    # A local backend's path shows where the output was made; with any other, only its place does.
    if not backends or any(kind != "local" for kind, _ in backends):
        require_inside("the working folder", ".")
    remote_states = [state for document in documents for state in _remote_states(document)]
    for kind, settings in backends + remote_states:
        if kind == "local":
            require_inside("its state", settings.get("path") or "terraform.tfstate")
            if settings.get("workspace_dir"):
                require_inside("its workspaces' state", settings["workspace_dir"])
        elif kind != "s3" or settings.get("endpoint") or settings.get("endpoints"):
            raise RefusedError(f"its {kind} backend isn't the sandbox's")


def working_folder(arguments: Sequence[str], cwd: Path) -> Path:
    moves = [argument.removeprefix("-chdir=") for argument in arguments if argument.startswith("-chdir=")]
    return (cwd / moves[-1] if moves else cwd).resolve()


def _options(arguments: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each option with its value, which follows `=` or is the next argument."""
    for argument, following in zip(arguments, [*arguments[1:], ""], strict=True):
        if argument.startswith("-"):
            name, equals, value = argument.lstrip("-").partition("=")
            yield name, value if equals else following


def _is_plan(file: Path) -> bool:
    with file.open("rb") as content:
        return content.read(2) == b"PK"


def _read(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes())
    except (OSError, ValueError) as error:
        raise RefusedError(f"{file} can't be read ({error})") from error


def _blocks(value: Any, *labels: str) -> Iterator[dict[str, Any]]:
    """Terraform's JSON allows an object or a list of objects at every level."""
    for block in value if isinstance(value, list) else [value]:
        if isinstance(block, dict):
            yield from _blocks(block.get(labels[0]), *labels[1:]) if labels else [block]


def _backends(document: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    for settings in _blocks(document, "terraform", "cloud"):
        yield "cloud", settings
    for backend in _blocks(document, "terraform", "backend"):
        for kind in backend:
            yield from ((kind, settings) for settings in _blocks(backend, kind))


def _remote_states(document: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    for named in _blocks(document, "data", "terraform_remote_state"):
        for name in named:
            for state in _blocks(named, name):
                yield str(state.get("backend")), next(_blocks(state, "config"), {})


def main() -> None:
    terraform, live, *arguments = sys.argv[1:]
    working = working_folder(arguments, Path.cwd())
    try:
        check(arguments, Path.cwd(), Path(live))
    except RefusedError as reason:
        sys.exit(
            f"error: The sandbox won't run Terraform in {working}: {reason}.\n"
            "Synthesize inside the sandbox (`eksmith sandbox run -- cdktf synth`) "
            f"and use the output in {Path(live) / 'cdktf.out'}."
        )
    if not working.is_relative_to(live):
        # The folder's own .terraform may remember a real backend, and offer to move its state.
        name = hashlib.sha256(bytes(working)).hexdigest()[:16]
        os.environ["TF_DATA_DIR"] = str(Path(live) / "terraform-data" / name)
    # The AWS provider spends much of its start collecting garbage. This trades memory for that time.
    os.environ.setdefault("GOGC", "800")
    os.execv(terraform, [terraform, *arguments])


if __name__ == "__main__":
    main()
