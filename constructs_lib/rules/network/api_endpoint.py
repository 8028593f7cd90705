"""Who can reach the Kubernetes API."""

from collections.abc import Iterator
from ipaddress import IPv4Network, IPv6Network

from constructs_lib.config.cluster import ClusterConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.rules.access.ssh_keys import EXAMPLE_ACCOUNT
from constructs_lib.rules.engine import Problem, rule
from constructs_lib.rules.values import RFC_1918, is_the_world, ranges, within

_KEY = "public_access_cidrs"
_MOST_RANGES = 40
_NOT_PUBLIC: tuple[IPv4Network | IPv6Network, ...] = (
    *RFC_1918,
    *map(IPv4Network, ("0.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "224.0.0.0/3")),
    *map(IPv6Network, ("fc00::/7", "fe80::/10")),
)
_DOCUMENTATION = tuple(map(IPv4Network, ("192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24")))
_REFUSAL = "EKS would answer: The following CIDRs are not allowed in publicAccessCidrs"
_OWN_ADDRESS = (
    "give the address that you deploy from, as a /32: `curl https://checkip.amazonaws.com` prints it"
)


@rule(
    "api-range-limit",
    "error",
    f"`cluster.public_access_cidrs` can have at most {_MOST_RANGES} CIDR ranges.",
    later="EKS would refuse the list, and the quota can't be raised",
)
def too_many_ranges(cluster: ClusterConfig) -> Iterator[Problem]:
    if (count := len(set(cluster.public_access_cidrs))) > _MOST_RANGES:
        yield Problem(
            (_KEY,),
            f"there are {count} CIDR ranges, and EKS allows {_MOST_RANGES}",
            f"merge them into {_MOST_RANGES} or fewer",
        )


@rule(
    "api-range-private",
    "error",
    "`cluster.public_access_cidrs` can't have a private range, such as 10.0.0.0/8.",
    later=_REFUSAL,
)
def private_ranges(cluster: ClusterConfig) -> Iterator[Problem]:
    for path, network in ranges(cluster.public_access_cidrs, _KEY):
        if within(network, _NOT_PUBLIC):
            fix = (
                "move it to cluster.private_access_cidrs, or use that network's public address, such as"
                " its NAT gateway's"
            )
            yield Problem(path, f"{network} is not a public address range", fix)


@rule(
    "api-range-example",
    "warning",
    "An example range, such as 203.0.113.0/24, works only in the sandbox.",
    later=_REFUSAL,
)
def example_ranges(cluster: ClusterConfig, platform: PlatformConfig) -> Iterator[Problem]:
    for path, network in ranges(cluster.public_access_cidrs, _KEY):
        if within(network, _DOCUMENTATION) and set(platform.aws.allowed_accounts) != {EXAMPLE_ACCOUNT}:
            yield Problem(
                path,
                f"{network} is an example range from documentation, which works only in the sandbox",
                _OWN_ADDRESS,
            )


@rule(
    "api-open-to-world",
    "warning",
    "The public endpoint shouldn't be open to the whole internet.",
    later="a leaked credential would work from anywhere",
)
def open_to_world(cluster: ClusterConfig) -> Iterator[Problem]:
    for path, network in ranges(cluster.public_access_cidrs, _KEY):
        if is_the_world(network):
            yield Problem(path, f"{network} opens the Kubernetes API to the whole internet", _OWN_ADDRESS)


def _private_paths(platform: PlatformConfig) -> list[str]:
    ssm = platform.access.ssm
    paths = {
        "a peered VPC": platform.network.peering,
        "a network in cluster.private_access_cidrs": platform.cluster.private_access_cidrs,
        "`eksmith tunnel`": ssm.enabled and ssm.relay.enabled,
    }
    return [name for name, exists in paths.items() if exists]


@rule(
    "api-private-only",
    "warning",
    "A cluster with no public endpoint can be deployed only from a network that reaches its VPC.",
    later="from anywhere else, a deploy would stop at the first stack that calls the Kubernetes API",
)
def private_only(cluster: ClusterConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if not cluster.public_access_cidrs and (paths := _private_paths(platform)):
        fix = f"deploy through {' or '.join(paths)}, and suppress this warning"
        yield Problem(
            (_KEY,), "the Kubernetes API has no public endpoint, so you can't deploy from the internet", fix
        )


@rule(
    "api-unreachable",
    "warning",
    "A cluster with no public endpoint needs a peered VPC, `cluster.private_access_cidrs` or the relay host.",
    later="a deploy would stop at the first stack that calls the Kubernetes API",
)
def unreachable(cluster: ClusterConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if not cluster.public_access_cidrs and not _private_paths(platform):
        yield Problem(
            (_KEY,),
            "the Kubernetes API has no public endpoint, and only the nodes can reach the private one",
            "add your CIDR range here, or set access.ssm.relay, network.peering or cluster.private_access_cidrs",
        )
