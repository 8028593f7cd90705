import pytest

from tests.support.emulated_aws import ACCOUNT, MIME, encoded, invalid, refused

IMAGE = {"ImageId": "ami-0123456789abcdef0"}


def address(group):
    return {"clusterName": group["clusterName"], "nodegroupName": group["nodegroupName"]}


def describe(aws, group):
    return aws.eks.describe_nodegroup(**address(group))["nodegroup"]


def test_a_group_reports_what_was_asked_and_invents_nothing(aws, cluster):
    key_name = aws.ec2.create_key_pair(KeyName=cluster["name"], KeyType="ed25519")["KeyName"]
    template = aws.template(UserData=encoded(MIME), KeyName=key_name)
    created = aws.node_group(cluster, launchTemplate={"id": template}, updateConfig={"maxUnavailable": 3})
    group = describe(aws, created)
    assert not {"remoteAccess", "diskSize"} & group.keys()
    assert (group["version"], group["updateConfig"]) == (cluster["version"], {"maxUnavailable": 3})
    assert group["launchTemplate"]["version"] == "1"
    with refused("ResourceInUseException", group["nodegroupName"], 409):
        aws.node_group(cluster, nodegroupName=group["nodegroupName"])


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"nodegroupName": "n" * 64}, "must match"),
        ({"subnets": ["subnet-0"]}, "subnet-0 was not found"),
        ({"nodeRole": f"arn:aws:iam::{ACCOUNT}:role/nobody"}, "role/nobody was not found"),
        ({"launchTemplate": {"id": "lt-0"}}, "was not found"),
        ({"launchTemplate": {"id": "lt-0", "name": "n"}}, "not both"),
        ({"remoteAccess": {"ec2SshKey": "lost"}}, "lost was not found"),
        ({"scalingConfig": {"minSize": 3, "desiredSize": 2, "maxSize": 4}}, "in order"),
        ({"scalingConfig": {"minSize": 1, "desiredSize": 5, "maxSize": 4}}, "in order"),
        ({"updateConfig": {"maxUnavailable": 1, "maxUnavailablePercentage": 1}}, "not both"),
        ({"updateConfig": {"maxUnavailable": 101}}, "at most 100"),
        ({"labels": {"kubernetes.io/role": "a"}}, "reserved prefix"),
        ({"labels": {"node-role.kubernetes.io/worker": "a"}}, "reserved prefix"),
        ({"labels": {"k8s.io/a": "a"}}, "reserved prefix"),
        ({"labels": {"eks.amazonaws.com/a": "a"}}, "reserved prefix"),
        ({"taints": [{"key": f"k{n}", "effect": "NO_SCHEDULE"} for n in range(51)]}, "at most 50"),
        ({"taints": [{"key": "k"}]}, "an effect"),
        ({"instanceTypes": ["t3.medium"] * 21}, "at most 20"),
        ({"amiType": "AL2_x86_64"}, "no image for Kubernetes 1.36"),
        ({"amiType": "CUSTOM"}, "needs a launch template"),
        ({"version": "1.35"}, "the cluster's version"),
        ({"releaseVersion": "1.35.0-20260714"}, "not a release"),
        ({"amiType": "BOTTLEROCKET_x86_64", "releaseVersion": "1.64.0"}, "not a release"),
    ],
)
def test_bad_settings_are_refused(aws, cluster, settings, words):
    with invalid(words):
        aws.node_group(cluster, **settings)
    assert aws.eks.list_nodegroups(clusterName=cluster["name"])["nodegroups"] == []


@pytest.mark.parametrize(
    ("data", "settings", "words"),
    [
        ({}, {"diskSize": 50}, "diskSize"),
        ({}, {"remoteAccess": {"ec2SshKey": "k"}}, "remoteAccess"),
        ({}, {"amiType": "CUSTOM"}, "needs an image id"),
        (IMAGE, {"amiType": "AL2023_x86_64_STANDARD"}, "can't set amiType"),
        (IMAGE, {"version": "1.36"}, "can't set version"),
        (IMAGE, {"releaseVersion": "1.36.0-20260714"}, "can't set releaseVersion"),
        ({"IamInstanceProfile": {"Name": "p"}}, {}, "instance profile"),
        ({"NetworkInterfaces": [{"SubnetId": "subnet-0"}]}, {}, "a subnet"),
        ({"InstanceInitiatedShutdownBehavior": "stop"}, {}, "shutdown"),
        ({"HibernationOptions": {"Configured": True}}, {}, "hibernation"),
        ({"InstanceMarketOptions": {"MarketType": "spot"}}, {}, "spot"),
        ({"InstanceType": "t3.large"}, {"instanceTypes": ["t3.large"]}, "not both"),
        ({"SecurityGroupIds": ["sg-0"]}, {}, "sg-0 was not found"),
        ({"KeyName": "lost"}, {}, "lost was not found"),
        ({"UserData": encoded("#!/bin/sh\n")}, {}, "MIME multipart"),
        ({"UserData": encoded(MIME.replace("--b--", ""))}, {}, "MIME multipart"),
        ({"UserData": encoded(MIME)}, {"amiType": "BOTTLEROCKET_x86_64"}, "must be TOML"),
    ],
)
def test_bad_launch_templates_are_refused(aws, cluster, data, settings, words):
    with invalid(words):
        aws.node_group(cluster, launchTemplate={"id": aws.template(**data)}, **settings)


