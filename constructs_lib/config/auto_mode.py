"""EKS Auto Mode, and what it changes in the defaults."""

from typing import Annotated, Any, Literal

from constructs_lib.config.base import Feature, Many
from constructs_lib.config.scalars import RoleArn, spelled

BuiltInPool = Annotated[Literal["general-purpose", "system"], spelled("general-purpose", "system")]


class AutoModeConfig(Feature):
    node_pools: Many[BuiltInPool] = ["general-purpose", "system"]
    """The built-in NodePools to turn on. Removing one drains and terminates its nodes. Write `[]` to use only
    the NodePools that you define in `manifests`."""
    node_role: RoleArn | None = None
    """An existing IAM role for Auto Mode's nodes. If you leave it out, eksmith creates `<name>-auto-node`. Changing
    it replaces the cluster."""


def with_auto_mode_defaults(data: Any) -> Any:
    """Auto Mode launches nodes, so groups and Karpenter are there only if written. `data` is not yet validated."""
    switch = _written(_written(data, "cluster"), "auto_mode")
    if not isinstance(switch, bool | None):
        switch = _written(switch, "enabled") is not False
    return {"node_groups": {}, "karpenter": False, **data} if switch and isinstance(data, dict) else data


def _written(section: Any, key: str) -> Any:
    return section.get(key) if isinstance(section, dict) else getattr(section, "__dict__", {}).get(key)
