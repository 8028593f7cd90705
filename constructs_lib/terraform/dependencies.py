"""`depends_on` for whole constructs. CDKTF takes single resources, and silently drops anything else."""

from collections.abc import Iterable

from cdktf import (
    ITerraformDependable,
    TerraformElement,
    TerraformResource,
    TerraformStack,
)
from constructs import Construct

from constructs_lib.terraform.addresses import Block, address

Dependency = ITerraformDependable | Construct
"""A resource, a data source, a module, a stack, or a construct that holds some."""


def blocks_in(construct: Construct) -> list[Block]:
    return [each for each in construct.node.find_all() if isinstance(each, Block)]


def follow(later: Construct, earlier: Iterable[Dependency]) -> None:
    """Makes every resource in `later` depend on `earlier`, for when `later` was built first."""
    addresses = [
        address(block) for each in earlier if isinstance(each, Construct) for block in blocks_in(each)
    ]
    for block in blocks_in(later):
        if isinstance(block, TerraformResource):
            block.depends_on = [*(block.depends_on or ()), *addresses]


def dependables(scope: Construct, depends_on: Iterable[Dependency]) -> list[ITerraformDependable]:
    """For a resource in `scope`. A construct of another stack makes this whole stack follow that one."""
    found: list[ITerraformDependable] = []
    for each in depends_on:
        if isinstance(each, TerraformElement) or not isinstance(each, Construct):
            if not hasattr(type(each), "fqn"):
                raise TypeError(f"{scope.node.path}: depends_on takes resources and constructs, not {each!r}")
            found.append(each)
        elif (stack := TerraformStack.of(each)) is not (own_stack := TerraformStack.of(scope)):
            own_stack.add_dependency(stack)
        elif each in scope.node.scopes:
            raise ValueError(f"{scope.node.path} can't depend on {each.node.path}, which it is a part of")
        elif blocks := blocks_in(each):
            found += blocks
        else:
            raise ValueError(f"{scope.node.path} can't depend on {each.node.path}, which has no resources")
    return found
