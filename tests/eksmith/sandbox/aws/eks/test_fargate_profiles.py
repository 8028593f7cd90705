import pytest

from tests.support.emulated_aws import invalid


@pytest.mark.parametrize(
    ("selectors", "words"),
    [
        ([], "from 1 to 5"),
        ([{"namespace": "a"}] * 6, "from 1 to 5"),
        ([{"labels": {"a": "1"}}], "a namespace"),
    ],
)
def test_bad_selectors_are_refused(aws, cluster, selectors, words):
    with invalid(words):
        aws.fargate_profile(cluster, selectors=selectors)


def test_subnets_must_be_private(aws, cluster):
    with invalid("is public"):
        aws.fargate_profile(cluster, subnets=[aws.public_subnet])


def test_the_role_must_trust_fargate(aws, cluster):
    with invalid("must trust eks-fargate-pods"):
        aws.fargate_profile(cluster, podExecutionRoleArn=aws.node_role)
