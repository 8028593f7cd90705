"""A node's log bundle: its own logs, its EC2 console output and the instance's description."""

import io
import json
import os
import tarfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from threading import Event

from constructs_lib.config import MachineConfig
from constructs_lib.node_os import SYSTEMS, NodeOs, os_of
from eksmith.access.connection import ConnectionRequest
from eksmith.access.inventory import Node
from eksmith.access.machines import MachineSurvey
from eksmith.aws import explained
from eksmith.aws.target import Target
from eksmith.errors import UserError
from eksmith.on_call.node_diagnostic import Capture, capture_logs
from eksmith.on_call.node_logs import Log, console_output, logs_by_run_command, logs_over_ssh

_CUT_MARK = "[eksmith: truncated. The earlier part of this log is still on the node.]\n"
_SOURCES = {"ssh": "SSH", "run-command": "SSM Run Command", "node-diagnostic": "The NodeDiagnostic"}


@dataclass
class Bundle:
    node: Node
    source: str = "aws"
    """`ssh`, `run-command` or `node-diagnostic`, or `aws` when none reached the node."""
    failures: dict[str, str] = field(default_factory=dict)
    """The reason, for each source that was tried and failed."""
    logs: dict[str, Log] = field(default_factory=dict)
    capture: Capture | None = None
    """What an Auto Mode node gives in place of single logs."""

    @property
    def has_logs(self) -> bool:
        return bool(self.capture) or any(log.text and not log.error for log in self.logs.values())

    def warnings(self) -> Iterator[str]:
        if self.source == "aws":
            reasons = " ".join(f"{_SOURCES[source]} failed: {why}" for source, why in self.failures.items())
            yield f"Only the EC2 console output and the instance's description are saved. {reasons}"
        if self.capture and self.capture.warning:
            yield self.capture.warning
        for name, log in self.logs.items():
            if log.error:
                yield f"The {name} log couldn't be read: {log.error}"
            elif log.truncated:
                yield f"The {name} log is truncated: only its end is saved."

    def manifest(self) -> dict[str, object]:
        return {
            "name": self.node.name,
            "instance_id": self.node.instance_id,
            "source": self.source,
            "failures": self.failures,
            "logs": {
                name: {"truncated": log.truncated, "error": log.error} for name, log in self.logs.items()
            },
        }

    def save(self, folder: Path) -> Path:
        """Only its owner may read it, since logs can hold secrets."""
        now = datetime.now(UTC)
        name = f"{self.node.instance_id}-{now:%Y%m%dT%H%M%S.%f}"[:-3] + "Z"
        files = {
            "manifest.json": json.dumps(self.manifest(), indent=2),
            "instance.json": json.dumps(self.node.instance, indent=2, default=str),
        }
        for title, log in self.logs.items():
            files[f"{title}.log"] = (_CUT_MARK if log.truncated else "") + (log.text or log.error)
        contents = {file: text.encode() for file, text in files.items()}
        if self.capture:
            contents["node-diagnostic.tar.gz"] = self.capture.archive
        path = folder / f"{name}.tar.gz"
        with (
            os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as opened,
            tarfile.open(fileobj=opened, mode="w:gz") as archive,
        ):
            for file, data in contents.items():
                member = tarfile.TarInfo(f"{name}/{file}")
                member.size, member.mode, member.mtime = len(data), 0o600, int(now.timestamp())
                archive.addfile(member, io.BytesIO(data))
        return path


def systems_of(target: Target, nodes: Sequence[Node]) -> dict[Node, NodeOs]:
    """Any other Linux is read as the default system, whose units and paths most of them share."""
    survey, linux, windows = MachineSurvey(target, nodes), os_of(MachineConfig()), SYSTEMS["windows2022"]
    return {node: survey.machine(node).system or (windows if node.is_windows else linux) for node in nodes}


def collect_bundle(
    target: Target,
    node: Node,
    system: NodeOs,
    request: ConnectionRequest,
    start_admin: bool,
    stop: Event,
    bucket: str | None = None,
) -> Bundle:
    bundle = Bundle(node)
    sources: dict[str, Callable[[], dict[str, Log]]] = {
        "ssh": lambda: logs_over_ssh(target, node, system.bundle_logs, request, stop),
        "run-command": lambda: logs_by_run_command(
            target.aws, node, system, system.bundle_logs, start_admin, stop
        ),
    }
    if system.shell != "bash":
        del sources["ssh"]

    def diagnose() -> dict[str, Log]:
        bundle.capture = capture_logs(target, node, bucket, stop)
        return {}

    for source, fetch in ({"node-diagnostic": diagnose} if node.is_auto_mode else sources).items():
        try:
            with explained():
                bundle.source, bundle.logs = source, fetch()
            break
        except UserError as error:
            bundle.failures[source] = str(error)
    try:
        with explained():
            bundle.logs["console"] = Log(console_output(target.aws, node))
    except UserError as error:
        bundle.logs["console"] = Log(error=str(error))
    return bundle
