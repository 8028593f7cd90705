"""The VPC CNI's settings, and what each needs of the nodes."""

from collections.abc import Iterator
from dataclasses import dataclass

from constructs_lib.catalog import installs, vpc_cni
from constructs_lib.catalog.vpc_cni import CUSTOM_NETWORKING, POD_SECURITY_GROUPS, PREFIX_DELEGATION, is_on
from constructs_lib.config.findings import KeyPath, dotted
from constructs_lib.config.karpenter import NodeClassConfig, NodePoolConfig
from constructs_lib.config.nodes import NodeGroupConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.scalars import is_token
from constructs_lib.config.values import table_at, value_at
from constructs_lib.facts.instance_types import capacity_of, has_trunk_interface, known_instance_types
from constructs_lib.facts.zones import is_zone_id
from constructs_lib.node_os import os_of
from constructs_lib.node_os.machines import own_user_data
from constructs_lib.rules.addons.pod_limits import with_pod_limit, with_reserved_interfaces
from constructs_lib.rules.engine import Problem, rule
from constructs_lib.rules.karpenter.requirement_conflicts import usable_types

_VALUES = ("addons", vpc_cni.ENTRY.name, "values")
_ZONE_LABELS = ("topology.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/zone")
_ENI_CONFIG_LABEL = "k8s.amazonaws.com/eniConfig"


@dataclass(frozen=True)
class _Nodes:
    """A node group, or a node class with the pools that use it."""

    path: KeyPath
    machine: NodeGroupConfig | NodeClassConfig
    pools: list[NodePoolConfig]

    @property
    def instance_types(self) -> list[str]:
        if isinstance(self.machine, NodeGroupConfig):
            return self.machine.instance_types
        return [name for pool in self.pools for name in usable_types(pool, known_instance_types())]

    @property
    def labels(self) -> list[dict[str, str]]:
        return (
            [self.machine.labels]
            if isinstance(self.machine, NodeGroupConfig)
            else [p.labels for p in self.pools]
        )

    @property
    def written_limit(self) -> tuple[KeyPath, int | None] | None:
        """Where the file sets the pod limit, with the number if it is plain. Karpenter overrules user data."""
        most = self.machine.kubelet.max_pods
        if most or isinstance(self.machine, NodeClassConfig):
            return ((*self.path, "kubelet", "max_pods"), most) if most else None
        found = os_of(self.machine).max_pods(own_user_data(self.machine))
        return (
            None if found is None else ((*self.path, "user_data"), found if isinstance(found, int) else None)
        )

    @property
    def counts_interfaces(self) -> bool:
        """Whether its pod limit ignores the CNI's settings. EKS follows them if it chooses the AMI."""
        is_set_by_eks = isinstance(self.machine, NodeGroupConfig) and not self.machine.joins_by_itself
        return not (is_set_by_eks or self.written_limit or self.machine.is_windows)


def _all_nodes(platform: PlatformConfig) -> Iterator[_Nodes]:
    for name, group in platform.node_groups.items():
        yield _Nodes(("node_groups", name), with_pod_limit(platform, group), [])
    for name, node_class in platform.karpenter.classes.items():
        if pools := [pool for pool in platform.karpenter.pools.values() if pool.node_class == name]:
            yield _Nodes(("karpenter", "node_classes", name), with_pod_limit(platform, node_class), pools)


def _key_of(platform: PlatformConfig, variable: str) -> KeyPath:
    """Where the file sets this variable of the VPC CNI."""
    return vpc_cni.keys_that_set(platform.network).get(variable, (*_VALUES, "env", variable))


@rule(
    "custom-networking",
    "warning",
    (
        "The VPC CNI's custom networking needs an ENIConfig for each zone that has nodes. ENIConfigs"
        " have no effect while it is off."
    ),
    later=(
        "the VPC CNI would not start, so nodes would stay NotReady and a new node group would fail to create"
    ),
)
def eni_configs(platform: PlatformConfig) -> Iterator[Problem]:
    if platform.network.has_pod_subnets:
        return
    values = vpc_cni.values_in(platform)
    creates = value_at(values, ("eniConfig", "create"))
    if not is_on(values, CUSTOM_NETWORKING):
        if creates is True and not is_token(str(vpc_cni.environment(values).get(CUSTOM_NETWORKING))):
            message, fix = (
                "the VPC CNI ignores these ENIConfigs, because custom networking is off",
                f'set env.{CUSTOM_NETWORKING}: "true"',
            )
            yield Problem(
                (*_VALUES, "eniConfig"),
                message,
                fix,
                "pods would keep getting their addresses from the nodes' subnets",
            )
        return
    if not creates:
        fix = (
            "add eniConfig to these values, with create: true, region, and a subnet for each zone. If"
            " you create the ENIConfigs yourself, suppress this warning"
        )
        yield Problem(
            _key_of(platform, CUSTOM_NETWORKING),
            "custom networking is on, and nothing in this file creates an ENIConfig",
            fix,
        )
        return
    names = set(table_at(values, ("eniConfig", "subnets")))
    label = str(vpc_cni.environment(values).get("ENI_CONFIG_LABEL_DEF", _ENI_CONFIG_LABEL))
    if not names or any(map(is_token, [label, *names])):
        return
    for nodes in _all_nodes(platform):
        if label in _ZONE_LABELS:
            zones = [
                zone
                for zone in nodes.machine.zones or platform.zones
                if not (is_token(zone) or is_zone_id(zone))
            ]
            if missing := sorted(set(zones) - names):
                message = (
                    f"there is no ENIConfig for {', '.join(missing)}, where {dotted(nodes.path)} has nodes"
                )
                yield Problem(
                    (*_VALUES, "eniConfig", "subnets"),
                    message,
                    "add a subnet for each zone to eniConfig.subnets, under the zone's name",
                )
        elif (
            not label.startswith("topology.")
            and "default" not in names
            and label not in nodes.machine.user_data
        ):
            if all(label in labels for labels in nodes.labels):
                continue
            message = (
                f"the nodes of {dotted(nodes.path)} lack the label {label}, which tells the VPC CNI which"
                " ENIConfig to use"
            )
            yield Problem(
                _key_of(platform, CUSTOM_NETWORKING),
                message,
                f"set env.ENI_CONFIG_LABEL_DEF: {_ZONE_LABELS[0]}",
            )


