"""Loads the prebuilt provider bindings one resource type at a time.

Imported as published, a binding loads every one of its resource types (over 2,000 for AWS), once in
Python and once in Node. Here the Python package is registered without running its `__init__.py`, and
Node is sent to the lazy index that the binding ships. Installed files and the process environment stay
as they are. Whatever isn't laid out as expected loads in the ordinary way.
"""

import importlib
import os
import sys
import warnings
from collections.abc import Sequence
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType

_PACKAGE_PREFIX = "cdktf_cdktf_provider_"


def load_lazily() -> None:
    """Make later imports of the bindings lazy, unless EKSMITH_LAZY_BINDINGS is 0. Starts nothing."""
    if os.environ.get("EKSMITH_LAZY_BINDINGS") != "0" and _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)


def is_wanted() -> bool:
    return _Finder in sys.meta_path


class _Finder:
    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if path is not None or not name.startswith(_PACKAGE_PREFIX):
            return None
        spec = PathFinder.find_spec(name)
        if spec is None or not isinstance(spec.loader, SourceFileLoader):
            return None
        spec.loader = _Loader(name, spec.loader.path)
        return spec


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        init = Path(self.path)
        # A Node that is missing or broken must fail as it always does, not as a fault of ours.
        importlib.import_module("cdktf")
        if not (_only_imports_submodules(init) and prepare_jsii()):
            super().exec_module(module)
            return
        submodules = frozenset(
            entry.name for entry in os.scandir(init.parent) if entry.is_dir() and entry.name[0] != "_"
        )

        def import_submodule(name: str) -> ModuleType:
            if name not in submodules:
                raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
            return importlib.import_module(f"{module.__name__}.{name}")

        vars(module).update(
            __all__=sorted(submodules),
            __getattr__=import_submodule,
            __dir__=lambda: sorted({*vars(module), *submodules}),
        )
        importlib.import_module(f"{module.__name__}._jsii")


def _only_imports_submodules(init: Path) -> bool:
    """Skipping `__init__.py` is safe only while it defines no types of its own."""
    source = init.read_bytes()
    return b"\nfrom . import " in source and b"jsii_type=" not in source


@cache
def prepare_jsii() -> bool:
    """Ready both halves of jsii for lazy bindings, once Node has loaded CDKTF. False if this jsii can't be."""
    from jsii import _reference_map

    # jsii calls this when Node returns an object of a type that Python hasn't imported yet.
    ordinary = getattr(_reference_map, "_try_import_type_module", None)
    packages = getattr(_reference_map, "_assembly_to_module", None)
    if ordinary is None or packages is None:
        _warn("this version of jsii can't import types on demand")
        return False

    def import_type_module(class_fqn: str) -> bool:
        assembly, _, path = class_fqn.partition(".")
        package = packages.get(assembly, "")
        if package.startswith(_PACKAGE_PREFIX):
            # Node says `s3Bucket` where Python says `s3_bucket`.
            wanted = path.partition(".")[0].lower()
            for name in sys.modules[package].__all__:
                if name.replace("_", "") == wanted:
                    importlib.import_module(f"{package}.{name}")
        return bool(ordinary(class_fqn))

    _reference_map._try_import_type_module = import_type_module
    _load_node_hook()
    return True


def _load_node_hook() -> None:
    from jsii.errors import JSIIError

    from constructs_lib.bindings.scripts import load_script

    try:
        load_script("eksmith-lazy-bindings", Path(__file__).with_suffix(".js"), {})
    except (OSError, RuntimeError, JSIIError) as error:
        _warn(f"Node refused the hook ({error})")


def _warn(reason: str) -> None:
    warnings.warn(f"The provider bindings will load slowly: {reason}.", RuntimeWarning, stacklevel=2)
