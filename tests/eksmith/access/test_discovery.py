"""A cluster that eksmith didn't build, and for which there is no file."""

import json
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from constructs_lib.node_os import Login, render_user_data
from eksmith.access.listing import as_json, survey
from eksmith.access.selection import Selection, select_nodes
from eksmith.access.session import suits_session
from eksmith.aws import ClusterApi
from eksmith.aws import target as target_module
from eksmith.aws.target import Target
from eksmith.cli import app
from eksmith.errors import UserError
from tests.support.canned_instances import CannedInstances, instance

AMI, TERRAFORM_GROUP = "ami-0aaaaaaaa", "web-2026010112000012340000001a"
UBUNTU = "ubuntu-eks/k8s_1.33/images/hvm-ssd-gp3/ubuntu-noble-24.04-amd64-server-20260101"
BOTTLEROCKET = "bottlerocket-aws-k8s-1.33-x86_64-v1.64.0-0a1b2c3d"
SSM_POLICY = "arn:aws:iam::aws:policy/AmazonSSMManagedInstanceCore"


def foreign(number, **tags):
    made = instance(number, **{"kubernetes.io/cluster/atlas": "owned"}, **tags)
    profile = {"Arn": "arn:aws:iam::123456789012:instance-profile/nodes"}
    return made | {"Tags": made["Tags"][1:], "ImageId": AMI, "IamInstanceProfile": profile}


def listed(account, report=print):
    return [as_json(entry) for entry in survey(Target("atlas", account.aws), report)]


def joins(monkeypatch, *instances, **info):
    """Returns the paths that are asked for."""
    nodes = [
        {
            "metadata": {"name": "n"},
            "spec": {"providerID": f"aws:///a/{each['InstanceId']}"},
            "status": {"nodeInfo": info},
        }
        for each in instances
    ]
    paths = []
    api = SimpleNamespace(items=lambda path: paths.append(path) or nodes)
    monkeypatch.setattr(ClusterApi, "connect", lambda *_: api)
    return paths


@pytest.mark.parametrize(
    ("image", "reported", "expected"),
    [
        ("amazon-eks-node-al2023-x86_64-standard-1.33-v20260714", "", ("al2023", "ec2-user")),
        ("amazon-eks-node-1.29-v20250101", "", ("al2", "ec2-user")),
        (UBUNTU, "", ("ubuntu", "ubuntu")),
        (BOTTLEROCKET, "", ("bottlerocket", "ec2-user")),
        ("golden-2026", "Ubuntu 24.04.1 LTS", ("ubuntu", "ubuntu")),
        (None, "Amazon Linux 2023.6.20260101", ("al2023", "ec2-user")),
        (None, "", (None, "ec2-user")),
    ],
)
def test_the_system_and_its_user_come_from_the_ami_or_the_kubelet(monkeypatch, image, reported, expected):
    account = CannedInstances([foreign(0)])
    account.images = {AMI: image} if image else {}
    joins(monkeypatch, *account.instances, osImage=reported)
    (node,) = listed(account)
    assert (node["os"], node["login_user"]) == expected


def test_bottlerocket_gets_a_session_unless_its_admin_container_takes_keys():
    account = CannedInstances([foreign(0)])
    account.images, target = {AMI: BOTTLEROCKET}, Target("atlas", account.aws)

    def seen(user_data):
        account.user_data = user_data
        (entry,) = survey(target, print)
        return entry.routes["eice"].state, suits_session(target, entry.node), entry.machine.login_user

    assert seen('[settings.kubernetes]\ncluster-name = "atlas"') == ("closed", True, "ec2-user")
    assert seen("[settings.host-containers.admin]\nenabled = true") == ("open", True, "ec2-user")
    ours = render_user_data("bottlerocket", login=Login(user="core", keys=[], instance_connect=True))
    assert seen(ours) == ("open", False, "core")


def test_five_hundred_nodes_take_no_call_a_node(monkeypatch):
    def calls(count):
        account = CannedInstances([foreign(n, **{"eks:nodegroup-name": f"g{n % 5}"}) for n in range(count)])
        account.images, account.user_data = {AMI: BOTTLEROCKET}, "[settings]"
        account.offline = {each["InstanceId"] for each in account.instances}
        paths = joins(monkeypatch, *account.instances)
        assert (len(listed(account)), len(paths)) == (count, 1)
        return account.calls

    few, many = calls(50), calls(500)
    assert many - few == {"DescribeInstanceInformation": 9}
    assert many.total() < 25


