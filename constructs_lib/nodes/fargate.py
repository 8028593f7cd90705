"""A Fargate profile."""

from collections.abc import Sequence

from cdktf_cdktf_provider_aws.eks_fargate_profile import EksFargateProfile, EksFargateProfileSelector
from constructs import Construct

from constructs_lib.cluster.ref import ClusterRef
from constructs_lib.config.nodes import FargateProfileConfig
from constructs_lib.rules import require_valid
from constructs_lib.terraform.text import literal_map


class FargateProfile(Construct):
    """`subnet_ids` must be private. Its pods get the cluster's security group, and no way in but `kubectl`."""

    def __init__(
        self,
        scope: Construct,
        id: str,
        *,
        cluster: ClusterRef,
        name: str,
        config: FargateProfileConfig,
        pod_execution_role_arn: str,
        subnet_ids: Sequence[str],
    ) -> None:
        super().__init__(scope, id)
        require_valid(config, at=("fargate_profiles", name))
        self.profile = EksFargateProfile(
            self,
            "Default",
            cluster_name=cluster.id,
            fargate_profile_name=name,
            pod_execution_role_arn=pod_execution_role_arn,
            subnet_ids=list(subnet_ids),
            selector=[
                EksFargateProfileSelector(
                    namespace=selector.namespace, labels=literal_map(selector.labels) or None
                )
                for selector in config.selectors
            ],
        )
