"""A node's boot logs: over SSH, or by Run Command on Windows, or else from its console."""

from collections.abc import Callable
from dataclasses import dataclass
from threading import Event
from typing import Literal

from eksmith.access.connection import ConnectionRequest
from eksmith.access.inventory import Node
from eksmith.aws import explained
from eksmith.aws.target import Target
from eksmith.errors import UserError
from eksmith.on_call.bundles import systems_of
from eksmith.on_call.node_logs import console_output, logs_by_run_command, logs_over_ssh


@dataclass(frozen=True)
class Logs:
    source: Literal["ssh", "run-command", "console"]
    sections: dict[str, str]
    ssh_failure: str = ""


def collect_logs(target: Target, node: Node, report: Callable[[str], None]) -> Logs:
    report(f"Fetching the boot logs of {node.name} ({node.instance_id}).")
    try:
        with explained():
            system = systems_of(target, [node])[node]
            if node.is_windows:
                logs = logs_by_run_command(target.aws, node, system, system.boot_logs, False, Event())
            else:
                logs = logs_over_ssh(target, node, system.boot_logs, ConnectionRequest(), Event())
    except UserError as error:
        report(
            f"Reading the console output, since {'Run Command' if node.is_windows else 'SSH'} failed: {error}"
        )
        return Logs("console", {"console": console_output(target.aws, node)}, str(error))
    sections = {name: log.text or log.error for name, log in logs.items()}
    return Logs("run-command" if node.is_windows else "ssh", sections)
