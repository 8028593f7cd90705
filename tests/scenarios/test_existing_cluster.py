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
from tests.support.sandbox import REPOSITORY, create_cluster, reference_settings, role_arn, scratch_project

pytestmark = [pytest.mark.sandbox, pytest.mark.long]

NAME = "legacy"
SETTINGS = {**reference_settings(), "name": NAME}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with scratch_project(tmp_path_factory.mktemp("existing-cluster"), SETTINGS) as project:
        project.before = prepare(project)
        project.deploy()
        yield project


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


def test_a_second_plan_is_empty(project):
    assert project.plan("additions") == {}


def test_karpenter_is_installed_and_its_nodes_could_join_and_be_reached(project):
    admin, cluster = project.kubernetes(), described_cluster(project)
    assert chart_values(admin, "karpenter")["settings"]["clusterEndpoint"] == cluster["endpoint"]
    assert pod_identities(project) == {"kube-system/karpenter": role_arn(f"{NAME}-karpenter")}
    assert names_in(admin, NODE_POOLS) == ["default"]

    spec = admin.get(f"{NODE_CLASSES}/default")["spec"]
    profile = project.aws("iam").get_instance_profile(InstanceProfileName=spec["instanceProfile"])
    [role] = profile["InstanceProfile"]["Roles"]
    entry = project.aws("eks").describe_access_entry(clusterName=NAME, principalArn=role["Arn"])
    assert entry["accessEntry"]["type"] == "EC2_LINUX"
    assert (role["RoleName"], "AmazonSSMManagedInstanceCore") in inventory(project)["attached policies"]

    eks_group, node_group = [term["id"] for term in spec["securityGroupSelectorTerms"]]
    [endpoint] = project.aws("ec2").describe_instance_connect_endpoints()["InstanceConnectEndpoints"]
    assert eks_group == cluster["resourcesVpcConfig"]["clusterSecurityGroupId"]
    assert ingress(project, node_group) == {(22, endpoint["SecurityGroupIds"][0])}


def test_destroy_leaves_the_cluster_as_it_was(project):
    project.destroy()
    assert inventory(project) == project.before
    assert installed_releases(project.kubernetes()) == set()
    assert project.aws("eks").list_addons(clusterName=NAME)["addons"] == []