@rule(
    "pod-limit-low",
    "warning",
    "With prefix delegation, Karpenter's nodes and nodes with a pinned or custom AMI should set"
    " `kubelet.max_pods`. So should self-managed nodes.",
    later="those nodes could run no more pods than without prefix delegation",
)
def low_limits(platform: PlatformConfig) -> Iterator[Problem]:
    if vpc_cni.delegates_prefixes(vpc_cni.values_in(platform)):
        for nodes in _all_nodes(platform):
            if nodes.counts_interfaces:
                message = f"{dotted(nodes.path)} keeps the low pod limit that it would have without prefix delegation"
                fix = f"set {dotted(nodes.path)}.kubelet.max_pods, usually to 110. That rolls those nodes"
                yield Problem(_key_of(platform, PREFIX_DELEGATION), message, fix)


@rule(
    "prefix-target-zero",
    "warning",
    (
        "With prefix delegation, `WARM_PREFIX_TARGET` can be 0 only if `WARM_IP_TARGET` or"
        " `MINIMUM_IP_TARGET` is set."
    ),
    later=(
        "the VPC CNI would not start, so nodes would stay NotReady and a new node group would fail to create"
    ),
)
def no_warm_target(platform: PlatformConfig) -> Iterator[Problem]:
    """Source: aws/amazon-vpc-cni-k8s, cmd/aws-vpc-cni. The add-on's own WARM_PREFIX_TARGET is 1."""
    values = vpc_cni.values_in(platform)
    targets = {"WARM_PREFIX_TARGET": "1", "WARM_IP_TARGET": "0", "MINIMUM_IP_TARGET": "0"}
    given = targets | vpc_cni.environment(values)
    if vpc_cni.delegates_prefixes(values) and all(str(given[name]) == "0" for name in targets):
        message = (
            "with prefix delegation, WARM_PREFIX_TARGET can be 0 only if WARM_IP_TARGET or"
            " MINIMUM_IP_TARGET is above 0"
        )
        yield Problem(
            _key_of(platform, "WARM_PREFIX_TARGET"),
            message,
            "set WARM_IP_TARGET, or remove WARM_PREFIX_TARGET",
        )


def _fewest_addresses(instance_types: list[str], *, without_first_interface: bool) -> tuple[int, str] | None:
    """How many pods the smallest known type has addresses for, and that type."""
    found = [
        (capacity.max_pods - without_first_interface * (capacity.addresses_per_interface - 1), name)
        for name in instance_types
        if (capacity := capacity_of(name))
    ]
    return min(found, default=None)


@rule(
    "pod-limit-high",
    "warning",
    "Without prefix delegation, a node's pod limit shouldn't be above the number of IP addresses that"
    " it has for pods.",
    later='pods would be scheduled, and stay in ContainerCreating with "failed to assign an IP address to container"',
)
def high_limits(platform: PlatformConfig) -> Iterator[Problem]:
    values = vpc_cni.values_in(platform)
    if not installs(platform, vpc_cni.ENTRY.name) or vpc_cni.delegates_prefixes(values):
        return
    is_custom = is_on(values, CUSTOM_NETWORKING)
    prefixes = "set network.prefix_delegation: true"
    for nodes in _all_nodes(platform):
        path, most = nodes.written_limit or ((), None)
        if most and (fewest := _fewest_addresses(nodes.instance_types, without_first_interface=is_custom)):
            if most > fewest[0]:
                message = (
                    f"the pod limit is {most}, but the instance type {fewest[1]} has IP addresses for only"
                    f" {fewest[0]} pods"
                )
                yield Problem(path, message, f"lower the pod limit, use larger instance types, or {prefixes}")
        elif is_custom and nodes.counts_interfaces:
            reserved = value_at(with_reserved_interfaces(platform).values, ("settings", "reservedENIs"))
            if nodes.pools and str(reserved or 0) != "0":
                continue
            message = (
                f"the pod limit of {dotted(nodes.path)} is too high: it counts the first network"
                " interface, which pods can't use with custom networking"
            )
            fix = (
                'set karpenter.values.settings.reservedENIs: "1"' if nodes.pools else "lower kubelet.max_pods"
            )
            yield Problem(_key_of(platform, CUSTOM_NETWORKING), message, f"{fix}, or {prefixes}")


@rule(
    "pod-security-groups",
    "warning",
    "Security groups for pods need Nitro instance types outside the t family.",
    later="a pod with a security group would not run on those nodes, and would stay Pending if there are no others",
)
def no_trunk_interface(platform: PlatformConfig) -> Iterator[Problem]:
    if is_on(vpc_cni.values_in(platform), POD_SECURITY_GROUPS):
        for nodes in _all_nodes(platform):
            if isinstance(nodes.machine, NodeGroupConfig) and nodes.machine.taints:
                continue
            if (types := nodes.instance_types) and not any(map(has_trunk_interface, types)):
                message = (
                    f"{dotted(nodes.path)} runs on {types[0]}, which doesn't support security groups for pods"
                )
                yield Problem(
                    _key_of(platform, POD_SECURITY_GROUPS),
                    message,
                    "use another instance family, such as m6i. If those pods run on other nodes,"
                    " suppress this warning",
                )
