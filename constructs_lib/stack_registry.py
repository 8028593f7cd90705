"""The built-in stacks: what the commands must know of each without starting Node.

A stack's outputs and resources are in its module in `stacks/`. Users' state depends on every `kind`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from constructs_lib.config.platform import PlatformConfig

Condition = Callable[[PlatformConfig], object]


def _always(_: PlatformConfig) -> bool:
    return True


def _has_ssm(config: PlatformConfig) -> bool:
    return config.access.ssm.enabled


def _has_eice(config: PlatformConfig) -> bool:
    return config.access.eice.enabled


def _apps_read_vpc(config: PlatformConfig) -> bool:
    has_controllers = any(each and each.enabled for _, each in config.controllers)
    return bool(has_controllers or config.charts or config.manifests)


@dataclass(frozen=True)
class BuiltInStack:
    kind: str
    """What follows the platform's name in the stack's."""
    built_by: str
    """Its class, as `module:name`."""
    needs: tuple[str, ...] = ()
    """The stacks that must precede it."""
    reads: Mapping[str, Condition] = field(default_factory=dict)
    """The stacks whose outputs it reads, and when. A test compares this with what is synthesized."""
    is_on: Condition = _always
    """A stack that is off still exists, without resources, so that a deploy removes them."""
    exists: Condition = _always


STACKS = (
    BuiltInStack("vpc", "stacks.vpc:VpcStack"),
    BuiltInStack("cluster", "stacks.cluster:ClusterStack", needs=("vpc",), reads={"vpc": _always}),
    BuiltInStack(
        "ssm",
        "stacks.ssm:SsmStack",
        needs=("vpc", "cluster"),
        reads={
            "vpc": lambda config: _has_ssm(config) and config.access.ssm.relay.enabled,
            "cluster": _has_ssm,
        },
        is_on=_has_ssm,
    ),
    BuiltInStack(
        "eice",
        "stacks.eice:EiceStack",
        needs=("vpc", "cluster"),
        reads={"vpc": _has_eice, "cluster": _has_eice},
        is_on=_has_eice,
    ),
    BuiltInStack("auth", "stacks.auth:AuthStack", needs=("cluster", "ssm"), reads={"cluster": _always}),
    BuiltInStack(
        "nodes",
        "stacks.nodes:NodesStack",
        needs=("vpc", "cluster", "auth", "ssm"),
        reads={"vpc": lambda config: config.node_groups or config.fargate_profiles, "cluster": _always},
    ),
    BuiltInStack(
        "karpenter",
        "stacks.karpenter:KarpenterStack",
        needs=("cluster", "auth", "nodes"),
        reads={"cluster": _always},
        is_on=lambda config: config.karpenter.enabled,
    ),
    BuiltInStack(
        "node-classes",
        "stacks.node_classes:NodeClassesStack",
        needs=("vpc", "cluster", "ssm", "karpenter"),
        reads={"vpc": lambda config: config.karpenter.classes, "cluster": _always},
        is_on=lambda config: config.karpenter.classes,
    ),
    BuiltInStack(
        "apps",
        "stacks.apps:AppsStack",
        needs=("vpc", "cluster", "auth", "nodes", "karpenter", "node-classes"),
        reads={"vpc": _apps_read_vpc, "cluster": _always},
        exists=lambda config: config.has_apps,
    ),
)
"""In an order that deploys."""


def built_in_stacks(config: PlatformConfig) -> dict[str, BuiltInStack]:
    """Those that this configuration has, by kind, each needing only stacks that it has too."""
    found = [stack for stack in STACKS if stack.exists(config)]
    kinds = {stack.kind for stack in found}
    return {
        stack.kind: replace(stack, needs=tuple(need for need in stack.needs if need in kinds))
        for stack in found
    }
