"""Who gets in, judged by a real API server, with tokens from the real AWS CLI."""

import json

import pytest
from ruamel.yaml import YAML

from constructs_lib import load_config
from eksmith.sandbox.kubernetes.aws_auth import AWS_AUTH_PATH, AwsAuth
from tests.support.cluster_facts import status_of
from tests.support.sandbox import create_cluster, role_arn, scratch_project

pytestmark = pytest.mark.sandbox

CLUSTER = "mixed"
MAPPED_ROLES = [
    {"rolearn": role_arn("listed"), "username": "{{AccountID}}:{{SessionName}}", "groups": ["listed"]},
    {"rolearn": role_arn("teams/with-path"), "username": "with-path", "groups": ["system:masters"]},
    {"rolearn": role_arn("both"), "username": "from-aws-auth", "groups": ["system:masters"]},
]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with scratch_project(tmp_path_factory.mktemp("access")) as project:
        create_cluster(project, CLUSTER, "API_AND_CONFIG_MAP")
        config_map = {"metadata": {"name": "aws-auth"}, "data": {"mapRoles": json.dumps(MAPPED_ROLES)}}
        project.kubernetes(cluster=CLUSTER).request("POST", AWS_AUTH_PATH.rpartition("/")[0], config_map)
        yield project


def who(client):
    return client.request("POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", {})["status"][
        "userInfo"
    ]


def with_entry(project, name, **entry):
    client = project.kubernetes(role_arn(name), CLUSTER)
    project.aws("eks").create_access_entry(clusterName=CLUSTER, principalArn=role_arn(name), **entry)
    return client


def test_aws_auth_names_a_role_by_its_template_and_knows_it_without_its_path(project):
    user = who(project.kubernetes(role_arn("teams/listed"), CLUSTER))
    assert (user["username"], user["groups"]) == ("123456789012:sandbox", ["listed", "system:authenticated"])


def test_a_role_listed_with_its_path_is_not_admitted(project):
    assert status_of(project.kubernetes(role_arn("teams/with-path"), CLUSTER)) == 401


def test_an_entry_takes_precedence_over_aws_auth(project):
    client = with_entry(project, "both", username="entry:{{SessionName}}")
    assert (who(client)["username"], status_of(client)) == ("entry:sandbox", 403)


def test_a_token_for_another_cluster_or_a_forged_one_is_refused(project):
    for token in (project.token(cluster="another"), "k8s-aws-v1.bm9uc2Vuc2U"):
        assert status_of(project.kubernetes(cluster=CLUSTER, token=token)) == 401


def test_a_policy_holds_within_its_scope_and_only_while_associated(project):
    client, eks = with_entry(project, "teams/viewer"), project.aws("eks")
    policy = {
        "clusterName": CLUSTER,
        "principalArn": role_arn("teams/viewer"),
        "policyArn": "arn:aws:eks::aws:cluster-access-policy/AmazonEKSViewPolicy",
    }
    paths = ["namespaces/team-a/pods", "namespaces/team-a/secrets", "namespaces/default/pods", "pods"]

    def statuses():
        return [status_of(client, f"/api/v1/{path}") for path in paths]

    eks.associate_access_policy(**policy, accessScope={"type": "namespace", "namespaces": ["team-*"]})
    assert statuses() == [200, 403, 403, 403]
    eks.associate_access_policy(**policy, accessScope={"type": "cluster"})
    assert statuses() == [200, 403, 200, 200]
    eks.disassociate_access_policy(**policy)
    assert statuses() == [403, 403, 403, 403]


def test_mapping_a_role_keeps_the_others_and_leaves_a_mapped_one_untouched(project):
    admin = project.kubernetes(cluster=CLUSTER)
    aws_auth, before = AwsAuth(admin), admin.get(AWS_AUTH_PATH)
    aws_auth.map_role(role_arn("teams/listed"), "other", [])
    assert admin.get(AWS_AUTH_PATH) == before

    aws_auth.map_role(role_arn("teams/node"), "system:node:{{EC2PrivateDNSName}}", ["system:nodes"])
    roles = YAML(typ="safe").load(aws_auth.read()["mapRoles"])
    assert (roles[:-1], roles[-1]["rolearn"]) == (MAPPED_ROLES, role_arn("node"))
    aws_auth.unmap_role(role_arn("teams/node"))
    assert YAML(typ="safe").load(aws_auth.read()["mapRoles"]) == MAPPED_ROLES


def test_the_stand_in_charts_install_at_the_configured_version_and_record_their_values(project):
    with project.editing() as settings:
        settings["karpenter"]["version"] = "1.14.0"
    autoscaler = load_config(project.config).cluster_autoscaler.version
    versions = {"karpenter-crd": "1.14.0", "karpenter": "1.14.0", "cluster-autoscaler": autoscaler}
    project.run("aws", "eks", "update-kubeconfig", "--name", CLUSTER)
    environment, folder = project.environment(), project.sandbox.folder.live / "releases"
    releases = {
        name: {
            "name": name,
            "chart": f"{environment['EKSMITH_CHART_REPOSITORY']}/{name}",
            "version": version,
            "values": ['{"replicas": 3}'],
            "wait": True,
        }
        for name, version in versions.items()
    }
    folder.mkdir()
    provider = {"helm": {"kubernetes": {"config_path": environment["KUBECONFIG"]}}}
    (folder / "main.tf.json").write_text(
        json.dumps({"provider": provider, "resource": {"helm_release": releases}})
    )
    project.run("terraform", f"-chdir={folder}", "init")
    project.run("terraform", f"-chdir={folder}", "apply", "-auto-approve")

    admin = project.kubernetes(cluster=CLUSTER)
    for name, version in versions.items():
        recorded = admin.get(f"/api/v1/namespaces/default/configmaps/{name}-stand-in")["data"]
        assert recorded == {"version": version, "values.json": '{"replicas":3}'}
    assert admin.get("/apis/karpenter.sh/v1/nodepools")["kind"] == "NodePoolList"
