import pytest

from tests.support.node_settings import node_class
from tests.support.rule_cases import Case, findings_of

KEY = "arn:aws:kms:{}:123456789012:key/1111"
ROCKET = {"os": "bottlerocket"}


def group(**settings):
    return {"node_groups": {"a": settings}}


def volume(device="/dev/xvdf", **settings):
    return {"volumes": {device: settings}}


def extra(**fields):
    return {"kubelet": {"extra_config": fields}}


def of_group(code, failing, passing, at, says=""):
    return Case(code, group(**failing), group(**passing), at=f"node_groups.a.{at}" if at else None, says=says)


def pool(instance_type):
    classes = node_class(instance_store="raid0")["karpenter"]
    return {"karpenter": classes | {"node_pools": {"p": {"instance_types": [instance_type]}}}}


def max_pods(number):
    return f"apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {{kubelet: {{config: {{maxPods: {number}}}}}}}"


RAID = {"instance_store": "raid0"}
SNAPSHOT = {"disk_snapshot_id": "snap-12345678"}
WINDOWS = {"os": "windows2022", "kubelet": {"max_pods": 5}}
PARAMETER = "arn:aws:ssm:{}:123456789012:parameter/ami"
CASES = [
    of_group("disk-limits", {"disk_iops": 25001}, {"disk_iops": 25000}, "disk_iops", "51 GiB"),
    of_group("disk-limits", {"disk_iops": 2999}, {"disk_iops": 3000}, "disk_iops"),
    of_group(
        "disk-limits",
        {"disk_throughput_mibps": 751},
        {"disk_throughput_mibps": 750},
        "disk_throughput_mibps",
        "3004",
    ),
    of_group("disk-limits", {"disk_type": "io2"}, {"disk_type": "io2", "disk_iops": 100}, "disk_type"),
    of_group("disk-limits", {"disk_type": "gp2", "disk_iops": 3000}, {"disk_type": "gp2"}, "disk_iops"),
    of_group("disk-limits", volume(size_gib=1, iops=3001), volume(size_gib=1, iops=3000), None),
    of_group("disk-limits", volume(size_gib=124, type="st1"), volume(size_gib=125, type="st1"), None),
    of_group("disk-limits", volume(type="gp2"), volume(snapshot_id="snap-12345678"), None, "no size"),
    Case("disk-limits", node_class(**volume(size_gib=60000)), group(**volume(size_gib=60000))),
    of_group(
        "volume-device",
        ROCKET | volume("/dev/sdb", size_gib=9),
        ROCKET | volume("/dev/xvda", size_gib=9),
        None,
    ),
    of_group("volume-device", volume("/dev/xvda", size_gib=9), volume("/dev/xvdb", size_gib=9), None),
    of_group("volume-kept", volume(size_gib=9, delete_on_termination=False), volume(size_gib=9), None),
    of_group("instance-store-absent", RAID, RAID | {"instance_types": ["g5.xlarge"]}, None, "t3.medium"),
    Case("instance-store-absent", pool("m5.large"), pool("m5d.large")),
    Case("machine-setting-unsupported", node_class(os="windows2022", **RAID), node_class(**RAID)),
    of_group(
        "machine-setting-unsupported",
        ROCKET | RAID | {"ami_version": "1.21.0"},
        ROCKET | RAID,
        "instance_store",
    ),
    of_group("machine-setting-unsupported", SNAPSHOT, ROCKET | SNAPSHOT, "disk_snapshot_id"),
    of_group(
        "machine-setting-unsupported",
        {"admin_container": True},
        ROCKET | {"admin_container": True},
        "admin_container",
    ),
    of_group(
        "metadata-weakened",
        {"metadata": {"hop_limit": 2}},
        {"metadata": {"hop_limit": 1}},
        "metadata.hop_limit",
    ),
    Case("metadata-weakened", node_class(metadata={"tokens": "optional"}), node_class()),
    of_group("ami-search-invalid", {"ami": {"owners": "self"}}, {"ami": {"tags": {"a": "*"}}}, "ami"),
    of_group(
        "ami-search-invalid", {"ami": {"name": "a", "ssm_parameter": "/a"}}, {"ami": {"name": "a"}}, "ami"
    ),
    of_group("ami-search-invalid", {"ami": {"name": "a"}, "ami_id": "ami-12345678"}, {}, "ami"),
    Case("ami-search-invalid", group(ami={"ids": "ami-12345678"}), node_class(ami={"ids": "ami-12345678"})),
    of_group(
        "ami-id-conflict",
        {"ami": {"name": "a"}, "ami_version": "v20260714"},
        {"ami": {"name": "a"}},
        "ami_version",
    ),
    of_group(
        "ami-owner-missing",
        {"ami": {"name": "a"}},
        {"ami": {"name": "a", "owners": 123456789012}},
        "ami.name",
    ),
    Case("ami-moves", node_class(ami={"name": "a-*"}), node_class(ami={"name": "a-1"})),
    of_group(
        "ami-parameter-region",
        {"ami": {"ssm_parameter": PARAMETER.format("eu-west-1")}},
        {"ami": {"ssm_parameter": PARAMETER.format("us-east-1")}},
        "ami.ssm_parameter",
    ),
    of_group(
        "kubelet-invalid",
        extra(podPidsLimit="many"),
        extra(podPidsLimit=99),
        "kubelet.extra_config.podPidsLimit",
    ),
    of_group("kubelet-invalid", extra(cpuManagerPolicy="Static"), extra(cpuManagerPolicy="static"), None),
    of_group("kubelet-invalid", extra(**{"max-pods": 5}), extra(maxPods=5), None, "not the flag's name"),
    of_group("kubelet-invalid", extra(evictionSoft={"memory.available": "1Gi"}), {}, None, "grace period"),
    of_group(
        "kubelet-invalid",
        {"kubelet": {"image_gc_high_threshold_percent": 70}},
        {
            "kubelet": {
                "image_gc_high_threshold_percent": 70,
                "extra_config": {"imageGCLowThresholdPercent": 60},
            }
        },
        "kubelet.image_gc_high_threshold_percent",
    ),
    of_group(
        "kubelet-field-unknown",
        extra(registryPullQps=5),
        extra(tlsMinVersion="VersionTLS13"),
        None,
        "registryPullQPS",
    ),
    of_group(
        "kubelet-ignored",
        ROCKET | {"kubelet": {"pods_per_core": 2}},
        ROCKET | extra(kubeAPIQPS=9),
        "kubelet.pods_per_core",
    ),
    of_group("kubelet-ignored", WINDOWS, WINDOWS | {"type": "self_managed"}, "kubelet.max_pods"),
    Case("kubelet-ignored", node_class(**extra(podPidsLimit=99)), group(**extra(podPidsLimit=99))),
    of_group(
        "user-data-overruled",
        {"kubelet": {"max_pods": 9}, "user_data": max_pods(8)},
        {"kubelet": {"max_pods": 9}, "user_data": max_pods(9)},
        "kubelet.max_pods",
    ),
    Case(
        "arn-region", group(disk_kms_key=KEY.format("eu-west-1")), group(disk_kms_key=KEY.format("us-east-1"))
    ),
]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_rule(case, tmp_path):
    case.run(tmp_path)


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"ami": "ami-12345678"}, "ssm_parameter"),
        ({"metadata": {"instance_tags": True}}, "kubernetes.io/cluster"),
    ],
)
def test_another_tools_spelling_gets_advice(settings, advice, tmp_path):
    assert any(advice in str(each) for each in findings_of(group(**settings), tmp_path))
