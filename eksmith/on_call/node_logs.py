"""Fetching a node's logs: in one stream over SSH, or else through Run Command in pieces."""

import base64
import re
import secrets
import zlib
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from threading import Event

from botocore.exceptions import ClientError

from constructs_lib.node_os import NodeOs
from constructs_lib.node_os.logs import MOST_LINES, AdminContainer
from eksmith.access.connection import ConnectionRequest
from eksmith.access.inventory import Node
from eksmith.aws import Aws
from eksmith.aws.failures import error_code
from eksmith.aws.target import Target
from eksmith.errors import UserError
from eksmith.on_call import windows
from eksmith.on_call.over_ssh import run_over_ssh
from eksmith.on_call.results import Job, Result, Status
from eksmith.on_call.run_command import STDOUT_CHARACTERS, RunCommand

_SECONDS = 180
_BYTES_OVER_SSH, _BYTES_BY_RUN_COMMAND = 5_000_000, 500_000
_PIECE = STDOUT_CHARACTERS - 1000
_PIECES_AT_ONCE = 4  # The agent runs five commands at a time.
_GZIP = b"\x1f\x8b"
_ADMIN_IS_OFF = (
    "Only the admin container can read the logs, and it is off."
    " Add --start-admin-container to turn it on until they are read."
)
_IN_ADMIN_CONTAINER = """\
if ! {admin.is_enabled}; then
  {when_off}
fi
for _ in $(seq 60); do {admin.enter} true >/dev/null 2>&1 && break; sleep 1; done"""
# Should eksmith die before it deletes the file, the node does that in half an hour.
_STAGE = """\
umask 077
mkdir {folder} || exit
setsid sh -c 'sleep 1800; rm -rf {folder}' >/dev/null 2>&1 &
{{ {collect}; }} | $(command -v gzip || echo cat) | base64 -w0 >{folder}/logs || exit
wc -c <{folder}/logs"""


@dataclass(frozen=True)
class Log:
    text: str = ""
    truncated: bool = False
    """Its start is missing."""
    error: str = ""


def logs_over_ssh(
    target: Target, node: Node, commands: Mapping[str, str], request: ConnectionRequest, stop: Event
) -> dict[str, Log]:
    reading = _Reading(commands, _BYTES_OVER_SSH)
    result = run_over_ssh(target, node, Job(reading.script, _SECONDS), request, stop, reading.most_bytes)
    if result.status is Status.TIMED_OUT and result.stdout.text:
        return reading.parse(result.stdout.text)
    return reading.parse(_stdout(result))


def logs_by_run_command(
    aws: Aws, node: Node, system: NodeOs, logs: Mapping[str, str], start_admin: bool, stop: Event
) -> dict[str, Log]:
    def run(script: str) -> Result:
        (result,) = RunCommand(aws, Job(script, _SECONDS), stop).run([node])
        return result

    def piece(start: int) -> str:
        return _stdout(run(file.piece(start, _PIECE)))

    admin, name = system.admin_container, f"eksmith-logs-{secrets.token_hex(8)}"
    file = windows.StagedLogs(name) if system.shell == "powershell" else _StagedLogs(name)
    prefix = f"{admin.enter} " if admin else ""
    commands = {log: prefix + each for log, each in logs.items()}
    reading = _Reading(commands, _BYTES_BY_RUN_COMMAND)
    stage = file.stage(commands.values(), reading.mark, _BYTES_BY_RUN_COMMAND)
    staged = run(f"{_reach(admin, start_admin)}\n{stage}" if admin else stage)
    try:
        size = _stdout(staged).strip()
        if not re.fullmatch(r"[0-9]{1,9}", size) or int(size) > 2 * reading.most_bytes:
            raise UserError("The node's reply wasn't the size of its logs, so they couldn't be fetched.")
        with ThreadPoolExecutor(_PIECES_AT_ONCE) as pool:
            data = base64.b64decode("".join(pool.map(piece, range(0, int(size), _PIECE))))
        if data.startswith(_GZIP):
            data = zlib.decompressobj(wbits=31).decompress(data, reading.most_bytes)
    except (ValueError, zlib.error) as error:
        raise UserError(f"The logs arrived damaged ({error}).") from error
    finally:
        if staged.status is Status.SUCCEEDED and not stop.is_set():
            run(file.remove)
    return reading.parse(data.decode(errors="replace"))


def console_output(aws: Aws, node: Node) -> str:
    ec2 = aws.client("ec2")
    try:
        reply = ec2.get_console_output(InstanceId=node.instance_id, Latest=True)
    except ClientError as error:
        # Only Nitro instances can give the latest.
        if error_code(error) != "UnsupportedOperation":
            raise
        reply = ec2.get_console_output(InstanceId=node.instance_id)
    return str(reply.get("Output", ""))


def _printing(commands: Iterable[str], mark: str, bytes_each: int) -> str:
    return "; ".join(f'{{ {each} 2>&1; echo "{mark} $?"; }} | tail -c {bytes_each}' for each in commands)


class _StagedLogs:
    """As `windows.StagedLogs`, in Bash."""

    def __init__(self, name: str) -> None:
        self._folder = f"/tmp/{name}"
        self.remove = f"rm -rf {self._folder}"

    def stage(self, commands: Iterable[str], mark: str, bytes_each: int) -> str:
        return _STAGE.format(folder=self._folder, collect=_printing(commands, mark, bytes_each))

    def piece(self, start: int, size: int) -> str:
        return f"tail -c +{start + 1} {self._folder}/logs 2>/dev/null | head -c {size}"


class _Reading:
    """One script that prints the end of each log, and the parser of its output."""

    def __init__(self, commands: Mapping[str, str], bytes_each: int) -> None:
        self._names, self._bytes_each, self.mark = list(commands), bytes_each, secrets.token_hex(8)
        self.most_bytes = (bytes_each + 1000) * len(commands)
        self.script = _printing(commands.values(), self.mark, bytes_each)

    def parse(self, output: str) -> dict[str, Log]:
        logs = dict.fromkeys(self._names, Log(error="The node's output ended before this log began."))
        parts = re.split(rf"{self.mark} (\d+)\n", output)
        for name, text, status in zip(self._names, parts[::2], parts[1::2], strict=False):
            size = len(f"{text}{self.mark} {status}\n".encode())
            truncated = size >= self._bytes_each or text.count("\n") >= MOST_LINES
            last_line = text.strip().rpartition("\n")[2][:200]
            logs[name] = Log(text, truncated, "" if status == "0" else last_line or f"Exit status {status}.")
        return logs


def _reach(admin: AdminContainer, start: bool) -> str:
    when_off = (
        f"trap '{admin.disable} >/dev/null' EXIT; {admin.enable} >/dev/null || exit"
        if start
        else f"echo '{_ADMIN_IS_OFF}' >&2; exit 1"
    )
    return _IN_ADMIN_CONTAINER.format(admin=admin, when_off=when_off)


def _stdout(result: Result) -> str:
    if result.status is not Status.SUCCEEDED:
        said = " ".join(result.stderr.text.split())[:500]
        raise UserError(
            result.reason or said or f"The command that reads the logs exited with {result.exit_code}."
        )
    return result.stdout.text
