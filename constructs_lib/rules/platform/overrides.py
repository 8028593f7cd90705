"""`overrides`, as far as the file shows. `stacks.overrides` checks the rest against the resources."""

import re
from collections.abc import Iterator

from constructs_lib.config.findings import Rule, quoted
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.reader.suggestions import nearest
from constructs_lib.rules.engine import Problem, checks, rule
from constructs_lib.stack_registry import built_in_stacks

OVERRIDE_ADDRESS = Rule(
    code="override-address",
    severity="error",
    summary="Each address in `overrides` must be that of a resource or a data source in its stack.",
    later="the override would change nothing",
)
OVERRIDE_ARGUMENT = Rule(
    code="override-argument",
    severity="error",
    summary="Each argument in `overrides` must be one that its resource has, with a value of the right form.",
    later="terraform validate would refuse the stack",
)

_ADDRESS = re.compile(r"(data\.)?[a-z][a-z0-9_]*\.[\w-]+")
_NOT_ARGUMENTS = ("count", "for_each", "provider", "provisioner", "connection", "dynamic")
_LIFECYCLE = ("create_before_destroy", "ignore_changes", "prevent_destroy", "replace_triggered_by")


@rule(
    "override-stack",
    "error",
    "Each key of `overrides` must be one of the platform's built-in stacks.",
    later="the override would change nothing",
)
def unknown_stack(platform: PlatformConfig) -> Iterator[Problem]:
    kinds = list(built_in_stacks(platform))
    for stack in platform.overrides:
        if stack not in kinds:
            fix = f"the stacks are {', '.join(kinds)}"
            if _ADDRESS.fullmatch(stack):
                fix = f"put the resource's address under the name of its stack; {fix}"
            elif stack != "apps" and (guess := nearest(stack.removeprefix(f"{platform.name}-"), kinds)):
                fix = f"did you mean {guess}? {fix}"
            yield Problem(("overrides", stack), f"this platform has no stack {quoted(stack)}", fix)


@checks(OVERRIDE_ADDRESS)
def malformed_address(platform: PlatformConfig) -> Iterator[Problem]:
    for stack, blocks in platform.overrides.items():
        for address in blocks if stack in built_in_stacks(platform) else ():
            if not _ADDRESS.fullmatch(address):
                fix = "write TYPE.NAME as `eksmith plan` shows it, without an index, and put the arguments under it"
                yield Problem(
                    ("overrides", stack, address),
                    f"{quoted(address)} is not a Terraform resource address",
                    fix,
                )


@checks(OVERRIDE_ARGUMENT)
def not_an_argument(platform: PlatformConfig) -> Iterator[Problem]:
    for stack, blocks in platform.overrides.items():
        for address, arguments in blocks.items():
            at = ("overrides", stack, address)
            for name in arguments:
                if name in _NOT_ARGUMENTS:
                    fix = "set it from Python, with the resource's add_override"
                    yield Problem((*at, name), f"{name} can't be overridden in the file", fix)
                elif not re.fullmatch(r"[\w-]+", name):
                    fix = "write a nested argument on its own line, indented under its block"
                    yield Problem((*at, name), f"{quoted(name)} is not the name of a Terraform argument", fix)
            lifecycle = arguments.get("lifecycle", {})
            if not isinstance(lifecycle, dict) or set(lifecycle) - set(_LIFECYCLE):
                fix = f"write a mapping, with keys from: {', '.join(_LIFECYCLE)}"
                yield Problem(
                    (*at, "lifecycle"),
                    "lifecycle is not a mapping, or has a key that can't be overridden in the file",
                    fix,
                )
