"""The SQS queue that tells Karpenter when EC2 is about to interrupt an instance."""

import json

from cdktf_cdktf_provider_aws.cloudwatch_event_rule import CloudwatchEventRule
from cdktf_cdktf_provider_aws.cloudwatch_event_target import CloudwatchEventTarget
from cdktf_cdktf_provider_aws.sqs_queue import SqsQueue
from constructs import Construct

from constructs_lib.cluster.ref import ClusterRef
from constructs_lib.names import fit, interruption_queue_name
from constructs_lib.policies.document import document
from constructs_lib.policies.karpenter import queue_statements

_EVENTS = {
    "health": ("aws.health", "AWS Health Event"),
    "spot": ("aws.ec2", "EC2 Spot Instance Interruption Warning"),
    "rebalance": ("aws.ec2", "EC2 Instance Rebalance Recommendation"),
    "state": ("aws.ec2", "EC2 Instance State-change Notification"),
    "reservation": ("aws.ec2", "EC2 Capacity Reservation Instance Interruption Warning"),
}


class InterruptionQueue(Construct):
    def __init__(self, scope: Construct, id: str, *, cluster: ClusterRef) -> None:
        super().__init__(scope, id)
        name = interruption_queue_name(cluster.resource_prefix)
        # Spelled out so that the policy can be part of the queue: a separate one doubles the wait.
        arn = f"arn:{cluster.partition}:sqs:{cluster.region}:{cluster.account_id}:{name}"
        self.queue = SqsQueue(
            self,
            "Default",
            name=name,
            message_retention_seconds=300,
            sqs_managed_sse_enabled=True,
            policy=document(queue_statements(arn)),
        )
        self.rules: dict[str, CloudwatchEventRule] = {}
        for key, (source, detail_type) in _EVENTS.items():
            self.rules[key] = rule = CloudwatchEventRule(
                self,
                key,
                name=fit(f"{cluster.resource_prefix}-karpenter-{key}", 64),
                event_pattern=json.dumps({"source": [source], "detail-type": [detail_type]}),
            )
            CloudwatchEventTarget(rule, "Default", rule=rule.name, target_id="karpenter", arn=self.queue.arn)
