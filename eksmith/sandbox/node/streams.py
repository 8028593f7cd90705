"""Copying bytes both ways until the far side has finished."""

import os
import socket
import threading
from collections.abc import Callable
from contextlib import suppress

_CHUNK = 65536


def in_background(work: Callable[..., object], *arguments: object) -> None:
    threading.Thread(target=work, args=arguments, daemon=True).start()


def splice(near: socket.socket, far: socket.socket) -> None:
    """Closes both."""
    with near, far:
        sender = threading.Thread(target=_send, args=(near.recv, far), daemon=True)
        sender.start()
        _send(far.recv, near)
        with suppress(OSError):
            near.shutdown(socket.SHUT_RD)
        sender.join()


def splice_standard_streams(far: socket.socket) -> None:
    in_background(_send, lambda size: os.read(0, size), far)
    with suppress(OSError):
        while data := far.recv(_CHUNK):
            while data:
                data = data[os.write(1, data) :]


def read_line(connection: socket.socket) -> bytes:
    """Byte by byte, since another reader needs what follows the line."""
    line = b""
    while not line.endswith(b"\n") and (byte := connection.recv(1)):
        line += byte
    return line


def _send(read: Callable[[int], bytes], target: socket.socket) -> None:
    with suppress(OSError):
        while data := read(_CHUNK):
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_WR)
