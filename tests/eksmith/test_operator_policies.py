"""Commands, run in the emulator as a role that has only one operator policy."""

import json
from datetime import UTC, datetime

import pytest
from typer.testing import CliRunner

from constructs_lib.names import CLUSTER_TAG, node_role_name
from constructs_lib.policies.cluster_instances import ClusterInstances
from constructs_lib.policies.cni import ipv6_cni_statements
from constructs_lib.policies.document import document, trust_ec2
from constructs_lib.policies.operator import session_manager_statements
from eksmith.access.inventory import Node
from eksmith.aws import ClusterApi
from eksmith.aws.target import choose_target
from eksmith.cli import app
from eksmith.doctor.checks import node_policies
from eksmith.doctor.facts import Facts
from eksmith.doctor.run_checks import run_checks
from eksmith.on_call.node_logs import console_output
from tests.support.config_files import ADMIN, write
from tests.support.emulated_aws import ACCOUNT, refused
from tests.support.owned_cluster import POLICIES, Objects


@pytest.fixture
def become_operator(aws, monkeypatch, tmp_path):
    def become(cluster, auto_mode=False):
        name, role = cluster["name"], aws.role()
        instances = ClusterInstances(
            partition="aws",
            region="us-east-1",
            account_id=ACCOUNT,
            cluster_name=name,
            tags={CLUSTER_TAG: name},
            auto_mode=auto_mode,
        )
        policy = document(session_manager_statements(instances, push_keys_for=()))
        aws.iam.put_role_policy(
            RoleName=role.rpartition("/")[2], PolicyName="operator", PolicyDocument=policy
        )
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", aws.session_key(role))
        monkeypatch.setattr(ClusterApi, "connect", lambda *_: Objects())
        start = f"name: {name}\nregion: us-east-1\nauth: {{admins: [{ADMIN}]}}\n"
        settings = f'cluster: {{version: "{cluster["version"]}", public_access_cidrs: [44.1.2.0/24]}}'
        write(tmp_path, f"{settings}\nkarpenter: false", start=start)

    return become


def test_doctor_reads_the_node_role_of_an_ipv6_cluster(aws, become_operator):
    cluster = aws.cluster(kubernetesNetworkConfig={"ipFamily": "ipv6"})
    role = node_role_name(cluster["name"], "managed")
    made = aws.iam.create_role(RoleName=role, AssumeRolePolicyDocument=document([trust_ec2("aws")]))
    for policy in set(POLICIES) - {"AmazonEKS_CNI_Policy"}:
        aws.iam.attach_role_policy(RoleName=role, PolicyArn=f"arn:aws:iam::aws:policy/{policy}")
    aws.node_group(cluster, nodeRole=made["Role"]["Arn"])
    aws.eks.create_addon(clusterName=cluster["name"], addonName="vpc-cni")
    become_operator(cluster)

    def statuses():
        results = run_checks(Facts(choose_target(), None, datetime.now(UTC)), node_policies.CHECKS)
        return [each.status for each in results if each.code == "node-policies"]

    assert statuses() == ["problem"]
    aws.iam.put_role_policy(
        RoleName=role, PolicyName="cni", PolicyDocument=document(ipv6_cni_statements("aws"))
    )
    assert statuses() == ["ok"]


def test_the_console_of_an_auto_mode_node_is_readable_in_its_own_cluster_only(aws, become_operator):
    def node_of(name):
        tags = [{"ResourceType": "instance", "Tags": [{"Key": "eks:eks-cluster-name", "Value": name}]}]
        launched = aws.ec2.run_instances(
            ImageId="ami-12c6146b", MinCount=1, MaxCount=1, SubnetId=aws.subnets[0], TagSpecifications=tags
        )
        return Node.of(launched["Instances"][0])

    cluster = aws.cluster()
    own, other = node_of(cluster["name"]), node_of("other")
    become_operator(cluster, auto_mode=True)
    operator = choose_target().aws
    console_output(operator, own)
    with refused("UnauthorizedOperation", "ec2:GetConsoleOutput"):
        console_output(operator, other)


def test_upgrade_and_outdated_are_denied_nothing(aws, become_operator):
    cluster = aws.cluster(version="1.35")
    aws.node_group(cluster, nodegroupName="system-1")
    aws.eks.create_addon(clusterName=cluster["name"], addonName="coredns", addonVersion="v1.11.1-eksbuild.4")
    become_operator(cluster)
    upgrade, outdated = (
        json.loads(CliRunner().invoke(app, [*command, "--format", "json"], catch_exceptions=False).stdout)
        for command in (["upgrade", "1.36"], ["outdated"])
    )
    assert (upgrade["verdict"], {each["status"] for each in upgrade["results"]}) == ("ready", {"ok"})
    rows = outdated["platforms"][0]["components"]
    assert [row["key"] for row in rows if row["live"] is None or row["source"] != "aws"] == []
