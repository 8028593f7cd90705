"""What a resource or a data source will have in the synthesized Terraform."""

from typing import Any

from cdktf import TerraformDataSource, TerraformResource


def arguments_of(block: TerraformResource | TerraformDataSource) -> dict[str, Any]:
    """Unlike the block's attributes, these include a program's overrides."""
    document = block.to_terraform()
    # It may also have `import` and `moved` blocks. A resource that moved away has only the latter.
    by_type = document.get("resource") or document.get("data") or {}
    return next(iter(by_type.get(block.terraform_resource_type, {}).values()), {})
