"""A stack whose resource addresses people can read, and which refuses two mistakes that CDKTF lets through."""

import re

import jsii
from cdktf import (
    DefaultTokenResolver,
    StringConcat,
    TerraformDataSource,
    TerraformElement,
    TerraformResource,
    TerraformStack,
    Tokenization,
)
from constructs import Construct, IValidation, Node


class ReadableStack(TerraformStack):
    """A logical id is the construct's path within the stack, joined by `_`, with no hash."""

    def __init__(self, scope: Construct, id: str) -> None:
        super().__init__(scope, id)
        node = self.node
        self._depth = node.path.count("/") + 1
        self._blocks: dict[str, dict[str, TerraformResource | TerraformDataSource]] = {}
        """By logical id, then by path."""
        self._reads_other_stacks = False
        node.add_validation(_Validation(self))

    def _allocate_logical_id(self, tf_element: TerraformElement | Node) -> str:
        path = _path_of(tf_element)
        self._reads_other_stacks |= "/cross-stack-reference-input-" in path
        steps = [step for step in path.split("/")[self._depth :] if step != "Default"]
        logical_id = re.sub(r"[^A-Za-z0-9_-]", "-", "_".join(steps)) or "Default"
        if isinstance(tf_element, TerraformResource | TerraformDataSource):
            self._blocks.setdefault(logical_id, {})[path] = tf_element
        return logical_id

    def _problems(self) -> list[str]:
        return [*self._shared_addresses(), *self._dependencies_on_other_stacks()]

    def _shared_addresses(self) -> list[str]:
        """CDKTF would merge the two into one block."""
        problems = []
        for logical_id, blocks in self._blocks.items():
            first_paths: dict[tuple[bool, str], str] = {}
            for path, block in blocks.items() if len(blocks) > 1 else ():
                kind = (isinstance(block, TerraformResource), block.terraform_resource_type)
                if (first := first_paths.setdefault(kind, path)) != path:
                    problems.append(f"{first} and {path} would both be {kind[1]}.{logical_id}: rename one")
        return problems

    def _dependencies_on_other_stacks(self) -> list[str]:
        """These would become remote-state values, which `depends_on` can't take."""
        if not self._reads_other_stacks:
            return []
        blocks = [(path, block) for same_id in self._blocks.values() for path, block in same_id.items()]
        needs = Tokenization.resolve(
            [block.depends_on or [] for _, block in blocks],
            scope=self,
            resolver=DefaultTokenResolver(StringConcat()),
        )
        return [
            f"{path} depends on {need.rpartition('cross-stack-output-')[2].rstrip('}')}, in another stack:"
            " remove it from depends_on, and call add_dependency on this stack"
            for (path, _), block_needs in zip(blocks, needs, strict=True)
            for need in block_needs
            if "cross-stack-output-" in need
        ]


def _path_of(element: TerraformElement | Node) -> str:
    if isinstance(element, TerraformResource | TerraformDataSource):
        return element.to_string()  # One call to Node, where `node.path` makes two.
    return (element.node if isinstance(element, TerraformElement) else element).path


@jsii.implements(IValidation)
class _Validation:
    def __init__(self, stack: ReadableStack) -> None:
        self._stack = stack

    def validate(self) -> list[str]:
        return self._stack._problems()
