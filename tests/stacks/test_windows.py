"""How the role of Windows nodes gets into the cluster."""

from tests.support.synth import reference, synth
from tests.support.terraform import evaluate_in

WINDOWS = {"os": "windows2022"}
AMI = {"ami_id": "ami-0123456789abcdef0"}


def stacks_with(groups, classes=None):
    karpenter = {"node_classes": {"default": {}, **(classes or {})}}
    return synth(reference(node_groups={"system": {}, **groups}, karpenter=karpenter))


def entry_types(stack):
    return {name: each["type"] for name, each in stack.all("aws_eks_access_entry").items()}


def test_each_role_has_a_windows_entry_unless_eks_makes_one():
    groups = {
        "eks": WINDOWS,
        "custom": WINDOWS | AMI,
        "own": WINDOWS | {"type": "self_managed"},
        "linux": AMI | {"own_role": True},
    }
    stacks = stacks_with(groups, {"iis": WINDOWS})
    assert entry_types(stacks["nodes"]) == {
        "role_managed_custom_entry": "EC2_WINDOWS",
        "role_self-managed_own_entry": "EC2_WINDOWS",
    }
    assert entry_types(stacks["node-classes"]) == {"role_karpenter_iis_entry": "EC2_WINDOWS"}


def test_a_group_that_needs_another_entry_gets_another_role():
    names = {
        stacks_with({"web": group})["nodes"].all("aws_iam_role")["role_managed_web"]["name"]
        for group in ({"own_role": True}, WINDOWS, WINDOWS | AMI)
    }
    assert len(names) == 3


def test_cluster_autoscaler_runs_on_linux_and_knows_an_empty_windows_group():
    group = WINDOWS | {"type": "self_managed", "instance_types": ["m5.xlarge", "m5.large"], "min_size": 0}
    config = reference(node_groups={"iis": group}, cluster_autoscaler=True)
    nodes = synth(config)["nodes"]
    assert '"nodeSelector":{"kubernetes.io/os":"linux"}' in "".join(
        nodes.one("helm_release")["values"][0].split()
    )
    tags = {each["key"]: each["value"] for each in nodes.all("aws_autoscaling_group")["group_iis"]["tag"]}
    template = "k8s.io/cluster-autoscaler/node-template"
    assert tags[f"{template}/label/kubernetes.io/os"] == "windows"
    # An m5.large has ten addresses on an interface, and the node keeps one.
    assert tags[f"{template}/resources/vpc.amazonaws.com/PrivateIPv4Address"] == "9"


def test_it_knows_an_empty_managed_one_too():
    groups = {"iis": WINDOWS | {"instance_types": ["m5.large"], "min_size": 0}, "linux": {"min_size": 0}}
    nodes = synth(reference(node_groups=groups, cluster_autoscaler=True))["nodes"]
    tags = nodes.all("aws_autoscaling_group_tag").values()
    assert {each["autoscaling_group_name"] for each in tags} == {
        "${aws_eks_node_group.group_iis.resources[0].autoscaling_groups[0].name}"
    }
    template = "k8s.io/cluster-autoscaler/node-template"
    assert {each["tag"]["key"]: each["tag"]["value"] for each in tags} == {
        f"{template}/label/kubernetes.io/os": "windows",
        f"{template}/resources/vpc.amazonaws.com/PrivateIPv4Address": "9",
    }


def test_windows_gets_the_shared_key_pair_only_if_it_is_rsa_and_its_own_must_be(tmp_path):
    groups = {"shared": WINDOWS, "own": WINDOWS | {"ssh": {"key_pair": "desktop"}}}
    nodes = synth(reference(node_groups=groups, access={"ssh": {"key_pair": "team"}}))["nodes"]
    name = nodes.all("aws_launch_template")["group_shared_template"]["key_name"]
    pair = "data.aws_key_pair.group_shared_key_pair"
    for kind, expected in (("rsa", "team"), ("ed25519", None)):
        known = {f"{pair}.key_type": kind, f"{pair}.key_name": "team"}
        assert evaluate_in(nodes, tmp_path, [name], known) == [expected]
    own = nodes.all("aws_key_pair", "data")["group_own_key_pair"]
    assert own["key_name"] == "desktop"
    assert [each["condition"] for each in own["lifecycle"]["postcondition"]] == [
        '${self.key_type != "ed25519"}'
    ]
