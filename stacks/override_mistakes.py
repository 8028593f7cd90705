"""Checks `overrides` against the stacks' resources and the providers' bindings."""

import difflib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from constructs_lib.bindings.arguments import Argument, arguments_in, arguments_of
from constructs_lib.config.findings import Finding, KeyPath, quoted
from constructs_lib.reader.suggestions import nearest
from constructs_lib.rules.platform.overrides import OVERRIDE_ADDRESS, OVERRIDE_ARGUMENT

if TYPE_CHECKING:
    from stacks.base import PlatformStack

_Mistake = tuple[KeyPath, str, str]
_OF_EVERY_RESOURCE = ("depends_on", "lifecycle")


def blocks_of(stack: "PlatformStack") -> dict[str, dict[str, Any]]:
    """Its resources and data sources, by address."""
    document = stack.to_terraform()
    return {
        f"{prefix}{type}.{name}": body
        for mode, prefix in (("resource", ""), ("data", "data."))
        for type, named in document.get(mode, {}).items()
        for name, body in named.items()
    }


def mistakes(stacks: "list[PlatformStack]") -> Iterator[Finding]:
    for stack in stacks:
        config = stack.config
        blocks = blocks_of(stack) if config.overrides.get(stack.kind) else {}
        for address, theirs in config.overrides.get(stack.kind, {}).items():
            at = ("overrides", stack.kind, address)
            if address not in blocks:
                message = f"the {stack.kind} stack has no {address}"
                yield config._source.finding(OVERRIDE_ADDRESS, at, message, _meant(address, blocks, stacks))
                continue
            type = address.split(".")[-2]
            # Another release of the provider has arguments that the bindings lack.
            is_bound = not (type.startswith("aws_") and config.aws.provider_version)
            known = arguments_of(type, is_data=address.startswith("data.")) if is_bound else None
            arguments = {name: value for name, value in theirs.items() if name not in _OF_EVERY_RESOURCE}
            for path, message, fix in _in_block(blocks[address], arguments, known, type, at):
                yield config._source.finding(OVERRIDE_ARGUMENT, path, message, fix)


def _meant(address: str, blocks: dict[str, Any], stacks: "list[PlatformStack]") -> str:
    if others := [stack.kind for stack in stacks if address in blocks_of(stack)]:
        return f"it is in another stack: move it to overrides.{others[0]}"
    type = address.rpartition(".")[0]
    namesakes = [each for each in blocks if each.rpartition(".")[0] == type]
    if guesses := difflib.get_close_matches(
        address, namesakes or blocks, n=3, cutoff=0 if namesakes else 0.6
    ):
        return f"did you mean {' or '.join(guesses)}?"
    return "remove it, or copy the address from `eksmith plan --offline`, which lists every resource"


def _in_block(
    ours: Any, theirs: dict[str, Any], known: dict[str, Argument] | None, owner: str, at: KeyPath
) -> Iterator[_Mistake]:
    ours = ours if isinstance(ours, dict) else {}
    for name, value in theirs.items():
        here, old, argument = (*at, name), ours.get(name), (known or {}).get(name)
        if known and not argument:
            guess = nearest(name, known)
            fix = f"did you mean {guess}?" if guess else f"remove it. The arguments are {', '.join(known)}"
            yield here, f"{owner} has no argument {quoted(name)}", fix
        elif value is None:
            if argument and argument.is_required:
                yield here, f"null removes an argument, and {owner} requires this one", "give it a value"
        elif argument and not _fits(value, argument):
            yield here, f"{name} takes {argument.form}", f"see {owner} in the provider's documentation"
        elif isinstance(value, dict) and isinstance(old, list) and len(old) > 1:
            message = f"there are {len(old)} {name} blocks, so it is unclear which one to change"
            yield here, message, "write a list, which replaces them all"
        elif isinstance(value, dict) and isinstance(old, str):
            message = f"{name} is known only during the deploy, so nothing can be merged into it"
            yield here, message, "set it from Python, with the resource's add_override"
        else:
            inner = arguments_in(argument.block) if argument and argument.block else None
            if isinstance(value, dict):
                yield from _in_block(
                    old[0] if isinstance(old, list) and old else old, value, inner, name, here
                )
            for index, item in enumerate(value) if isinstance(value, list) and inner else ():
                yield from _in_block(None, item, inner, name, (*here, index))
    required = [name for name, each in (known or {}).items() if each.is_required]
    if not ours and (missing := [name for name in required if name not in theirs]):
        yield at, f"{owner} requires {', '.join(missing)}", "add the missing arguments"


def _fits(value: Any, argument: Argument) -> bool:
    """Terraform turns a number or a boolean into text, and back."""
    match argument.form:
        case "a block":
            return all(isinstance(each, dict) for each in (value if isinstance(value, list) else [value]))
        case "a mapping":
            return isinstance(value, dict)
        case "a list":
            return isinstance(value, list)
        case "true or false":
            return isinstance(value, bool) or value in ("true", "false")
        case "a number":
            return type(value) in (int, float) or str(value).lstrip("-").replace(".", "", 1).isdecimal()
        case "text":
            return not isinstance(value, dict | list)
    return True
