import pytest

from tests.support.emulated_aws import ACCOUNT, invalid, refused


def describe(aws, cluster):
    return aws.eks.describe_cluster(name=cluster["name"])["cluster"]


def encryption(key_arn):
    return [{"resources": ["secrets"], "provider": {"keyArn": key_arn}}]


def test_a_cluster_has_a_control_plane_and_a_security_group_while_it_exists(aws, cluster):
    described = describe(aws, cluster)
    assert (described["endpoint"], described["certificateAuthority"]["data"]) == (
        "https://127.0.0.1:1",
        "Y2E=",
    )
    assert described["accessConfig"] == {"authenticationMode": "API"}
    assert described["resourcesVpcConfig"]["vpcId"] == aws.vpc_id
    assert described["kubernetesNetworkConfig"]["serviceIpv4Cidr"] == "172.20.0.0/16"
    group_id = described["resourcesVpcConfig"]["clusterSecurityGroupId"]
    (group,) = aws.ec2.describe_security_groups(GroupIds=[group_id])["SecurityGroups"]
    assert {"Key": f"kubernetes.io/cluster/{cluster['name']}", "Value": "owned"} in group["Tags"]
    assert group["IpPermissions"][0]["UserIdGroupPairs"][0]["GroupId"] == group_id
    with refused("DependencyViolation", cluster["arn"]):
        aws.ec2.delete_security_group(GroupId=group_id)
    with refused("DependencyViolation", aws.subnets[0]):
        aws.ec2.delete_subnet(SubnetId=aws.subnets[0])

    aws.eks.delete_cluster(name=cluster["name"])
    assert cluster["arn"] not in aws.control_planes.aws_auth
    with refused("ResourceNotFoundException", "No cluster found", 404):
        describe(aws, cluster)
    with refused("InvalidGroup.NotFound", group_id):
        aws.ec2.describe_security_groups(GroupIds=[group_id])


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"version": "9.99"}, "unsupported"),
        ({"version": "1.33", "upgradePolicy": {"supportType": "STANDARD"}}, "EXTENDED"),
        ({"mode": "CONFIG_MAP"}, "must be true in CONFIG_MAP"),
        ({"roleArn": f"arn:aws:iam::{ACCOUNT}:role/nobody"}, "role/nobody was not found"),
        ({"vpc": {"subnetIds": ["subnet-0"]}}, "subnet-0 was not found"),
        ({"vpc": {"securityGroupIds": ["sg-0"]}}, "sg-0 was not found"),
        ({"vpc": {"securityGroupIds": ["sg-0"] * 6}}, "at most 5"),
        ({"vpc": {"endpointPublicAccess": False}}, "both be off"),
        ({"vpc": {"publicAccessCidrs": ["10.0.0.0/8"]}}, "private range"),
        ({"vpc": {"publicAccessCidrs": ["203.0.113.0/24"] * 41}}, "at most 40"),
        ({"vpc": {"publicAccessCidrs": ["office"]}}, "not a CIDR"),
        ({"kubernetesNetworkConfig": {"serviceIpv4Cidr": "10.0.0.0/20"}}, "overlaps"),
        ({"kubernetesNetworkConfig": {"serviceIpv4Cidr": "100.64.0.0/16"}}, "must be private"),
        ({"kubernetesNetworkConfig": {"serviceIpv4Cidr": "172.20.0.0/25"}}, "/12 to /24"),
        ({"encryptionConfig": encryption(f"arn:aws:kms:us-east-1:{ACCOUNT}:key/0")}, "key/0 was not found"),
        ({"encryptionConfig": [{"resources": ["pods"]}]}, "Only secrets"),
        ({"tags": {"aws:mine": "1"}}, "reserved"),
    ],
)
def test_bad_settings_are_refused(aws, settings, words):
    with invalid(words):
        aws.cluster(**settings)


def test_the_role_must_trust_eks(aws):
    with invalid("must trust eks.amazonaws.com"):
        aws.cluster(roleArn=aws.node_role)


