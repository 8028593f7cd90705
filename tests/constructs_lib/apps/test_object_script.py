"""The script that checks manifests and applies CRDs, where it can't finish."""

import base64
import gzip
import http.client
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from constructs_lib.apps import object_script
from constructs_lib.cluster.api_step_script import StepError


class Throttling(BaseHTTPRequestHandler):
    """Refuses a write in plain text, as the API server does when it is overloaded."""

    def do_GET(self):
        listing = {"resources": [{"kind": "ConfigMap", "name": "configmaps", "namespaced": True}]}
        self.answer(200, json.dumps(listing))

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.answer(429, "Too many requests, please try again later.\n")

    def answer(self, status, text):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(text.encode())


class PlainApi(object_script.Api):
    def __init__(self, port):
        self.port, self._token, self._timeout = port, "token", 10

    def _connection(self, timeout):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=timeout)


def test_a_refusal_in_plain_text_is_reported():
    body = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "web"}}
    with HTTPServer(("127.0.0.1", 0), Throttling) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            with pytest.raises(StepError, match="ConfigMap web: HTTP 429, Too many requests"):
                object_script.validate(PlainApi(server.server_port), body)
        finally:
            server.shutdown()


def test_crds_that_didnt_fit_in_the_variables_are_reported(monkeypatch):
    packed = base64.b64encode(gzip.compress(json.dumps(list(range(1000))).encode())).decode()
    monkeypatch.setenv(f"{object_script.CRDS_VARIABLE}0", packed[:400])
    with pytest.raises(SystemExit, match="CRDs are too large"):
        object_script.main("https://127.0.0.1:1", "", "apply-crds")
