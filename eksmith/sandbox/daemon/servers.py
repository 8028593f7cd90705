"""The daemon's listeners, each on a free loopback port."""

import logging
import socket
import socketserver
import threading
from pathlib import Path
from urllib.parse import urlsplit
from wsgiref.types import WSGIApplication

from werkzeug.serving import make_server


class LoopbackServer:
    """Its address is known before it has an application."""

    def __init__(self) -> None:
        self._socket = socket.create_server(("127.0.0.1", 0), backlog=256)
        self.url = f"http://127.0.0.1:{self._socket.getsockname()[1]}"

    def start(self, application: WSGIApplication) -> None:
        logging.getLogger("werkzeug").setLevel(logging.WARNING)
        server = make_server("127.0.0.1", 0, application, threaded=True, fd=self._socket.fileno())
        threading.Thread(target=server.serve_forever, daemon=True).start()


class RefusingProxy:
    """An HTTP proxy that connects to nothing, and notes which host was asked for."""

    def __init__(self, log: Path) -> None:
        class Refuse(socketserver.StreamRequestHandler):
            timeout = 10

            def handle(self) -> None:
                _, _, target = self.rfile.readline(8192).decode(errors="replace").partition(" ")
                while self.rfile.readline(8192).strip():
                    pass
                target = target.partition(" ")[0]
                with log.open("a") as file:
                    print(urlsplit(target).netloc if "://" in target else target, file=file)
                self.wfile.write(
                    b"HTTP/1.1 403 The eksmith sandbox reaches loopback only\r\n"
                    b"Content-Length: 0\r\nConnection: close\r\n\r\n"
                )

        self._server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Refuse)
        self._server.daemon_threads = True
        self.url = f"http://127.0.0.1:{self._server.server_address[1]}"

    def start(self) -> None:
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
