import pytest

from tests.support.emulated_aws import refused


@pytest.fixture
def endpoint(aws):
    vpc = aws.vpc()
    return aws.ec2.create_instance_connect_endpoint(
        SubnetId=aws.subnet(vpc, 0),
        SecurityGroupIds=[aws.security_group(vpc)],
        TagSpecifications=[
            {"ResourceType": "instance-connect-endpoint", "Tags": [{"Key": "a", "Value": "1"}]}
        ],
    )["InstanceConnectEndpoint"]


def test_an_endpoint_is_tagged_found_modified_and_deleted(aws, endpoint):
    endpoint_id = endpoint["InstanceConnectEndpointId"]
    aws.ec2.create_tags(Resources=[endpoint_id], Tags=[{"Key": "id", "Value": endpoint_id}])
    aws.ec2.delete_tags(Resources=[endpoint_id], Tags=[{"Key": "a"}])
    aws.ec2.modify_instance_connect_endpoint(InstanceConnectEndpointId=endpoint_id, PreserveClientIp=True)
    for name, value in {"vpc-id": endpoint["VpcId"], "tag:id": endpoint_id}.items():
        found = aws.ec2.describe_instance_connect_endpoints(Filters=[{"Name": name, "Values": [value]}])
        changes = {"PreserveClientIp": True, "Tags": [{"Key": "id", "Value": endpoint_id}]}
        assert found["InstanceConnectEndpoints"] == [endpoint | changes]
    aws.ec2.delete_instance_connect_endpoint(InstanceConnectEndpointId=endpoint_id)
    with refused("InvalidInstanceConnectEndpointId.NotFound", endpoint_id):
        aws.ec2.describe_instance_connect_endpoints(InstanceConnectEndpointIds=[endpoint_id])
    aws.ec2.delete_subnet(SubnetId=endpoint["SubnetId"])


def test_a_vpc_takes_one_endpoint(aws, endpoint):
    with refused("ResourceLimitExceeded", "one per VPC"):
        aws.ec2.create_instance_connect_endpoint(SubnetId=aws.subnet(endpoint["VpcId"], 1))


def test_an_endpoints_subnet_and_groups_must_exist(aws):
    with refused("InvalidSubnetID.NotFound", "subnet-0"):
        aws.ec2.create_instance_connect_endpoint(SubnetId="subnet-0")
    with refused("InvalidGroup.NotFound", "sg-0"):
        aws.ec2.create_instance_connect_endpoint(SubnetId=aws.subnets[0], SecurityGroupIds=["sg-0"])


def test_an_endpoint_holds_its_subnet_and_group(aws, endpoint):
    with refused("DependencyViolation", endpoint["InstanceConnectEndpointId"]):
        aws.ec2.delete_subnet(SubnetId=endpoint["SubnetId"])
    with refused("DependencyViolation", endpoint["InstanceConnectEndpointId"]):
        aws.ec2.delete_security_group(GroupId=endpoint["SecurityGroupIds"][0])
