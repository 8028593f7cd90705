"""What each command prints when AWS says no: one line, with the remedy."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from eksmith.aws import explained, open_platform
from eksmith.errors import UserError
from tests.support.config_files import write


@pytest.fixture
def refusing(monkeypatch):
    """Call it with an error code, and AWS answers every request with that."""
    reply = {}

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            error = f"<Error><Code>{reply['code']}</Code><Message>No.\nReally.</Message></Error>"
            self.send_response(403)
            self.end_headers()
            self.wfile.write(f"<Response><Errors>{error}</Errors>{error}</Response>".encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        yield lambda code: reply.update(code=code)
        server.shutdown()


@pytest.mark.parametrize(
    ("code", "extra", "says"),
    [
        ("RequestExpired", "", "credentials have expired. Sign in again"),
        ("AuthFailure", "", "doesn't accept your credentials"),
        ("UnauthorizedOperation", "", "AWS denied DescribeInstances. Add your role to access.operator_roles"),
        (
            "AccessDenied",
            "aws: {assume_role: 'arn:aws:iam::123456789012:role/deployer'}",
            "EKSMITH_ASSUME_ROLE",
        ),
        ("Unheard", "", r"refused DescribeInstances \(Unheard\): No. Really."),
        ("", "aws: {profile: absent}", "could not be found. Correct aws.profile"),
    ],
)
def test_each_refusal_has_its_remedy(tmp_path, refusing, code, extra, says):
    def call():
        with explained():
            open_platform(str(write(tmp_path, extra)))[1].client("ec2").describe_instances()

    refusing(code)
    with pytest.raises(UserError, match=says):
        call()


@pytest.mark.long
def test_a_command_prints_one_line_and_never_loads_jsii(tmp_path, refusing):
    refusing("RequestExpired")
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "eksmith",
        "ssh",
        "--config",
        write(tmp_path),
        "i-1",
        "--",
        "id",
    ]
    result = subprocess.run(command, env=os.environ, capture_output=True, text=True)
    imports = [line for line in result.stderr.splitlines() if line.startswith("import time:")]
    (line,) = [line for line in result.stderr.splitlines() if line not in imports]
    assert (result.returncode, result.stdout) == (1, "")
    assert line.startswith("error: Your AWS credentials have expired.")
    assert not [line for line in imports if "jsii" in line]
