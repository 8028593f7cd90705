"""What add-ons get without being asked."""

import pytest
from cdktf import App, TerraformStack
from cdktf_cdktf_provider_aws.eks_addon import EksAddonPodIdentityAssociation
from cdktf_cdktf_provider_aws.eks_pod_identity_association import EksPodIdentityAssociation
from cdktf_cdktf_provider_aws.provider import AwsProvider

from constructs_lib import WorkloadRole, WorkloadRoleConfig
from constructs_lib.catalog.roles import with_default_role
from stacks import Platform
from tests.support.synth import reference, stacks_in, synth

EBS, CLOUDWATCH = "aws-ebs-csi-driver", "amazon-cloudwatch-observability"
POLICY = "service-role/AmazonEBSCSIDriverPolicy"
OWN = {"namespace": "kube-system", "service_account": "ebs-csi-controller-sa", "policies": [POLICY]}
ANNOTATED = {"controller": {"serviceAccount": {"annotations": {"eks.amazonaws.com/role-arn": "arn:a"}}}}


def test_roles_policies_and_order_follow_from_the_addons():
    cni = {"values": {"env": {"ENABLE_POD_ENI": "true"}}}
    stacks = synth(reference(addons={EBS: True, "adot": True, "cert-manager": True, "vpc-cni": cni}))
    addons = stacks["nodes"].all("aws_eks_addon")
    assert addons[f"addon_{EBS}"]["pod_identity_association"] == [
        {"role_arn": f"${{aws_iam_role.addon_{EBS}_role.arn}}", "service_account": "ebs-csi-controller-sa"}
    ]
    assert (
        stacks["nodes"].one("aws_iam_role_policy_attachment")["policy_arn"]
        == f"arn:aws:iam::aws:policy/{POLICY}"
    )
    assert "aws_eks_addon.addon_cert-manager" in addons["addon_adot"]["depends_on"]

    attachments = stacks["cluster"].all("aws_iam_role_policy_attachment")
    [id] = [
        id
        for id, each in attachments.items()
        if each["policy_arn"].endswith("/AmazonEKSVPCResourceController")
    ]
    assert attachments[id]["role"] == "${aws_iam_role.cluster_role.name}"
    assert (
        f"aws_iam_role_policy_attachment.{id}"
        in stacks["cluster"].all("aws_eks_addon")["addon_vpc-cni"]["depends_on"]
    )


@pytest.mark.parametrize(
    ("name", "addon", "settings", "gets_one"),
    [
        (EBS, True, {"workload_roles": {"ebs": OWN}}, False),
        (EBS, True, {"workload_roles": {"ebs": OWN | {"via": "irsa"}}}, False),
        (EBS, True, {"workload_roles": {"ebs": OWN | {"namespace": "other"}}}, True),
        (EBS, {"default_role": False}, {}, False),
        (EBS, {"values": ANNOTATED}, {}, False),
        (EBS, True, {"fargate_profiles": {"all": {"selectors": [{"namespace": "kube-*"}]}}}, False),
        (
            EBS,
            True,
            {"nodes": {"policies": [POLICY]}},
            True,
        ),  # Hop limit 1 keeps its pods from the node's role.
        (CLOUDWATCH, True, {"nodes": {"policies": ["CloudWatchAgentServerPolicy"]}}, False),
        (CLOUDWATCH, True, {}, True),
        ("external-dns", True, {}, False),
    ],
)
def test_a_default_role_yields_to_any_other(name, addon, settings, gets_one):
    assert bool(with_default_role(reference(addons={name: addon}, **settings), name).role) == gets_one


def test_a_role_added_from_code_takes_the_default_ones_place(tmp_path):
    app = App(outdir=str(tmp_path))
    Platform(app, reference(addons={EBS: True})).add_workload_role("ebs", WorkloadRoleConfig(**OWN))
    app.synth()
    config = reference(addons={EBS: True}, workload_roles={"ebs": OWN})
    assert stacks_in(app.outdir, config.name)["nodes"].json == synth(config)["nodes"].json


def test_a_role_that_a_program_gives_without_the_platform_knowing_is_kept(tmp_path):
    efs, fsx, arn = "aws-efs-csi-driver", "aws-fsx-csi-driver", "arn:aws:iam::123456789012:role/own"
    config = reference(addons=dict.fromkeys([EBS, efs, fsx, CLOUDWATCH], True))
    app = App(outdir=str(tmp_path))
    platform = Platform(app, config)
    nodes, cluster = platform.nodes, platform.cluster
    WorkloadRole(cluster, "own", cluster=cluster.cluster.ref, name="own", config=WorkloadRoleConfig(**OWN))
    nodes.addons[efs].addon.service_account_role_arn = arn
    nodes.addons[efs].addon.depends_on = [*nodes.addons[efs].addon.depends_on, "aws_eks_addon.addon_coredns"]
    nodes.addons[fsx].addon.add_override("service_account_role_arn", arn)
    elsewhere = TerraformStack(app, "elsewhere")
    AwsProvider(elsewhere, "aws")
    EksPodIdentityAssociation(
        elsewhere,
        "agent",
        cluster_name="another",
        namespace="amazon-cloudwatch",
        service_account="cloudwatch-agent",
        role_arn=arn,
    )
    app.synth()

    stack = stacks_in(app.outdir, config.name)["nodes"]
    addons = stack.all("aws_eks_addon")
    assert [id for id, each in addons.items() if "pod_identity_association" in each] == [
        f"addon_{CLOUDWATCH}"
    ]
    assert list(stack.all("aws_iam_role")) == [f"addon_{CLOUDWATCH}_role"]
    assert addons[f"addon_{efs}"]["depends_on"] == [
        *addons[f"addon_{fsx}"]["depends_on"],
        "aws_eks_addon.addon_coredns",
    ]


def test_so_are_the_associations_that_a_program_puts_on_the_add_on(tmp_path):
    efs, arn = "aws-efs-csi-driver", "arn:aws:iam::123456789012:role/own"
    accounts = {EBS: ["ebs-csi-controller-sa"], efs: ["efs-csi-controller-sa", "efs-csi-node-sa"]}
    config, app = reference(addons=dict.fromkeys(accounts, True)), App(outdir=str(tmp_path))
    platform = Platform(app, config)
    for name, own in accounts.items():
        platform.addons[name].addon.put_pod_identity_association(
            [EksAddonPodIdentityAssociation(role_arn=arn, service_account=each) for each in own]
        )
    app.synth()

    stack = stacks_in(app.outdir, config.name)["nodes"]
    for name, own in accounts.items():
        assert stack.all("aws_eks_addon")[f"addon_{name}"].get("pod_identity_association") == [
            {"role_arn": arn, "service_account": each} for each in own
        ]
    assert stack.all("aws_iam_role") == {}
