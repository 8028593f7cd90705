"""A CSI driver's StorageClass, and an EFS file system."""

from collections.abc import Mapping, Sequence

from cdktf import ITerraformDependable, TerraformResource
from cdktf_cdktf_provider_aws.efs_file_system import EfsFileSystem
from cdktf_cdktf_provider_aws.efs_mount_target import EfsMountTarget
from cdktf_cdktf_provider_kubernetes.storage_class_v1 import StorageClassV1, StorageClassV1Metadata
from constructs import Construct

from constructs_lib.catalog.entries import StorageDriver
from constructs_lib.cluster.ref import ClusterRef
from constructs_lib.config.controllers import StorageConfig
from constructs_lib.terraform.addresses import address
from constructs_lib.terraform.base import BaseConstruct
from constructs_lib.terraform.ingress import allow_group
from constructs_lib.terraform.security_group import empty_security_group

_NFS_PORT = 2049
_IS_DEFAULT = {"storageclass.kubernetes.io/is-default-class": "true"}


def storage_class(
    scope: Construct,
    driver: StorageDriver,
    config: StorageConfig,
    *,
    depends_on: Sequence[ITerraformDependable],
) -> StorageClassV1:
    made = StorageClassV1(
        scope,
        "class",
        metadata=StorageClassV1Metadata(
            name=config.storage_class, annotations=_IS_DEFAULT if config.default_class else None
        ),
        storage_provisioner=driver.provisioner,
        parameters=driver.parameters(config),
        reclaim_policy=config.reclaim_policy,
        volume_binding_mode=driver.binding_mode,
        allow_volume_expansion=driver.can_expand,
        depends_on=list(depends_on),
    )
    # Kubernetes refuses to change a class's policy, and the provider would try.
    policy = TerraformResource(scope, "reclaim_policy", terraform_resource_type="terraform_data")
    policy.add_override("input", config.reclaim_policy)
    made.add_override("lifecycle.replace_triggered_by", [address(policy)])
    return made


class FileSystem(BaseConstruct):
    """An encrypted EFS file system that only the cluster's nodes can mount."""

    def __init__(
        self, scope: Construct, id: str, *, cluster: ClusterRef, vpc_id: str, subnet_ids: Mapping[str, str]
    ) -> None:
        super().__init__(scope, id)
        if not (isinstance(subnet_ids, Mapping) and subnet_ids):
            raise ValueError(
                f"{self.node.path}: a new file system needs subnet_ids, by zone. Give them, or set file_system_id"
            )
        self.file_system = EfsFileSystem(
            self, "Default", encrypted=True, throughput_mode="elastic", tags={"Name": cluster.name}
        )
        self.security_group = empty_security_group(
            self,
            "mounts",
            cluster_name=cluster.name,
            purpose="efs",
            description="EFS mount targets",
            vpc_id=vpc_id,
        )
        rule = allow_group(
            self,
            "nfs",
            source=cluster.security_group_id,
            target=self.security_group.id,
            port=_NFS_PORT,
            description="NFS from the cluster",
        )
        self.mount_targets = {
            zone: EfsMountTarget(
                self,
                zone,
                file_system_id=self.file_system.id,
                subnet_id=subnet_id,
                security_groups=[self.security_group.id],
                depends_on=[rule],
            )
            for zone, subnet_id in sorted(subnet_ids.items())
        }