def test_nodes_are_chosen_by_the_names_that_their_makers_give(monkeypatch):
    asg = "aws:autoscaling:groupName"
    account = CannedInstances(
        [
            foreign(0, **{"eks:nodegroup-name": TERRAFORM_GROUP, asg: "eks-web-1"}),
            foreign(1, **{"alpha.eksctl.io/nodegroup-name": "ng-1", asg: "eksctl-atlas-nodegroup-ng-1-X"}),
            foreign(2, **{"karpenter.sh/nodepool": "web"}),
        ]
    )

    def chosen(**selection):
        nodes = select_nodes(Target("atlas", account.aws), Selection(**selection))
        return sorted(int(node.instance_id[2:], 16) for node in nodes)

    assert chosen(groups=["web"]) == chosen(groups=[TERRAFORM_GROUP]) == [0]
    assert chosen(groups=["ng-1"], pools=["web"]) == [1, 2]
    assert chosen(everything=True) == [0, 1, 2]
    for wrong, says in [
        ({"groups": ["ng"]}, "These node groups have nodes: ng-1, web-"),
        ({"labels": ["a=b"]}, "Can't choose nodes by label"),
        ({"labels": [""]}, "--label is empty"),
        ({}, "Choose the nodes"),
    ]:
        with pytest.raises(UserError, match=says):
            chosen(**wrong)
    paths = joins(monkeypatch, *account.instances[1:])
    assert chosen(groups=["web", "ng-1"], labels=["a=b", "!c"]) == [1]
    assert paths == ["/api/v1/nodes?labelSelector=a%3Db%2C%21c"]


@pytest.mark.parametrize(
    ("changes", "says"),
    [
        ({}, "ingress --group-id sg-0aaaaaaaa --protocol tcp --port 22 --source-group sg-0eeeeeeee"),
        ({"endpoint_state": "delete-complete"}, f"--role-name nodes-role --policy-arn {SSM_POLICY}"),
        (
            {"endpoint_state": "delete-complete", "role_policies": [SSM_POLICY]},
            "create-instance-connect-endpoint",
        ),
        (
            {"endpoint_state": "delete-complete", "role_policies": [SSM_POLICY]},
            "--port 22 --source-group sg-0aaaaaaaa",
        ),
        (
            {"endpoint_state": "delete-complete", "refusals": {"GetInstanceProfile": "AccessDenied"}},
            "the instance profile nodes lacks",
        ),
    ],
)
def test_with_no_route_open_the_smallest_change_is_named(changes, says):
    account, notes = CannedInstances([foreign(0)]), []
    vars(account).update(offline={account.instances[0]["InstanceId"]}, node_rules=[], **changes)
    listed(account, notes.append)
    assert says in notes[-1]


@pytest.fixture
def command(monkeypatch, tmp_path):
    account = CannedInstances([foreign(0) | {"InstanceLifecycle": "spot"}])
    account.images = {AMI: UBUNTU}
    joins(monkeypatch, *account.instances, kubeletVersion="v1.33.1-eks-1a2b3c")
    monkeypatch.setattr(target_module, "Aws", lambda *_: account.aws)
    monkeypatch.chdir(tmp_path)

    def run(name, *arguments):
        line = [name, "--cluster", "atlas", "--region", "us-east-1", *arguments]
        result = CliRunner().invoke(app, line, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        assert result.stderr.startswith("Using the cluster atlas in us-east-1 (from --cluster")
        return result.stdout

    run.account = account
    return run


def test_the_commands_work_from_an_empty_folder(command):
    (node,) = json.loads(command("nodes", "--format", "json"))["nodes"]
    assert (node["ami"], node["kubelet_version"], node["capacity_type"]) == (
        AMI,
        "v1.33.1-eks-1a2b3c",
        "spot",
    )
    assert command("nodes").split()[-4:] == ["spot", "v1.33.1-eks-1a2b3c", "ubuntu", AMI]
    assert {"-n", "User=ubuntu"} <= set(command("ssh", "-n", "--dry-run", node["name"], "--", "id").split())
    assert "User=ubuntu" in command("cp", "--dry-run", f"{node['name']}:/etc/os-release", ".")
    assert "--cluster atlas --region us-east-1 --profile prod" in command("ssh-config", "--profile", "prod")


def test_a_cluster_that_is_not_there_is_not_taken_for_one_without_nodes(command):
    command.account.refusals = {"DescribeCluster": "AccessDeniedException"}
    assert "ip-10-0-0-1" in command("nodes")
    command.account.refusals = {"DescribeCluster": "ResourceNotFoundException"}
    with pytest.raises(UserError, match="There is no EKS cluster atlas in us-east-1"):
        command("nodes")


@pytest.mark.parametrize(
    ("words", "warns"),
    [
        (["tail", "-n", "5", "file"], True),
        (["--", "tail", "-n", "5", "file"], False),
        (["-n", "tail", "file"], False),
    ],
)
def test_an_option_that_a_command_may_have_lost_gets_a_warning(command, words, warns):
    line = ["ssh", "--cluster", "atlas", "--region", "us-east-1", "--dry-run", "ip-10-0-0-1", *words]
    result = CliRunner().invoke(app, line, catch_exceptions=False)
    assert (result.exit_code, "read -n as its own option" in result.stderr) == (0, warns)
