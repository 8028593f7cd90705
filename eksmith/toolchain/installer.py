"""Brings a toolchain folder up to date, from whatever state it was left in."""

import fcntl
import hashlib
import json
import os
import shlex
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from eksmith.errors import UserError
from eksmith.terminal import Report
from eksmith.toolchain import conda, npm, packages
from eksmith.toolchain.toolchain import ENGINE_VARIABLE, LOCATION_VARIABLE, Toolchain

_LOCK_NAME = "setup.lock"


def install(toolchain: Toolchain, report: Report, *, force: bool = False) -> None:
    """Install what is missing or out of date; with `force`, everything."""
    try:
        with _claimed(toolchain.root, report):
            _install(toolchain, report, force)
    except OSError as error:
        raise UserError(
            f"Could not write the toolchain at {toolchain.root}: {error}\n"
            f"Mend that, or name another folder in {LOCATION_VARIABLE}, then run the command again."
        ) from error


def _install(toolchain: Toolchain, report: Report, force: bool) -> None:
    conda_prefix, npm_prefix = toolchain.root / "conda", toolchain.root / "npm"

    def ensure(prefix: Path, inputs: list[str], message: str, fill: Callable[[], None]) -> None:
        # The prefix counts as an input because conda writes it into the files that it installs.
        fingerprint = hashlib.sha256(json.dumps([str(prefix), *inputs]).encode()).hexdigest()
        stamp = prefix / ".installed"
        if not force and stamp.is_file() and stamp.read_text() == fingerprint:
            return
        report(message)
        toolchain.activation_script.unlink(missing_ok=True)
        stamp.unlink(missing_ok=True)
        if prefix.exists():
            shutil.rmtree(prefix)
        prefix.mkdir()
        fill()
        stamp.write_text(fingerprint)

    specs = packages.conda_specs()
    ensure(
        conda_prefix,
        specs,
        f"Installing from {packages.CHANNEL}: {', '.join(specs).replace('==', ' ')}",
        lambda: conda.install_packages(specs, conda_prefix),
    )
    ensure(
        npm_prefix,
        [npm.CDKTF_CLI_LOCK.read_text(), packages.TOOLS["nodejs"]],
        "Installing cdktf-cli from npm",
        lambda: npm.install_packages(npm.CDKTF_CLI_LOCK, conda_prefix / "bin", npm_prefix),
    )
    _link(toolchain.bin, [*conda.programs(conda_prefix, packages.TOOLS), npm.program(npm_prefix, "cdktf")])
    _mirror_for_opentofu(toolchain.provider_mirror)
    _write(toolchain.terraform_config, _terraform_config(toolchain))
    _write(toolchain.root / ".gitignore", "*\n")
    _write(toolchain.activation_script, _activation_script(toolchain))


@contextmanager
def _claimed(root: Path, report: Report) -> Iterator[None]:
    """Hold the folder against a second install, and refuse one that holds someone else's files."""
    root.mkdir(parents=True, exist_ok=True)
    if any(root.iterdir()) and not (root / _LOCK_NAME).exists():
        raise UserError(
            f"{root} holds files that are not an eksmith toolchain. "
            f"Name a new or empty folder in {LOCATION_VARIABLE}."
        )
    with (root / _LOCK_NAME).open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            report("Waiting for another `eksmith setup` to finish")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _link(folder: Path, programs: list[Path]) -> None:
    folder.mkdir(exist_ok=True)
    wanted = {folder / program.name: program for program in programs}
    for link in folder.iterdir():
        if link.is_symlink() and link.readlink() != wanted.get(link):
            link.unlink()
    for link, program in wanted.items():
        if not program.exists():
            raise UserError(f"{program} has gone from the toolchain. Run `eksmith setup --force`.")
        if not link.exists():
            link.symlink_to(program)


def _mirror_for_opentofu(mirror: Path) -> None:
    """It looks for the same providers under the name of its own registry."""
    terraform, opentofu = mirror / "registry.terraform.io", mirror / "registry.opentofu.org"
    for package in terraform.glob("*/*/*/*"):
        link = opentofu / package.relative_to(terraform)
        if not link.exists():
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(package)


def _write(path: Path, text: str) -> None:
    """Replace a file in one step, since running tools may be reading it."""
    draft = path.with_name(f"{path.name}.draft")
    draft.write_text(text)
    draft.replace(path)


def _terraform_config(toolchain: Toolchain) -> str:
    """Our providers come from the mirror, which Terraform links to; a user's others, as usual."""
    mirror = json.dumps(str(toolchain.provider_mirror), ensure_ascii=False)
    ours = json.dumps([f"hashicorp/{name}" for name in packages.PROVIDERS])
    return f"""\
disable_checkpoint = true

provider_installation {{
  filesystem_mirror {{
    path    = {mirror}
    include = {ours}
  }}
  direct {{
    exclude = {ours}
  }}
}}
"""


def _activation_script(toolchain: Toolchain) -> str:
    lines = [
        "# Source this file to use eksmith's Python and tools in your shell. Your AWS settings stay.",
        f'export PATH={shlex.quote(os.pathsep.join(toolchain.search_path()))}:"$PATH"',
        *(f"export {name}={shlex.quote(value)}" for name, value in toolchain.variables().items()),
        f'case "${{{ENGINE_VARIABLE}:-}}" in',
        f"  tofu | */tofu) export {ENGINE_VARIABLE}={shlex.quote(str(toolchain.bin / 'tofu'))} ;;",
        f"  *) export {ENGINE_VARIABLE}={shlex.quote(str(toolchain.bin / 'terraform'))} ;;",
        "esac",
        "unset TF_PLUGIN_CACHE_DIR",
        "hash -r 2>/dev/null || true",
    ]
    return "\n".join(lines) + "\n"
