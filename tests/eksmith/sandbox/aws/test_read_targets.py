import json

from tests.support.emulated_aws import refused


def test_a_read_is_held_to_the_resource_that_the_policy_names(aws):
    own, other = (aws.role().rpartition("/")[2] for _ in range(2))
    arn = aws.iam.get_role(RoleName=own)["Role"]["Arn"]
    statement = {"Effect": "Allow", "Action": "iam:GetRole", "Resource": arn}
    policy = json.dumps({"Version": "2012-10-17", "Statement": [statement]})
    aws.iam.put_role_policy(RoleName=own, PolicyName="own", PolicyDocument=policy)
    iam = aws.client("iam", aws.session_key(arn))

    assert iam.get_role(RoleName=own)["Role"]["Arn"] == arn
    with refused("AccessDenied", f"role/{other}"):
        iam.get_role(RoleName=other)
