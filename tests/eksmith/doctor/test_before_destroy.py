"""What a destroy removes must not be listed, and what it leaves must be."""

import pytest

from eksmith.doctor.before_destroy import blockers, blockers_of
from tests.support.config_files import platform
from tests.support.owned_cluster import workload

TERRAFORM_SUFFIX = "2026010112000012340000001a"


@pytest.fixture
def listed(cluster):
    """As if eksmith had built the cluster's VPC."""
    (vpc,) = cluster.ec2.describe_vpcs(VpcIds=[cluster.vpc])["Vpcs"]
    cluster.ec2.create_tags(Resources=[cluster.vpc], Tags=[{"Key": "Name", "Value": cluster.name}])
    config = platform(
        name=cluster.name, network={"cidr": vpc["CidrBlock"]}, controllers={"load_balancer": True}
    )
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


def test_a_gateways_load_balancer_is_listed_unless_the_destroy_deletes_it(cluster, listed):
    tags = {"elbv2.k8s.aws/cluster": cluster.name, "gateway.k8s.aws.alb/stack": "shop/web"}
    cluster.aws.client("elbv2").create_load_balancer(
        Name="gateway",
        Subnets=cluster.subnets,
        Scheme="internal",
        Tags=[{"Key": key, "Value": value} for key, value in tags.items()],
    )
    assert [(each.id, each.origin) for each in blockers_of(cluster.target)] == [
        ("gateway", "made for shop/web")
    ]
    cluster.objects["/apis/apps/v1/deployments"] = [
        workload("balancer", image="aws-load-balancer-controller", availableReplicas=1)
    ]
    assert "gateway" in listed()
    metadata = {"namespace": "shop", "name": "web", "finalizers": ["gateway.k8s.aws/alb"]}
    cluster.objects["/apis/gateway.networking.k8s.io/v1/gateways"] = [{"metadata": metadata}]
    assert "gateway" not in listed()
