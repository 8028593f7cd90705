"""The reference platform's whole life, through the real cdktf. The tests are its steps, in order."""

import base64
import json
import os
import time

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from ruamel.yaml import YAML

from eksmith.sandbox.kubernetes.aws_auth import AWS_AUTH_PATH
from eksmith.sandbox.kubernetes.client import KubernetesError
from tests.support.aws_inventory import inventory
from tests.support.sandbox import COMMAND_SECONDS, STACKS, role_arn, scratch_project, wait_for

pytestmark = pytest.mark.sandbox

STRANGER = role_arn("stranger")
PODS = "/api/v1/pods"
COLLECTIONS = {
    "EC2NodeClass": "/apis/karpenter.k8s.aws/v1/ec2nodeclasses",
    "NodePool": "/apis/karpenter.sh/v1/nodepools",
}
NODE_CLASS = f"{COLLECTIONS['EC2NodeClass']}/default"
CONTROLLER = "/api/v1/configmaps?labelSelector=eksmith.dev/stand-in=karpenter"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with scratch_project(tmp_path_factory.mktemp("lifecycle")) as project:
        # Acting as a role creates it, and it mustn't be taken for something that the deploy left.
        project.environment(STRANGER)
        project.before = inventory(project)
        project.deploy()
        yield project


@pytest.fixture(scope="module")
def admin(project):
    return project.kubernetes()


def node_group_user_data(project):
    """From the version of the launch template that the node group uses."""
    eks = project.aws("eks")
    [name] = eks.list_nodegroups(clusterName=project.name)["nodegroups"]
    template = eks.describe_nodegroup(clusterName=project.name, nodegroupName=name)["nodegroup"][
        "launchTemplate"
    ]
    [version] = project.aws("ec2").describe_launch_template_versions(
        LaunchTemplateId=template["id"], Versions=[template["version"]]
    )["LaunchTemplateVersions"]
    return base64.b64decode(version["LaunchTemplateData"]["UserData"]).decode()


def refusal(request):
    with pytest.raises(KubernetesError) as raised:
        request()
    return raised.value


def test_deploy_builds_all_eight_stacks(project):
    assert [stack for stack in STACKS if not project.resources(stack)] == []
    untouched = {kind for kind, found in inventory(project).items() if found == project.before[kind]}
    assert untouched <= {"peerings", "flow logs", "instances", "auto scaling groups", "grants"}


def test_terraform_validates_each_stack(project):
    results = project.each_stack(
        lambda stack: json.loads(project.terraform(stack, "validate", "-json").stdout)
    )
    assert {stack: result["diagnostics"] for stack, result in results.items()} == {s: [] for s in STACKS}


def test_a_second_plan_of_each_stack_is_empty(project):
    assert project.each_stack(project.plan) == {stack: {} for stack in STACKS}


def test_an_admin_can_list_pods_and_an_unmapped_role_cannot(project, admin):
    assert admin.get(PODS)["kind"] == "PodList"
    assert refusal(lambda: project.kubernetes(STRANGER).get(PODS)).status == 401


def test_a_mapped_role_without_permissions_is_known_but_forbidden(project):
    assert refusal(lambda: project.kubernetes(role_arn("developer")).get(PODS)).status == 403


def test_aws_auth_maps_the_node_groups_role(project, admin):
    [group] = project.resources("nodes", "aws_eks_node_group")
    mapped = YAML(typ="safe").load(admin.get(AWS_AUTH_PATH)["data"]["mapRoles"])
    assert "system:nodes" in {role["rolearn"]: role for role in mapped}[group["node_role_arn"]]["groups"]


def test_each_manifest_passes_strict_field_validation(project, admin):
    """Helm lets the API server drop a misspelt field in silence. Only the real CRDs know the fields."""
    releases = project.resources("node-classes", "helm_release")
    manifests = [YAML(typ="safe").load(release["values"][0])["manifest"] for release in releases]
    assert sorted(manifest["kind"] for manifest in manifests) == sorted(COLLECTIONS)

    def submit(manifest):
        renamed = {**manifest, "metadata": {**manifest["metadata"], "name": "strictly-checked"}}
        return admin.request(
            "POST", f"{COLLECTIONS[manifest['kind']]}?dryRun=All&fieldValidation=Strict", renamed
        )

    for manifest in manifests:
        assert submit(manifest)["kind"] == manifest["kind"]
        if os.environ.get("EKSMITH_SANDBOX_CRDS"):
            with pytest.raises(KubernetesError, match=r"unknown field.*misspelt"):
                submit({**manifest, "spec": {**manifest["spec"], "misspelt": True}})


def test_a_changed_ssh_key_reaches_the_launch_template_and_the_node_class(project, admin):
    def user_data():
        return [node_group_user_data(project), admin.get(NODE_CLASS)["spec"]["userData"]]

    old = project.settings["access"]["ssh"]["keys"][0].split()[1]
    key = (
        Ed25519PrivateKey.generate()
        .public_key()
        .public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH)
        .decode()
    )
    assert [old in text for text in user_data()] == [True, True]

    with project.editing() as settings:
        settings["access"]["ssh"]["keys"] = [f"{key} rotated"]
    project.deploy("nodes", "node-classes")

    assert [(key in text, old in text) for text in user_data()] == [(True, False), (True, False)]


def test_destroy_waits_for_the_node_class_finalizer_then_leaves_nothing(project, admin):
    def hold(finalizers):
        admin.request("PATCH", NODE_CLASS, {"metadata": {"finalizers": finalizers}})

    hold(["karpenter.k8s.aws/termination"])
    with project.started(*project.cdktf_command("destroy")) as (destroy, log):

        def deletion_has_begun():
            assert destroy.poll() is None, log.read_text()
            return "deletionTimestamp" in admin.get(NODE_CLASS)["metadata"]

        wait_for(deletion_has_begun, "the node class's deletion", COMMAND_SECONDS)
        assert admin.get(COLLECTIONS["NodePool"])["items"] == []

        # Long enough for a release that did not wait to have left the state.
        time.sleep(8)
        assert destroy.poll() is None, log.read_text()
        assert len(project.resources("node-classes", "helm_release")) == 1
        assert len(admin.get(CONTROLLER)["items"]) == 1

        hold(None)
        assert destroy.wait(COMMAND_SECONDS) == 0, log.read_text()

    assert {stack: project.resources(stack) for stack in STACKS} == {stack: [] for stack in STACKS}
    assert inventory(project) == project.before
    assert project.sandbox.status().clusters == {}


def test_nothing_asked_for_a_host_beyond_loopback(project):
    refused = project.sandbox.folder.logs / "refused.log"
    assert not refused.exists(), refused.read_text()
