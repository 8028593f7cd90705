"""What single keys and eksctl's defaults become."""

import json
import subprocess

import pytest

from constructs_lib import load_config
from eksmith.importing.essentials import Answers
from eksmith.importing.report import import_files
from tests.support.eksctl_files import ANSWERS, cluster_config, imported, written
from tests.support.rule_cases import MINIMAL
from tests.support.settings import role

ALLOW = {"Effect": "Allow", "Action": "s3:*", "Resource": "*"}
VPC = "vpc-0000000000000000a"
SUBNETS = {"us-east-1a": "subnet-0000000000000000a", "us-east-1b": "subnet-0000000000000000b"}
IN_A_VPC = {"network": {"cidr": "10.9.0.0/16", "existing": {"vpc_id": VPC, "private_subnets": SUBNETS}}}


@pytest.fixture
def convert(tmp_path):
    return lambda **keys: imported(written(tmp_path, cluster_config(**keys)))


@pytest.fixture
def group(convert):
    def one(kind="managedNodeGroups", **keys):
        settings, listed = convert(**{kind: [{"name": "a", **keys}]})
        return settings["node_groups"]["a"], [path.removeprefix(f"{kind}[0].") for path in listed]

    return one


def test_a_bare_cluster_gets_the_defaults_of_eksctl(convert):
    settings, listed = convert()
    assert listed == []
    assert settings["network"] == {
        "cidr": "192.168.0.0/16",
        "zones": ["eu-west-1a", "eu-west-1b", "eu-west-1c"],
    }
    assert (settings["cluster"]["service_cidr"], settings["cluster"]["logs"]) == ("10.100.0.0/16", [])
    assert (settings["node_groups"], settings["karpenter"]) == ({}, False)


def test_a_bare_group_gets_the_defaults_of_eksctl(group):
    expected = {"instance_types": ["m5.large"], "min_size": 2, "subnets": "public", "disk_gib": 80}
    assert group() == (expected | {"metadata": {"hop_limit": 2}}, [])
    assert group("nodeGroups", disablePodIMDS=True) == (expected | {"type": "self_managed"}, [])


def test_the_service_range_is_that_of_eks_for_the_vpc(convert):
    assert "service_cidr" not in convert(vpc={"cidr": "10.0.0.0/16"})[0]["cluster"]


def test_the_api_is_open_only_to_ranges_that_someone_wrote(tmp_path):
    def ranges(**vpc):
        return imported(written(tmp_path, cluster_config(vpc=vpc)), Answers())[0]["cluster"][
            "public_access_cidrs"
        ]

    assert ranges(clusterEndpoints={"publicAccess": True}) is None
    assert ranges(clusterEndpoints={"publicAccess": False}) == []
    assert ranges(publicAccessCIDRs=["0.0.0.0/0"]) == ["0.0.0.0/0"]


def test_the_output_says_that_the_cluster_is_new(tmp_path):
    text = import_files([written(tmp_path, cluster_config())], Answers()).yaml
    assert "describes a new cluster" in text
    assert "cluster.existing" in text


@pytest.mark.parametrize(
    ("keys", "sizes"),
    [
        ({"desiredCapacity": 0}, (0, None, None)),
        ({"maxSize": 5}, (2, None, 5)),
        ({"minSize": 1, "desiredCapacity": 3}, (1, 3, None)),
    ],
)
def test_sizes(group, keys, sizes):
    assert tuple(map(group(**keys)[0].get, ("min_size", "desired_size", "max_size"))) == sizes


def test_the_zones_hold_those_of_the_groups(convert):
    settings, _ = convert(nodeGroups=[{"name": "a", "availabilityZones": ["eu-west-1d"]}])
    assert settings["network"]["zones"] == ["eu-west-1a", "eu-west-1b", "eu-west-1d"]


def test_zones_follow_the_region_that_is_asked_for(tmp_path):
    file = written(tmp_path, cluster_config(metadata={"name": "${NAME}", "region": "${REGION}"}))
    assert imported(file, Answers(region="us-east-1"))[0]["network"]["zones"] == ["us-east-1a", "us-east-1b"]


def test_the_defaults_of_eksctl_leave_an_into_file_alone(tmp_path):
    into = tmp_path / "platform.yaml"
    into.write_text("".join(f"{key}: {value}\n" for key, value in MINIMAL.items()))
    settings, _ = imported(written(tmp_path, cluster_config(nodeGroups=[{"name": "a"}])), Answers(), into)
    assert settings["cluster"] == MINIMAL["cluster"]
    assert "network" not in settings
    assert settings["node_groups"]["a"]["disk_gib"] == 80


@pytest.fixture
def merge(tmp_path):
    """Imports into a file with these settings. Gives the report, and the file that has the result."""

    def one(settings, **keys):
        into = tmp_path / "platform.yaml"
        into.write_text("".join(f"{key}: {json.dumps(each)}\n" for key, each in (MINIMAL | settings).items()))
        report = import_files([written(tmp_path, cluster_config(**keys))], Answers(), into)
        into.write_text(report.yaml)
        return report, into

    return one


