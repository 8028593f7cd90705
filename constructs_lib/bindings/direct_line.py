"""Joins Python to jsii's kernel by two named pipes, past the second Node process that would relay each call.

The relay stays, for signals and for what Node prints. Either end still sees its pipe close when the other dies.
"""

import os
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import jsii
from jsii._kernel.types import StaticInvokeRequest
from jsii.errors import JSIIError

from constructs_lib.bindings.scripts import class_description, load_script, signature

_ASSEMBLY = "eksmith-direct-line"
_TYPE = f"{_ASSEMBLY}.DirectLine"


def bypass_relay() -> None:
    """Calls stay with the relay where there are no named pipes, or where jsii isn't built as expected."""
    with suppress(AttributeError, OSError, RuntimeError, JSIIError), ExitStack() as cleanup:
        relay = getattr(jsii.kernel.provider, "_process")._process  # noqa: B009
        to_relay, from_relay = relay.stdin.fileno(), relay.stdout.fileno()
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        _, requests = _named_pipe(folder / "requests", cleanup)
        answers, _ = _named_pipe(folder / "answers", cleanup)
        _connect(folder / "requests", folder / "answers")
        for old, new in ((to_relay, requests), (from_relay, answers)):
            os.dup(old)  # Never closed, or the relay would take it that Python has gone.
            os.dup2(new, old, inheritable=False)


def _named_pipe(path: Path, cleanup: ExitStack) -> tuple[int, int]:
    """Its reading and its writing end. With both open, Node's `open` doesn't wait."""
    os.mkfifo(path, 0o600)
    reading = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    cleanup.callback(os.close, reading)
    os.set_blocking(reading, True)
    writing = os.open(path, os.O_WRONLY)
    cleanup.callback(os.close, writing)
    return reading, writing


def _connect(requests: Path, answers: Path) -> None:
    method = {"name": "connect", "static": True, **signature("requests", "answers")}
    load_script(_ASSEMBLY, Path(__file__).with_suffix(".js"), class_description(_TYPE, methods=[method]))
    jsii.kernel.provider.sinvoke(
        StaticInvokeRequest(fqn=_TYPE, method="connect", args=[str(requests), str(answers)])
    )
