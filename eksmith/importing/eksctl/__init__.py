"""eksctl's ClusterConfig, as a configuration. Its keys and defaults are those of eksctl in August 2026."""

from eksmith.importing.eksctl import access, addons, cluster, fargate, groups, network, placeholders, roles
from eksmith.importing.eksctl.source import Source
from eksmith.importing.fields import Field
from eksmith.importing.result import Result

_REPLACED = ("node_groups", "fargate_profiles", "workload_roles")
"""An imported entry of these sections replaces the `--into` file's entry of the same name."""


def translate(objects: list[Field], result: Result) -> None:
    source = Source(objects, result)
    if not source.documents:
        return
    placeholders.fill_in(source)
    cluster.control_plane(source)
    subnets = network.vpc(source)
    access.principals(source)
    fargate.profiles(source, subnets)
    addons.listed(source)
    roles.workload_roles(source)
    groups.node_groups(source, subnets)
    cluster.boundary(source)
    cluster.karpenter(source)
    if result.into:
        result.replaced += [(section, name) for section in _REPLACED for name in source.written(section)]
        result.note(
            "Cluster and VPC settings that the eksctl file leaves out stay as they are in the --into file. "
            "They don't get eksctl's defaults."
        )
    else:
        network.defaults(source)
        cluster.defaults(source)
        addons.defaults(source)
    placeholders.list_the_rest(source)
