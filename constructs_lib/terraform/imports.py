"""Importing a resource only if it already exists, which only a plan can tell."""

from collections import defaultdict

from cdktf import TerraformResource, TerraformStack

from constructs_lib.terraform.addresses import address

# An override replaces the stack's whole list. jsii keeps every stack for the life of the process anyway.
_IMPORTS: dict[TerraformStack, dict[str, dict[str, str]]] = defaultdict(dict)


def import_if(resource: TerraformResource, id: str, condition: str) -> None:
    """`condition` is an expression. CDKTF's `import_from` takes none. Once in the state, this does nothing."""
    stack, to = TerraformStack.of(resource), address(resource)
    # OpenTofu refuses a list here.
    for_each = f'${{toset({condition} ? ["once"] : [])}}'
    _IMPORTS[stack][to] = {"for_each": for_each, "to": to, "id": id}
    stack.add_override("import", list(_IMPORTS[stack].values()))