@pytest.mark.parametrize(
    "vpc",
    [
        {"id": VPC},
        {"subnets": {"private": {"us-east-1a": {"id": SUBNETS["us-east-1a"]}}}},
        {"id": VPC, "subnets": {"public": {"us-east-1a": {"id": "subnet-0000000000000000c"}}}},
    ],
)
def test_into_keeps_what_the_file_knows_of_the_same_vpc(merge, vpc):
    report, result = merge(IN_A_VPC, vpc=vpc)
    network = load_config(result).network
    assert (network.cidr, network.existing.vpc_id) == ("10.9.0.0/16", VPC)
    assert network.existing.private_subnets == SUBNETS
    assert not [line for line in report.to_do if "looks this up" in line]


def test_into_keeps_no_subnet_or_range_of_another_vpc(merge):
    subnets = {"private": {"us-east-1c": {"id": "subnet-0000000000000000c"}}}
    report, _ = merge(IN_A_VPC, vpc={"id": "vpc-0000000000000000b", "subnets": subnets})
    assert not [each for each in (*SUBNETS.values(), "10.9.0.0/16") if each in report.yaml]
    assert report.to_do[0].startswith("network.cidr: add")


@pytest.mark.parametrize("karpenter", [True, False, {"enabled": False}])
def test_into_turns_karpenter_on_and_keeps_its_replicas(merge, karpenter):
    groups = [{"name": "a", "desiredCapacity": 1}]
    _, result = merge({"karpenter": karpenter}, karpenter={"version": "1.14.1"}, managedNodeGroups=groups)
    merged = load_config(result).karpenter
    assert (merged.enabled, merged.values) == (True, {})


def test_into_names_the_defaults_that_the_import_overrides(merge):
    groups = [{"name": "system"}, {"name": "web"}]
    report, _ = merge({}, vpc={"cidr": "10.7.0.0/16"}, managedNodeGroups=groups)
    assert any(note.endswith("defaults: network.cidr, node_groups.system.") for note in report.notes)


@pytest.mark.parametrize(
    ("keys", "path"),
    [
        ({"volumeEncrypted": False}, "volumeEncrypted"),
        ({"volumeKmsKeyID": "alias/disks"}, "volumeKmsKeyID"),
        ({"volumeSize": "${SIZE}"}, "volumeSize"),
        ({"amiFamily": "Ubuntu2404"}, "amiFamily"),
        ({"efaEnabled": True}, "efaEnabled"),
        ({"launchTemplate": {"id": "lt-1"}}, "launchTemplate"),
        ({"instanceSelector": {"gpus": 1}}, "instanceSelector"),
        ({"instanceSelector": {"memory": "lots"}}, "instanceSelector"),
        ({"securityGroups": {"withShared": False}}, "securityGroups.withShared"),
        ({"iam": {"withAddonPolicies": {"newThing": True}}}, "iam.withAddonPolicies.newThing"),
        (
            {"overrideBootstrapCommand": "/etc/eks/bootstrap.sh a --use-max-pods false"},
            "overrideBootstrapCommand",
        ),
        ({"overrideBootstrapCommand": "yum update\n/etc/eks/bootstrap.sh a"}, "overrideBootstrapCommand"),
        ({"overrideBootstrapCommand": "/etc/eks/bootstrap.sh a; reboot"}, "overrideBootstrapCommand"),
        ({"overrideBootstrapCommand": "/etc/eks/bootstrap.sh a;reboot"}, "overrideBootstrapCommand"),
    ],
)
def test_a_key_whose_behaviour_would_be_lost_is_listed(group, keys, path):
    assert group(**keys)[1] == [path]


def test_a_selector_becomes_instance_types(group):
    selector = {"vCPUs": 2, "memory": "8", "cpuArchitecture": "arm64", "allow": "^m[67]g\\."}
    assert group(instanceSelector=selector)[0]["instance_types"] == ["m6g.large", "m7g.large"]


def test_a_command_that_exits_does_not_stop_the_next(group):
    script = group(preBootstrapCommands=["echo one; exit 1", "cat <<END\ntwo\nEND", "echo three"])[0][
        "user_data"
    ]
    assert subprocess.run(
        ["bash", "-c", script], capture_output=True, text=True, check=True
    ).stdout.split() == ["one", "two", "three"]


def test_a_policy_is_not_imported_without_its_deny(group):
    odd = {"NotAction": "s3:Get*", "Resource": "*"}
    settings, listed = group(iam={"attachPolicy": {"Statement": [ALLOW, odd | {"Effect": "Deny"}]}})
    assert ("statements" in settings, listed) == (False, ["iam.attachPolicy"])
    settings, listed = group(iam={"attachPolicy": {"Statement": [ALLOW, odd | {"Effect": "Allow"}]}})
    assert (len(settings["statements"]), listed) == (1, ["iam.attachPolicy.Statement[1]"])


