"""What every construct of ours can do: run its rules, warn, and stand in a `depends_on`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import jsii
from cdktf import Annotations, ITerraformDependable, TerraformStack
from constructs import Construct

from constructs_lib.config.base import Feature, Model
from constructs_lib.config.findings import Finding, KeyPath, dotted
from constructs_lib.rules import require_valid
from constructs_lib.rules.platform.unused_options import UNUSED
from constructs_lib.terraform.addresses import address
from constructs_lib.terraform.conditions import logical_id
from constructs_lib.terraform.dependencies import blocks_in

SUPPRESS_CONTEXT = "eksmith:suppress"
"""The context key for warnings to leave out: each code with its reason, as under `suppress` in a file."""

_WARNED_ALREADY = ContextVar("warned_already", default=False)


def show_warning(scope: Construct, text: str) -> None:
    print(text, file=sys.stderr)
    # The cdktf command shows annotations, and hides the stderr of an app that succeeds.
    Annotations.of(scope).add_warning(text)


@contextmanager
def warnings_already_given() -> Iterator[None]:
    """For constructs that are built from a platform whose rules have run on the whole."""
    token = _WARNED_ALREADY.set(True)
    try:
        yield
    finally:
        _WARNED_ALREADY.reset(token)


@jsii.implements(ITerraformDependable)
class BaseConstruct(Construct):
    """The base class of every eksmith construct.

    Attributes:
        warnings: The warnings that the rules found in this construct's settings. They were also printed.
    """

    def __init__(self, scope: Construct, id: str) -> None:
        super().__init__(scope, id)
        self.warnings: list[Finding] = []

    @property
    def fqn(self) -> str:
        """Lets you put the whole construct in the `depends_on` of your own resource. Only CDKTF reads it."""
        addresses = [address(block) for block in blocks_in(self)]
        if len(addresses) == 1:
            return addresses[0]
        # One entry of `depends_on` names one block. An override, since synth has already listed the constructs.
        whole = f"terraform_data.{logical_id(self)}_complete"
        TerraformStack.of(self).add_override(f"resource.{whole}", {"depends_on": addresses})
        return whole

    def _check(self, config: Model, at: KeyPath, *, except_for: str = "") -> None:
        """Raises ConfigError for an error. `except_for` is the code of a warning that doesn't apply here."""
        if isinstance(config, Feature) and not config.enabled:
            raise ValueError(
                f"{self.node.path}: {dotted((*at, 'enabled'))} is false, but {type(self).__name__} can't be"
                " turned off. Remove the construct instead"
            )
        for warning in require_valid(config, at=at):
            if warning.code != except_for:
                self._warn(warning)

    def _warn_unused(self, at: KeyPath, message: str, fix: str) -> None:
        """Not an error, since a program may hand one section to several constructs."""
        self._warn(UNUSED.finding(message, fix, path=at))

    def _warn(self, warning: Finding) -> None:
        if _WARNED_ALREADY.get() or warning.code in (self.node.try_get_context(SUPPRESS_CONTEXT) or ()):
            return
        self.warnings.append(warning)
        show_warning(self, f"{self.node.path}: {warning}")
