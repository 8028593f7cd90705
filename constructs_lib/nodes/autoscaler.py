"""Cluster Autoscaler: its role and its chart."""

from collections.abc import Sequence

from cdktf import ITerraformDependable
from constructs import Construct

from constructs_lib.cluster.ref import ClusterRef
from constructs_lib.cluster.workload_role import WorkloadRole
from constructs_lib.config.workloads import (
    CRITICAL_ADDONS_TOLERATION,
    ClusterAutoscalerConfig,
    Values,
    WorkloadRoleConfig,
)
from constructs_lib.policies.autoscaler import autoscaler_statements
from constructs_lib.rules import require_valid
from constructs_lib.terraform.helm import SYSTEM_NAMESPACE, install_chart

_NAME = "cluster-autoscaler"


class ClusterAutoscaler(Construct):
    """Needs a Helm provider and the Pod Identity agent. Put the nodes that it runs on in `depends_on`."""

    def __init__(
        self,
        scope: Construct,
        id: str,
        *,
        cluster: ClusterRef,
        config: ClusterAutoscalerConfig | None = None,
        permissions_boundary: str | None = None,
        depends_on: Sequence[ITerraformDependable] = (),
    ) -> None:
        super().__init__(scope, id)
        config = config or ClusterAutoscalerConfig()
        require_valid(config, at=("cluster_autoscaler",))
        self.role = WorkloadRole(
            self,
            "role",
            cluster=cluster,
            name=_NAME,
            config=WorkloadRoleConfig(namespace=SYSTEM_NAMESPACE, service_account=_NAME),
            statements=autoscaler_statements(
                partition=cluster.partition, region=cluster.region, cluster_name=cluster.name
            ),
            permissions_boundary=permissions_boundary,
        )
        values: Values = {
            "cloudProvider": "aws",
            "awsRegion": cluster.region,
            "autoDiscovery": {"clusterName": cluster.name},
            # Each minor release works with the Kubernetes version of the same number.
            "image": {"tag": f"v{cluster.version}.0"},
            "rbac": {"serviceAccount": {"name": _NAME}},
            "tolerations": [CRITICAL_ADDONS_TOLERATION],
        }
        self.release = install_chart(
            self,
            "Default",
            chart=_NAME,
            repository=config.chart_repository,
            version=config.version,
            values=[values, config.values],
            depends_on=[*self.role.in_effect(), *depends_on],
        )
