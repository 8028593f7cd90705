"""SSM Run Command's API, with its documented limits and its eventual consistency. The nodes run the scripts."""

import re
import threading
import time
import uuid
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from eksmith.sandbox.aws.call import AwsError, Call, Document, Handlers
from eksmith.sandbox.aws.ec2.instances import all_instances, tags_of
from eksmith.sandbox.aws.permissions.callers import Caller, tag_context
from eksmith.sandbox.aws.reachability import agent_is_online

_DOCUMENTS = {"AWS-RunShellScript": False, "AWS-RunPowerShellScript": True}
"""Whether each is for Windows. The sandbox's Linux nodes have no PowerShell."""
_MOST_A_CALL = 50
_CALLS_A_SECOND = 40  # AWS throttles each operation, and publishes no figure.
_CUT_MARK = b"--output truncated--"
_STATUSES = {"ExecutionTimedOut": "TimedOut", "DeliveryTimedOut": "TimedOut", "Undeliverable": "Failed"}


@dataclass
class Invocation:
    instance: Any
    script: str
    timeout_seconds: int
    cancelled: threading.Event = field(default_factory=threading.Event)
    details: str = "InProgress"
    code: int = -1
    stdout: str = ""
    stderr: str = ""

    def end(self, details: str, code: int = -1, stdout: bytes = b"", stderr: bytes = b"") -> None:
        if details == "Failed":
            stderr += f"failed to run commands: exit status {code}".encode()
        self.code, self.stdout, self.stderr = code, _cut(stdout, 24_000), _cut(stderr, 8_000)
        self.details = details

    def describe(self) -> Document:
        status = _STATUSES.get(self.details, self.details)
        return {"InstanceId": self.instance.id, "Status": status, "StatusDetails": self.details}


@dataclass
class _Command:
    invocations: dict[str, Invocation]
    visible: bool = False
    """The first read of a command finds nothing yet."""


AGENTS: list[Callable[[Invocation], None]] = []
"""Each is given every new invocation, and must not block. Without one, commands stay in progress."""
_COMMANDS: dict[str, _Command] = {}
_RECENT_CALLS: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=_CALLS_A_SECOND))


def is_throttled(operation: str) -> bool:
    recent, now = _RECENT_CALLS[operation], time.monotonic()
    if len(recent) == _CALLS_A_SECOND and now - recent[0] < 1:
        return True
    recent.append(now)
    return False


def send_command(call: Call) -> Document:
    ids, parameters = call.params.get("InstanceIds", []), call.params.get("Parameters", {})
    if (document := call.params["DocumentName"]) not in _DOCUMENTS or not ids:
        raise NotImplementedError(f"It sends only {' and '.join(_DOCUMENTS)}, and only to InstanceIds.")
    _limit("SendCommand", len(ids))
    if len(set(ids)) < len(ids):
        raise AwsError("DuplicateInstanceId", "An instance is named twice.")
    caller, known = Caller.of(call.access_key_id, call.region), {i.id: i for i in all_instances(call.ec2)}
    caller.require("ssm:SendCommand", f"arn:{call.partition}:ssm:{call.region}::document/{document}")
    for id in ids:
        context = tag_context(tags_of(known[id]) if id in known else {}, "ssm:resourceTag", "aws:ResourceTag")
        if not caller.may("ssm:SendCommand", arn := call.arn("ec2", f"instance/{id}"), context):
            caller.require("ssm:SendCommand", arn, context=context)
    if not all(id in known and agent_is_online(known[id]) for id in ids):
        raise AwsError("InvalidInstanceId", "Instances not in a valid state for account")
    if any((known[id].platform == "windows") != _DOCUMENTS[document] for id in ids):
        raise AwsError("UnsupportedPlatformType", f"{document} doesn't support an instance's platform.")
    script, seconds = (
        "\n".join(parameters.get("commands", [])),
        parameters.get("executionTimeout", ["3600"])[0],
    )
    if not script or not seconds.isdecimal() or not 1 <= int(seconds) <= 172_800:
        raise AwsError("InvalidParameters", "Give commands, and an executionTimeout from 1 to 172800.")
    if re.search(r"\{\{\s*ssm", script):
        raise NotImplementedError("It doesn't put parameters' values in place of {{ssm:NAME}}, as SSM would.")
    command_id = str(uuid.uuid4())
    command = _COMMANDS[command_id] = _Command(
        {id: Invocation(known[id], script, int(seconds)) for id in ids}
    )
    for agent in AGENTS:
        for invocation in command.invocations.values():
            agent(invocation)
    return {"Command": {"CommandId": command_id, "DocumentName": document, "Status": "Pending"}}


def list_command_invocations(call: Call) -> Document:
    if call.params.keys() - {"MaxResults", "NextToken"} != {"CommandId"}:
        raise NotImplementedError("It lists by CommandId alone.")
    size, start = call.params.get("MaxResults", _MOST_A_CALL), int(call.params.get("NextToken") or 0)
    _limit("ListCommandInvocations", size)
    invocations = list(_visible_invocations(call).values())
    end = start + min(size, _MOST_A_CALL // 2)  # A page may hold less than was asked for.
    page = [{"CommandId": call.params["CommandId"], **each.describe()} for each in invocations[start:end]]
    return {"CommandInvocations": page} | ({"NextToken": str(end)} if end < len(invocations) else {})


def get_command_invocation(call: Call) -> Document:
    _limit("GetCommandInvocation")
    found = _visible_invocations(call).get(call.params["InstanceId"])
    if found is None:
        raise AwsError("InvocationDoesNotExist", "")
    return found.describe() | {
        "CommandId": call.params["CommandId"],
        "ResponseCode": found.code,
        "StandardOutputContent": found.stdout,
        "StandardErrorContent": found.stderr,
    }


def cancel_command(call: Call) -> Document:
    _limit("CancelCommand")
    for id, invocation in _command(call).invocations.items():
        if id in (call.params.get("InstanceIds") or [id]):
            invocation.cancelled.set()
    return {}


def _limit(operation: str, items: int = 1) -> None:
    if is_throttled(operation):
        raise AwsError("ThrottlingException", "Rate exceeded")
    if items > _MOST_A_CALL:
        raise AwsError("ValidationException", f"{operation} accepts at most {_MOST_A_CALL} items.")


def _command(call: Call) -> _Command:
    if call.params["CommandId"] not in _COMMANDS:
        raise AwsError("InvalidCommandId", "")
    return _COMMANDS[call.params["CommandId"]]


def _visible_invocations(call: Call) -> dict[str, Invocation]:
    command = _command(call)
    visible, command.visible = command.visible, True
    return command.invocations if visible else {}


def _cut(output: bytes, limit: int) -> str:
    kept = output if len(output) <= limit else output[: limit - len(_CUT_MARK)] + _CUT_MARK
    return kept.decode(errors="replace")


HANDLERS: Handlers = {
    "CancelCommand": cancel_command,
    "GetCommandInvocation": get_command_invocation,
    "ListCommandInvocations": list_command_invocations,
    "SendCommand": send_command,
}
