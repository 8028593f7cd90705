from tests.support.emulated_aws import encoded, refused, unique


def test_a_group_launches_from_a_later_template_version_and_refreshes(aws):
    autoscaling, group = aws.client("autoscaling"), {"AutoScalingGroupName": unique()}
    with refused("ValidationError", "not found"):
        autoscaling.start_instance_refresh(**group)
    template = aws.template()
    data = {"ImageId": "ami-12c6146b", "InstanceType": "t3.medium", "UserData": encoded("second")}
    aws.ec2.create_launch_template_version(LaunchTemplateId=template, LaunchTemplateData=data)
    autoscaling.create_auto_scaling_group(
        **group,
        MinSize=1,
        MaxSize=1,
        LaunchTemplate={"LaunchTemplateId": template, "Version": "2"},
        VPCZoneIdentifier=aws.subnets[0],
    )
    refresh_id = autoscaling.start_instance_refresh(**group)["InstanceRefreshId"]
    (refresh,) = autoscaling.describe_instance_refreshes(**group)["InstanceRefreshes"]
    assert (refresh["InstanceRefreshId"], refresh["Status"]) == (refresh_id, "Successful")
    with refused("ActiveInstanceRefreshNotFound", "no refresh in progress"):
        autoscaling.cancel_instance_refresh(**group)


def test_a_node_groups_auto_scaling_group_takes_tags(aws):
    autoscaling = aws.client("autoscaling")
    [group] = aws.node_group(aws.cluster())["resources"]["autoScalingGroups"]
    on_group = {"ResourceId": group["name"], "ResourceType": "auto-scaling-group", "PropagateAtLaunch": False}
    tags = [on_group | {"Key": key, "Value": "1"} for key in "ab"]

    def found(key):
        filters = [
            {"Name": "auto-scaling-group", "Values": [group["name"]]},
            {"Name": "key", "Values": [key]},
        ]
        return autoscaling.describe_tags(Filters=filters)["Tags"]

    autoscaling.create_or_update_tags(Tags=tags)
    autoscaling.delete_tags(Tags=tags[:1])
    assert (found("a"), found("b")) == ([], tags[1:])
