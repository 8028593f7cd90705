from tests.support.emulated_aws import invalid, refused

OIDC = {"identityProviderConfigName": "sso", "issuerUrl": "https://sso.example", "clientId": "eks"}


def associate(aws, cluster, **settings):
    aws.eks.associate_identity_provider_config(clusterName=cluster["name"], oidc=OIDC | settings)


def test_a_cluster_takes_one_provider(aws, cluster):
    address = {"clusterName": cluster["name"], "identityProviderConfig": {"type": "oidc", "name": "sso"}}
    associate(aws, cluster)
    described = aws.eks.describe_identity_provider_config(**address)["identityProviderConfig"]["oidc"]
    assert OIDC.items() <= described.items()
    with refused("ResourceLimitExceededException", "one OIDC"):
        associate(aws, cluster, identityProviderConfigName="other")
    aws.eks.disassociate_identity_provider_config(**address)
    associate(aws, cluster, identityProviderConfigName="other")


def test_bad_providers_are_refused(aws, cluster):
    with invalid("https://"):
        associate(aws, cluster, issuerUrl="http://sso.example")
    with invalid("groupsPrefix"):
        associate(aws, cluster, groupsPrefix="system:")
