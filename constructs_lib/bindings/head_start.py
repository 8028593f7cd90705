"""Has Node load the providers on one core while Python imports on another."""

import importlib
import importlib.util
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import jsii
from jsii.errors import JSIIError

from constructs_lib.bindings import lazy
from constructs_lib.bindings.scripts import load_script

_PACKAGES = {
    f"cdktf_cdktf_provider_{name}": f"@cdktf/provider-{name}" for name in ("aws", "helm", "kubernetes")
}


@contextmanager
def node_working_ahead() -> Iterator[None]:
    """The block must not use jsii, which takes one call at a time. After it, Node goes on to the common types."""
    if not lazy.is_ready():
        yield
        return
    tarballs = {name: tarball for package, name in _PACKAGES.items() for tarball in _tarballs(package)}
    thread = threading.Thread(target=_load, args=(tarballs,), name="eksmith-head-start")
    thread.start()
    try:
        yield
    finally:
        thread.join()
    for package in _PACKAGES:
        importlib.import_module(package)
    load_script("eksmith-head-start", Path(__file__).with_suffix(".js"), {})


def _tarballs(package: str) -> list[Path]:
    spec = importlib.util.find_spec(package)
    return list(Path(spec.origin).parent.glob("_jsii/*@*.jsii.tgz")) if spec and spec.origin else []


def _load(tarballs: dict[str, Path]) -> None:
    """It imports nothing, since imports on two threads can deadlock. A failure recurs in the real import."""
    with suppress(JSIIError, RuntimeError):
        for name, tarball in tarballs.items():
            jsii.load(name, tarball.name.partition("@")[2].removesuffix(".jsii.tgz"), str(tarball))