def test_empty_user_data_counts_as_none(aws, cluster):
    """The provider sends that for a template without any."""
    group = aws.node_group(cluster, launchTemplate={"id": aws.template(UserData="")})
    assert describe(aws, group)["status"] == "ACTIVE"


def test_a_custom_image_takes_any_user_data(aws, cluster):
    template = aws.template(**IMAGE, UserData=encoded("#!/bin/sh\n"))
    group = aws.node_group(cluster, launchTemplate={"id": template})
    assert (group["amiType"], group["releaseVersion"]) == ("CUSTOM", IMAGE["ImageId"])


def test_al2_ends_with_1_32(aws):
    group = aws.node_group(aws.cluster(version="1.32"), amiType="AL2_x86_64")
    aws.eks.update_cluster_version(name=group["clusterName"], version="1.33")
    with invalid("no image for Kubernetes 1.33"):
        aws.eks.update_nodegroup_version(**address(group), version="1.33")


def test_a_public_subnet_must_assign_addresses(aws, cluster):
    with invalid("must assign public addresses"):
        aws.node_group(cluster, subnets=[aws.public_subnet])


def test_labels_taints_and_sizes_change_in_place(aws, cluster):
    kept, dropped = {"key": "k", "effect": "NO_SCHEDULE"}, {"key": "k", "effect": "NO_EXECUTE"}
    group = aws.node_group(cluster, labels={"a": "1", "b": "1"}, taints=[kept, dropped])
    aws.eks.update_nodegroup_config(
        **address(group),
        labels={"addOrUpdateLabels": {"a": "2"}, "removeLabels": ["b"]},
        taints={"addOrUpdateTaints": [kept | {"value": "v"}], "removeTaints": [dropped]},
        scalingConfig={"maxSize": 9},
    )
    with invalid("in order"):
        aws.eks.update_nodegroup_config(**address(group), scalingConfig={"minSize": 3})
    group = describe(aws, group)
    assert (group["labels"], group["taints"]) == ({"a": "2"}, [kept | {"value": "v"}])
    assert group["scalingConfig"] == {"minSize": 1, "desiredSize": 2, "maxSize": 9}


def test_a_group_moves_to_a_valid_version_of_its_own_template(aws, cluster):
    template = aws.template()
    group = aws.node_group(cluster, launchTemplate={"id": template}, releaseVersion="1.36.0-20260714")
    for user_data in (MIME, "#!/bin/sh\n"):
        data = {"UserData": encoded(user_data)}
        aws.ec2.create_launch_template_version(LaunchTemplateId=template, LaunchTemplateData=data)

    def move(**specification):
        aws.eks.update_nodegroup_version(**address(group), launchTemplate=specification)

    move(id=template, version="2")
    with invalid("MIME multipart"):
        move(id=template, version="3")
    with invalid("was not found"):
        move(id=template, version="4")
    with invalid("must keep the launch template"):
        move(id=aws.template())
    group = describe(aws, group)
    assert group["launchTemplate"]["version"] == "2"
    assert group["releaseVersion"] > "1.36.0-20260714", "a request that names no release takes the newest"


def test_a_group_is_never_newer_than_its_cluster(aws):
    group = aws.node_group(aws.cluster(version="1.35"))
    with invalid("not 1.36"):
        aws.eks.update_nodegroup_version(**address(group), version="1.36")
    aws.eks.update_cluster_version(name=group["clusterName"], version="1.36")
    aws.eks.update_nodegroup_version(**address(group), version="1.36")
    assert describe(aws, group)["releaseVersion"].startswith("1.36.")
