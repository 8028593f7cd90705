"""The pods' own range, and the other keys of `network` that set up the VPC CNI."""

from collections.abc import Iterator
from ipaddress import IPv4Network

from constructs_lib.catalog import vpc_cni
from constructs_lib.config.findings import KeyPath, Rule, dotted
from constructs_lib.config.network import ExistingVpcConfig, NetworkConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.scalars import is_token
from constructs_lib.config.subnets import LONGEST_DERIVABLE_POD_PREFIX, pod_subnet_cidr
from constructs_lib.facts.instance_types import is_nitro
from constructs_lib.node_os import os_of
from constructs_lib.rules.engine import Problem, checks, rule
from constructs_lib.rules.values import BLOCK_SIZES, NEVER_A_VPC, RFC_1918, overlap, placed, within

_HERE = ("pod_cidr",)
_USE_SHARED_SPACE = "use a range inside 100.64.0.0/10, such as 100.64.0.0/16"
_NEVER_SECOND = (*NEVER_A_VPC, IPv4Network("198.19.0.0/16"), IPv4Network("172.31.0.0/16"))

POD_SUBNET = Rule(
    code="pod-subnet",
    severity="error",
    summary="When pods have their own CIDR range, each zone needs its own pod subnet inside that range.",
    later="EC2 would refuse the subnet, or nodes of that zone would stay NotReady",
)


def _why_refused(pods: IPv4Network, vpc: IPv4Network) -> str | None:
    """Source: "IPv4 CIDR block association restrictions" in the Amazon VPC user guide."""
    if pods.overlaps(vpc):
        return f"{pods} overlaps network.cidr, {vpc}"
    if any(pods.subnet_of(block) and not vpc.subnet_of(block) for block in RFC_1918):
        return (
            f"AWS doesn't allow {pods} in a VPC that has {vpc}, because they are in different RFC 1918 ranges"
        )
    if pods.subnet_of(IPv4Network("10.0.0.0/16")) and vpc.subnet_of(IPv4Network("10.0.0.0/15")):
        return f"AWS doesn't allow a secondary range inside 10.0.0.0/16 in a VPC that has {vpc}"
    return None


@rule(
    "pod-range",
    "error",
    "`network.pod_cidr` must be a /16 to a /28 that AWS allows as a secondary CIDR range of the VPC.",
    later="EC2 would answer InvalidVpc.Range or CidrConflict",
)
def pod_range(network: NetworkConfig) -> Iterator[Problem]:
    if not network.pod_cidr or is_token(network.pod_cidr):
        return
    pods = IPv4Network(network.pod_cidr)
    if pods.prefixlen not in BLOCK_SIZES:
        yield Problem(
            _HERE,
            f"a VPC's secondary range can't be a /{pods.prefixlen}: AWS allows a /16 to a /28",
            "use a /16, such as 100.64.0.0/16",
        )
    elif within(pods, _NEVER_SECOND):
        yield Problem(_HERE, f"AWS doesn't allow {pods} as a VPC's secondary range", _USE_SHARED_SPACE)
    elif not is_token(network.cidr) and (reason := _why_refused(pods, IPv4Network(network.cidr))):
        yield Problem(_HERE, reason, _USE_SHARED_SPACE)


