"""A Fargate profile."""

from collections.abc import Sequence

from cdktf_cdktf_provider_aws.eks_fargate_profile import EksFargateProfile, EksFargateProfileSelector
from constructs import Construct

from constructs_lib.cluster.ref import ClusterRef
from constructs_lib.config.fargate import FargateProfileConfig
from constructs_lib.network.subnet_choice import Subnets, subnets_in_zones
from constructs_lib.terraform.base import BaseConstruct
from constructs_lib.terraform.dependencies import Dependency, dependables
from constructs_lib.terraform.text import literal_map


class FargateProfile(BaseConstruct):
    """An EKS Fargate profile. Its pods get the cluster security group. There is no host to open a shell on.

    Args:
        name: The profile's name.
        config: The settings of one item of `fargate_profiles`.
        pod_execution_role_arn: The ARN of a `NodeRole` of the kind `fargate`.
        subnet_ids: The pods' subnets, by zone or as a list. They must be private.

    Attributes:
        profile: The `aws_eks_fargate_profile`.
    """

    def __init__(
        self,
        scope: Construct,
        id: str,
        *,
        cluster: ClusterRef,
        name: str,
        config: FargateProfileConfig,
        pod_execution_role_arn: str,
        subnet_ids: Subnets,
        depends_on: Sequence[Dependency] = (),
    ) -> None:
        super().__init__(scope, id)
        self._check(config, ("fargate_profiles", name))
        subnets, zone_checks = subnets_in_zones(self, subnet_ids, config.zones, ("fargate_profiles", name))
        self.profile = EksFargateProfile(
            self,
            "Default",
            cluster_name=cluster.id,
            fargate_profile_name=name,
            pod_execution_role_arn=pod_execution_role_arn,
            subnet_ids=subnets,
            tags=literal_map(config.tags) or None,
            depends_on=[*zone_checks, *dependables(self, depends_on)] or None,
            selector=[
                EksFargateProfileSelector(
                    namespace=selector.namespace, labels=literal_map(selector.labels) or None
                )
                for selector in config.selectors
            ],
        )
