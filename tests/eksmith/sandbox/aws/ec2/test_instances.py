import pytest

IMAGE = "/aws/service/eks/optimized-ami/1.36/amazon-linux-2023/x86_64/standard/recommended/image_id"


@pytest.mark.parametrize(("root", "size"), [(None, 15), ({"Encrypted": True}, 15), ({"VolumeSize": 50}, 50)])
def test_the_root_volume_defaults_to_the_images(aws, root, size):
    (instance,) = aws.ec2.run_instances(
        ImageId=aws.client("ssm").get_parameter(Name=IMAGE)["Parameter"]["Value"],
        MinCount=1,
        MaxCount=1,
        BlockDeviceMappings=[{"DeviceName": "/dev/xvda", "Ebs": root}] if root else [],
    )["Instances"]
    (device,) = instance["BlockDeviceMappings"]
    (volume,) = aws.ec2.describe_volumes(VolumeIds=[device["Ebs"]["VolumeId"]])["Volumes"]
    assert (device["DeviceName"], volume["Size"]) == ("/dev/xvda", size)


def launch(aws, **interface):
    interfaces = [{"DeviceIndex": 0, "SubnetId": aws.subnets[0]} | interface]
    launched = aws.ec2.run_instances(
        ImageId="ami-12c6146b", MinCount=1, MaxCount=1, NetworkInterfaces=interfaces
    )
    return describe(aws, launched["Instances"][0])


def describe(aws, instance):
    return aws.ec2.describe_instances(InstanceIds=[instance["InstanceId"]])["Reservations"][0]["Instances"][0]


@pytest.mark.parametrize("public", [True, False])
def test_only_a_public_instance_has_an_association(aws, public):
    (interface,) = launch(aws, AssociatePublicIpAddress=public)["NetworkInterfaces"]
    assert ("Association" in interface) == public


def test_an_instance_has_its_interfaces_security_groups(aws):
    first, second = aws.security_group(aws.vpc_id), aws.security_group(aws.vpc_id)
    instance = launch(aws, Groups=[first])
    assert [group["GroupId"] for group in instance["SecurityGroups"]] == [first]
    interface_id = instance["NetworkInterfaces"][0]["NetworkInterfaceId"]
    aws.ec2.modify_network_interface_attribute(NetworkInterfaceId=interface_id, Groups=[second])
    assert [group["GroupId"] for group in describe(aws, instance)["SecurityGroups"]] == [second]
