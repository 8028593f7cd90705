"""Starting and ending the daemon's process group. Callers hold the control lock."""

import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from eksmith.errors import UserError
from eksmith.sandbox import locks
from eksmith.sandbox.folder import SandboxFolder

_START_SECONDS = 180
_STOP_SECONDS = 5


def is_running(folder: SandboxFolder) -> bool:
    return locks.is_held(folder.daemon_lock) and folder.record.is_file()


def start(folder: SandboxFolder, environment: Mapping[str, str]) -> None:
    stop(folder)
    shutil.rmtree(folder.logs, ignore_errors=True)
    folder.logs.mkdir()
    folder.home.mkdir(parents=True)
    log = folder.logs / "daemon.log"
    try:
        with (
            locks.holding(folder.group_lock) as group_lock,
            locks.holding(folder.daemon_lock) as daemon_lock,
            log.open("ab") as output,
        ):
            os.ftruncate(group_lock, 0)
            daemon = subprocess.Popen(
                [sys.executable, "-m", "eksmith.sandbox.daemon", str(folder.root), str(group_lock)],
                env={**environment, "PYTHONPATH": str(Path(__file__).parents[2])},
                cwd=folder.root,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=(group_lock, daemon_lock),
                start_new_session=True,
            )
        deadline = time.monotonic() + _START_SECONDS
        while not folder.record.is_file():
            if daemon.poll() is not None or time.monotonic() > deadline:
                raise UserError(f"The sandbox didn't start. The last lines of {log} are:\n{log_tail(log)}")
            time.sleep(0.05)
    except BaseException:
        stop(folder)
        raise


def stop(folder: SandboxFolder) -> None:
    """End whatever is left of a sandbox, running or stale, and delete what it held."""
    for signal_number in (signal.SIGTERM, signal.SIGKILL):
        deadline = time.monotonic() + _STOP_SECONDS
        sent = False
        # A held lock means that the group has a living member, so its id can't have been recycled.
        while locks.is_held(folder.group_lock) and time.monotonic() < deadline:
            if not sent and (group := recorded_group(folder)):
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(group, signal_number)
                sent = True
            time.sleep(0.02)
    if locks.is_held(folder.group_lock):
        raise UserError(
            f"The sandbox's processes won't stop. Kill each process that has {folder.group_lock} open."
        )
    shutil.rmtree(folder.live, ignore_errors=True)


def recorded_group(folder: SandboxFolder) -> int | None:
    text = folder.group_lock.read_text(errors="replace")
    return int(text) if text.isdecimal() and int(text) > 1 else None


def log_tail(log: Path) -> str:
    return "\n".join(log.read_text(errors="replace").splitlines()[-15:])
