import json

import pytest

from tests.support.emulated_aws import refused, unique


def policy_of_size(size):
    def render(padding, **layout):
        statement = {"Effect": "Allow", "Action": "s3:GetObject", "Resource": f"arn:aws:s3:::{padding}"}
        return json.dumps({"Version": "2012-10-17", "Statement": [statement]}, **layout)

    return render("x" * (size - len(render("", separators=(",", ":")))), indent=4)


@pytest.fixture
def role(aws):
    return aws.role().rpartition("/")[2]


def test_aws_managed_policies_exist(aws, role):
    for name in ("AmazonEC2ContainerRegistryPullOnly", "service-role/AmazonEBSCSIDriverPolicy"):
        aws.iam.attach_role_policy(RoleName=role, PolicyArn=f"arn:aws:iam::aws:policy/{name}")
    assert len(aws.iam.list_attached_role_policies(RoleName=role)["AttachedPolicies"]) == 2


def test_an_oidc_providers_client_ids_change(aws):
    created = aws.iam.create_open_id_connect_provider(Url=f"https://{unique()}.example", ClientIDList=["old"])
    provider = {"OpenIDConnectProviderArn": created["OpenIDConnectProviderArn"]}
    aws.iam.add_client_id_to_open_id_connect_provider(**provider, ClientID="new")
    aws.iam.remove_client_id_from_open_id_connect_provider(**provider, ClientID="old")
    assert aws.iam.get_open_id_connect_provider(**provider)["ClientIDList"] == ["new"]


def test_updating_a_role_keeps_the_setting_left_out(aws, role):
    aws.iam.update_role(RoleName=role, Description="kept")
    aws.iam.update_role(RoleName=role, MaxSessionDuration=7200)
    updated = aws.iam.get_role(RoleName=role)["Role"]
    assert (updated["Description"], updated["MaxSessionDuration"]) == ("kept", 7200)


def test_a_managed_policy_has_a_size_limit(aws):
    arn = aws.iam.create_policy(PolicyName=unique(), PolicyDocument=policy_of_size(6144))["Policy"]["Arn"]
    with refused("LimitExceeded", "not 6145", 409):
        aws.iam.create_policy(PolicyName=unique(), PolicyDocument=policy_of_size(6145))
    with refused("LimitExceeded", "not 6145"):
        aws.iam.create_policy_version(PolicyArn=arn, PolicyDocument=policy_of_size(6145))


def test_a_roles_inline_policies_share_a_size_limit(aws, role):
    for name in ("a", "b", "b"):
        aws.iam.put_role_policy(RoleName=role, PolicyName=name, PolicyDocument=policy_of_size(5120))
    with refused("LimitExceeded", "not 10241"):
        aws.iam.put_role_policy(RoleName=role, PolicyName="b", PolicyDocument=policy_of_size(5121))
