"""A queue of your own, and eksmith's role for the pods that read it, on a cluster that exists."""

from cdktf import TerraformStack
from cdktf_cdktf_provider_aws.provider import AwsProvider
from cdktf_cdktf_provider_aws.sqs_queue import SqsQueue
from constructs import Construct

from constructs_lib import ClusterRef, StatementConfig, WorkloadRole, WorkloadRoleConfig


class ReportsStack(TerraformStack):
    def __init__(self, scope: Construct, id: str, *, region: str, cluster_name: str) -> None:
        super().__init__(scope, id)
        AwsProvider(self, "aws", region=region)
        queue = SqsQueue(self, "queue", name="reports", sqs_managed_sse_enabled=True)
        read_queue = StatementConfig(
            actions=["sqs:ReceiveMessage", "sqs:DeleteMessage"], resources=[queue.arn]
        )
        WorkloadRole(
            self,
            "reader",
            cluster=ClusterRef.look_up(self, "cluster", name=cluster_name, region=region),
            name="report-reader",
            config=WorkloadRoleConfig(namespace="reports", service_account="reader", statements=[read_queue]),
        )
