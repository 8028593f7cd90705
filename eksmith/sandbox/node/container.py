"""Running a program on a node's scratch disk, with no way to this machine's files, processes or network."""

import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from eksmith.errors import UserError
from eksmith.toolchain import Toolchain

LOGIN_UID, AGENT_UID = 1000, 1001
SETTINGS = "/run/sandbox"
PYTHON = (str(Path(sys.executable).resolve()), "-I", "-S")

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache")
# A new session, or a script's `kill 0` would reach the daemon.
_ISOLATION_OPTIONS = (
    "--unshare-all",
    "--unshare-user",
    "--cap-drop",
    "ALL",
    "--new-session",
    "--die-with-parent",
)


class NoContainerError(UserError):
    """This machine can't isolate a node."""


@dataclass(frozen=True)
class Container:
    disk: Path
    """Its `/`. A script may leave links to anywhere in it, so the daemon doesn't open it after the boot."""
    settings: Path
    """Files from the daemon, mounted read-only at SETTINGS."""
    host_name: str

    def command(self, *program: str, uid: int = LOGIN_UID) -> list[str]:
        """It ends with the thread that starts it, which must therefore wait for it."""
        programs = (*_SYSTEM, str(tools()), str(Path(sys.base_prefix).resolve()))
        return [
            _bubblewrap(),
            *_ISOLATION_OPTIONS,
            *("--uid", str(uid), "--gid", str(uid), "--hostname", self.host_name),
            *("--bind", str(self.disk), "/"),
            *(word for path in programs for word in ("--ro-bind-try", path, path)),
            # Under a real root, a writable /proc would let user data set this machine's sysctls.
            *("--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev"),
            *("--perms", "0755", "--tmpfs", "/run", "--ro-bind", str(self.settings), SETTINGS),
            *("--chdir", "/", "--clearenv", "--setenv", "PATH", search_path(), "--", *program),
        ]


def tools() -> Path:
    """The prefix that holds OpenSSH."""
    return Toolchain.find().for_sandbox.executable("sshd").resolve().parents[1]


def search_path() -> str:
    return f"{SETTINGS}/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"


def require_user_namespaces() -> None:
    trial = [_bubblewrap(), *_ISOLATION_OPTIONS, "--ro-bind", "/", "/", "--proc", "/proc", "true"]
    result = subprocess.run(trial, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise NoContainerError(
            f"A stand-in node needs user namespaces, and this machine doesn't allow them ({result.stderr.strip()}). "
            "Use a machine or container that allows them."
        )


def _bubblewrap() -> str:
    # The system's first: on Ubuntu, AppArmor may grant namespaces to that one alone.
    found = shutil.which("bwrap", path=f"/usr/bin:{Toolchain.find().for_sandbox.bin}")
    if found is None:
        raise NoContainerError("A stand-in node needs Linux and bubblewrap. Run the sandbox on Linux.")
    return found
