from tests.support.emulated_aws import encoded, refused, unique


def latest_data(aws, template):
    versions = aws.ec2.describe_launch_template_versions(LaunchTemplateId=template, Versions=["$Latest"])
    return versions["LaunchTemplateVersions"][0]["LaunchTemplateData"]


def test_a_templates_own_tags_stay_out_of_its_data_and_can_change(aws):
    for_instances = [{"ResourceType": "instance", "Tags": [{"Key": "a", "Value": "1"}]}]
    template = aws.ec2.create_launch_template(
        LaunchTemplateName=unique(),
        LaunchTemplateData={"TagSpecifications": for_instances},
        TagSpecifications=[{"ResourceType": "launch-template", "Tags": [{"Key": "own", "Value": "1"}]}],
    )["LaunchTemplate"]["LaunchTemplateId"]
    assert latest_data(aws, template)["TagSpecifications"] == for_instances
    aws.ec2.create_tags(Resources=[template], Tags=[{"Key": "own", "Value": "2"}])
    (described,) = aws.ec2.describe_launch_templates(LaunchTemplateIds=[template])["LaunchTemplates"]
    assert described["Tags"] == [{"Key": "own", "Value": "2"}]


def test_a_version_inherits_from_its_source(aws):
    template = aws.template(InstanceType="t3.large", UserData=encoded("old"))
    aws.ec2.create_launch_template_version(
        LaunchTemplateId=template, SourceVersion="1", LaunchTemplateData={"UserData": encoded("new")}
    )
    data = latest_data(aws, template)
    assert (data["InstanceType"], data["UserData"]) == ("t3.large", encoded("new"))


def test_user_data_is_base64_of_at_most_16_kib(aws):
    template = aws.template(UserData=encoded("x" * 16384))
    with refused("InvalidUserData.Malformed", "16385 bytes"):
        aws.ec2.create_launch_template_version(
            LaunchTemplateId=template, LaunchTemplateData={"UserData": encoded("x" * 16385)}
        )
    with refused("InvalidUserData.Malformed", "base64"):
        aws.template(UserData="#!/bin/sh")
