import pytest

from eksmith.sandbox.aws import AccessPolicy, cluster_access

ADMIN = AccessPolicy("arn:aws:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy", "cluster", ())
NODES = ["system:bootstrappers", "system:nodes"]


def entry_types(cluster):
    return {entry.principal_arn: entry.type for entry in cluster_access(cluster["arn"]).entries}


def test_the_creator_is_an_administrator_only_with_the_flag(aws):
    role = aws.role(path="/team/")
    key = aws.session_key(role)
    with_flag = cluster_access(aws.cluster(creator_admin=True, access_key_id=key)["arn"])
    assert with_flag.creator_arn == role
    assert [(entry.principal_arn, entry.policies) for entry in with_flag.entries] == [(role, (ADMIN,))]
    without = cluster_access(aws.cluster(access_key_id=key)["arn"])
    assert (without.creator_arn, without.entries) == (None, ())


def test_leaving_config_map_mode_makes_entries_for_the_creator_and_nodes(aws):
    cluster = aws.cluster("CONFIG_MAP", creator_admin=True)
    aws.node_group(cluster)
    assert entry_types(cluster) == {}
    mode = {"authenticationMode": "API_AND_CONFIG_MAP"}
    aws.eks.update_cluster_config(name=cluster["name"], accessConfig=mode)
    creator = cluster_access(cluster["arn"]).creator_arn
    assert entry_types(cluster) == {creator: "STANDARD", aws.node_role: "EC2_LINUX"}


@pytest.mark.parametrize(
    ("mode", "in_aws_auth", "has_entry"),
    [("CONFIG_MAP", True, False), ("API_AND_CONFIG_MAP", True, True), ("API", False, True)],
)
def test_a_node_role_is_mapped_until_its_last_group_goes(aws, mode, in_aws_auth, has_entry):
    cluster, role = aws.cluster(mode, creator_admin=True), aws.role(path="/nodes/")
    aws_auth = aws.control_planes.aws_auth[cluster["arn"]]
    mapping = {role.replace("/nodes/", "/"): ("system:node:{{EC2PrivateDNSName}}", NODES)}
    for group in [aws.node_group(cluster, nodeRole=role) for _ in range(2)]:
        assert aws_auth == (mapping if in_aws_auth else {})
        assert (role in entry_types(cluster)) == has_entry
        aws.eks.delete_nodegroup(clusterName=cluster["name"], nodegroupName=group["nodegroupName"])
    assert aws_auth == {}
    assert role not in entry_types(cluster)


def test_a_fargate_role_is_mapped_while_its_profile_exists(aws):
    cluster = aws.cluster("API_AND_CONFIG_MAP")
    profile, aws_auth = aws.fargate_profile(cluster), aws.control_planes.aws_auth[cluster["arn"]]
    role = profile["podExecutionRoleArn"]
    assert aws_auth == {role: ("system:node:{{SessionName}}", [*NODES, "system:node-proxier"])}
    assert entry_types(cluster) == {role: "FARGATE_LINUX"}
    aws.eks.delete_fargate_profile(
        clusterName=cluster["name"], fargateProfileName=profile["fargateProfileName"]
    )
    assert aws_auth == entry_types(cluster) == {}
