"""An HTTP CONNECT proxy for one destination.

Clients keep the endpoint's real name, so its certificate verifies and nothing that was synthesized changes.
"""

import socket
import socketserver
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler

from eksmith.errors import UserError

LOOPBACK = "127.0.0.1"


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = True
    request_queue_size = 128


@contextmanager
def connect_proxy(
    destination: str, connect: Callable[[], socket.socket], port: int, report: Callable[[str], None]
) -> Iterator[str]:
    """Yields the proxy's URL. `destination` is `host:port`, and a `port` of 0 takes any free one."""

    class Handler(BaseHTTPRequestHandler):
        # Unbuffered, or the first bytes of TLS could be left behind in the buffer.
        rbufsize = 0

        def do_CONNECT(self) -> None:
            if self.path.lower() != destination.lower():
                self.send_error(403, f"This tunnel leads only to {destination}")
                return
            try:
                upstream = connect()
            except UserError as error:
                report(str(error))
                self.send_error(502, "The tunnel is down")
                return
            with upstream:
                self.send_response(200)
                self.end_headers()
                _splice(self.connection, upstream)

        def log_message(self, format: str, *args: object) -> None:
            pass

    try:
        server = _Server((LOOPBACK, port), Handler)
    except OSError as error:
        raise UserError(f"Can't listen on port {port}: {error.strerror}. Choose another --port.") from error
    with server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://{LOOPBACK}:{server.server_address[1]}"
        finally:
            server.shutdown()


def _splice(client: socket.socket, upstream: socket.socket) -> None:
    def pump(source: socket.socket, sink: socket.socket) -> None:
        with suppress(OSError):
            while chunk := source.recv(65536):
                sink.sendall(chunk)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_WR)

    outward = threading.Thread(target=pump, args=(client, upstream), daemon=True)
    outward.start()
    pump(upstream, client)
    outward.join()
