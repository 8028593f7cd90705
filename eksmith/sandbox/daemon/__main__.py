"""The daemon's entry point. Every server is in its process group, which is killed when the daemon exits."""

import json
import logging
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from eksmith.sandbox import locks
from eksmith.sandbox.folder import SandboxFolder, write_atomically

# Its input closes when the daemon dies, even by SIGKILL; it then kills its own process group.
_REAPER = "trap '' TERM INT HUP; read -r _; kill -s KILL 0"


def serve(folder: SandboxFolder, group_lock: int) -> None:
    from eksmith.sandbox.aws import create_app, run_command
    from eksmith.sandbox.daemon.control import control_app
    from eksmith.sandbox.daemon.servers import LoopbackServer, RefusingProxy
    from eksmith.sandbox.isolation import network_variables
    from eksmith.sandbox.kubernetes.control_planes import LocalControlPlanes
    from eksmith.sandbox.node.agent import run_invocation
    from eksmith.sandbox.node.connection_server import ConnectionServer
    from eksmith.sandbox.node.manager import NodeManager
    from eksmith.sandbox.node.streams import in_background

    aws, control, proxy = LoopbackServer(), LoopbackServer(), RefusingProxy(folder.logs / "refused.log")
    os.environ.update(network_variables(aws.url, proxy.url))
    control_planes = LocalControlPlanes(folder, control.url, group_lock)
    node_manager = NodeManager(folder, control_planes)
    connection_server = ConnectionServer(node_manager)
    run_command.AGENTS.append(lambda invocation: in_background(run_invocation, node_manager, invocation))
    try:
        proxy.start()
        connection_server.start()
        aws.start(create_app(control_planes))
        control.start(control_app(control_planes, aws.url, node_manager, connection_server))
        addresses = {
            "aws": aws.url,
            "control": control.url,
            "proxy": proxy.url,
            "connection_server": connection_server.port,
        }
        write_atomically(folder.record, json.dumps(addresses))
        wait_until_unused(folder)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        control_planes.stop_all()


def wait_until_unused(folder: SandboxFolder) -> None:
    """Return when the folder has been deleted, or when the users of a temporary sandbox have all died."""
    while folder.record.exists():
        time.sleep(0.5)
        with suppress(BlockingIOError, FileNotFoundError), locks.holding(folder.control_lock, wait=False):
            if not folder.keep_up.exists() and not locks.is_held(folder.users_lock):
                folder.record.unlink()


def main() -> None:
    folder, group_lock = SandboxFolder(Path(sys.argv[1])), int(sys.argv[2])
    os.pwrite(group_lock, str(os.getpgrp()).encode(), 0)
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(name)s %(message)s")
    reaper = subprocess.Popen(["/bin/sh", "-c", _REAPER], stdin=subprocess.PIPE, pass_fds=(group_lock,))
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    status = 0
    try:
        serve(folder, group_lock)
    except KeyboardInterrupt:
        pass
    except Exception:
        logging.exception("The sandbox failed")
        status = 1
    # After `rm -r`, the path may already be a new sandbox's.
    with suppress(OSError):
        if os.path.samestat(os.fstat(group_lock), folder.group_lock.stat()):
            shutil.rmtree(folder.live, ignore_errors=True)
    reaper.kill()
    reaper.wait()
    # Request threads may still be running, and nothing here needs saving.
    os._exit(status)


if __name__ == "__main__":
    main()