def test_subnets_span_two_supported_zones_of_one_vpc(aws):
    with invalid("two zones"):
        aws.cluster(vpc={"subnetIds": [aws.subnets[0], aws.public_subnet]})
    with invalid("not in the cluster's VPC"):
        aws.cluster(vpc={"subnetIds": [aws.subnets[1], aws.subnet(aws.vpc(), 0)]})
    with refused("UnsupportedAvailabilityZoneException", "use1-az3"):
        aws.cluster(vpc={"subnetIds": [*aws.subnets, aws.subnet(aws.vpc_id, 13, "use1-az3")]})


def test_a_name_is_used_once(aws, cluster):
    with refused("ResourceInUseException", "already exists", 409):
        aws.cluster(name=cluster["name"])


def test_subnets_change_only_within_the_clusters_zones(aws, cluster):
    def move(subnets):
        aws.eks.update_cluster_config(name=cluster["name"], resourcesVpcConfig={"subnetIds": subnets})

    move([aws.public_subnet, aws.subnets[1]])
    with invalid("must stay in the cluster's zones"):
        move([*aws.subnets, aws.subnet(aws.vpc_id, 14, "use1-az4")])
    assert describe(aws, cluster)["resourcesVpcConfig"]["subnetIds"] == [aws.public_subnet, aws.subnets[1]]


def test_an_update_succeeds_and_keeps_what_it_does_not_mention(aws):
    cluster = aws.cluster(logging={"clusterLogging": [{"types": ["api", "audit"], "enabled": True}]})
    change = {"clusterLogging": [{"types": ["audit"], "enabled": False}]}
    update = aws.eks.update_cluster_config(name=cluster["name"], logging=change)["update"]
    polled = aws.eks.describe_update(name=cluster["name"], updateId=update["id"])["update"]
    assert (polled["status"], polled["type"]) == ("Successful", "LoggingUpdate")
    assert aws.eks.list_updates(name=cluster["name"])["updateIds"] == [update["id"]]
    assert describe(aws, cluster)["logging"]["clusterLogging"][0] == {"types": ["api"], "enabled": True}


@pytest.mark.parametrize(
    ("before", "after"),
    [("CONFIG_MAP", "API"), ("API", "API_AND_CONFIG_MAP"), ("API_AND_CONFIG_MAP", "CONFIG_MAP")],
)
def test_the_mode_neither_skips_nor_goes_back(aws, before, after):
    cluster = aws.cluster(before, creator_admin=True)
    with invalid(f"can't go from {before} to {after}"):
        aws.eks.update_cluster_config(name=cluster["name"], accessConfig={"authenticationMode": after})


def test_the_version_moves_one_step_up_or_rolls_back(aws):
    cluster = aws.cluster(version="1.34")
    for version in ("1.33", "1.34", "1.36"):
        with invalid(f"can't go from 1.34 to {version}"):
            aws.eks.update_cluster_version(name=cluster["name"], version=version)
    for version in ("1.35", "1.34"):
        aws.eks.update_cluster_version(name=cluster["name"], version=version)
        assert describe(aws, cluster)["version"] == version


def test_encryption_is_added_once(aws, cluster):
    config = encryption(aws.client("kms").create_key()["KeyMetadata"]["Arn"])
    aws.eks.associate_encryption_config(clusterName=cluster["name"], encryptionConfig=config)
    assert describe(aws, cluster)["encryptionConfig"] == config
    with invalid("already has a key"):
        aws.eks.associate_encryption_config(clusterName=cluster["name"], encryptionConfig=config)


def test_a_protected_cluster_is_not_deleted(aws, cluster):
    aws.eks.update_cluster_config(name=cluster["name"], deletionProtection=True)
    with refused("InvalidRequestException", "deletion protection"):
        aws.eks.delete_cluster(name=cluster["name"])


@pytest.mark.parametrize("compute", ["node_group", "fargate_profile"])
def test_a_cluster_with_compute_is_not_deleted(aws, cluster, compute):
    getattr(aws, compute)(cluster)
    with refused("ResourceInUseException", "still has", 409):
        aws.eks.delete_cluster(name=cluster["name"])
