"""What a signal leaves of a plan, while the real Terraform and provider wait for a server that never answers."""

import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from tests.support.small_app import stacks
from tests.support.synth import reference_stacks

PATIENCE_SECONDS = 300


pytestmark = pytest.mark.usefixtures("project")


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize(
    ("number", "send"), [(signal.SIGINT, os.killpg), (signal.SIGTERM, os.kill), (signal.SIGHUP, os.kill)]
)
def test_a_signal_leaves_no_process_and_no_copy_of_the_state(project, number, send):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(PATIENCE_SECONDS)
        required = reference_stacks()["auth"].json["terraform"]["required_providers"]["kubernetes"]
        documents = stacks(project)
        documents["lower"]["terraform"]["required_providers"] = {"kubernetes": required}
        documents["lower"]["provider"] = {
            "kubernetes": [{"host": f"http://127.0.0.1:{server.getsockname()[1]}"}]
        }
        documents["lower"]["data"] = {"kubernetes_server_version": {"never": {}}}
        (project / "stacks.json").write_text(json.dumps(documents))
        outputs = {"kept": {"value": "from-the-state", "type": "string"}}
        (project / "lower.tfstate").write_text(json.dumps({"version": 4, "outputs": outputs}))

        def copies():
            files = filter(os.path.isfile, (project / "cdktf.out").glob("**/*.tfstate"))
            return [file for file in files if "from-the-state" in file.read_text()]

        plan = subprocess.Popen(
            [sys.executable, "-m", "eksmith", "plan", "--config", "stacks.json"],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            # A shell's background job, which pytest may be, ignores Ctrl-C.
            preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
        )
        try:
            with server.accept()[0]:
                started = psutil.Process(plan.pid).children(recursive=True)
                assert any("terraform-provider-kubernetes" in " ".join(each.cmdline()) for each in started)
                assert copies()
                send(plan.pid, number)
                stdout, stderr = plan.communicate(timeout=PATIENCE_SECONDS)
                assert list(filter(is_alive, started)) == []
        finally:
            with suppress(ProcessLookupError):
                os.killpg(plan.pid, signal.SIGKILL)
    assert (plan.returncode, stdout, "Traceback" in stderr) == (-number, "", False)
    assert [path.name for path in (project / "cdktf.out").iterdir()] == [".plan-providers"]
    assert copies() == []
