"""A cluster built without eksmith, and no file. The real AWS CLI runs each fix that doctor prints."""

import json
import shlex
import subprocess
from datetime import UTC, datetime, timedelta

import pytest
from typer.testing import CliRunner

from eksmith.aws.target import Target, choose_target
from eksmith.cli import app
from eksmith.doctor.before_destroy import blockers_of
from eksmith.doctor.reader import RefusedReadError
from eksmith.doctor.run_checks import examine_target
from tests.support.canned_aws import CannedAws
from tests.support.config_files import write
from tests.support.owned_cluster import SYSTEM_APPS, rule, run_aws_commands, workload

EVERYWHERE = [{"IpProtocol": "-1", "IpRanges": [{"CidrIp": "0.0.0.0/0"}]}]
FAULTS = {}


def findings(cluster):
    results = examine_target(cluster.target, now=datetime.now(UTC) + timedelta(minutes=10))
    return [each for each in results if each.status != "ok"]


def problem(cluster, code):
    found = findings(cluster)
    assert [(each.code, each.status) for each in found] == [(code, "problem")], found
    assert "cdktf" not in found[0].fix
    return found[0]


def cure(cluster, found):
    run_aws_commands(found.fix)
    assert findings(cluster) == []


def trust(cluster, role_arn, service):
    statement = {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": service}}
    policy = json.dumps({"Version": "2012-10-17", "Statement": [statement]})
    cluster.iam.update_assume_role_policy(RoleName=role_arn.rpartition("/")[2], PolicyDocument=policy)


def fault(code, words):
    return lambda plant: FAULTS.setdefault(plant.__name__, (code, words, plant))


@fault("role-mapping", "has no access entry")
def no_access_entry(cluster):
    cluster.eks.delete_access_entry(**cluster.entry)


@fault("role-mapping", "wrong type of access entry")
def standard_access_entry(cluster):
    cluster.eks.delete_access_entry(**cluster.entry)
    cluster.eks.create_access_entry(**cluster.entry)


@fault("node-policies", "lacks AmazonEKS_CNI_Policy")
def no_cni_policy(cluster):
    cluster.detach("AmazonEKS_CNI_Policy")


@fault("ssm-policy", "lacks AmazonSSMManagedInstanceCore")
def no_way_in(cluster):
    cluster.detach("AmazonSSMManagedInstanceCore")


@fault("instance-profile", "has no role")
def empty_profile(cluster):
    cluster.iam.remove_role_from_instance_profile(InstanceProfileName=cluster.role, RoleName=cluster.role)


@fault("instance-profile", "EC2 isn't allowed to assume")
def wrong_trust(cluster):
    trust(cluster, cluster.role_arn, "lambda.amazonaws.com")


@fault("security-groups", "a security group blocks")
def closed_api(cluster):
    cluster.ec2.revoke_security_group_ingress(
        GroupId=cluster.control_group, IpPermissions=rule(443, cluster.node_group)
    )


@fault("egress", "block outbound HTTPS")
def egress_to_the_vpc_only(cluster):
    inside = [{"IpProtocol": "-1", "IpRanges": [{"CidrIp": "10.0.0.0/16"}]}]
    cluster.ec2.revoke_security_group_egress(GroupId=cluster.node_group, IpPermissions=EVERYWHERE)
    cluster.ec2.authorize_security_group_egress(GroupId=cluster.node_group, IpPermissions=inside)


@fault("routes", "no working route")
def no_route_to_nat(cluster):
    cluster.drop_route(cluster.private_table)


@fault("routes", "no working route")
def no_route_from_nat(cluster):
    cluster.drop_route(cluster.public_table)


@fault("vpc-dns", "DNS is turned off")
def no_host_names(cluster):
    cluster.ec2.modify_vpc_attribute(VpcId=cluster.vpc, EnableDnsHostnames={"Value": False})


@fault("network-acls", "blocks them")
def acl_that_denies_kubelets(cluster):
    (acl,) = cluster.ec2.describe_network_acls(Filters=[{"Name": "vpc-id", "Values": [cluster.vpc]}])[
        "NetworkAcls"
    ]
    deny = {
        "RuleNumber": 50,
        "Egress": False,
        "Protocol": "6",
        "RuleAction": "deny",
        "CidrBlock": "0.0.0.0/0",
    }
    cluster.ec2.create_network_acl_entry(
        NetworkAclId=acl["NetworkAclId"], PortRange={"From": 10250, "To": 10250}, **deny
    )


@fault("api-endpoint", "private endpoint is off")
def no_endpoint_for_nodes(cluster):
    access = {"endpointPrivateAccess": False, "publicAccessCidrs": ["203.0.113.0/24"]}
    cluster.eks.update_cluster_config(name=cluster.name, resourcesVpcConfig=access)


@fault("instance-state", "aren't running")
def stopped_instance(cluster):
    cluster.ec2.stop_instances(InstanceIds=[cluster.instance])


def fargate_role(cluster):
    arn = cluster.aws.role()
    trust(cluster, arn, "eks-fargate-pods.amazonaws.com")
    cluster.eks.create_fargate_profile(
        clusterName=cluster.name,
        fargateProfileName="jobs",
        podExecutionRoleArn=arn,
        subnets=cluster.subnets,
        selectors=[{"namespace": "jobs"}],
    )
    return arn


@fault("fargate-role", "has no access entry")
def no_fargate_entry(cluster):
    cluster.eks.delete_access_entry(clusterName=cluster.name, principalArn=fargate_role(cluster))


@fault("fargate-role", "doesn't trust Fargate")
def wrong_fargate_trust(cluster):
    trust(cluster, fargate_role(cluster), "ec2.amazonaws.com")


@pytest.mark.parametrize("name", FAULTS)
def test_it_names_the_fault_and_its_fix_cures_it(cluster, name):
    code, words, plant = FAULTS[name]
    plant(cluster)
    found = problem(cluster, code)
    assert words in found.summary
    cure(cluster, found)


def test_the_command_is_quiet_on_a_healthy_cluster_from_an_empty_folder(cluster):
    done = CliRunner().invoke(
        app, ["doctor", "--cluster", cluster.name, "--region", "us-east-1", "--format", "json"]
    )
    assert done.exit_code == 0, done.output
    statuses = {each["code"]: each["status"] for each in json.loads(done.stdout)["results"]}
    assert set(statuses.values()) == {"ok"}
    assert {"role-mapping", "routes", "bootstrap-data", "ssm-agent", "node-ready"} <= statuses.keys()


def test_private_subnets_need_endpoints_and_then_a_way_in(cluster):
    cluster.drop_route(cluster.private_table)
    group = cluster.aws.security_group(cluster.vpc)
    cluster.ec2.authorize_security_group_ingress(GroupId=group, IpPermissions=rule(443, cluster.node_group))
    for service in ("ec2", "ecr.api", "ecr.dkr"):
        cluster.ec2.create_vpc_endpoint(
            VpcId=cluster.vpc,
            VpcEndpointType="Interface",
            ServiceName=f"com.amazonaws.us-east-1.{service}",
            SubnetIds=cluster.subnets,
            SecurityGroupIds=[group],
            PrivateDnsEnabled=True,
        )
    missing = problem(cluster, "vpc-endpoints")
    assert missing.evidence == ["s3: there is no endpoint"]
    subprocess.run(shlex.split(missing.fix.split("`")[1]), check=True, capture_output=True)
    stranded = problem(cluster, "ssm-agent")
    assert "You can't open a shell on the nodes" in stranded.summary
    cure(cluster, stranded)


def test_the_cni_needs_no_node_policy_with_its_own_role_or_under_cilium(cluster):
    cluster.detach("AmazonEKS_CNI_Policy")
    account = "/api/v1/namespaces/kube-system/serviceaccounts/aws-node"
    cluster.objects[account] = {"metadata": {"annotations": {"eks.amazonaws.com/role-arn": "a role"}}}
    assert findings(cluster) == []
    del cluster.objects[account]
    cluster.objects[f"{SYSTEM_APPS}/daemonsets/aws-node"]["status"]["desiredNumberScheduled"] = 0
    assert findings(cluster) == []


def test_an_owners_own_policy_and_a_transit_gateway_are_no_faults(cluster):
    cluster.detach("AmazonEC2ContainerRegistryReadOnly")
    policy = {"Version": "2012-10-17", "Statement": {"Effect": "Allow", "Action": "ecr:*", "Resource": "*"}}
    cluster.iam.put_role_policy(RoleName=cluster.role, PolicyName="own", PolicyDocument=json.dumps(policy))
    hub = cluster.ec2.create_transit_gateway()["TransitGateway"]["TransitGatewayId"]
    cluster.drop_route(cluster.private_table)
    cluster.ec2.create_route(
        RouteTableId=cluster.private_table, DestinationCidrBlock="0.0.0.0/0", TransitGatewayId=hub
    )
    assert findings(cluster) == []


def test_a_connected_agent_needs_no_policy_as_under_default_host_management(cluster, monkeypatch):
    cluster.detach("AmazonSSMManagedInstanceCore")
    monkeypatch.setattr(
        "eksmith.doctor.ssm_agent.agent_statuses", lambda _, ids: dict.fromkeys(ids, "Online")
    )
    assert findings(cluster) == []


def test_user_data_is_blamed_only_until_a_node_joins_with_it(cluster):
    instance = cluster.launch("#!/bin/sh\n/opt/own/join\n")
    assert instance in problem(cluster, "bootstrap-data").instances
    cluster.join(instance)
    assert findings(cluster) == []


def test_a_missing_cni_is_blamed_only_when_nothing_replaces_it(cluster):
    down = {"type": "Ready", "status": "False", "message": "cni plugin not initialized"}
    cluster.objects["/api/v1/nodes"][0]["status"]["conditions"] = [down]
    cluster.objects["/apis/apps/v1/daemonsets"] = [workload("cilium")]
    problem(cluster, "node-ready")
    cluster.objects["/apis/apps/v1/daemonsets"] = [workload("kube-proxy")]
    assert problem(cluster, "addons").evidence == ["vpc-cni is not installed"]


def test_auto_mode_and_fargate_need_no_route_user_data_or_karpenter(cluster):
    cluster.ec2.terminate_instances(InstanceIds=[cluster.instance])
    assert findings(cluster) == []
    cluster.detach("AmazonSSMManagedInstanceCore")
    cluster.detach("AmazonEKSWorkerNodePolicy")
    cluster.join(cluster.launch("", {"eks:kubernetes-node-pool-name": "system"}))
    spec = {"template": {"spec": {"nodeClassRef": {"kind": "NodeClass", "name": "default"}}}}
    ready = {"conditions": [{"type": "Ready", "status": "True"}]}
    cluster.objects["/apis/karpenter.sh/v1/nodepools"] = [
        {"metadata": {"name": "system"}, "spec": spec, "status": ready}
    ]
    assert findings(cluster) == []
    cluster.objects[f"{SYSTEM_APPS}/deployments/coredns"]["status"] = {}
    problem(cluster, "cluster-dns")


def test_karpenter_is_found_in_any_namespace(cluster):
    spec = {
        "role": cluster.role,
        "subnetSelectorTerms": [{"id": cluster.subnets[0]}],
        "securityGroupSelectorTerms": [{"id": cluster.node_group}],
    }
    ready = {"conditions": [{"type": "Ready", "status": "True"}]}
    cluster.objects["/apis/karpenter.k8s.aws/v1/ec2nodeclasses"] = [
        {"metadata": {"name": "a"}, "spec": spec, "status": ready}
    ]
    cluster.objects["/apis/apps/v1/deployments"] = [
        workload("scaler", "ops", "mirror/karpenter/controller:1")
    ]
    assert "--namespace ops deployment/scaler" in problem(cluster, "karpenter-controller").fix


def test_before_a_destroy_the_owner_is_told_only_of_what_controllers_made(cluster):
    owned = [{"Key": f"kubernetes.io/cluster/{cluster.name}", "Value": "owned"}]
    cluster.ec2.create_tags(Resources=[cluster.node_group], Tags=owned)
    assert blockers_of(cluster.target) == []
    group = cluster.ec2.create_security_group(VpcId=cluster.vpc, GroupName="k8s-elb-a", Description="a")
    cluster.ec2.create_tags(Resources=[group["GroupId"]], Tags=owned)
    instance = cluster.launch("", {"karpenter.sh/nodepool": "default"})
    for name, tags in (("web", [{"Key": "kubernetes.io/service-name", "Value": "a/web"}]), ("own", [])):
        cluster.aws.client("elbv2").create_load_balancer(
            Name=name, Subnets=cluster.subnets, Scheme="internal", Tags=[*owned, *tags]
        )
    assert {each.id for each in blockers_of(cluster.target)} == {"web", instance, group["GroupId"]}


def test_before_a_destroy_a_missing_key_file_is_no_obstacle(cluster, tmp_path):
    subnets = dict(zip(("us-east-1a", "us-east-1b"), cluster.subnets, strict=True))
    network = json.dumps({"existing": {"vpc_id": cluster.vpc, "private_subnets": subnets}})
    write(tmp_path, f"network: {network}\naccess: {{ssh: {{keys: [absent.pub]}}}}")
    target = choose_target()
    assert (target.config, blockers_of(target)) == (None, [])


def test_a_denied_read_names_the_iam_permission():
    results = examine_target(Target("prod", CannedAws(get_caller_identity={})))
    assert {each.status for each in results} == {"unknown"}
    fixes = {each.code: each.fix for each in results}
    assert fixes["cluster-status"] == "Ask for the IAM permission eks:DescribeCluster."
    assert fixes["instance-state"] == "Ask for the IAM permission ec2:DescribeInstances."


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("/api/v1/events?fieldSelector=a", "get events."),
        (f"{SYSTEM_APPS}/deployments/coredns", "get deployments.apps in the namespace kube-system."),
    ],
)
def test_a_refused_read_names_the_kubernetes_resource(path, words):
    assert RefusedReadError("forbidden", "get", path).fix.endswith(words)


def test_a_file_that_only_adds_to_the_cluster_expects_nothing_else_of_it(cluster, tmp_path):
    file = tmp_path / "platform.yaml"
    file.write_text(f"name: {cluster.name}\nregion: us-east-1\ncluster: {{existing: true}}\n")
    cluster.target = choose_target(config=str(file))
    assert cluster.target.config.cluster.existing
    assert findings(cluster) == []
    cluster.eks.delete_access_entry(**cluster.entry)
    assert "aws eks create-access-entry" in problem(cluster, "role-mapping").fix
