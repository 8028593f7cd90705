import json

from tests.support.emulated_aws import unique


def test_a_queues_policy_changes_only_when_it_is_set(aws):
    sqs, policy = aws.client("sqs"), json.dumps({"Statement": [{"Effect": "Deny"}]})
    url = sqs.create_queue(QueueName=unique(), Attributes={"Policy": policy})["QueueUrl"]

    def after_setting(**attributes):
        sqs.set_queue_attributes(QueueUrl=url, Attributes=attributes)
        return sqs.get_queue_attributes(QueueUrl=url, AttributeNames=["All"])["Attributes"]

    attributes = after_setting(MessageRetentionPeriod="300")
    assert (attributes["Policy"], attributes["MessageRetentionPeriod"]) == (policy, "300")
    assert "Policy" not in after_setting(Policy="")