def test_a_scope_without_namespaces_does_not_become_the_whole_cluster(convert):
    policy = {
        "policyARN": "arn:aws:eks::aws:cluster-access-policy/AmazonEKSAdminPolicy",
        "accessScope": {"type": "namespace"},
    }
    settings, listed = convert(
        accessConfig={"accessEntries": [{"principalARN": role("a"), "accessPolicies": [policy]}]}
    )
    assert settings["auth"]["roles"] == [{"arn": role("a")}]
    assert listed == ["accessConfig.accessEntries[0].accessPolicies[0]"]


def test_a_bundle_installs_its_controller_unless_the_file_has_a_role_for_it(convert):
    groups = [{"name": "a", "iam": {"withAddonPolicies": {"autoScaler": True}}}]
    assert convert(nodeGroups=groups)[0]["cluster_autoscaler"] is True
    account = {"metadata": {"name": "scaler"}, "wellKnownPolicies": {"autoScaler": True}}
    settings, _ = convert(nodeGroups=groups, iam={"serviceAccounts": [account]})
    assert "cluster_autoscaler" not in settings
    assert settings["node_groups"]["a"]["tags"]["k8s.io/cluster-autoscaler/shop"] == "owned"


def test_a_boundary_for_nodes_alone_is_not_put_on_the_control_plane(convert):
    iam = {"instanceRolePermissionsBoundary": "arn:aws:iam::123456789012:policy/nodes"}
    settings, listed = convert(nodeGroups=[{"name": "a", "iam": iam}])
    assert ("aws" in settings, listed) == (False, ["nodeGroups[0].iam.instanceRolePermissionsBoundary"])


def test_what_eksctl_looks_up_is_left_to_fill_in(tmp_path):
    subnets = {
        "private": {
            "eu-west-1a": {"id": "subnet-0000000000000000a"},
            "other": {"id": "subnet-0000000000000000b"},
        }
    }
    report = import_files([written(tmp_path, cluster_config(vpc={"subnets": subnets}))], Answers())
    assert [each.path for each in report.unsupported] == ["vpc.subnets.private.other"]
    assert {"network.cidr", "network.existing.vpc_id"} <= {line.partition(":")[0] for line in report.to_do}


def test_a_second_cluster_is_listed(tmp_path):
    other = cluster_config(metadata={"name": "other", "region": "eu-west-1"}, nodeGroups=[{"name": "a"}])
    settings, listed = imported(written(tmp_path, cluster_config(), other))
    assert (settings["node_groups"], listed) == ({}, ["ClusterConfig/other"])


def test_the_name_and_region_fill_their_variables_everywhere_but_in_scripts(tmp_path):
    document = cluster_config(
        metadata={"name": "${NAME}", "region": "$REGION", "tags": {"owner/${NAME}": "$NAME"}},
        availabilityZones=["${REGION}a", "${REGION}b"],
        nodeGroups=[{"name": "${NAME}-ng", "preBootstrapCommands": ["echo ${NAME}"]}],
    )
    settings, listed = imported(written(tmp_path, document), Answers(name="shop", region="eu-west-1"))
    assert (settings["tags"], listed) == ({"owner/shop": "shop"}, [])
    assert settings["network"]["zones"] == ["eu-west-1a", "eu-west-1b"]
    assert "echo ${NAME}" in settings["node_groups"]["shop-ng"]["user_data"]


def test_a_variable_that_check_would_accept_is_left_to_fill_in(tmp_path):
    resources = ["arn:aws:s3:::${BUCKET}/*", "arn:aws:s3:::home/${aws:username}"]
    iam = {"attachPolicy": {"Statement": [ALLOW | {"Resource": resources}]}}
    groups = [{"name": "a", "iam": iam, "preBootstrapCommands": ["echo $HOME"]}]
    report = import_files([written(tmp_path, cluster_config(nodeGroups=groups))], ANSWERS)
    assert report.to_do == ["node_groups.a.statements[0].resources[0]: replace the placeholder ${BUCKET}."]


def test_a_key_of_a_section_that_is_off_is_listed_as_idle(tmp_path):
    section = {"enabled": False, "additionalEndpointServices": ["logs"], "skipEndpointCreation": False}
    report = import_files([written(tmp_path, cluster_config(privateCluster=section))], ANSWERS)
    (left,) = report.unsupported
    assert left.path == "privateCluster.additionalEndpointServices"
    assert "no effect" in left.reason


def test_extra_cidrs_may_reach_the_private_endpoint(convert):
    settings, listed = convert(vpc={"extraCIDRs": ["10.9.0.0/16"]})
    assert (settings["cluster"]["private_access_cidrs"], listed) == (["10.9.0.0/16"], [])
    settings, listed = convert(vpc={"extraCIDRs": ["10.9.0.0/16"], "securityGroup": "sg-0123456789abcdef0"})
    assert ("private_access_cidrs" in settings["cluster"], listed) == (False, ["vpc.extraCIDRs"])


def test_fips_bottlerocket_stays_bottlerocket_and_needs_its_ami(group):
    settings, listed = group(amiFamily="BottlerocketFips")
    assert (settings["os"], listed) == ("bottlerocket", ["amiFamily"])
    assert group(amiFamily="BottlerocketFips", ami="ami-0123456789abcdef0")[1] == []
