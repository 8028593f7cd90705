"""What a destroy removes must not be listed, and what it leaves must be."""

import pytest

from eksmith.doctor.before_destroy import blockers
from tests.support.config_files import platform

TERRAFORM_SUFFIX = "2026010112000012340000001a"


@pytest.fixture
def listed(cluster):
    """As if eksmith had built the cluster's VPC."""
    (vpc,) = cluster.ec2.describe_vpcs(VpcIds=[cluster.vpc])["Vpcs"]
    cluster.ec2.create_tags(Resources=[cluster.vpc], Tags=[{"Key": "Name", "Value": cluster.name}])
    config = platform(name=cluster.name, network={"cidr": vpc["CidrBlock"]})
    return lambda: {each.id for each in blockers(cluster.target.aws, config)}


def test_a_node_of_someone_elses_pool_is_not_taken_for_auto_modes(cluster, listed):
    # Karpenter puts this tag on every instance, and so does Auto Mode.
    tags = {"eks:eks-cluster-name": cluster.name}
    by_hand = cluster.launch("", tags | {"karpenter.sh/nodepool": "by-hand"})
    automatic = cluster.launch("", tags | {"eks:kubernetes-node-pool-name": "system"})
    assert listed() & {by_hand, automatic} == {by_hand}


def test_the_stacks_own_security_groups_and_mount_targets_are_not_listed(cluster, listed):
    def group(name):
        return cluster.ec2.create_security_group(VpcId=cluster.vpc, GroupName=name, Description="a")[
            "GroupId"
        ]

    def mount_target(group):
        made = cluster.ec2.create_network_interface(
            SubnetId=cluster.subnets[0], Groups=[group], Description="EFS mount target for fs-1 (fsmt-1)"
        )
        return made["NetworkInterface"]["NetworkInterfaceId"]

    before = listed()
    group(f"ssh-edge-eu-{cluster.name}-{TERRAFORM_SUFFIX}")
    mount_target(group(f"efs-{cluster.name}-{TERRAFORM_SUFFIX}"))
    theirs = group("shared-files")
    expected = {theirs, mount_target(theirs)}
    assert listed() - before == expected
