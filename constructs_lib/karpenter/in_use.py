"""Keeps the controller from being removed while classes or pools, in a later stack, still need it.

The mark is an SSM parameter and not an output: Terraform updates outputs even when an uninstall fails,
and reading the state of a stack that was never deployed is an error.
"""

from cdktf_cdktf_provider_aws.data_aws_ssm_parameters_by_path import DataAwsSsmParametersByPath
from cdktf_cdktf_provider_aws.ssm_parameter import SsmParameter
from constructs import Construct

from constructs_lib.terraform.conditions import must_hold, refuse_unless


def _folder(cluster_name: str) -> str:
    return f"/eksmith/{cluster_name}/karpenter"


def mark_in_use(scope: Construct, cluster_name: str) -> SsmParameter:
    """Classes depend on the mark, so it comes before the first of them and goes after the last."""
    return SsmParameter(
        scope,
        "in_use",
        name=f"{_folder(cluster_name)}/in-use",
        description="Present while Karpenter has node classes or pools",
        type="String",
        insecure_value="true",
    )


def refuse_while_in_use(scope: Construct, cluster_name: str) -> DataAwsSsmParametersByPath:
    return DataAwsSsmParametersByPath(
        scope,
        "karpenter_in_use",
        path=_folder(cluster_name),
        with_decryption=False,
        lifecycle=refuse_unless(
            must_hold(
                "length(self.names) == 0",
                "Karpenter can't be removed while its node pools or classes are deployed: their nodes would be"
                " orphaned. Turn it back on with node_pools: {} and node_classes: {}, deploy, then turn it off.",
            )
        ),
    )
