"""The Mountpoint for S3 CSI driver."""

from constructs_lib.catalog.entries import SYSTEM_NAMESPACE, AddonEntry, Permissions

ENTRY = AddonEntry(
    name="aws-mountpoint-s3-csi-driver",
    namespace=SYSTEM_NAMESPACE,
    daemon_set_accounts=("s3-csi-driver-sa",),
    permissions=Permissions(
        service_account="s3-csi-driver-sa", hint="s3:ListBucket and s3:GetObject on your buckets"
    ),
)
