"""Settings that need something of Karpenter's controller: a later version, or a zonal shift that it can read."""

from collections.abc import Iterator

from constructs_lib.catalog.karpenter import ZONAL_SHIFT, follows_zonal_shifts
from constructs_lib.config.findings import KeyPath, quoted
from constructs_lib.config.karpenter import KarpenterConfig, NodeClassConfig, NodePoolConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.facts.scheduling import scheduling_facts
from constructs_lib.node_os import os_of
from constructs_lib.rules.engine import Problem, rule
from constructs_lib.rules.nodes.labels import is_under
from constructs_lib.rules.values import is_older

_ZONAL_SHIFT_ENDPOINT = "arc-zonal-shift"

_Feature = tuple[KeyPath, str, str]
"""Where the feature is set, what a message calls it, and the first Karpenter that has it."""


def _class_features(node_class: NodeClassConfig) -> Iterator[_Feature]:
    """Source: the EC2NodeClass CRD at each release's tag."""
    amis = os_of(node_class).amis
    if node_class.capacity_reservation:
        yield ("capacity_reservation",), "capacity reservations", "1.3.0"
    if node_class.ami and node_class.ami.ssm_parameter:
        yield ("ami", "ssm_parameter"), "finding an AMI by its SSM parameter", "1.4.0"
    if amis.karpenter_family == "Windows2025":
        yield ("os",), "Windows Server 2025", "1.9.0"
    elif amis.is_published and not (amis.has_karpenter_alias or node_class.has_custom_ami):
        yield ("os",), f"finding the AMI of {node_class.os}", "1.4.0"
    if node_class.placement.group or node_class.placement.strategy:
        yield ("placement",), "placement groups", "1.11.0"


def _pool_features(pool: NodePoolConfig) -> Iterator[_Feature]:
    """Source: the NodePool CRD at each release's tag."""
    if pool.disruption.consolidation_policy == "Balanced":
        yield ("disruption", "consolidation_policy"), "the consolidation policy Balanced", "1.14.0"
    keys: dict[KeyPath, str] = {("labels", key): key for key in pool.labels}
    for index, requirement in enumerate(pool.requirements):
        keys["requirements", index, "key"] = requirement.key
        if requirement.operator in ("Gte", "Lte"):
            yield ("requirements", index, "operator"), f"the operator {requirement.operator}", "1.9.0"
    for path, key in keys.items():
        was_open = is_under(key, "node.kubernetes.io", "node-restriction.kubernetes.io", "kops.k8s.io")
        is_well_known = key in scheduling_facts()["kubelet_labels"]
        if is_under(key, "kubernetes.io", "k8s.io") and not (was_open or is_well_known):
            yield path, f"the label {quoted(key)}", "1.9.0"


def _unsupported(version: str, at: KeyPath, features: Iterator[_Feature]) -> Iterator[Problem]:
    for path, feature, since in features:
        if is_older(version, since):
            message = f"Karpenter {version} doesn't support {feature}"
            yield Problem((*at, *path), message, f"raise karpenter.version to {since} or later")


@rule(
    "class-needs-newer-karpenter",
    "error",
    "A node class can use only the features that `karpenter.version` has.",
    later="the API server would refuse the EC2NodeClass, or silently drop the field",
)
def class_needs_newer(karpenter: KarpenterConfig) -> Iterator[Problem]:
    for name, node_class in karpenter.classes.items():
        yield from _unsupported(karpenter.version, ("node_classes", name), _class_features(node_class))


@rule(
    "pool-needs-newer-karpenter",
    "error",
    "A node pool can use only the features that `karpenter.version` has.",
    later="the API server would refuse the NodePool",
)
def pool_needs_newer(karpenter: KarpenterConfig) -> Iterator[Problem]:
    for name, pool in karpenter.pools.items():
        yield from _unsupported(karpenter.version, ("node_pools", name), _pool_features(pool))


@rule(
    "karpenter-zonal-shift",
    # Zonal shift may have been turned on outside the file, and a proxy may reach its API.
    "warning",
    "With `settings.enableZonalShift`, the cluster must have zonal shift on, and Karpenter must reach its API.",
    later="Karpenter would crash at startup with `Unable to find Cluster ... in Zonal Shift`",
)
def zonal_shift(karpenter: KarpenterConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if not follows_zonal_shifts(karpenter):
        return
    path = ("values", *ZONAL_SHIFT)
    if not (platform.cluster.zonal_shift or platform.cluster.existing):
        message = "Karpenter can't start with this setting unless the cluster has zonal shift turned on"
        yield Problem(path, message, "set cluster.zonal_shift: true")
    network = platform.network
    endpoints = network.existing.endpoints if network.existing else network.endpoints
    if network.nat == "none" and _ZONAL_SHIFT_ENDPOINT not in endpoints:
        message = "Karpenter can't start with this setting unless it can reach the zonal shift API, and there is no NAT"
        fix = f"add {_ZONAL_SHIFT_ENDPOINT} to network.endpoints"
        if network.existing or platform.cluster.existing:
            then = "list it in network.existing.endpoints" if network.existing else "suppress this warning"
            fix = f"create a VPC endpoint for {_ZONAL_SHIFT_ENDPOINT}, and {then}"
        yield Problem(path, message, fix)
