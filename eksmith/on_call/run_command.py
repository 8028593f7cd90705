"""SSM Run Command, within its limits."""

import random
import re
import shlex
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Event
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError

from eksmith.access.inventory import Node
from eksmith.aws import Aws, is_denied
from eksmith.aws.failures import error_code, explain
from eksmith.on_call import windows
from eksmith.on_call.results import Job, Output, Result, Status

STDOUT_CHARACTERS, STDERR_CHARACTERS = 24_000, 8_000

_NODES_A_CALL = 50
_READERS = 4
_DELIVERY_SECONDS = 60
_REPORTING_SECONDS = 30
_TRIES = 8
_UNFINISHED = ("Pending", "InProgress", "Delayed", "Cancelling")
# One such node makes SSM refuse the whole call, without saying which it is.
_BAD_NODE = ("InvalidInstanceId", "UnsupportedPlatformType")
_CUT_MARK = re.compile(r"\n?-{2,3}(output|error) truncated-{2,4}\s*\Z", re.IGNORECASE)
_AGENTS_REMARK = re.compile(r"failed to run commands: exit status \d+\s*\Z")
# The agent takes status 194 as a request to reboot the node and run the script again.
_NO_REBOOT = """\
status=$?
[ $status -ne 194 ] || { echo 'eksmith: status 194 is reported as 1, or SSM would reboot the node' >&2; status=1; }
exit $status"""


