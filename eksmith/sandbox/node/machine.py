"""A booted stand-in node: a real sshd for each connection, in the node's jail."""

import selectors
import socket
import subprocess
from collections.abc import Callable, Mapping
from pathlib import Path

from eksmith.sandbox.aws.instance_connect import PUSHED_KEYS
from eksmith.sandbox.folder import write_atomically
from eksmith.sandbox.node import disk
from eksmith.sandbox.node.jail import AGENT_UID, PYTHON, SETTINGS, Jail
from eksmith.sandbox.node.streams import in_background
from eksmith.sandbox.node.user_data import BootPlan
from eksmith.toolchain import Toolchain

Exits = Mapping[str, Callable[[socket.socket], None]]
"""The only ways out of the jail: a loopback port or a socket's path in it, and who takes its connections."""

_BOOT_SECONDS = 60
_MOST_EXITS = 200

# Runs in the jail: it listens there, hands the listeners to the daemon, and becomes sshd.
_OPEN_EXITS = """\
import os, socket, sys
line, sshd, config, *exits = sys.argv[1:]
with socket.socket(fileno=int(line)) as daemon:
    listeners = [
        socket.create_server(("127.0.0.1", int(each)))
        if each.isdecimal()
        else socket.create_server(each, family=socket.AF_UNIX)
        for each in exits
    ]
    socket.send_fds(daemon, [b"."], [listener.fileno() for listener in listeners])
os.execv(sshd, [sshd, "-i", "-e", "-f", config])
"""
_SHELL = """\
import os, pty
os.environ.update(HOME="/home/ssm-user", USER="ssm-user")
os.chdir(os.environ["HOME"])
pty.spawn(["/bin/sh"])
"""


class Machine:
    def __init__(self, folder: Path, log: Path, instance_id: str, host_name: str, plan: BootPlan) -> None:
        self.jail = Jail(folder / "disk", folder / "settings", host_name)
        self.plan = plan
        self._instance_id, self._log = instance_id, log

    def boot(self) -> str:
        """Runs the user data, and returns what it printed."""
        disk.lay_out(self.jail, self.plan)
        try:
            return subprocess.run(
                self.jail.command("/bin/sh", f"{SETTINGS}/boot"),
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                timeout=_BOOT_SECONDS,
                check=False,
            ).stdout.decode(errors="replace")
        except subprocess.TimeoutExpired:
            return f"The sandbox stopped the user data after {_BOOT_SECONDS} seconds.\n"

    def write_journal(self, unit: str, line: str) -> None:
        write_atomically(self.jail.settings / "journal" / unit, f"{self.jail.host_name} {unit}: {line}\n")

    def serve_ssh(self, client: socket.socket, exits: Exits) -> None:
        """Returns when the connection has ended."""
        self._write_pushed_keys()
        exits = dict(list(exits.items())[:_MOST_EXITS])
        sshd = str(Toolchain.find().executable("sshd").resolve())
        ours, theirs = socket.socketpair()
        with ours, self._log.open("ab") as log:
            with theirs:
                program = (*PYTHON, "-c", _OPEN_EXITS, str(theirs.fileno()), sshd, f"{SETTINGS}/sshd_config")
                process = subprocess.Popen(
                    self.jail.command(*program, *exits),
                    stdin=client.fileno(),
                    stdout=client.fileno(),
                    stderr=log,
                    pass_fds=[theirs.fileno()],
                )
            _, listeners, _, _ = socket.recv_fds(ours, 1, len(exits))
        _serve_exits(process, [socket.socket(fileno=each) for each in listeners], exits)

    def serve_shell(self, client: socket.socket) -> None:
        """As Session Manager's agent does: no sshd, no key, and a user of its own."""
        command = self.jail.command(*PYTHON, "-c", _SHELL, uid=AGENT_UID)
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=client.fileno(), bufsize=0) as process:
            in_background(_type_into, process, client)
            process.wait()

    def _write_pushed_keys(self) -> None:
        lines = (
            f'expiry-time="{each.expires:%Y%m%d%H%M%S}Z" {each.key}\n'
            for each in PUSHED_KEYS[self._instance_id]
            if each.user == self.plan.user
        )
        write_atomically(self.jail.settings / "pushed_keys", "".join(lines))


def _serve_exits(process: subprocess.Popen[bytes], listeners: list[socket.socket], exits: Exits) -> None:
    with selectors.DefaultSelector() as selector:
        for listener, handler in zip(listeners, exits.values(), strict=False):
            selector.register(listener, selectors.EVENT_READ, (listener, handler))
        while process.poll() is None:
            for key, _ in selector.select(0.05):
                listener, handler = key.data
                in_background(handler, listener.accept()[0])
    for listener in listeners:
        listener.close()


def _type_into(process: subprocess.Popen[bytes], client: socket.socket) -> None:
    """At the end of the input it types Ctrl-D, since a terminal has no other end."""
    try:
        while process.stdin and (data := client.recv(4096)):
            process.stdin.write(data)
        if process.stdin:
            process.stdin.write(b"\x04")
        process.wait(10)
    except (OSError, ValueError, subprocess.TimeoutExpired):
        process.kill()
