from tests.support.emulated_aws import invalid, refused


def associate(aws, cluster, role, **settings):
    return aws.eks.create_pod_identity_association(
        clusterName=cluster["name"], namespace="apps", serviceAccount="web", roleArn=role, **settings
    )["association"]


def test_a_service_account_has_one_association(aws, cluster):
    address = {"clusterName": cluster["name"]}
    address["associationId"] = associate(aws, cluster, aws.pod_role())["associationId"]
    role = aws.pod_role()
    with refused("ResourceInUseException", "apps/web", 409):
        associate(aws, cluster, role)
    aws.eks.update_pod_identity_association(**address, roleArn=role)
    assert aws.eks.describe_pod_identity_association(**address)["association"]["roleArn"] == role
    aws.eks.delete_pod_identity_association(**address)
    associate(aws, cluster, role)


def test_the_role_must_trust_pods_to_assume_it_and_tag_sessions(aws, cluster):
    with invalid("must trust pods.eks.amazonaws.com for sts:AssumeRole"):
        associate(aws, cluster, aws.node_role)
    with invalid("sts:TagSession"):
        associate(aws, cluster, aws.role("pods.eks"))
    assert associate(aws, cluster, aws.role("pods.eks"), disableSessionTags=True)["disableSessionTags"]
