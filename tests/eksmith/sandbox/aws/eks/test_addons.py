import pytest

from tests.support.emulated_aws import invalid, refused


@pytest.fixture
def addon(cluster):
    return {"clusterName": cluster["name"], "addonName": "vpc-cni"}


def test_an_addon_starts_at_its_default_version_and_is_updated(aws, addon):
    (listed,) = aws.eks.describe_addon_versions(addonName="vpc-cni", kubernetesVersion="1.36")["addons"]
    by_default = {
        v["compatibilities"][0]["defaultVersion"]: v["addonVersion"] for v in listed["addonVersions"]
    }
    assert aws.eks.create_addon(**addon)["addon"]["addonVersion"] == by_default[True]
    with refused("ResourceInUseException", "vpc-cni", 409):
        aws.eks.create_addon(**addon)
    changes = {"addonVersion": by_default[False], "configurationValues": '{"env": {}}'}
    aws.eks.update_addon(**addon, **changes)
    assert changes.items() <= aws.eks.describe_addon(**addon)["addon"].items()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"addonName": "vpc-cnl"}, "unknown"),
        ({"addonVersion": "latest"}, "not an add-on version"),
        ({"configurationValues": "{"}, "JSON or YAML"),
        ({"serviceAccountRoleArn": "nobody"}, "nobody was not found"),
    ],
)
def test_bad_addons_are_refused(aws, addon, settings, words):
    with invalid(words):
        aws.eks.create_addon(**addon | settings)


def test_an_addon_owns_its_pod_identity_associations(aws, cluster, addon):
    def associations():
        return aws.eks.list_pod_identity_associations(clusterName=cluster["name"])["associations"]

    wanted = [{"serviceAccount": "aws-node", "roleArn": aws.pod_role()}]
    arn = aws.eks.create_addon(**addon, podIdentityAssociations=wanted)["addon"]["addonArn"]
    aws.eks.update_addon(**addon, podIdentityAssociations=wanted)
    (owned,) = associations()
    assert (owned["ownerArn"], owned["namespace"]) == (arn, "kube-system")
    with refused("InvalidRequestException", "through its add-on"):
        aws.eks.delete_pod_identity_association(
            clusterName=cluster["name"], associationId=owned["associationId"]
        )
    aws.eks.delete_addon(**addon)
    assert associations() == []
