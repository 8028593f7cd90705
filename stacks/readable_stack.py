"""A stack whose resource addresses people can read, and which refuses two mistakes that CDKTF lets through."""

from pathlib import Path

import jsii
from cdktf import TerraformStack

from constructs_lib.bindings.scripts import load_script

_ASSEMBLY = "eksmith-stacks"
_TYPE = f"{_ASSEMBLY}.ReadableStack"
_PARAMETERS = [
    {"name": "scope", "type": {"fqn": "constructs.Construct"}},
    {"name": "id", "type": {"primitive": "string"}},
]

load_script(
    _ASSEMBLY,
    Path(__file__).with_suffix(".js"),
    {
        _TYPE: {
            "assembly": _ASSEMBLY,
            "fqn": _TYPE,
            "name": "ReadableStack",
            "kind": "class",
            "base": "cdktf.TerraformStack",
            "initializer": {"parameters": _PARAMETERS},
        }
    },
)


class ReadableStack(TerraformStack, metaclass=jsii.JSIIMeta, jsii_type=_TYPE):
    """A logical id is the construct's path within the stack, joined by `_`, with no hash."""
