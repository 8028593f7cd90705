"""Has Node start and load the providers on one core while Python imports on another."""

import importlib
import importlib.util
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import jsii
from jsii._kernel.types import StaticGetRequest
from jsii.errors import JSIIError

from constructs_lib.bindings import lazy
from constructs_lib.bindings.direct_line import bypass_relay
from constructs_lib.bindings.scripts import load_script

_ANY_AWS_TYPE = "@cdktf/provider-aws.provider.AwsProvider"
_CORE = {"constructs": "constructs", "cdktf": "cdktf"}
_PROVIDERS = {
    f"cdktf_cdktf_provider_{name}": f"@cdktf/provider-{name}" for name in ("aws", "helm", "kubernetes")
}


@contextmanager
def node_loading_providers() -> Iterator[None]:
    """The block must not use jsii, which takes one call at a time."""
    thread = threading.Thread(target=_load_all, args=(_tarballs(_CORE), _tarballs(_PROVIDERS)))
    thread.start()
    try:
        yield
    finally:
        thread.join()


def load_common_types() -> None:
    """Returns at once. Node goes on with them until Python next calls it."""
    if lazy.is_wanted():
        for package in _PROVIDERS:
            importlib.import_module(package)
        load_script("eksmith-head-start", Path(__file__).with_suffix(".js"), {})


def _tarballs(packages: dict[str, str]) -> dict[str, Path]:
    """By each package's name in Node."""
    return {
        name: tarball
        for package, name in packages.items()
        if (spec := importlib.util.find_spec(package)) and spec.origin
        for tarball in Path(spec.origin).parent.glob("_jsii/*@*.jsii.tgz")
    }


def _load_all(core: dict[str, Path], providers: dict[str, Path]) -> None:
    """It imports no package, since imports on two threads can deadlock. A failure recurs in the real import."""
    with suppress(OSError, RuntimeError, ValueError, JSIIError):
        if lazy.is_wanted():
            _load(core)
            if lazy.prepare_jsii():
                bypass_relay()
                _load(providers)
                # The first look-up of any type makes Node read the names of all.
                jsii.kernel.provider.sget(StaticGetRequest(fqn=_ANY_AWS_TYPE, property="tfResourceType"))


def _load(tarballs: dict[str, Path]) -> None:
    for name, tarball in tarballs.items():
        jsii.load(name, tarball.name.partition("@")[2].removesuffix(".jsii.tgz"), str(tarball))
