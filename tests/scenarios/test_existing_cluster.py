"""examples/existing_cluster.py, attached to a cluster that was made through the AWS API."""

import re

import pytest

from tests.support.aws_inventory import inventory
from tests.support.cluster_facts import (
    NODE_CLASSES,
    NODE_POOLS,
    chart_values,
    described_cluster,
    ingress,
    installed_releases,
    names_in,
    pod_identities,
)
from tests.support.deploy_steps import dead_tunnel, messages
from tests.support.repository import REPOSITORY
from tests.support.sandbox import create_cluster, reference_settings, role_arn, scratch_project

pytestmark = [pytest.mark.sandbox, pytest.mark.long]

NAME = "legacy"
SETTINGS = {**reference_settings(), "name": NAME}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with scratch_project(tmp_path_factory.mktemp("existing-cluster"), SETTINGS) as project:
        project.before = prepare(project)
        yield project


@pytest.fixture(scope="module")
def deployed(project):
    project.deploy()
    return project


def prepare(project):
    """Makes the cluster, and makes the example, with that cluster's ids, the project's app."""
    create_cluster(project, NAME, "API")
    network = described_cluster(project)["resourcesVpcConfig"]
    app = (REPOSITORY / "examples" / "existing_cluster.py").read_text()
    for constant, value in {"VPC_ID": network["vpcId"], "SUBNET_IDS": network["subnetIds"]}.items():
        app = re.sub(rf"(?m)^{constant} = .*", f"{constant} = {value!r}", app)
    # The sandbox allows state in its own folder only.
    state = str(project.sandbox.folder.state / f"terraform.{NAME}-additions.tfstate")
    backend = f"from cdktf import LocalBackend\nLocalBackend(stack, path={state!r})\n"
    (project.folder / "main.py").write_text(app.replace("app.synth()", f"{backend}app.synth()"))
    return inventory(project)


def test_the_first_plan_does_not_need_the_kubernetes_api(project):
    project.synth()
    with dead_tunnel() as variables:
        log = messages(project, "additions", "plan", variables=variables)
    planned = [
        each["change"]["resource"]["resource_type"] for each in log if each["type"] == "planned_change"
    ]
    assert planned.count("helm_release") == 4


def test_a_second_plan_is_empty(deployed):
    assert deployed.plan("additions") == {}


def test_karpenter_is_installed_and_its_nodes_could_join_and_be_reached(deployed):
    admin, cluster = deployed.kubernetes(), described_cluster(deployed)
    assert chart_values(admin, "karpenter")["settings"]["clusterEndpoint"] == cluster["endpoint"]
    assert pod_identities(deployed) == {"kube-system/karpenter": role_arn(f"{NAME}-karpenter")}
    assert names_in(admin, NODE_POOLS) == ["default"]

    spec = admin.get(f"{NODE_CLASSES}/default")["spec"]
    profile = deployed.aws("iam").get_instance_profile(InstanceProfileName=spec["instanceProfile"])
    [role] = profile["InstanceProfile"]["Roles"]
    entry = deployed.aws("eks").describe_access_entry(clusterName=NAME, principalArn=role["Arn"])
    assert entry["accessEntry"]["type"] == "EC2_LINUX"
    assert (role["RoleName"], "AmazonSSMManagedInstanceCore") in inventory(deployed)["attached policies"]

    eks_group, node_group = [term["id"] for term in spec["securityGroupSelectorTerms"]]
    [endpoint] = deployed.aws("ec2").describe_instance_connect_endpoints()["InstanceConnectEndpoints"]
    assert eks_group == cluster["resourcesVpcConfig"]["clusterSecurityGroupId"]
    assert ingress(deployed, node_group) == {(22, endpoint["SecurityGroupIds"][0])}


def test_destroy_leaves_the_cluster_as_it_was(deployed):
    deployed.destroy()
    assert inventory(deployed) == deployed.before
    assert installed_releases(deployed.kubernetes()) == set()
    assert deployed.aws("eks").list_addons(clusterName=NAME)["addons"] == []
