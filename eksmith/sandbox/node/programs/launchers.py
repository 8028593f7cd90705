"""The scripts in the sandbox's `bin` that put the stand-ins before the real programs."""

import shlex
import sys
from pathlib import Path

from eksmith.sandbox.folder import SandboxFolder, write_atomically
from eksmith.toolchain import Toolchain

# Late enough that the CLI passes the session in a variable, and prints no advice to upgrade.
_PLUGIN_VERSION = "1.2.764.0"
# Whatever the working folder and PYTHONPATH are, it must be this eksmith.
_RUN = (
    "import runpy, sys; sys.path.append(sys.argv.pop(1)); runpy.run_module(sys.argv.pop(1), None, '__main__')"
)


def stand_in(name: str, folder: SandboxFolder) -> str:
    """The shell command for a module of this package."""
    source = str(Path(__file__).parents[4])
    return shlex.join([sys.executable, "-P", "-c", _RUN, source, f"{__package__}.{name}", str(folder.root)])


def install(folder: SandboxFolder, toolchain: Toolchain) -> None:
    def real(name: str) -> str:
        return shlex.quote(str(toolchain.bin / name))

    through_ssh = f'-S {shlex.quote(str(folder.bin / "ssh"))} "$@"'
    scripts = {
        "aws": (
            f'case " $* " in *" ec2-instance-connect open-tunnel "*)\n'
            f'  exec {stand_in("open_tunnel", folder)} "$@" ;;\nesac\nexec {real("aws")} "$@"'
        ),
        "session-manager-plugin": (
            f'[ "$*" != --version ] || exec echo {_PLUGIN_VERSION}\n'
            f'exec {stand_in("session_plugin", folder)} "$@"'
        ),
        "ssh": f'exec {stand_in("ssh", folder)} {real("ssh")} "$@"',
        "scp": f"exec {real('scp')} {through_ssh}",
        "sftp": f"exec {real('sftp')} {through_ssh}",
    }
    for name, body in scripts.items():
        write_atomically(folder.bin / name, f"#!/bin/sh\n{body}\n", mode=0o700)
