"""Facts about a scratch project's cluster, read back from AWS and the API server."""

import base64
import json

from ruamel.yaml import YAML

from eksmith.sandbox.kubernetes.aws_auth import AWS_AUTH_PATH
from eksmith.sandbox.kubernetes.client import KubernetesError

SYSTEM = "/api/v1/namespaces/kube-system"
NODE_CLASSES = "/apis/karpenter.k8s.aws/v1/ec2nodeclasses"
NODE_POOLS = "/apis/karpenter.sh/v1/nodepools"


def described_cluster(project):
    return project.aws("eks").describe_cluster(name=project.name)["cluster"]


def managed_groups(project):
    """By their names in the configuration."""
    eks = project.aws("eks")
    return {
        name.rpartition("-")[0]: eks.describe_nodegroup(clusterName=project.name, nodegroupName=name)[
            "nodegroup"
        ]
        for name in eks.list_nodegroups(clusterName=project.name)["nodegroups"]
    }


def template_data(project, template_id, version):
    """With its user data decoded."""
    [found] = project.aws("ec2").describe_launch_template_versions(
        LaunchTemplateId=template_id, Versions=[version]
    )["LaunchTemplateVersions"]
    data = found["LaunchTemplateData"]
    return {**data, "UserData": base64.b64decode(data["UserData"]).decode()}


def ingress(project, group_id):
    """Each rule's first port, and the range or group that it admits."""
    [group] = project.aws("ec2").describe_security_groups(GroupIds=[group_id])["SecurityGroups"]
    return {
        (rule.get("FromPort"), source.get("CidrIp") or source["GroupId"])
        for rule in group["IpPermissions"]
        for source in [*rule["IpRanges"], *rule["UserIdGroupPairs"]]
    }


def pod_identities(project):
    """The role of each service account, as namespace/name."""
    eks = project.aws("eks")
    listed = eks.list_pod_identity_associations(clusterName=project.name)["associations"]
    return {
        f"{each['namespace']}/{each['serviceAccount']}": eks.describe_pod_identity_association(
            clusterName=project.name, associationId=each["associationId"]
        )["association"]["roleArn"]
        for each in listed
    }


def mapped_roles(client):
    mappings = YAML(typ="safe").load(client.get(AWS_AUTH_PATH)["data"]["mapRoles"])
    return {mapping["rolearn"]: mapping for mapping in mappings}


def names_in(client, collection):
    return sorted(item["metadata"]["name"] for item in client.get(collection)["items"])


def installed_releases(client):
    secrets = client.get(f"{SYSTEM}/secrets?labelSelector=owner=helm")["items"]
    return {secret["metadata"]["labels"]["name"] for secret in secrets}


def chart_values(client, release):
    return json.loads(client.get(f"{SYSTEM}/configmaps/{release}-stand-in")["data"]["values.json"])


def status_of(client, path="/api/v1/pods"):
    try:
        client.get(path)
    except KubernetesError as error:
        return error.status
    return 200
