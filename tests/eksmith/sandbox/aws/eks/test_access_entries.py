import pytest

from eksmith.sandbox.aws import AccessEntry, AccessPolicy, cluster_access
from tests.support.emulated_aws import ACCOUNT, invalid, refused

POLICIES = "arn:aws:eks::aws:cluster-access-policy"
VIEW = f"{POLICIES}/AmazonEKSViewPolicy"


@pytest.fixture
def entry(aws, cluster):
    return {"clusterName": cluster["name"], "principalArn": aws.role(path="/team/")}


def test_an_entry_and_its_policies_reach_the_api_servers_view(aws, cluster, entry):
    aws.eks.create_access_entry(**entry, kubernetesGroups=["old"])
    aws.eks.update_access_entry(**entry, kubernetesGroups=["new"])
    scope = {"type": "namespace", "namespaces": ["apps"]}
    aws.eks.associate_access_policy(**entry, policyArn=VIEW, accessScope=scope)
    role = entry["principalArn"]
    username = f"arn:aws:sts::{ACCOUNT}:assumed-role/{role.rpartition('/')[2]}/{{{{SessionName}}}}"
    assert cluster_access(cluster["arn"]).entries == (
        AccessEntry(role, "STANDARD", username, ("new",), (AccessPolicy(VIEW, "namespace", ("apps",)),)),
    )
    aws.eks.disassociate_access_policy(**entry, policyArn=VIEW)
    assert aws.eks.list_associated_access_policies(**entry)["associatedAccessPolicies"] == []
    aws.eks.delete_access_entry(**entry)
    with refused("ResourceNotFoundException", role, 404):
        aws.eks.describe_access_entry(**entry)


def test_a_principal_has_one_entry(aws, entry):
    aws.eks.create_access_entry(**entry)
    with refused("ResourceInUseException", entry["principalArn"], 409):
        aws.eks.create_access_entry(**entry)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"kubernetesGroups": ["system:masters"]}, "system:masters"),
        *(({"username": f"{prefix}:me"}, "reserved") for prefix in ("system", "eks", "aws", "amazon", "iam")),
        ({"username": "dev-{{SessionName}}"}, "needs a colon"),
        ({"principalArn": f"arn:aws:sts::{ACCOUNT}:assumed-role/dev/me"}, "Sessions can't"),
        ({"principalArn": f"arn:aws:iam::{ACCOUNT}:role/aws-service-role/x/y"}, "service-linked"),
        ({"principalArn": f"arn:aws:iam::{ACCOUNT}:user/nobody"}, "not found in IAM"),
        ({"type": "LINUX"}, "type must be one of"),
        ({"type": "EC2_LINUX", "kubernetesGroups": ["a"]}, "can't have kubernetesGroups"),
        ({"type": "FARGATE_LINUX", "username": "a"}, "can't have username"),
        ({"type": "EC2_LINUX", "principalArn": "arn:aws:iam::111111111111:role/a"}, "cluster's account"),
    ],
)
def test_bad_entries_are_refused(aws, cluster, entry, settings, words):
    with invalid(words):
        aws.eks.create_access_entry(**entry | settings)
    assert cluster_access(cluster["arn"]).entries == ()


def test_a_node_entry_keeps_the_identity_that_eks_gives_it(aws, entry):
    created = aws.eks.create_access_entry(**entry, type="EC2_LINUX")["accessEntry"]
    assert created["username"] == "system:node:{{EC2PrivateDNSName}}"
    with invalid("can't have kubernetesGroups"):
        aws.eks.update_access_entry(**entry, kubernetesGroups=["a"])
    with invalid("can't have access policies"):
        aws.eks.associate_access_policy(**entry, policyArn=VIEW, accessScope={"type": "cluster"})


@pytest.mark.parametrize(
    ("policy", "scope", "code", "words"),
    [
        ("arn:aws:iam::aws:policy/ReadOnlyAccess", {"type": "cluster"}, "InvalidParameter", "not the ARN"),
        (f"{POLICIES}/Invented", {"type": "cluster"}, "ResourceNotFound", "Invented"),
        (VIEW, {"type": "namespace"}, "InvalidParameter", "scope"),
        (VIEW, {"type": "cluster", "namespaces": ["a"]}, "InvalidParameter", "scope"),
    ],
)
def test_bad_policy_associations_are_refused(aws, entry, policy, scope, code, words):
    aws.eks.create_access_entry(**entry)
    with refused(f"{code}Exception", words):
        aws.eks.associate_access_policy(**entry, policyArn=policy, accessScope=scope)


def test_config_map_mode_has_no_entries(aws):
    name = aws.cluster("CONFIG_MAP", creator_admin=True)["name"]
    with refused("InvalidRequestException", "authentication mode"):
        aws.eks.create_access_entry(clusterName=name, principalArn=aws.node_role)
    with refused("InvalidRequestException", "authentication mode"):
        aws.eks.list_access_entries(clusterName=name)
