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
