"""A stack whose resource addresses people can read, and which refuses two mistakes that CDKTF lets through."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import jsii
from cdktf import TerraformRemoteState, TerraformStack

from constructs_lib.bindings.scripts import class_description, load_script, signature

_ASSEMBLY = "eksmith-stacks"
_TYPE = f"{_ASSEMBLY}.ReadableStack"
_DESCRIPTION = class_description(
    _TYPE,
    base="cdktf.TerraformStack",
    initializer=signature("scope", "id"),
    methods=[
        {"name": "addOutputs", **signature("values")},
        {"name": "readOutputs", **signature("state", "names")},
    ],
)
load_script(_ASSEMBLY, Path(__file__).with_suffix(".js"), _DESCRIPTION)


class ReadableStack(TerraformStack, metaclass=jsii.JSIIMeta, jsii_type=_TYPE):
    """A logical id is the construct's path within the stack, joined by `_`, with no hash."""

    def _add_outputs(self, values: Mapping[str, object]) -> None:
        jsii.invoke(self, "addOutputs", [values])

    def _read_outputs(self, state: TerraformRemoteState, names: Iterable[str]) -> dict[str, str]:
        tokens: dict[str, str] = jsii.invoke(self, "readOutputs", [state, list(names)])
        return tokens
