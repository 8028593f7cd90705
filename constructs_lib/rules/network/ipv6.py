"""What an IPv6 cluster, and a dual-stack VPC, rule out."""

from collections.abc import Iterator

from constructs_lib.catalog import coredns, installs, vpc_cni
from constructs_lib.config.cluster import ClusterConfig
from constructs_lib.config.findings import KeyPath, Rule
from constructs_lib.config.network import NetworkConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.scalars import is_token
from constructs_lib.config.subnets import zone_slot
from constructs_lib.rules.engine import Problem, checks, rule
from constructs_lib.rules.network.address_ranges import SUBNET_OVERLAP
from constructs_lib.rules.network.pod_range import xen_types
from constructs_lib.rules.values import placed, repeats

_FAMILY = ("cluster", "ip_family")
_CNI_ENV = ("addons", vpc_cni.ENTRY.name, "values", "env")

CONFLICT = Rule(
    code="ipv6-conflict",
    severity="error",
    summary=(
        "An IPv6 cluster can't set `service_cidr`, use custom networking, turn off prefix delegation,"
        " or use instance targets for load balancers."
    ),
    later="the VPC CNI would not start, so nodes would stay NotReady",
)


@checks(CONFLICT)
def service_range(cluster: ClusterConfig) -> Iterator[Problem]:
    is_changed = cluster.service_cidr != ClusterConfig.model_fields["service_cidr"].default
    if cluster.ip_family == "ipv6" and is_changed:
        message = (
            "service_cidr is only for IPv4: EKS itself chooses the range for Services in an IPv6 cluster"
        )
        yield Problem(("service_cidr",), message, "remove it", "it would be ignored")


@checks(CONFLICT)
def ipv4_settings(platform: PlatformConfig) -> Iterator[Problem]:
    if platform.cluster.ip_family != "ipv6":
        return
    values, keys = vpc_cni.values_in(platform), vpc_cni.keys_that_set(platform.network)
    custom, prefixes = vpc_cni.CUSTOM_NETWORKING, vpc_cni.PREFIX_DELEGATION
    if custom in keys or vpc_cni.is_on(values, custom):
        fix = "remove it: pods in an IPv6 cluster use none of the VPC's IPv4 addresses"
        yield Problem(
            keys.get(custom, (*_CNI_ENV, custom)), "an IPv6 cluster can't use custom networking", fix
        )
    if values and not (vpc_cni.delegates_prefixes(values) or is_token(str(vpc_cni.environment(values)))):
        yield Problem((*_CNI_ENV, prefixes), "an IPv6 cluster can't turn off prefix delegation", "remove it")
    balancer = platform.controllers.load_balancer
    if balancer.enabled and balancer.values.get("defaultTargetType") == "instance":
        yield Problem(
            ("controllers", "load_balancer", "values", "defaultTargetType"),
            "an IPv6 cluster supports only the target type ip, not instance",
            "remove it",
            "no target would become healthy",
        )


@rule(
    "ipv6-instance-type",
    "error",
    "The nodes of an IPv6 cluster must have Nitro instance types.",
    later=(
        "the VPC CNI would not start, so nodes would stay NotReady and a new node group would fail to create"
    ),
)
def needs_nitro(platform: PlatformConfig) -> Iterator[Problem]:
    if platform.cluster.ip_family == "ipv6":
        yield from xen_types(platform, "can't run IPv6 pods")


@rule(
    "ipv6-region",
    "warning",
    "The EKS user guide says that IPv6 clusters aren't available in the China regions.",
    later="CreateCluster would answer InvalidParameterException",
)
def in_china(platform: PlatformConfig) -> Iterator[Problem]:
    if (
        platform.cluster.ip_family == "ipv6"
        and platform.partition == "aws-cn"
        and not platform.cluster.existing
    ):
        fix = "use ipv4. If you are short of IPv4 addresses, set network.pod_cidr"
        yield Problem(_FAMILY, f"EKS doesn't offer IPv6 clusters in {platform.region}", fix)


@rule(
    "ipv6-karpenter-dns",
    "warning",
    "In an IPv6 cluster, Karpenter needs CoreDNS. It detects the IP family from the Service `kube-dns`.",
    later="Karpenter would launch nodes as for an IPv4 cluster, and their pods would get no address",
)
def karpenter_without_dns(platform: PlatformConfig) -> Iterator[Problem]:
    cluster, name = platform.cluster, coredns.ENTRY.name
    has_dns = cluster.existing or installs(platform, name)
    if cluster.ip_family == "ipv6" and platform.karpenter.is_installed and not has_dns:
        fix = (
            "turn on the coredns add-on. If the Service kube-system/kube-dns exists before Karpenter"
            " starts, suppress this warning"
        )
        yield Problem(
            ("addons", name),
            "coredns is off, and Karpenter needs its Service kube-dns to detect that the cluster uses IPv6",
            fix,
        )


@rule(
    "ipv6-source",
    "error",
    (
        "An IPv6 range can reach the Kubernetes API only in an IPv6 cluster, and can reach the nodes"
        " only in a dual-stack VPC."
    ),
    later="EKS would refuse the range, or the rule would match no traffic",
)
def ipv6_sources(platform: PlatformConfig) -> Iterator[Problem]:
    cluster = platform.cluster
    if cluster.ip_family == "ipv6":
        return
    of_the_api: dict[KeyPath, list[str]] = {
        ("cluster", "public_access_cidrs"): cluster.public_access_cidrs,
        ("cluster", "private_access_cidrs"): cluster.private_access_cidrs,
    }
    for path in _ipv6_places(of_the_api):
        yield Problem(
            path,
            "this is an IPv6 range, and the Kubernetes API of an IPv4 cluster has no IPv6 address",
            "give an IPv4 range",
        )
    if not (platform.network.ipv6 or platform.network.existing):
        of_nodes: dict[KeyPath, list[str]] = {("access", "ssh", "from_cidrs"): platform.access.ssh.from_cidrs}
        for name, ingress in platform.nodes.ingress.items():
            of_nodes["nodes", "ingress", name, "from_cidrs"] = ingress.from_cidrs
        for path in _ipv6_places(of_nodes):
            yield Problem(
                path,
                "this is an IPv6 range, and the nodes have no IPv6 address",
                "give an IPv4 range, or set network.ipv6: true",
            )


def _ipv6_places(lists: dict[KeyPath, list[str]]) -> Iterator[KeyPath]:
    return (path for at, cidrs in lists.items() for path, cidr in placed(cidrs, *at) if ":" in cidr)


@checks(SUBNET_OVERLAP)
def shared_ipv6_ranges(network: NetworkConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if platform.is_dual_stack and not network.existing:
        zones = dict(reversed([(zone, path) for path, zone in placed(network.zones, "zones")]))
        for path, _, _ in repeats((path, zone_slot(zone)) for zone, path in sorted(zones.items())):
            message = (
                "this zone ends in the same letter or number as another, so their subnets would get the"
                " same IPv6 ranges"
            )
            yield Problem(path, message, "remove one of the two zones")
