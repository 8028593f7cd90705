"""Which node a user means, from the configuration."""

from pathlib import Path
from typing import Any

from eksmith.errors import UserError


def node_request(
    config: Path | None, cluster: str | None, group: str | None, pool: str | None
) -> dict[str, Any]:
    from constructs_lib import ConfigError, load_configs

    if group and pool:
        raise UserError(
            "A node belongs to a node group or to a node pool. Give --group or --pool, but not both."
        )
    try:
        platform = next((each for each in load_configs(config) if cluster in (None, each.name)), None)
    except ConfigError as error:
        raise UserError(str(error)) from error
    if platform is None:
        raise UserError(f"The configuration has no cluster {cluster}.")
    groups, pools = list(platform.node_groups), list(platform.karpenter.pools)
    if not group and not pool:
        if not groups and not pools:
            raise UserError(
                f"{platform.name} has no node group and no node pool. Add one to the configuration."
            )
        group, pool = (groups[0], None) if groups else (None, pools[0])
    if group and group not in groups and not platform.cluster.existing:  # Then it may be the owner's.
        raise UserError(
            f"{platform.name} has no node group {group!r}. It has: {', '.join(groups) or 'none'}."
        )
    machines = platform.karpenter.classes if pool else platform.node_groups
    return {
        "cluster_name": platform.name,
        "region": platform.region,
        "group": group,
        "pool": pool,
        "login_users": {name: machine.login_user for name, machine in machines.items()},
    }
