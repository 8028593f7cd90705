import pytest

from tests.support.node_settings import AMI, group, kubernetes, node_class, pool
from tests.support.rule_cases import Case

OLD = kubernetes("1.32")


def al2_pool(name):
    return {"karpenter": node_class(os="al2")["karpenter"] | pool(instance_types=[name])["karpenter"]} | OLD


def rocket(version):
    return group(os="bottlerocket", ami_version=version)


CASES = [
    Case("os-al2-retired", group(os="al2") | OLD, OLD),
    Case("ami-unavailable", node_class(os="al2") | kubernetes("1.33"), node_class(os="al2") | OLD),
    Case("ami-unavailable", group(os="al2"), group(os="al2", version="1.32") | kubernetes("1.33")),
    Case(
        "ami-unavailable",
        group(os="al2", instance_types=["g5g.xlarge"]) | OLD,
        group(instance_types=["g5g.xlarge"]),
    ),
    Case("ami-unavailable", al2_pool("g5g.xlarge"), al2_pool("g5.xlarge")),
    Case(
        "ami-unavailable",
        group(instance_types=["m7g.large"], accelerator="neuron"),
        group(instance_types=["inf2.xlarge"]),
    ),
    Case("ami-unavailable", rocket("1.60.0"), rocket("v1.61.0")),
    Case("ami-unavailable", rocket("v1.38.0") | kubernetes("1.34"), rocket("v1.38.0") | OLD),
    Case(
        "ami-unavailable",
        kubernetes("1.37"),
        node_class(ami_version="v20261201") | kubernetes("1.37"),
        says="the default",
    ),
    Case("ami-unavailable", kubernetes("1.29"), kubernetes("1.30")),
    Case("ami-version-form", rocket("v20260714"), rocket("1.64.0")),
    Case("ami-version-form", node_class(ami_version="v1.64.0"), node_class(ami_version="latest")),
    Case(
        "ami-version-latest",
        node_class(ami_version="latest"),
        node_class(os="al2", ami_version="latest") | OLD,
    ),
    Case("ami-id-conflict", node_class(ami_id=AMI, ami_version="v20260714"), node_class(ami_id=AMI)),
    Case("ami-id-conflict", group(ami_id=AMI, version="1.36"), group(ami_id=AMI)),
    Case("disk-device", group(root_device="/dev/sda1"), group(root_device="/dev/sda1", ami_id=AMI)),
    Case(
        "disk-device",
        group(os="bottlerocket", ami_id=AMI, root_device="/dev/xvdb"),
        group(root_device="/dev/xvda"),
    ),
    Case(
        "disk-root-volume",
        node_class(ami_id=AMI, root_device="/dev/sda1"),
        node_class(ami_id=AMI, root_device="/dev/sda1", mark_root_volume=True),
    ),
    Case(
        "disk-root-volume",
        node_class(os="custom", ami_id=AMI, volumes={"/dev/xvdf": {"size_gib": 500}}),
        node_class(os="custom", ami_id=AMI),
        says="/dev/xvdf",
    ),
    Case("disk-size", group(disk_gib=19), group(disk_gib=8, ami_id=AMI)),
    Case("disk-size", group(disk_gib=18), group(disk_gib=18, os="bottlerocket")),
    Case("disk-size", node_class(disk_gib=59001), node_class(disk_gib=59000)),
]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case, tmp_path):
    case.run(tmp_path)
