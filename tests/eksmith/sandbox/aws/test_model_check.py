import pytest

from tests.support.emulated_aws import invalid, refused, unique


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"nodeRole": None}, "nodeRole is required"),
        ({"subnets": "subnet-1", "diskSize": "20"}, "diskSize must be of type integer"),
        ({"diskSize": True}, "diskSize must be of type integer"),
        ({"taints": [{"key": "k", "effect": "NoSchedule"}]}, "taints[0].effect must be one of NO_SCHEDULE"),
        ({"labels": {"k": "v" * 64}}, "labels['k'] must be at most 63"),
        ({"labels": {"k": ""}}, "labels['k'] must be at least 1"),
        ({"scalingConfig": {"maxSize": 0}}, "scalingConfig.maxSize must be at least 1"),
        ({"updateConfig": {"maxUnavailablePercentage": 101}}, "must be at most 100"),
        ({"tags": {str(n): "v" for n in range(51)}}, "tags must be at most 50"),
    ],
)
def test_a_request_that_breaks_the_model_is_refused(aws, cluster, settings, words):
    with invalid(words):
        aws.node_group(cluster, **settings)


def test_a_pattern_must_match_the_whole_value(aws):
    with invalid("name must match"):
        aws.cluster(name="has space")


def test_an_empty_optional_member_counts_as_unset(aws):
    assert aws.cluster(tags={})["tags"] == {}


def test_calls_that_moto_answers_are_checked_too(aws):
    with refused("ValidationError", "RoleName must be at most 64"):
        aws.iam.create_role(RoleName="r" * 65, AssumeRolePolicyDocument="{}")
    with refused("ValidationError", "Tags[0].Value must match"):
        aws.iam.create_user(UserName=unique(), Tags=[{"Key": "k", "Value": "a,b"}])
    assert aws.iam.create_user(UserName=unique(), Tags=[{"Key": "k", "Value": "Zoë"}])["User"]["Tags"]
    with refused("InvalidParameterValue", "VolumeType must be one of"):
        aws.template(BlockDeviceMappings=[{"DeviceName": "/dev/xvda", "Ebs": {"VolumeType": "gp9"}}])