class RunCommand:
    """One job. Setting `stop` cancels it."""

    def __init__(self, aws: Aws, job: Job, stop: Event) -> None:
        self._aws, self._job, self._stop = aws, job, stop
        self._sender = aws.client_without_retries("ssm")
        self._waiting: dict[str, dict[str, Node]] = {}
        """By command id, then by instance id."""

    def run(self, nodes: Sequence[Node]) -> Iterator[Result]:
        """A result for each node as it ends. One with no `via` was sent nothing, so SSH may be tried."""
        for is_windows in (False, True):
            alike = [node for node in nodes if node.is_windows == is_windows]
            for start in range(0, len(alike), _NODES_A_CALL):
                yield from self._send(alike[start : start + _NODES_A_CALL])
        deadline = time.monotonic() + _DELIVERY_SECONDS + self._job.timeout_seconds + _REPORTING_SECONDS
        pause, overdue = 0.25, False
        with ThreadPoolExecutor(_READERS) as readers:
            while self._waiting and not overdue and not self._stop.wait(pause):
                overdue = time.monotonic() > deadline
                for command_id in list(self._waiting):
                    yield from self._collect(command_id, readers)
                pause = min(pause * 1.5, 5)
        for command_id in list(self._waiting):
            yield from self._cancel(command_id)

    def _send(self, nodes: Sequence[Node]) -> Iterator[Result]:
        if self._stop.is_set():
            yield from (Result(node, Status.CANCELLED, reason="The command wasn't sent.") for node in nodes)
            return
        document, commands = _document_for(nodes[0], self._job)
        send = partial(
            self._sender.send_command,
            InstanceIds=[node.instance_id for node in nodes],
            DocumentName=document,
            Parameters={
                "commands": [commands],
                "executionTimeout": [str(self._job.timeout_seconds)],
            },
            TimeoutSeconds=_DELIVERY_SECONDS,
            MaxConcurrency="100%",
            MaxErrors="100%",  # By default, the first failure stops the rest.
            Comment="eksmith",
        )
        try:
            self._waiting[self._retrying(send)["Command"]["CommandId"]] = {n.instance_id: n for n in nodes}
        except (BotoCoreError, ClientError) as error:
            if error_code(error) in _BAD_NODE and len(nodes) > 1:
                yield from self._send(nodes[: len(nodes) // 2])
                yield from self._send(nodes[len(nodes) // 2 :])
            elif (
                isinstance(error, ClientError) and error.response["ResponseMetadata"]["HTTPStatusCode"] < 500
            ):
                yield from (Result(node, Status.UNREACHABLE, reason=_why(error)) for node in nodes)
            else:
                reason = f"SSM didn't confirm the command, so it may or may not have run. {_why(error)}"
                yield from (Result(node, Status.UNKNOWN, "run-command", reason) for node in nodes)

    def _collect(self, command_id: str, readers: ThreadPoolExecutor) -> Iterator[Result]:
        waiting = self._waiting[command_id]
        try:
            ended = [waiting[id] for id in self._ended(command_id) if id in waiting]
            for result in readers.map(partial(self._read, command_id), ended):
                if result:
                    del waiting[result.node.instance_id]
                    yield result
        except (BotoCoreError, ClientError) as error:
            reason = f"Command {command_id} was sent, but its result can't be read. {_why(error)}"
            yield from (Result(node, Status.UNKNOWN, "run-command", reason) for node in waiting.values())
            waiting.clear()
        if not waiting:
            del self._waiting[command_id]

    def _ended(self, command_id: str) -> set[str]:
        """SSM is eventually consistent: a new command's invocations may not be listed yet."""
        pages = partial(
            self._aws.paged,
            "ssm",
            "list_command_invocations",
            "CommandInvocations",
            CommandId=command_id,
            PaginationConfig={"PageSize": _NODES_A_CALL},
        )
        try:
            invocations = self._retrying(lambda: list(pages()))
        except ClientError as error:
            if is_denied(error):  # Many roles have only GetCommandInvocation, so each node is asked.
                return set(self._waiting[command_id])
            if error_code(error) != "InvalidCommandId":
                raise
            return set()
        return {each["InstanceId"] for each in invocations if each["Status"] not in _UNFINISHED}

    def _read(self, command_id: str, node: Node) -> Result | None:
        """None while this call lags behind the list, and after Ctrl-C, so that cancelling doesn't wait."""
        if self._stop.is_set():
            return None
        get = self._aws.client("ssm").get_command_invocation
        try:
            invocation = self._retrying(partial(get, CommandId=command_id, InstanceId=node.instance_id))
        except ClientError as error:
            if error_code(error) != "InvocationDoesNotExist":
                raise
            return None
        return None if invocation["Status"] in _UNFINISHED else self._result(node, invocation)

    def _result(self, node: Node, invocation: Any) -> Result:
        details, code = invocation["StatusDetails"].replace(" ", ""), invocation["ResponseCode"]
        status, reason = {
            "ExecutionTimedOut": (Status.TIMED_OUT, self._job.timeout_reason),
            "DeliveryTimedOut": (Status.UNREACHABLE, "The node's SSM agent didn't answer in time."),
            "Undeliverable": (Status.UNREACHABLE, "SSM couldn't deliver the command."),
            "Cancelled": (Status.CANCELLED, "Someone cancelled the command in SSM."),
        }.get(details, (Status.FAILED, f"SSM reports {details}."))
        exited = details in ("Success", "Failed") and code >= 0
        if exited and (code or details == "Success"):
            status, reason = Status.FAILED if code else Status.SUCCEEDED, ""
        stdout = _output(invocation.get("StandardOutputContent", ""), STDOUT_CHARACTERS)
        stderr = _output(invocation.get("StandardErrorContent", ""), STDERR_CHARACTERS)
        stderr = Output(_AGENTS_REMARK.sub("", stderr.text), stderr.truncated)
        if node.is_windows:
            stdout, stderr = (Output(o.text.replace("\r\n", "\n"), o.truncated) for o in (stdout, stderr))
        return Result(node, status, "run-command", reason, code if exited else None, stdout, stderr)

    def _cancel(self, command_id: str) -> Iterator[Result]:
        status = Status.CANCELLED if self._stop.is_set() else Status.UNKNOWN
        reason = (
            "Some or all of the command may have run."
            if self._stop.is_set()
            else "SSM gave no result in time. The command may have run."
        )
        try:
            self._retrying(partial(self._aws.client("ssm").cancel_command, CommandId=command_id))
        except (BotoCoreError, ClientError) as error:
            status, reason = Status.UNKNOWN, f"Command {command_id} may still be running. {_why(error)}"
        for node in self._waiting.pop(command_id).values():
            yield Result(node, status, "run-command", reason)

    @staticmethod
    def _retrying(call: Callable[[], Any]) -> Any:
        """The whole account shares SSM's rate, and botocore's retries run out when many calls are throttled."""
        for attempt in range(1, _TRIES):
            try:
                return call()
            except ClientError as error:
                if error_code(error) != "ThrottlingException":
                    raise
            time.sleep(random.uniform(0.5, 1) * min(2**attempt / 4, 15))
        return call()


def _document_for(node: Node, job: Job) -> tuple[str, str]:
    """Its name, and its commands."""
    if node.is_windows:
        return windows.DOCUMENT, windows.commands_for(job.powershell or job.script)
    # SSM would put a parameter's value in place of {{ssm:NAME}}, even between quotes.
    quoted = re.sub(r"\{(?=\{)", "{''", shlex.quote(job.script))
    return "AWS-RunShellScript", f"bash -c {quoted} </dev/null\n{_NO_REBOOT}"


def _output(text: str, limit: int) -> Output:
    # The agent counts bytes.
    return Output(_CUT_MARK.sub("", text), len(text.encode()) >= limit or bool(_CUT_MARK.search(text)))


def _why(error: BotoCoreError | ClientError) -> str:
    if isinstance(error, ClientError) and is_denied(error):
        return f"AWS denied ssm:{error.operation_name}."
    return explain(error)
