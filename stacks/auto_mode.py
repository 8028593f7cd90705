"""What the cluster stack refuses when Auto Mode is turned on or off on a live cluster."""

from collections.abc import Iterable

from cdktf import TerraformStack

from constructs_lib.catalog import vpc_cni
from constructs_lib.config import PlatformConfig
from constructs_lib.names import AUTO_MODE_MARK, CLUSTER_TAG
from constructs_lib.terraform.conditions import data_source, must_hold
from constructs_lib.terraform.text import term


def guard_auto_mode(
    stack: TerraformStack, config: PlatformConfig, *, cluster_exists: str, subnet_ids: Iterable[str]
) -> None:
    """For a file that writes `cluster.auto_mode`. `cluster_exists` is an expression."""
    # Without the key, the provider would leave Auto Mode on while Terraform deleted its roles. Such a
    # configuration lacks this provider, and Terraform plans nothing for a state that needs it.
    stack.add_override("provider.terraform", [{"alias": AUTO_MODE_MARK}])
    if not (auto_mode := config.cluster.auto_mode) or not auto_mode.enabled:
        return
    stack.add_override(
        f"resource.terraform_data.{AUTO_MODE_MARK}", {"provider": f"terraform.{AUTO_MODE_MARK}"}
    )
    if auto_mode.node_pools:
        _require_subnets_first(stack, config.name, cluster_exists, subnet_ids)
    if config.has_only_auto_mode_nodes and vpc_cni.ENTRY.name not in config.addons:
        _require_no_other_nodes(stack, config.name)


def _require_subnets_first(stack: TerraformStack, name: str, exists: str, subnet_ids: Iterable[str]) -> None:
    """The built-in pools keep the cluster's subnets of when they were turned on. The provider changes subnets later."""
    has_pools = "try(length(self.compute_config[0].node_pools), 0) > 0"
    others = f"setsubtract(self.vpc_config[0].subnet_ids, [{', '.join(map(term, subnet_ids))}])"
    condition = must_hold(
        f"{has_pools} || length({others}) == 0",
        "Auto Mode's built-in pools would launch nodes in the control plane's subnets, which have no route to"
        " the internet."
        " Deploy once with `auto_mode: {node_pools: []}`, which moves the cluster to the private subnets."
        " Then remove `node_pools` and deploy again.",
    )
    data_source(
        stack, "aws_eks_cluster", "before_auto_mode", condition, name=name, count=f"${{{exists} ? 1 : 0}}"
    )


def _require_no_other_nodes(stack: TerraformStack, name: str) -> None:
    """This stack deploys first, and would take the CNI from nodes that still run."""
    condition = must_hold(
        "length(self.ids) == 0",
        "${length(self.ids)} nodes outside Auto Mode are still running, and this deploy would remove the add-ons that"
        " they need. cluster.auto_mode turns off the default node group, Karpenter and their add-ons. To keep the"
        " nodes, add `node_groups` and `karpenter` to the configuration. To remove the nodes, deploy once with"
        " vpc-cni, kube-proxy, coredns and eks-pod-identity-agent listed under `addons`.",
    )
    tags = {f"tag:{CLUSTER_TAG}": [name], "tag-key": [f"kubernetes.io/cluster/{name}"]}
    data_source(stack, "aws_instances", "outside_auto_mode", condition, filter=tags)
