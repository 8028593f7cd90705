"""Runs one command, and ends every process that it started when the command or its caller exits.

It is a process of its own, so that it can still act when its parent has been killed outright.
"""

import ctypes
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from types import FrameType

_FORWARDED = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2)
_FROM_KEYBOARD = (signal.SIGINT, signal.SIGQUIT)
_GRACE_SECONDS = 5
_PR_SET_CHILD_SUBREAPER = 36


@contextmanager
def supervised(
    command: Sequence[str], environment: Mapping[str, str], cwd: Path | None = None, output: int | None = None
) -> Iterator[subprocess.Popen[bytes]]:
    """A process that ends as `command` does. Leaving the block ends the command and its descendants."""
    watched, held = os.pipe()
    with os.fdopen(held, "wb") as parent_pipe:
        with os.fdopen(watched, "rb"):
            process = subprocess.Popen(
                [sys.executable, "-P", __file__, str(watched), *command],
                env=environment,
                cwd=cwd,
                stdin=None if output is None else subprocess.DEVNULL,
                stdout=output,
                stderr=None if output is None else subprocess.STDOUT,
                pass_fds=(watched,),
            )
        with process:
            try:
                yield process
            finally:
                parent_pipe.close()
                process.wait()


@contextmanager
def forwarding_signals(process: subprocess.Popen[bytes]) -> Iterator[list[int]]:
    """Gives the signals that have arrived so far."""
    arrived: list[int] = []

    def forward(number: int, _: FrameType | None) -> None:
        arrived.append(number)
        # A terminal signals its whole foreground group, and a second Ctrl-C makes Terraform abandon its work.
        if not (number in _FROM_KEYBOARD and _in_terminal_foreground()):
            process.send_signal(number)

    # Only the main thread may handle signals; one that we were told to ignore stays ignored.
    on_main_thread = threading.current_thread() is threading.main_thread()
    numbers = [n for n in _FORWARDED if on_main_thread and signal.getsignal(n) != signal.SIG_IGN]
    previous = {number: signal.signal(number, forward) for number in numbers}
    try:
        yield arrived
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def exit_as(status: int) -> None:
    """End this process with a subprocess's status, dying of the same signal if it is negative."""
    if status < 0:
        with suppress(OSError):
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    sys.exit(status if status >= 0 else 128 - status)


def _in_terminal_foreground() -> bool:
    try:
        with Path("/dev/tty").open("rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False


def _end_descendants(*, are_stopping: bool = False) -> None:
    import psutil

    def living() -> list[psutil.Process]:
        found = []
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                found += [process] if process.status() != psutil.STATUS_ZOMBIE else []
        return found

    if are_stopping:
        # cdktf exits once it has signalled Terraform, which on a second signal would not save its state.
        psutil.wait_procs(living(), timeout=_GRACE_SECONDS)
    # psutil checks each process's start time before it signals, so a recycled id is never hit.
    for number in (signal.SIGTERM, signal.SIGKILL, signal.SIGKILL):
        processes = living()
        for process in processes:
            with suppress(psutil.Error):
                process.send_signal(number)
        psutil.wait_procs(processes, timeout=_GRACE_SECONDS)


def main() -> None:
    parent_pipe, *command = sys.argv[1:]
    if sys.platform == "linux":
        # Orphans become our children instead of init's, so they can still be found.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        child = subprocess.Popen(command)
    except OSError as error:
        print(f"error: Can't run `{command[0]}`: {error.strerror}.", file=sys.stderr)
        sys.exit(127 if isinstance(error, FileNotFoundError) else 126)

    def end_with_parent() -> None:
        os.read(int(parent_pipe), 1)
        _end_descendants()

    with forwarding_signals(child) as signals:
        threading.Thread(target=end_with_parent, daemon=True).start()
        status = child.wait()
        _end_descendants(are_stopping=bool(signals))
    exit_as(status)


if __name__ == "__main__":
    main()
