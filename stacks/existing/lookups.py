"""Expressions that look up what the configuration leaves out about the cluster.

"The owner" is whoever created the cluster and still manages it, with another tool.
"""

from cdktf import TerraformStack

from constructs_lib.config import NodeClassConfig, NodeGroupConfig, PlatformConfig
from constructs_lib.facts.zones import is_zone_id
from constructs_lib.names import GROUP_TAG, group_role_start, node_role_name
from constructs_lib.terraform.conditions import data_source, must_hold
from constructs_lib.terraform.text import expression, term

_ID = "existing"


def live_cluster(stack: TerraformStack, config: PlatformConfig) -> str:
    return data_source(stack, "aws_eks_cluster", _ID, name=config.name)


def node_role_names(stack: TerraformStack, config: PlatformConfig) -> str:
    """The set of roles that the owner's nodes have."""
    if (roles := config.nodes.existing.roles) is not None:
        return _set_of(roles)
    found = f"[for group in {_managed_groups(stack, config)} : basename(group.node_role_arn)]"
    return f"toset({found})"


def shared_security_group(stack: TerraformStack, config: PlatformConfig, cluster_group: str) -> str:
    """The security group that lets new nodes reach the API and the owner's nodes."""
    return config.nodes.existing.security_group or expression(
        f"concat({_module_groups(stack, config)}, [{term(cluster_group)}])[0]"
    )


def ssh_security_groups(stack: TerraformStack, config: PlatformConfig, cluster_group: str) -> str:
    """The set of security groups that get a rule for port 22."""
    existing = config.nodes.existing
    if existing.ssh_security_groups is not None:
        return _set_of(existing.ssh_security_groups)
    return _set_of([cluster_group, shared_security_group(stack, config, cluster_group)])


def private_subnets(stack: TerraformStack, config: PlatformConfig) -> dict[str, str]:
    """In each zone, a private subnet of the owner's managed groups, or else of the control plane."""
    of_groups = f"flatten([for group in {_managed_groups(stack, config)} : tolist(group.subnet_ids)])"
    of_cluster = f"tolist({live_cluster(stack, config)}.vpc_config[0].subnet_ids)"
    found = {}
    for zone in config.zones:
        filters = {
            "subnet-id": f"${{distinct(concat({of_groups}, {of_cluster}))}}",
            "availability-zone-id" if is_zone_id(zone) else "availability-zone": [zone],
            "map-public-ip-on-launch": ["false"],
        }
        has_one = must_hold(
            "length(self.ids) > 0",
            f"The cluster {config.name} uses no private subnet in {zone}. Set network.zones to the cluster's zones,"
            f" or list its subnets in network.existing. `eksmith init --cluster {config.name}` writes them for you.",
        )
        conditions = [has_one] if zone in _zones_in_use(config) else []
        subnets = data_source(stack, "aws_subnets", f"{_ID}_{zone}", *conditions, filter=filters)
        with_nodes = f"sort(setintersection({subnets}.ids, {of_groups}))"
        found[zone] = expression(f'concat({with_nodes}, sort({subnets}.ids), [""])[0]')
    return found


def _zones_in_use(config: PlatformConfig) -> set[str]:
    machines: list[NodeGroupConfig | NodeClassConfig] = [
        *config.node_groups.values(),
        *config.karpenter.classes.values(),
    ]
    zones = {zone for each in machines for zone in each.zones or config.zones}
    if config.access.eice.enabled and not config.access.eice.existing:
        zones.add(config.home_zone)
    return zones | set(config.zones if config.controllers.efs.enabled else ())


def _managed_groups(stack: TerraformStack, config: PlatformConfig) -> str:
    """The owner's managed node groups. Ours are left out, so that adding one changes no lookup."""
    names = data_source(stack, "aws_eks_node_groups", _ID, cluster_name=config.name)
    groups = data_source(
        stack,
        "aws_eks_node_group",
        _ID,
        for_each=f"${{{names}.names}}",
        cluster_name=config.name,
        node_group_name="${each.value}",
    )
    role, shared = "basename(found.node_role_arn)", node_role_name(config.resource_prefix, "managed")
    own_start = group_role_start(config.resource_prefix)
    is_theirs = f"{role} != {term(shared)} && !startswith({role}, {term(own_start)})"
    # One that names an existing role has a tag instead, since the owner's groups may have that role too.
    is_tagged = f"can(found.tags[{term(GROUP_TAG)}])"
    return f"[for found in values({groups}) : found if {is_theirs} && !{is_tagged}]"


def _module_groups(stack: TerraformStack, config: PlatformConfig) -> str:
    """terraform-aws-eks gives nodes its own security group instead of EKS's."""
    tags = {"tag:Name": [f"{config.name}-node"], "tag-key": [f"kubernetes.io/cluster/{config.name}"]}
    return f"sort({data_source(stack, 'aws_security_groups', _ID, filter=tags)}.ids)"


def _set_of(values: list[str]) -> str:
    return f"toset([{', '.join(map(term, sorted(set(values))))}])"
