"""The EFS CSI driver."""

from constructs_lib.catalog.entries import (
    SYSTEM_NAMESPACE,
    AddonEntry,
    Deployment,
    Permissions,
    StorageDriver,
)

ENTRY = AddonEntry(
    name="aws-efs-csi-driver",
    namespace=SYSTEM_NAMESPACE,
    daemon_set_accounts=("efs-csi-node-sa",),
    permissions=Permissions(
        service_account="efs-csi-controller-sa", policies=("service-role/AmazonEFSCSIDriverPolicy",)
    ),
    driver=StorageDriver(
        key="efs",
        deployment=Deployment(
            title="the EFS CSI driver",
            labels={"app": "efs-csi-controller", "app.kubernetes.io/name": "aws-efs-csi-driver"},
            replicas=2,
            values_path=("controller",),
        ),
        provisioner="efs.csi.aws.com",
        parameters=lambda config: {
            "provisioningMode": "efs-ap",
            "fileSystemId": config.file_system_id,
            "directoryPerms": "700",
        },
        # Fargate refuses privileged containers. Only deleteAccessPointRootDir needs this one to be.
        fargate_values={"controller": {"containerSecurityContext": {"privileged": False}}},
        endpoints={"elasticfilesystem": "the EFS CSI driver"},
    ),
)
