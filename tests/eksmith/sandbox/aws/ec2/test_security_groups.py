import pytest

from tests.support.emulated_aws import refused, unique


def admit_self(aws, group, description):
    permission = {"IpProtocol": "-1", "UserIdGroupPairs": [{"GroupId": group, "Description": description}]}
    created = aws.ec2.authorize_security_group_ingress(GroupId=group, IpPermissions=[permission])
    return created["SecurityGroupRules"][0]["SecurityGroupRuleId"]


def test_a_rule_that_names_a_group_keeps_its_description_and_can_change(aws):
    group, other = aws.security_group(aws.vpc_id), aws.security_group(aws.vpc_id)
    rule_id = admit_self(aws, group, "first")

    def described():
        (rule,) = aws.ec2.describe_security_group_rules(SecurityGroupRuleIds=[rule_id])["SecurityGroupRules"]
        return rule["ReferencedGroupInfo"]["GroupId"], rule.get("Description")

    assert described() == (group, "first")
    for description in ("second", None):
        rule = {"IpProtocol": "-1", "ReferencedGroupId": other}
        rule |= {"Description": description} if description else {}
        change = {"SecurityGroupRuleId": rule_id, "SecurityGroupRule": rule}
        aws.ec2.modify_security_group_rules(GroupId=group, SecurityGroupRules=[change])
        assert described() == (other, description)


@pytest.mark.parametrize("description", ["the node's", "a -> b", "café"])
def test_descriptions_take_few_characters(aws, description):
    with refused("InvalidParameterValue", "must match"):
        aws.ec2.create_security_group(GroupName=unique(), Description=description)
    with refused("InvalidParameterValue", "must match"):
        admit_self(aws, aws.security_group(aws.vpc_id), description)


def test_a_name_cannot_look_like_an_id(aws):
    with refused("InvalidParameterValue", "sg-"):
        aws.ec2.create_security_group(GroupName="sg-nodes", Description="d")
