"""A marker that tells an earlier stack that a later one still has resources.

It is an SSM parameter and not an output: Terraform updates outputs even when an uninstall fails,
and reading the state of a stack that was never deployed is an error.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from cdktf import TerraformResource
from cdktf_cdktf_provider_aws.data_aws_ssm_parameters_by_path import DataAwsSsmParametersByPath
from cdktf_cdktf_provider_aws.ssm_parameter import SsmParameter
from constructs import Construct

from constructs_lib.names import in_use_parameter
from constructs_lib.terraform.addresses import address
from constructs_lib.terraform.conditions import must_hold, refuse_unless

_ID = "in_use"


@dataclass(frozen=True)
class InUseMark:
    subject: str
    description: str
    refusal: str
    """Why a deploy stops, and what to do. It may hold {cluster} and {parameter}."""

    def create(self, scope: Construct, cluster_name: str) -> SsmParameter:
        """Make the marked resources depend on the result, so that it is created first and deleted last."""
        return SsmParameter(
            scope,
            _ID,
            name=in_use_parameter(cluster_name, self.subject),
            description=self.description,
            type="String",
            insecure_value="true",
        )

    def hold(self, scope: Construct, cluster_name: str, resources: Sequence[TerraformResource]) -> None:
        """Creates the mark for these resources, if there are any. A second call does nothing."""
        if resources and not scope.node.try_find_child(_ID):
            mark = address(self.create(scope, cluster_name))
            for each in resources:
                each.depends_on = [*(each.depends_on or []), mark]

    def read(self, scope: Construct, cluster_name: str) -> DataAwsSsmParametersByPath:
        folder = in_use_parameter(cluster_name, self.subject).rpartition("/")[0]
        return DataAwsSsmParametersByPath(scope, f"{self.subject}_in_use", path=folder, with_decryption=False)

    def refuse_while_present(self, scope: Construct, cluster_name: str) -> None:
        message = self.refusal.format(
            cluster=cluster_name, parameter=in_use_parameter(cluster_name, self.subject)
        )
        self.read(scope, cluster_name).lifecycle = refuse_unless(
            must_hold("length(self.names) == 0", message)
        )

    def stop_refusing(self, scope: Construct) -> None:
        scope.node.try_remove_child(f"{self.subject}_in_use")


KARPENTER_IN_USE = InUseMark(
    "karpenter",
    "Present while Karpenter has node classes or pools",
    "Karpenter can't be removed while its node pools or classes are deployed: their nodes would be"
    " orphaned. Turn it back on with node_pools: {{}} and node_classes: {{}}, deploy, then turn it off.",
)
APPS_IN_USE = InUseMark(
    "apps",
    "Present while the apps stack holds anything",
    "The stack {cluster}-apps is still deployed, but the configuration has no controllers, namespaces, charts or"
    " manifests, so no deploy would remove its resources. To remove them, add the line `charts: {{}}`, deploy, then"
    " delete that line. With GPU nodes, add `controllers: {{nvidia_device_plugin: false}}` instead, or the device"
    " plugin would stay. If its cluster and its state are already gone, run:"
    " aws ssm delete-parameter --name {parameter}",
)
