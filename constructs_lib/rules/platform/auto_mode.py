"""EKS Auto Mode, and what it replaces."""

from collections.abc import Iterator

from constructs_lib.catalog import ebs_csi_driver, installers
from constructs_lib.config.auto_mode import AutoModeConfig
from constructs_lib.config.findings import Rule
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.rules.engine import Problem, checks, rule
from constructs_lib.rules.platform.unused_options import UNUSED

_CLASS = "a StorageClass whose provisioner is ebs.csi.eks.amazonaws.com, as in docs/auto-mode.md"
_OF_OTHER_NODES = (
    ("nodes", "policies"),
    ("nodes", "ingress"),
    ("nodes", "disk_kms_key"),
    ("access", "ssh", "keys"),
    ("access", "ssh", "key_pair"),
    ("access", "ssh", "from_cidrs"),
)

INVALID = Rule(
    code="auto-mode",
    severity="error",
    summary=(
        "Auto Mode needs access entries, and a private subnet in each zone of the control plane. Its"
        " `node_role` needs a built-in node pool."
    ),
    later="EKS would answer InvalidParameterException",
)
OVERLAP = Rule(
    code="auto-mode-overlap",
    severity="warning",
    summary="With Auto Mode, you shouldn't install a controller that EKS already runs.",
    later="two controllers would do the same work",
)


@checks(INVALID)
def role_without_pools(auto_mode: AutoModeConfig) -> Iterator[Problem]:
    if auto_mode.node_role and not auto_mode.node_pools:
        fix = "remove node_role. Your own NodeClass can use the IAM role <name>-auto-custom-node"
        yield Problem(
            ("node_role",),
            "node_role is only for Auto Mode's built-in node pools, and node_pools is empty",
            fix,
        )


@checks(INVALID)
def without_entries(_: AutoModeConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if platform.auth.mode == "config_map":
        fix = "set auth.mode: api_and_config_map. If the cluster exists, deploy that before you turn on Auto Mode"
        yield Problem((), "Auto Mode needs access entries, and auth.mode is config_map", fix)


@checks(INVALID)
def zones_without_subnets(_: AutoModeConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if missing := [zone for zone in platform.control_plane_zones if zone not in platform.zones]:
        message = (
            f"Auto Mode launches nodes in the control plane's zones, and {missing[0]} has no private subnet"
        )
        yield Problem(
            (),
            message,
            "add a private subnet in that zone, or remove the zone from the control plane's",
            later="EKS would be given an empty subnet id",
        )


@rule(
    "auto-mode-subnets",
    "warning",
    "Auto Mode's built-in node pools launch nodes in the control plane's subnets, so those subnets"
    " need a NAT gateway or VPC endpoints.",
    later="nodes with no NAT gateway and no VPC endpoints could not pull images",
)
def nodes_in_intra_subnets(auto_mode: AutoModeConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if auto_mode.node_pools and (vpc := platform.network.existing) and vpc.intra_subnets:
        message = "Auto Mode's built-in node pools will launch nodes in network.existing.intra_subnets"
        yield Problem(
            (),
            message,
            "remove intra_subnets. If those subnets have enough addresses and can reach ECR, suppress this"
            " warning",
        )


@rule(
    "auto-mode-storage",
    "error",
    "The EBS CSI driver can't be turned on when Auto Mode runs every node.",
    later="PersistentVolumeClaims of the driver's StorageClass would never be mounted",
)
def driver_without_nodes(platform: PlatformConfig) -> Iterator[Problem]:
    if platform.has_only_auto_mode_nodes and platform.controllers.ebs.enabled:
        yield Problem(
            ("controllers", "ebs"),
            "the EBS CSI driver doesn't run on Auto Mode's nodes, and the cluster has no other nodes",
            f"remove controllers.ebs, and use Auto Mode's own driver: add {_CLASS}",
        )


@checks(OVERLAP)
def second_controllers(platform: PlatformConfig) -> Iterator[Problem]:
    if not platform.cluster.has_auto_mode:
        return
    if platform.karpenter.enabled:
        yield Problem(
            ("karpenter",),
            "Auto Mode already runs its own Karpenter, and owns the NodePool and NodeClaim CRDs",
            "set karpenter: false. If you are migrating from Karpenter to Auto Mode, suppress this warning",
            later="on a new cluster, Helm would refuse the CRDs that EKS has installed",
        )
    if platform.controllers.load_balancer.enabled:
        yield Problem(
            ("controllers", "load_balancer"),
            "Auto Mode already runs its own load balancer controller",
            "remove this key and add an IngressClass, as in docs/auto-mode.md. To run both, suppress this warning",
        )
    for path in installers(platform, ebs_csi_driver.ENTRY.name):
        if not (platform.has_only_auto_mode_nodes and path[0] == "controllers"):
            yield Problem(
                path,
                "the EBS CSI driver doesn't run on Auto Mode's nodes, so pods there can't mount its volumes",
                "run the pods that use its volumes on node groups, and suppress this warning. Pods on"
                f" Auto Mode's nodes need {_CLASS}",
                later="a pod with one of its volumes would stay in ContainerCreating on an Auto Mode node",
            )


@checks(UNUSED)
def options_of_other_nodes(platform: PlatformConfig) -> Iterator[Problem]:
    for path in _OF_OTHER_NODES if platform.has_only_auto_mode_nodes else ():
        value: object = platform
        for key in path:
            value = getattr(value, key)
        # The relay host has a disk, and gets the SSH keys.
        if value and not platform.access.ssm.relay.enabled:
            message = "this key applies only to node groups and Karpenter, and the cluster has only Auto Mode's nodes"
            yield Problem(path, message, "remove it, or add a node group")
