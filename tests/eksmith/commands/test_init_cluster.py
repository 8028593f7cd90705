"""`init --cluster` on the emulator. tests/scenarios/existing/ covers what needs the Kubernetes API."""

import json

import pytest
from typer.testing import CliRunner

from constructs_lib import load_config
from constructs_lib.rules import check
from eksmith.cli import app
from eksmith.errors import UserError
from tests.support.emulated_aws import serve, unique


@pytest.fixture
def aws(monkeypatch, tmp_path):
    with serve() as aws:
        keys = {"AWS_ACCESS_KEY_ID": "dummy", "AWS_SECRET_ACCESS_KEY": "dummy", "AWS_ENDPOINT_URL": aws.url}
        for name, value in keys.items():
            monkeypatch.setenv(name, value)
        monkeypatch.chdir(tmp_path)
        yield aws


def init(name, *options):
    arguments = ["init", "--cluster", name, "--region", "us-east-1", *options]
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def self_managed_node(aws, cluster, *groups, more_tags=()):
    """Gives its role's name."""
    role, profile = aws.role(path="/nodes/").rpartition("/")[2], unique()
    aws.iam.create_instance_profile(InstanceProfileName=profile)
    aws.iam.add_role_to_instance_profile(InstanceProfileName=profile, RoleName=role)
    tags = [{"Key": f"kubernetes.io/cluster/{cluster['name']}", "Value": "owned"}, *more_tags]
    aws.ec2.run_instances(
        ImageId="ami-12c6146b",
        MinCount=1,
        MaxCount=1,
        SubnetId=aws.subnets[0],
        SecurityGroupIds=groups,
        IamInstanceProfile={"Name": profile},
        TagSpecifications=[{"ResourceType": "instance", "Tags": tags}],
    )
    return role


def test_the_file_has_every_kind_of_node_and_no_public_subnet(aws):
    cluster = aws.cluster(vpc={"subnetIds": [*aws.subnets, aws.public_subnet]})
    aws.node_group(cluster)
    common, rare = aws.security_group(aws.vpc_id), aws.security_group(aws.vpc_id)
    roles = [self_managed_node(aws, cluster, group) for group in (common, common, rare)]
    self_managed_node(
        aws, cluster, common, more_tags=[{"Key": "eks:kubernetes-node-pool-name", "Value": "a"}]
    )
    result = init(cluster["name"])
    config = load_config()
    assert [each for each in check(config) if each.severity == "error"] == []
    assert set(config.network.existing.private_subnets.values()) == set(aws.subnets)
    assert set(config.nodes.existing.roles) == {*roles, aws.node_role.rpartition("/")[2]}
    assert config.nodes.existing.security_group == common
    assert set(config.nodes.existing.ssh_security_groups) == {common, rare}
    assert not config.karpenter.enabled
    assert "no private subnet with a route to the internet" in result.stderr


def test_the_vpcs_endpoint_is_used_and_a_rule_that_exists_is_not_made_again(aws):
    cluster, nodes, source = aws.cluster(), aws.security_group(aws.vpc_id), aws.security_group(aws.vpc_id)
    self_managed_node(aws, cluster, nodes)
    endpoint = aws.ec2.create_instance_connect_endpoint(SubnetId=aws.subnets[0], SecurityGroupIds=[source])
    rule = {"IpProtocol": "tcp", "FromPort": 22, "ToPort": 22, "UserIdGroupPairs": [{"GroupId": source}]}
    aws.ec2.authorize_security_group_ingress(GroupId=nodes, IpPermissions=[rule])
    init(cluster["name"], "--no-karpenter")
    config = load_config()
    assert config.access.eice.existing.id == endpoint["InstanceConnectEndpoint"]["InstanceConnectEndpointId"]
    assert config.nodes.existing.ssh_security_groups == []


def test_the_role_that_read_the_cluster_is_the_one_that_deploys(aws, monkeypatch, tmp_path):
    name, role = aws.cluster()["name"], aws.role()
    admin = {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "*", "Resource": "*"}]}
    aws.iam.put_role_policy(
        RoleName=role.rpartition("/")[2], PolicyName="all", PolicyDocument=json.dumps(admin)
    )
    sign_in = {"command": "aws", "args": ["eks", "get-token", "--cluster-name", name, "--role-arn", role]}
    kubeconfig = {
        "contexts": [{"name": "old", "context": {"user": "u"}}],
        "users": [{"name": "u", "user": {"exec": sign_in}}],
    }
    (tmp_path / "kubeconfig").write_text(json.dumps(kubeconfig))
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "kubeconfig"))
    arguments = ["init", "--context", "old", "--region", "us-east-1", "--no-karpenter"]
    CliRunner().invoke(app, arguments, catch_exceptions=False)
    config = load_config()
    assert config.aws.assume_role == role
    assert [each for each in check(config) if each.severity == "error"] == []


@pytest.mark.parametrize(
    ("options", "says"),
    [([], "There is no EKS cluster absent"), (["--api-cidr", "none"], "for a new cluster")],
)
def test_a_mistake_writes_nothing(aws, tmp_path, options, says):
    with pytest.raises(UserError, match=says):
        init("absent", *options)
    assert list(tmp_path.iterdir()) == []
