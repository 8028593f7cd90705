"""A stack whose resource addresses people can read, and which refuses two mistakes that CDKTF lets through."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import jsii
from cdktf import TerraformRemoteState, TerraformStack

from constructs_lib.bindings.scripts import load_script

_ASSEMBLY = "eksmith-stacks"
_TYPE = f"{_ASSEMBLY}.ReadableStack"


def _signature(*parameters: str) -> dict[str, object]:
    anything = {"type": {"primitive": "any"}}
    return {"parameters": [{"name": name, **anything} for name in parameters], "returns": anything}


_DESCRIPTION = {
    "assembly": _ASSEMBLY,
    "fqn": _TYPE,
    "name": "ReadableStack",
    "kind": "class",
    "base": "cdktf.TerraformStack",
    "initializer": _signature("scope", "id"),
    "methods": [
        {"name": "addOutputs", **_signature("values")},
        {"name": "readOutputs", **_signature("state", "names")},
    ],
}
load_script(_ASSEMBLY, Path(__file__).with_suffix(".js"), {_TYPE: _DESCRIPTION})


class ReadableStack(TerraformStack, metaclass=jsii.JSIIMeta, jsii_type=_TYPE):
    """A logical id is the construct's path within the stack, joined by `_`, with no hash."""

    def _add_outputs(self, values: Mapping[str, object]) -> None:
        jsii.invoke(self, "addOutputs", [values])

    def _read_outputs(self, state: TerraformRemoteState, names: Iterable[str]) -> dict[str, str]:
        tokens: dict[str, str] = jsii.invoke(self, "readOutputs", [state, list(names)])
        return tokens
