"""A job on one node over SSH, by whichever route is open."""

import secrets
import shlex
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event
from typing import IO

from eksmith.access.connection import Connection, ConnectionRequest, open_connection
from eksmith.access.inventory import Node
from eksmith.access.tools import require_tool
from eksmith.aws import explained
from eksmith.aws.target import Target
from eksmith.errors import UserError
from eksmith.on_call.results import Job, Output, Result, Status

OUTPUT_BYTES = 1_000_000

_CONNECTING_SECONDS = 60
_SSH_FAILED = 255
_STOPPED_BY_TIMEOUT = (124, 137)
# Without a terminal, sshd leaves a command running when its connection ends. So the end of the input stops it.
_SUPERVISOR = """\
echo {started}; echo {started} >&2
exec 3<&0
timeout -k 5 {seconds} bash -c {script} </dev/null 3<&- &
job=$!
{{ read -r _ <&3; kill $job; }} >/dev/null 2>&1 &
exec 2>/dev/null
wait $job
status=$?
kill $!
exit $status"""


def run_over_ssh(
    target: Target, node: Node, job: Job, request: ConnectionRequest, stop: Event, limit: int = OUTPUT_BYTES
) -> Result:
    """Keeps the first `limit` bytes of each stream."""
    if stop.is_set():
        return Result(node, Status.CANCELLED, reason="The command wasn't sent.")
    if node.is_windows:
        return Result(
            node,
            Status.UNREACHABLE,
            reason="eksmith runs commands on Windows only through SSM Run Command, and not over SSH.",
        )
    try:
        require_tool("ssh")
        with explained(), open_connection(target, node, request) as connection:
            return _run(connection, job, stop, limit)
    except (UserError, OSError) as error:
        return Result(node, Status.UNREACHABLE, reason=str(error))


def _run(connection: Connection, job: Job, stop: Event, limit: int) -> Result:
    node, started, began = connection.node, secrets.token_hex(8), time.monotonic()
    script = _SUPERVISOR.format(started=started, seconds=job.timeout_seconds, script=shlex.quote(job.script))
    command = connection.ssh(
        [f"sudo -n bash -c {shlex.quote(script)}"],
        flags=["-T", "-o", "BatchMode=yes", "-o", "LogLevel=ERROR"],
    )
    pipe, deadline = subprocess.PIPE, began + _CONNECTING_SECONDS + job.timeout_seconds
    with (
        subprocess.Popen(
            command, env=connection.environment, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        ) as ssh,
        ThreadPoolExecutor(2) as readers,
    ):
        streams = [readers.submit(_read, each, limit) for each in (ssh.stdout, ssh.stderr) if each]
        while ssh.returncode is None and not stop.is_set() and time.monotonic() < deadline:
            with suppress(subprocess.TimeoutExpired):
                ssh.wait(0.2)
        code = ssh.poll()
        ssh.terminate()
    raw_stdout, raw_stderr = (each.result() for each in streams)
    stdout, stderr = (_after(started, each) for each in (raw_stdout, raw_stderr))
    overdue = time.monotonic() - began >= job.timeout_seconds
    if code is None and stop.is_set():
        status, reason = Status.CANCELLED, "Some or all of the command may have run."
    elif started not in raw_stdout.text:
        said = " ".join(raw_stderr.text.split())
        return Result(node, Status.UNREACHABLE, reason=said or "ssh didn't connect, and printed no error.")
    elif code is None or (code in _STOPPED_BY_TIMEOUT and overdue):
        status, reason, code = Status.TIMED_OUT, job.timeout_reason, None
    else:
        status = Status.FAILED if code else Status.SUCCEEDED
        reason = "That status can also mean that the SSH connection broke." if code == _SSH_FAILED else ""
    return Result(node, status, "ssh", reason, code, stdout, stderr)


def _read(stream: IO[bytes], limit: int) -> Output:
    kept, truncated = stream.read(limit), False
    while stream.read(65536):
        truncated = True
    return Output(kept.decode(errors="replace"), truncated)


def _after(started: str, output: Output) -> Output:
    """Without what ssh and the login printed before the job began."""
    return Output(output.text.partition(f"{started}\n")[2], output.truncated)
