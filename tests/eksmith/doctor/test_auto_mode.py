"""Auto Mode and deletion protection, on a cluster built without eksmith."""

import json
import re
import shlex

from eksmith.doctor.before_destroy import blockers_of
from eksmith.doctor.run_checks import examine, examine_target
from tests.support.config_files import platform


def on_auto_mode(cluster):
    results = examine_target(cluster.target)
    return {each.code: each for each in results if each.code.startswith("auto-mode-")}


def values_in(fix, option):
    commands = map(shlex.split, re.findall("`(aws .*?)`", fix))
    return [words[words.index(option) + 1] for words in commands]


def test_what_the_clusters_role_lacks_is_missed_until_the_fixes_are_made(cluster):
    assert on_auto_mode(cluster) == {}

    def trust_eks(*actions):
        statement = {"Effect": "Allow", "Principal": {"Service": "eks.amazonaws.com"}, "Action": actions}
        document = json.dumps({"Version": "2012-10-17", "Statement": [statement]})
        iam.update_assume_role_policy(RoleName=role, PolicyDocument=document)

    on, iam, role = {"enabled": True}, cluster.iam, cluster.described["roleArn"].rpartition("/")[2]
    trust_eks("sts:AssumeRole", "sts:TagSession")
    cluster.eks.update_cluster_config(
        name=cluster.name,
        computeConfig=on,
        storageConfig={"blockStorage": on},
        kubernetesNetworkConfig={"elasticLoadBalancing": on},
    )
    trust_eks("sts:AssumeRole")
    found = on_auto_mode(cluster)
    assert [each.status for each in found.values()] == ["problem"] * 2

    own = {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "ec2:*", "Resource": "*"}]}
    iam.put_role_policy(RoleName=role, PolicyName="own", PolicyDocument=json.dumps(own))
    assert on_auto_mode(cluster)["auto-mode-policies"].status == "unknown"

    [document] = values_in(found["auto-mode-trust"].fix, "--policy-document")
    iam.update_assume_role_policy(RoleName=role, PolicyDocument=document)
    for arn in values_in(found["auto-mode-policies"].fix, "--policy-arn"):
        iam.attach_role_policy(RoleName=role, PolicyArn=arn)
    assert [each.status for each in on_auto_mode(cluster).values()] == ["ok"] * 2


def test_deletion_protection_blocks_a_destroy_and_auto_modes_load_balancer_does_not(cluster):
    tags = {"eks:eks-cluster-name": cluster.name, f"kubernetes.io/cluster/{cluster.name}": "owned"}
    tags["kubernetes.io/service-name"] = "shop/web"
    cluster.aws.client("elbv2").create_load_balancer(
        Name="web",
        Subnets=cluster.subnets,
        Scheme="internal",
        Tags=[{"Key": key, "Value": value} for key, value in tags.items()],
    )
    for is_protected, expected in ((True, [cluster.name]), (False, [])):
        cluster.eks.update_cluster_config(name=cluster.name, deletionProtection=is_protected)
        assert [each.id for each in blockers_of(cluster.target)] == expected


def test_only_the_other_nodes_of_a_platform_need_the_ssm_agents_policy(cluster):
    def status():
        results = examine(cluster.target.aws, platform(name=cluster.name))
        return [each.status for each in results if each.code == "ssm-policy"]

    cluster.detach("AmazonSSMManagedInstanceCore")
    assert "problem" in status()
    pool = {"Key": "eks:kubernetes-node-pool-name", "Value": "system"}
    cluster.ec2.create_tags(Resources=[cluster.instance], Tags=[pool])
    assert "problem" not in status()
