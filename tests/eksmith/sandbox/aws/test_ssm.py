import pytest

from tests.support.emulated_aws import refused

EKS = "/aws/service/eks/optimized-ami"
AL2023 = f"{EKS}/1.36/amazon-linux-2023/x86_64/standard"
AL2023_PIN = f"{AL2023}/amazon-eks-node-al2023-x86_64-standard-1.36-v"
BOTTLEROCKET = "/aws/service/bottlerocket/aws-k8s-1.36"


def read(aws, name):
    return aws.client("ssm").get_parameter(Name=name)["Parameter"]["Value"]


@pytest.mark.parametrize(
    ("folder", "architecture"),
    [
        (f"{AL2023}/recommended", "x86_64"),
        (f"{AL2023_PIN}20260714", "x86_64"),
        (f"{AL2023_PIN}20260801", "x86_64"),
        (f"{EKS}/1.33/amazon-linux-2023/arm64/nvidia/recommended", "arm64"),
        (f"{EKS}/1.32/amazon-linux-2/amazon-eks-node-1.32-v20251126", "x86_64"),
        (f"{EKS}/1.32/amazon-linux-2-arm64/recommended", "arm64"),
        (f"{BOTTLEROCKET}/arm64/1.64.0", "arm64"),
        (f"{BOTTLEROCKET}-nvidia/x86_64/latest", "x86_64"),
    ],
)
def test_an_image_parameter_names_an_image_that_exists(aws, folder, architecture):
    (image,) = aws.ec2.describe_images(ImageIds=[read(aws, f"{folder}/image_id")])["Images"]
    assert (image["Architecture"], image["RootDeviceName"]) == (architecture, "/dev/xvda")


@pytest.mark.parametrize(
    "folder",
    [
        f"{AL2023_PIN}20261399",
        f"{AL2023_PIN}20990101",
        f"{AL2023}/amazon-eks-node-al2023-arm64-standard-1.36-v20260714",
        f"{EKS}/1.33/amazon-linux-2/recommended",
        f"{EKS}/9.99/amazon-linux-2023/x86_64/standard/recommended",
        f"{BOTTLEROCKET}/x86_64/v1.64.0",
    ],
)
def test_a_release_that_cannot_exist_is_not_found(aws, folder):
    with refused("ParameterNotFound", folder):
        read(aws, f"{folder}/image_id")


@pytest.mark.parametrize(
    ("ami_type", "parameter"),
    [
        ("AL2023_x86_64_STANDARD", f"{AL2023_PIN}20260714/release_version"),
        ("BOTTLEROCKET_ARM_64", f"{BOTTLEROCKET}/arm64/1.64.0/image_version"),
    ],
)
def test_a_node_group_accepts_a_published_release(aws, cluster, ami_type, parameter):
    release = read(aws, parameter)
    assert aws.node_group(cluster, amiType=ami_type, releaseVersion=release)["releaseVersion"] == release


def test_image_parameters_can_be_read_by_path(aws):
    found = aws.client("ssm").get_parameters_by_path(Path=f"{BOTTLEROCKET}/x86_64/1.65.0")["Parameters"]
    assert sorted(parameter["Name"].rpartition("/")[2] for parameter in found) == [
        "image_id",
        "image_version",
    ]