@rule(
    "pod-range-overlap",
    "error",
    "`network.pod_cidr` can't overlap `cluster.service_cidr` or a peered VPC.",
    later="EKS or EC2 would refuse it, or traffic for that network would never leave the VPC",
)
def pod_range_overlap(network: NetworkConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if not (pods := network.pod_cidr):
        return
    others = {platform.cluster.service_cidr: "cluster.service_cidr"}
    others |= {peer.cidr: f"network.peering.{name}" for name, peer in network.peering.items()}
    for cidr, where in others.items():
        if overlap(pods, cidr):
            yield Problem(
                _HERE, f"{pods} overlaps {cidr}, in {where}", "choose a range that nothing else uses"
            )


def _pod_subnets(network: NetworkConfig, zones: list[str]) -> Iterator[Problem]:
    taken: dict[str, str] = {}
    given = {zone: each.pods for zone, each in network.subnet_cidrs.items() if each.pods}
    if network.existing or not network.pod_cidr or is_token(network.pod_cidr):
        return
    whole = IPv4Network(network.pod_cidr)
    # Derived ranges go first, so that the finding points at a range that is in the file.
    for zone in sorted({zone for _, zone in placed(zones)}, key=lambda each: (each in given, each)):
        path: KeyPath = ("subnet_cidrs", zone, "pods") if zone in given else _HERE
        cidr = pod_subnet_cidr(network, zone)
        if cidr is None:
            is_small = whole.prefixlen > LONGEST_DERIVABLE_POD_PREFIX
            fix = f"use a /{LONGEST_DERIVABLE_POD_PREFIX} or larger, or " if is_small else ""
            message = f"eksmith can't calculate a pod subnet for {zone} in {whole}"
            yield Problem(path, message, f"{fix}set network.subnet_cidrs.{zone}.pods")
        elif is_token(cidr):
            continue
        elif zone in given and not (IPv4Network(cidr).subnet_of(whole) and IPv4Network(cidr).prefixlen <= 28):
            yield Problem(
                path,
                f"{cidr} is outside network.pod_cidr, or is smaller than a /28",
                f"use a /28 or larger range inside {whole}",
            )
        elif other := next((name for name, each in taken.items() if overlap(each, cidr)), None):
            message = f"{cidr} overlaps the pod subnet of {other}, {taken[other]}"
            yield Problem(path, message, f"use an unused range inside {whole}")
        else:
            taken[zone] = cidr


@checks(POD_SUBNET)
def pod_subnets_in_listed_zones(network: NetworkConfig) -> Iterator[Problem]:
    for zone, cidrs in network.subnet_cidrs.items():
        if cidrs.pods and not network.pod_cidr:
            fix = "set network.pod_cidr, or remove this key"
            yield Problem(
                ("subnet_cidrs", zone, "pods"),
                "a pod subnet needs network.pod_cidr, which isn't set",
                fix,
                "it would be ignored",
            )
    yield from _pod_subnets(network, network.zones)


@checks(POD_SUBNET)
def pod_subnets_in_default_zones(network: NetworkConfig, platform: PlatformConfig) -> Iterator[Problem]:
    return _pod_subnets(network, [] if network.zones else platform.zones)


@checks(POD_SUBNET)
def existing_pod_subnets(existing: ExistingVpcConfig) -> Iterator[Problem]:
    zones = {*existing.private_subnets, *existing.public_subnets}
    if existing.pod_subnets and (missing := sorted(zones - set(existing.pod_subnets))):
        message = f"there is no pod subnet for {', '.join(missing)}, where nodes can be launched"
        yield Problem(("pod_subnets",), message, "add a pod subnet for each zone")


@rule(
    "pod-network-without-cni",
    "error",
    "`network.pod_cidr`, prefix delegation and security groups for pods all need the vpc-cni add-on.",
    later="it would be ignored",
)
def without_the_cni(platform: PlatformConfig) -> Iterator[Problem]:
    if vpc_cni.ENTRY.name in platform.enabled_addons:
        return
    if platform.cluster.existing:
        message = "this key configures the VPC CNI, which eksmith doesn't manage with cluster.existing"
        fix = (
            "remove it. If the cluster's owner has turned this feature on, set kubelet.max_pods on your nodes"
        )
    elif platform.cluster.has_auto_mode:
        message = "this key configures the vpc-cni add-on, which Auto Mode's nodes don't use"
        fix = (
            "remove it. Auto Mode already uses prefix delegation, and its pod subnets are set in a NodeClass"
        )
    else:
        message, fix = "this key configures the vpc-cni add-on, which is off", "remove it, or turn vpc-cni on"
    for path in vpc_cni.keys_that_set(platform.network).values():
        yield Problem(path, message, fix)


@rule(
    "pod-network-overruled",
    "warning",
    "The values of the vpc-cni add-on shouldn't turn off a feature that a key of `network` turns on.",
    later="the add-on's value would win, and the key of `network` would have no effect on pods",
)
def overruled(platform: PlatformConfig) -> Iterator[Problem]:
    if vpc_cni.ENTRY.name not in platform.enabled_addons:
        return
    values = vpc_cni.values_in(platform)
    for variable, key in vpc_cni.keys_that_set(platform.network).items():
        if not (vpc_cni.is_on(values, variable) or is_token(str(vpc_cni.environment(values).get(variable)))):
            path = ("addons", vpc_cni.ENTRY.name, "values", "env", variable)
            yield Problem(
                path, f"this value turns off the feature that {dotted(key)} turns on", "remove one of the two"
            )


@rule(
    "prefixes-without-nitro",
    "warning",
    "With `network.prefix_delegation`, nodes should have Nitro instance types.",
    later="those nodes would get IP addresses one at a time, and could run only a few pods",
)
def prefixes_without_nitro(platform: PlatformConfig) -> Iterator[Problem]:
    if platform.network.prefix_delegation and platform.cluster.ip_family == "ipv4":
        yield from xen_types(platform, "can't use prefix delegation")


def xen_types(platform: PlatformConfig, trouble: str) -> Iterator[Problem]:
    lists: dict[KeyPath, list[str]] = {
        ("node_groups", name): group.instance_types
        for name, group in platform.node_groups.items()
        if os_of(group).kubernetes_os == "linux"
    }
    for name, pool in platform.karpenter.pools.items():
        lists["karpenter", "node_pools", name] = pool.instance_types
    for at, types in lists.items():
        for path, name in placed(types, *at, "instance_types"):
            if not is_nitro(name):
                fix = "use a newer family, such as t3, m6i or c7g"
                yield Problem(path, f"{name} is not a Nitro instance type, so it {trouble}", fix)
