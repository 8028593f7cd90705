"""Running the test's programs so that Ctrl-C loses no Terraform state."""

import fcntl
import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import IO

import psutil

from eksmith.deploy_progress import DeployProgress
from eksmith.errors import UserError
from eksmith.terminal import Report, printable
from eksmith.toolchain.toolchain import ENGINES

DEPLOY_LOG, DESTROY_LOG = "deploy.log", "destroy.log"
_POLL_SECONDS = 0.2
_COMMAND_SECONDS = 300


@contextmanager
def stop_requests() -> Iterator[Event]:
    """Within the block, Ctrl-C, `kill` and a closed terminal only set the event, however often they come."""
    stop = Event()

    def on_signal(*_: object) -> None:
        stop.set()
        with suppress(OSError):
            os.write(2, b"\nPlease wait. The test destroys the platform before it exits.\n")

    # One that we were told to ignore, as by nohup, stays ignored.
    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    earlier = {n: signal.signal(n, on_signal) for n in numbers if signal.getsignal(n) != signal.SIG_IGN}
    try:
        yield stop
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


@dataclass(frozen=True)
class Programs:
    """Each runs in a session of its own, where the terminal's signals don't reach it."""

    folder: Path
    environment: Mapping[str, str]
    say: Report

    def output_of(self, command: Sequence[str]) -> tuple[int, str]:
        """The status and both streams of a short command that changes nothing."""
        with self._start(command, subprocess.PIPE) as process:
            try:
                output, _ = process.communicate(timeout=_COMMAND_SECONDS)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                return 1, f"It didn't finish in {_COMMAND_SECONDS} seconds."
        return process.returncode, output.decode(errors="replace").strip()

    def run_terraform(
        self, command: Sequence[str], log_name: str, should_stop: Callable[[], bool] = lambda: False
    ) -> None:
        """Runs Terraform, or cdktf, which runs Terraform. Shows its progress, and raises its first error."""
        log, progress, line = self.folder / log_name, DeployProgress(), b""
        interrupted: set[psutil.Process] = set()
        # A file and not a pipe, so that Terraform can finish even if this process is killed.
        with log.open("ab") as writing, log.open("rb") as reading:
            # The program inherits the lock with its output, and keeps it for as long as it runs.
            _try_lock(writing)
            reading.seek(0, os.SEEK_END)
            with self._start(command, writing.fileno()) as process:
                while True:
                    has_ended = process.poll() is not None
                    *lines, line = (line + reading.read()).split(b"\n")
                    for each in [*lines, line] if has_ended else lines:
                        if event := progress.read(each.decode(errors="replace")):
                            self.say(printable(f"  {event.stack}  {event.text}"))
                    if has_ended:
                        break
                    if should_stop():
                        _interrupt_terraform(process.pid, interrupted)
                    time.sleep(_POLL_SECONDS)
        if process.returncode != 0:
            raise UserError(
                f"{Path(command[0]).name} failed. Its full output is in {log_name}.\n{progress.failure()}"
            )

    def wait_for_earlier_run(self) -> None:
        """cdktf outlives a killed test. It would go on deploying after a destroy that had found nothing."""
        for name in (DEPLOY_LOG, DESTROY_LOG):
            with suppress(FileNotFoundError), (self.folder / name).open("r+b") as log:
                if not _try_lock(log):
                    self.say(f"An earlier run is still writing to {log.name}. Waiting for it to end ...")
                    fcntl.flock(log, fcntl.LOCK_EX)

    def _start(self, command: Sequence[str], output: int) -> "subprocess.Popen[bytes]":
        try:
            return subprocess.Popen(
                command,
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        except OSError as error:
            raise UserError(f"Can't run {command[0]}: {error.strerror}. Run `eksmith setup`.") from error


def _try_lock(file: IO[bytes]) -> bool:
    """False if another process has the lock. A file system without locks stops nothing."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return not isinstance(error, BlockingIOError)
    return True


def _interrupt_terraform(cdktf: int, interrupted: set[psutil.Process]) -> None:
    """Once each, since Terraform saves its state on a first signal and not on a second.

    cdktf gets none: it would exit without waiting for Terraform.
    """
    with suppress(psutil.Error):
        for process in set(psutil.Process(cdktf).children(recursive=True)) - interrupted:
            if process.name() in ENGINES:
                interrupted.add(process)
                process.send_signal(signal.SIGINT)
