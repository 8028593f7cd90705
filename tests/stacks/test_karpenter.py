import hashlib
import json

import pytest
from ruamel.yaml import YAML

from constructs_lib import NodePoolConfig
from constructs_lib.config.requirements import requirements_of
from constructs_lib.karpenter.manifest_release import CHART
from tests.support.evaluation import manifests
from tests.support.synth import reference, reference_stacks, synth
from tests.support.terraform import evaluate_in

QUEUE = {"aws_sqs_queue.karpenter_interruptions.name": "the-queue"}
INSTANCE = "karpenter.k8s.aws/instance-"


def test_the_controller_waits_for_its_crds_and_its_credentials():
    releases = reference_stacks()["karpenter"].all("helm_release")
    crds, controller = releases["karpenter_crds"], releases["karpenter_controller_chart"]
    assert (crds["chart"], controller["chart"]) == ("karpenter-crd", "karpenter")
    assert crds["version"] == controller["version"] == "1.14.1"
    assert controller["skip_crds"] is True
    assert "repository_password" not in controller
    assert set(controller["depends_on"]) == {
        "helm_release.karpenter_crds",
        "aws_iam_role_policy.karpenter_controller_inline",
        "aws_eks_pod_identity_association.karpenter_controller_pods",
        "terraform_data.karpenter_controller_pause",
    }
    pause = reference_stacks()["karpenter"].resources["terraform_data.karpenter_controller_pause"]
    assert "karpenter_controller_pods.association_id" in pause["triggers_replace"]


def test_the_users_values_are_laid_over_ours_without_losing_the_region(tmp_path):
    own = {
        "controller": {"env": [{"name": "A", "value": "${b} {{c}} é🔑"}]},
        "settings": {"batchMaxDuration": "5s"},
    }
    stack = synth(reference(karpenter={"values": own}))["karpenter"]
    (text,) = evaluate_in(
        stack, tmp_path, stack.all("helm_release")["karpenter_controller_chart"]["values"], QUEUE
    )
    values = YAML(typ="safe").load(text)
    assert values["controller"]["env"] == [
        *own["controller"]["env"],
        {"name": "AWS_REGION", "value": "us-east-1"},
    ]
    assert values["settings"] == {
        "batchMaxDuration": "5s",
        "clusterName": "atlas-dev",
        "clusterEndpoint": "https://abcdef.gr7.us-east-1.eks.amazonaws.com",
        "interruptionQueue": "the-queue",
        "isolatedVPC": False,
    }


@pytest.mark.parametrize(
    ("image", "digest"),
    [({}, None), ({"repository": "a.example/b"}, ""), ({"tag": "1"}, ""), ({"tag": "1", "digest": "d"}, "d")],
)
def test_the_charts_digest_is_kept_for_the_charts_image_alone(image, digest, tmp_path):
    stack = synth(reference(karpenter={"values": {"controller": {"image": image}}}))["karpenter"]
    (text,) = evaluate_in(
        stack, tmp_path, stack.all("helm_release")["karpenter_controller_chart"]["values"], QUEUE
    )
    assert YAML(typ="safe").load(text)["controller"]["image"].get("digest") == digest


def test_the_crds_outlast_karpenter_only_where_auto_mode_shares_them():
    assert "values" not in reference_stacks()["karpenter"].all("helm_release")["karpenter_crds"]
    releases = synth(reference(cluster={"auto_mode": True}))["karpenter"].all("helm_release")
    assert "take_ownership" not in releases["karpenter_crds"]
    (values,) = releases["karpenter_crds"]["values"]
    assert json.loads(values) == {"additionalAnnotations": {"helm.sh/resource-policy": "keep"}}


def test_karpenter_takes_over_auto_modes_crds_only_once_that_is_off():
    assert "take_ownership" not in reference_stacks()["karpenter"].all("helm_release")["karpenter_crds"]
    releases = synth(reference(cluster={"auto_mode": False}))["karpenter"].all("helm_release")
    assert releases["karpenter_crds"]["take_ownership"] is True


def test_the_controller_may_use_what_its_values_and_a_spec_name():
    key = "arn:aws:kms:us-east-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab"
    disk = {"volumeSize": "50Gi", "encrypted": True, "kmsKeyID": key}
    spec = {
        "amiSelectorTerms": [{"ssmParameter": "/images/golden"}],
        "blockDeviceMappings": [{"deviceName": "/dev/xvda", "ebs": disk}],
    }
    karpenter = {"values": {"settings": {"enableZonalShift": True}}, "node_classes": {"own": {"spec": spec}}}
    asked, plain = (
        each["karpenter"].one("aws_iam_role_policy")["policy"]
        for each in (synth(reference(karpenter=karpenter)), reference_stacks())
    )
    for needed in ("arc-zonal-shift:GetManagedResource", ":parameter/images/golden", key):
        assert needed in asked
        assert needed not in plain


def test_the_charts_version_follows_its_template():
    digest = hashlib.sha256((CHART / "templates/manifest.yaml").read_bytes()).hexdigest()[:8]
    assert YAML(typ="safe").load(CHART / "Chart.yaml")["version"].endswith(f"-sha{digest}")


@pytest.mark.parametrize(
    ("pool", "expected"),
    [
        ({}, {"kubernetes.io/arch", f"{INSTANCE}category", f"{INSTANCE}generation"}),
        ({"instance_types": ["t4g.large"]}, {"node.kubernetes.io/instance-type"}),
        ({"requirements": [{"key": f"{INSTANCE}family", "values": ["m7g"]}]}, {f"{INSTANCE}family"}),
        (
            {"requirements": [{"key": f"{INSTANCE}gpu-count", "operator": "Gt", "values": ["0"]}]},
            {"kubernetes.io/arch", f"{INSTANCE}gpu-count"},
        ),
    ],
)
def test_a_default_requirement_never_contradicts_a_written_one(pool, expected):
    keys = {requirement.key for requirement in requirements_of(NodePoolConfig(**pool))}
    assert keys == {"karpenter.sh/capacity-type", *expected}


def test_spec_merges_mappings_replaces_lists_and_removes_with_null(tmp_path):
    text = "${a} %{b} {{ c }} é"
    node_class = {
        "tags": {"note": text},
        "metadataOptions": None,
        "subnetSelectorTerms": [{"id": "subnet-0a"}],
    }
    config = reference(karpenter={"node_classes": {"default": {"tags": {"own": "1"}, "spec": node_class}}})
    found = manifests(tmp_path, synth(config).values())
    (spec,) = (each["spec"] for each in found if each["kind"] == "EC2NodeClass")
    assert (spec["tags"]["note"], spec["tags"]["own"]) == (text, "1")
    assert spec["subnetSelectorTerms"] == [{"id": "subnet-0a"}]
    assert "metadataOptions" not in spec
