"""Making Terraform refuse to destroy a stack."""

from cdktf import TerraformResource, TerraformResourceLifecycle
from constructs import Construct


def refuse_destroy(scope: Construct) -> TerraformResource:
    """An empty resource that fails the whole plan of a destroy. Terraform prints its id in the error.

    `prevent_destroy` lives in the configuration alone, so a deploy without this call removes it.
    """
    return TerraformResource(
        scope,
        "set_protect_to_false_and_deploy_first",
        terraform_resource_type="terraform_data",
        lifecycle=TerraformResourceLifecycle(prevent_destroy=True),
    )
