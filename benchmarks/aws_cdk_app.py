"""The peer: a VPC, a cluster, a node group and a chart in AWS CDK. It runs in an environment of its own."""

import os

from aws_cdk import App, Stack, aws_ec2, aws_eks_v2
from aws_cdk.lambda_layer_kubectl_v35 import KubectlV35Layer

app = App(outdir=os.environ["CDKTF_OUTDIR"])
stack = Stack(app, "peer")
cluster = aws_eks_v2.Cluster(
    stack,
    "cluster",
    vpc=aws_ec2.Vpc(stack, "vpc", max_azs=2, nat_gateways=1),
    version=aws_eks_v2.KubernetesVersion.V1_35,
    default_capacity_type=aws_eks_v2.DefaultCapacityType.NODEGROUP,
    default_capacity=0,
    kubectl_provider_options=aws_eks_v2.KubectlProviderOptions(
        kubectl_layer=KubectlV35Layer(stack, "kubectl")
    ),
)
cluster.add_nodegroup_capacity("system", instance_types=[aws_ec2.InstanceType("t3.medium")], min_size=2)
cluster.add_helm_chart("karpenter", chart="karpenter", repository="oci://public.ecr.aws/karpenter/karpenter")
app.synth()
