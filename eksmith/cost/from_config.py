"""What a configuration builds, worked out without a synth. A test compares it with what the examples synthesize."""

from collections.abc import Iterator

from constructs_lib.catalog import enabled_drivers
from constructs_lib.catalog.endpoints import required_endpoints
from constructs_lib.config import Identity, PlatformConfig
from constructs_lib.config.karpenter import NodePoolConfig
from constructs_lib.config.nodes import NodeGroupConfig
from constructs_lib.config.requirements import requirements_of
from constructs_lib.config.specs import laid_over
from constructs_lib.karpenter.block_devices import class_devices
from constructs_lib.names import stack_name
from constructs_lib.node_os import os_of
from constructs_lib.node_os.disks import disks_of
from eksmith.cost import not_priced
from eksmith.cost.billable import (
    RELAY,
    RELAY_DISK,
    Billable,
    ControlPlane,
    Counted,
    Group,
    Inventory,
    Machine,
    NotPriced,
    Place,
    Volume,
    special_pricing,
)
from eksmith.cost.pools import pool_of


def inventory_of(config: PlatformConfig) -> Inventory:
    found = [*_network(config), *_cluster(config), *_nodes(config), *_applications(config)]
    return {Place(config.region, Identity.resolve(config.aws)): found}


def built_elsewhere(config: PlatformConfig) -> Iterator[NotPriced]:
    """Costs that only the configuration shows, because no Terraform resource of the platform has them."""
    if config.cluster.existing:
        yield NotPriced("The existing cluster", "its control plane and its own nodes were built elsewhere")
    if config.cluster.existing or config.network.existing:
        yield NotPriced("The existing VPC", "its NAT gateways and endpoints were built elsewhere")
    if config.state:
        yield not_priced.BUCKET
    machines = [*config.node_groups.values(), *config.karpenter.classes.values()]
    if any(each.has_custom_ami for each in machines):
        yield NotPriced("Your own AMIs", "they may have a licence fee or a Marketplace charge")
    if any(each.chosen_subnets for each in machines):
        yield NotPriced(
            "Public addresses in subnets chosen by id",
            "eksmith doesn't know whether those subnets assign them",
        )
    if any(each.capacity_reservation for each in machines):
        yield NotPriced("Capacity reservations", "AWS bills for them even while they are unused")


def seen_only_by_app(config: PlatformConfig) -> Iterator[NotPriced]:
    for stack, addresses in config.overrides.items():
        for address in addresses:
            yield NotPriced(
                f"overrides.{stack}.{address}", "this estimate ignores the override. Add --app to count it"
            )
    yield NotPriced("Resources that your own program adds", "add --app to count them")


def _network(config: PlatformConfig) -> Iterator[Billable]:
    network, stack = config.network, stack_name(config.name, "vpc")
    if network.existing or config.cluster.existing:
        return
    gateways = {"none": 0, "single": 1, "per_zone": len(config.zones)}[network.nat]
    services = {*network.endpoints, *required_endpoints(config)} - {"s3"}
    yield Counted(stack, "nat_gateway_hour", gateways)
    yield Counted(stack, "public_address_hour", gateways)
    yield Counted(stack, "endpoint_hour", len(services) * len(config.zones))
    if network.flow_logs.enabled:
        yield from (not_priced.FLOW_LOGS, not_priced.LOGS)
    if network.peering:
        yield not_priced.PEERING


def _cluster(config: PlatformConfig) -> Iterator[Billable]:
    cluster, stack = config.cluster, stack_name(config.name, "cluster")
    if cluster.existing:
        return
    yield ControlPlane(stack, cluster.version, cluster.upgrade_policy != "standard")
    yield not_priced.LOGS
    if not cluster.kms_key:
        yield Counted(stack, "kms_key_month")
    if cluster.has_auto_mode:
        yield not_priced.AUTO_MODE
    if cluster.scaling_tier not in (None, "standard"):
        yield not_priced.SCALING_TIER


def _nodes(config: PlatformConfig) -> Iterator[Billable]:
    ssm = config.access.ssm
    if ssm.enabled and ssm.relay.enabled:
        yield Group(
            stack=stack_name(config.name, "ssm"),
            name=RELAY,
            instance_types=(ssm.relay.instance_type,),
            machine=Machine((RELAY_DISK,)),
        )
    if ssm.enabled and ssm.transcripts.enabled:
        yield not_priced.LOGS
    for name, group in config.node_groups.items():
        yield _group(stack_name(config.name, "nodes"), name, group)
    if config.fargate_profiles:
        yield not_priced.FARGATE
    if config.karpenter.is_installed:
        yield not_priced.QUEUE
    for name, pool in config.karpenter.pools.items() if config.karpenter.enabled else ():
        yield _pool(config, name, pool)


def _group(stack: str, name: str, group: NodeGroupConfig) -> Group:
    volumes = tuple(Volume(each.type, each.gib, each.iops, each.throughput_mibps) for each in disks_of(group))
    return Group(
        stack=stack,
        name=f"Node group {name}",
        instance_types=tuple(group.instance_types),
        machine=Machine(volumes, group.is_public, group.is_windows, group.detailed_monitoring),
        size=group.initial_size,
        min_size=group.min_size,
        max_size=group.largest_size,
        on_demand_base=group.mixed.on_demand_base if group.mixed else 0,
        on_demand_percentage=group.on_demand_percentage,
        special_pricing=special_pricing(group.uses_capacity_block, group.placement.tenancy),
    )


def _pool(config: PlatformConfig, name: str, pool: NodePoolConfig) -> Billable:
    node_class = config.karpenter.classes[pool.node_class]
    requirements = [each.model_dump() for each in requirements_of(pool, os_of(node_class).kubernetes_os)]
    spec = {"template": {"spec": {"requirements": requirements}}, "limits": pool.limits}
    class_spec = {
        "blockDeviceMappings": class_devices(node_class, None),
        "associatePublicIPAddress": node_class.is_public,
        "detailedMonitoring": node_class.detailed_monitoring,
    }
    stack = stack_name(config.name, "node-classes")
    return pool_of(stack, name, laid_over(spec, pool.spec), laid_over(class_spec, node_class.spec))


def _applications(config: PlatformConfig) -> Iterator[NotPriced]:
    for name in [*config.enabled_addons, *(entry.name for entry, _ in enabled_drivers(config))]:
        yield from not_priced.of_addon(name)
    if config.controllers.load_balancer.enabled:
        yield not_priced.LOAD_BALANCERS
    if config.charts or config.manifests:
        yield not_priced.APPLICATIONS
