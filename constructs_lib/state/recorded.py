"""Expressions for the outputs in a stack's state. If the stack was never deployed, they are empty."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from cdktf import TerraformStack

from constructs_lib.names import STATE_GUARD
from constructs_lib.terraform.text import literal, term


class RecordedState(Protocol):
    @property
    def place(self) -> str:
        """For messages, as a template."""

    def output(self, name: str, *, needed_if: str = "") -> str:
        """The result may be empty while the expression `needed_if` is false.

        To read its own state, a stack must give a `needed_if` that is rarely true. Terraform's lock on a local state
        is a POSIX lock, which is lost when the process opens and closes that file again.
        """

    def has_outputs(self) -> str: ...


@dataclass(frozen=True)
class LocalState:
    path: str

    @property
    def place(self) -> str:
        return literal(self.path)

    def output(self, name: str, *, needed_if: str = "") -> str:
        # Within the argument, since Terraform evaluates both results of a conditional.
        path = f'{needed_if} ? {term(self.path)} : ""' if needed_if else term(self.path)
        return f'try(jsondecode(file({path})).outputs.{name}.value, "")'

    def has_outputs(self) -> str:
        return f"try(length(jsondecode(file({term(self.path)})).outputs) > 0, false)"


@dataclass(frozen=True)
class BucketState:
    reader: TerraformStack
    kind: str
    settings: Mapping[str, Any]
    """Those of a `terraform_remote_state`."""

    @property
    def place(self) -> str:
        return f"s3://{self.settings['bucket']}/{self.settings['key']}"

    def output(self, name: str, *, needed_if: str = "") -> str:
        return f'try({self._outputs()}.{name}, "")'

    def has_outputs(self) -> str:
        return f"try(length({self._outputs()}) > 0, false)"

    def _outputs(self) -> str:
        id, key = f"{STATE_GUARD}_{self.kind}", self.settings["key"]
        listing = {"bucket": self.settings["bucket"], "region": self.settings["region"], "prefix": key}
        state = {
            "count": f"${{contains(data.aws_s3_objects.{id}.keys, {term(key)}) ? 1 : 0}}",
            "backend": "s3",
            "config": dict(self.settings),
        }
        self.reader.add_override(f"data.aws_s3_objects.{id}", listing)
        self.reader.add_override(f"data.terraform_remote_state.{id}", state)
        return f"data.terraform_remote_state.{id}[0].outputs"
