"""The stacks. A solid arrow carries outputs to the stack that reads them; a dotted one is order alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from constructs_lib.config import PlatformConfig
from constructs_lib.names import stack_name
from constructs_lib.rules.addons.accelerators import with_device_plugin
from constructs_lib.stack_registry import STACKS, built_in_stacks
from eksmith.graph.mermaid import edge, node
from eksmith.plan.app import Stack


@dataclass
class _Box:
    id: str
    is_on: bool = True
    follows: dict[str, bool] = field(default_factory=dict)
    """Each earlier stack's name, and whether this one reads its outputs."""


def stack_lines(config: PlatformConfig | None, synthesized: Sequence[Stack] = ()) -> list[str]:
    """The platform's built-in stacks, and what the app adds to them. Without a platform, all of the app's."""
    boxes = _built_in(config) if config else {}
    drawn = _of_platform(config.name, synthesized) if config else synthesized
    for position, stack in enumerate(drawn):
        boxes.setdefault(stack.name, _Box(f"stack_{position}"))
    for stack in drawn:
        for name in boxes:
            is_read = _reads(stack, name)
            if is_read or name in stack.follows:
                boxes[stack.name].follows[name] = is_read
    return [
        *(node(box.id, name, "" if box.is_on else "(off)") for name, box in boxes.items()),
        *(
            edge(boxes[name].id, box.id, dotted=not is_read)
            for box in boxes.values()
            for name, is_read in box.follows.items()
        ),
    ]


def _built_in(config: PlatformConfig) -> dict[str, _Box]:
    boxes = {}
    # As the apps stack sees it, since the plugin is a controller that the file needn't list.
    config = with_device_plugin(config)
    for kind, stack in built_in_stacks(config).items():
        reads = [earlier for earlier, condition in stack.reads.items() if condition(config)]
        follows = {stack_name(config.name, each): each in reads for each in (*stack.needs, *reads)}
        boxes[stack_name(config.name, kind)] = _Box(
            kind.replace("-", "_"), bool(stack.is_on(config)), follows
        )
    return boxes


def _of_platform(platform: str, stacks: Sequence[Stack]) -> list[Stack]:
    """Those named after it, and any other stack that directly follows or precedes one of them."""
    suffix = stack_name("", STACKS[0].kind)
    names = {stack.name for stack in stacks}
    candidates = (name.removesuffix(suffix) for name in names if name.endswith(suffix))
    platforms = [each for each in candidates if stack_name(each, STACKS[1].kind) in names]
    # The longest name counts: shop-dev-vpc is not a stack of the platform shop.
    own = [
        stack
        for stack in stacks
        if max((each for each in platforms if stack.name.startswith(f"{each}-")), key=len, default=None)
        == platform
    ]
    own_names = {stack.name for stack in own}
    near = own_names.union(*(stack.follows for stack in own))
    return [stack for stack in stacks if stack.name in near or stack.follows & own_names]


def _reads(stack: Stack, name: str) -> bool:
    """By the state's file, which both eksmith and CDKTF name after its stack, or by CDKTF's id for it."""
    for id, state in stack.remote_states.items():
        settings = state.get("config", {})
        file = str(settings.get("key") or settings.get("path")).rpartition("/")[2]
        if (
            file in (f"{name}.tfstate", f"terraform.{name}.tfstate")
            or id == f"cross-stack-reference-input-{name}"
        ):
            return True
    return False
