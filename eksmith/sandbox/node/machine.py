"""A booted stand-in node: a real sshd for each connection, in the node's container."""

import selectors
import socket
import subprocess
from collections.abc import Callable, Mapping
from pathlib import Path

from eksmith.sandbox.aws.instance_connect import PUSHED_KEYS
from eksmith.sandbox.folder import write_atomically
from eksmith.sandbox.node import disk
from eksmith.sandbox.node.container import AGENT_UID, PYTHON, SETTINGS, Container
from eksmith.sandbox.node.streams import in_background
from eksmith.sandbox.node.user_data import BootPlan
from eksmith.toolchain import Toolchain

PortForwards = Mapping[str, Callable[[socket.socket], None]]
"""The container's only network: each loopback port or socket path in it, with the handler of its connections."""

_BOOT_SECONDS = 60
_MAX_FORWARDS = 200

# Runs in the container: it listens there, hands the listeners to the daemon, and becomes sshd.
_LISTEN_THEN_SSHD = """\
import os, socket, sys
descriptor, sshd, config, *forwards = sys.argv[1:]
with socket.socket(fileno=int(descriptor)) as daemon:
    listeners = [
        socket.create_server(("127.0.0.1", int(each)))
        if each.isdecimal()
        else socket.create_server(each, family=socket.AF_UNIX)
        for each in forwards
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
        self.container = Container(folder / "disk", folder / "settings", host_name)
        self.plan = plan
        self._instance_id, self._log = instance_id, log

    def boot(self) -> str:
        """Runs the user data, and returns what it printed."""
        disk.lay_out(self.container, self.plan)
        try:
            return subprocess.run(
                self.container.command("/bin/sh", f"{SETTINGS}/boot"),
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                timeout=_BOOT_SECONDS,
                check=False,
            ).stdout.decode(errors="replace")
        except subprocess.TimeoutExpired:
            return f"The sandbox stopped the user data after {_BOOT_SECONDS} seconds.\n"

    def write_journal(self, unit: str, line: str) -> None:
        write_atomically(
            self.container.settings / "journal" / unit, f"{self.container.host_name} {unit}: {line}\n"
        )

    def serve_ssh(self, client: socket.socket, forwards: PortForwards) -> None:
        """Returns when the connection has ended."""
        self._write_pushed_keys()
        forwards = dict(list(forwards.items())[:_MAX_FORWARDS])
        sshd = str(Toolchain.find().executable("sshd").resolve())
        ours, theirs = socket.socketpair()
        with ours, self._log.open("ab") as log:
            with theirs:
                program = (
                    *PYTHON,
                    "-c",
                    _LISTEN_THEN_SSHD,
                    str(theirs.fileno()),
                    sshd,
                    f"{SETTINGS}/sshd_config",
                )
                process = subprocess.Popen(
                    self.container.command(*program, *forwards),
                    stdin=client.fileno(),
                    stdout=client.fileno(),
                    stderr=log,
                    pass_fds=[theirs.fileno()],
                )
            _, listeners, _, _ = socket.recv_fds(ours, 1, len(forwards))
        _serve_forwards(process, [socket.socket(fileno=each) for each in listeners], forwards)

    def serve_shell(self, client: socket.socket) -> None:
        """As Session Manager's agent does: no sshd, no key, and a user of its own."""
        command = self.container.command(*PYTHON, "-c", _SHELL, uid=AGENT_UID)
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=client.fileno(), bufsize=0) as process:
            in_background(_copy_input, process, client)
            process.wait()

    def _write_pushed_keys(self) -> None:
        lines = (
            f'expiry-time="{each.expires:%Y%m%d%H%M%S}Z" {each.key}\n'
            for each in PUSHED_KEYS[self._instance_id]
            if each.user == self.plan.user
        )
        write_atomically(self.container.settings / "pushed_keys", "".join(lines))


def _serve_forwards(
    process: subprocess.Popen[bytes], listeners: list[socket.socket], forwards: PortForwards
) -> None:
    with selectors.DefaultSelector() as selector:
        for listener, handler in zip(listeners, forwards.values(), strict=False):
            selector.register(listener, selectors.EVENT_READ, (listener, handler))
        while process.poll() is None:
            for key, _ in selector.select(0.05):
                listener, handler = key.data
                in_background(handler, listener.accept()[0])
    for listener in listeners:
        listener.close()


def _copy_input(process: subprocess.Popen[bytes], client: socket.socket) -> None:
    """At the end of the input it types Ctrl-D, since a terminal has no other end."""
    try:
        while process.stdin and (data := client.recv(4096)):
            process.stdin.write(data)
        if process.stdin:
            process.stdin.write(b"\x04")
        process.wait(10)
    except (OSError, ValueError, subprocess.TimeoutExpired):
        process.kill()
