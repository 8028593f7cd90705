"""Tags: the platform's, which reach everything, and those of groups and node classes."""

import unicodedata
from collections.abc import Iterator

from constructs_lib.catalog import enabled_controllers
from constructs_lib.config.fargate import FargateProfileConfig
from constructs_lib.config.findings import Rule, quoted
from constructs_lib.config.karpenter import NodeClassConfig
from constructs_lib.config.nodes import MachineConfig, NodeGroupConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.workloads import AddonConfig, WorkloadRoleConfig
from constructs_lib.names import CLUSTER_TAG, GROUP_TAG, RELAY_TAG
from constructs_lib.node_kinds import KARPENTER, kind_of
from constructs_lib.rules.engine import Problem, checks, rule

_MOST_TAGS = 50
_LONGEST_KEY = 128
_LONGEST_VALUE = 256
_PUNCTUATION = "_.:/=+-@"
_MOST_ADDED_ELSEWHERE = 3
"""The most tags that eksmith adds to a resource other than a node, such as a subnet or the relay host."""

_Tagged = PlatformConfig | MachineConfig | WorkloadRoleConfig | AddonConfig | FargateProfileConfig

INVALID = Rule(
    code="tag-invalid",
    severity="error",
    summary="A tag's length and characters must be valid in every AWS service that gets the tag.",
    later="IAM, EKS, EC2 or Auto Scaling would refuse the tag",
)
TOO_MANY = Rule(
    code="tag-count",
    severity="error",
    summary=(
        f"A resource can have at most {_MOST_TAGS} tags, counting those that eksmith, EKS and the"
        " autoscalers add."
    ),
    later="AWS would answer TagLimitExceeded",
)


def _refused_character(text: str) -> str | None:
    return next((c for c in text if unicodedata.category(c)[0] not in "LNZ" and c not in _PUNCTUATION), None)


@checks(INVALID)
def invalid_tags(section: _Tagged) -> Iterator[Problem]:
    # EC2 and Auto Scaling take any character.
    strict_service = "IAM" if isinstance(section, PlatformConfig | WorkloadRoleConfig) else None
    if isinstance(section, AddonConfig | FargateProfileConfig):
        strict_service = "EKS"
    if isinstance(section, MachineConfig) and kind_of(section).managed_by_eks:
        strict_service = "EKS"
    for key, value in section.tags.items():
        path = ("tags", key)
        if not 0 < len(key) <= _LONGEST_KEY:
            yield Problem(
                path, f"this tag's key has {len(key)} characters", f"use 1 to {_LONGEST_KEY} characters"
            )
        if len(value) > _LONGEST_VALUE:
            yield Problem(
                path,
                f"this tag's value has {len(value)} characters",
                f"use at most {_LONGEST_VALUE} characters",
            )
        if strict_service and (character := _refused_character(key + value)):
            fix = f"use letters, digits, spaces and {_PUNCTUATION}"
            yield Problem(
                path,
                f"this tag is set on {strict_service} resources, and {strict_service} doesn't allow"
                f" {quoted(character)} in a tag",
                fix,
            )


@checks(INVALID)
def keys_by_case(platform: PlatformConfig) -> Iterator[Problem]:
    first: dict[str, str] = {}
    for key in platform.tags:
        if (other := first.setdefault(key.lower(), key)) != key:
            message = f"IAM ignores case in tag keys, so this key is the same as {quoted(other)}"
            yield Problem(
                ("tags", key),
                message,
                "remove one of the two tags",
                later="IAM would answer InvalidInput: Duplicate tag keys found",
            )


def _controller_keys(group: NodeGroupConfig, platform: PlatformConfig) -> dict[str, str]:
    """Each key that a controller needs on the group, with the controller. EKS tags a managed group itself."""
    controllers = [] if kind_of(group).managed_by_eks else enabled_controllers(platform)
    return {key: entry.title for entry in controllers for key in entry.group_tags(platform.name, group)}


@checks(INVALID)
def controller_keys(group: NodeGroupConfig, platform: PlatformConfig) -> Iterator[Problem]:
    for key, controller in _controller_keys(group, platform).items():
        if len(key) > _LONGEST_KEY:
            message = (
                f"{controller} needs the tag {quoted(key)}, and a tag's key can have at most {_LONGEST_KEY}"
                " characters"
            )
            yield Problem((), message, f"shorten that label or taint by {len(key) - _LONGEST_KEY} characters")


@rule(
    "tag-reserved",
    "error",
    "A tag can't use a key that AWS, eksmith or Karpenter reserves.",
    later="the tag would be refused, or overwritten",
)
def reserved_tags(section: _Tagged) -> Iterator[Problem]:
    for key in section.tags:
        if key.lower().startswith("aws:"):
            yield Problem(
                ("tags", key), "tag keys that begin with aws: are reserved for AWS", "use another key"
            )
        elif key.lower() in (CLUSTER_TAG, GROUP_TAG, RELAY_TAG):
            yield Problem(
                ("tags", key), "eksmith sets this tag itself, and uses it to find nodes", "remove it"
            )
        elif (key in KARPENTER.added_tags or key.startswith("kubernetes.io/cluster")) and (
            isinstance(section, NodeClassConfig)
            or (isinstance(section, PlatformConfig) and section.karpenter.classes)
        ):
            later = "the API server would refuse the EC2NodeClass"
            yield Problem(
                ("tags", key),
                "Karpenter sets this tag itself, and doesn't allow it in an EC2NodeClass",
                "remove it",
                later,
            )


def _count(machine: MachineConfig, platform: PlatformConfig | None) -> int:
    """The number of tags on the instance or on its node group, whichever gets more."""
    cluster = platform.name if platform else ""
    shared = {*machine.tags, *(platform.tags if platform else ()), f"kubernetes.io/cluster/{cluster}"}
    on_instance = {"Name", CLUSTER_TAG, *(key.format(cluster) for key in kind_of(machine).added_tags)}
    if not isinstance(machine, NodeGroupConfig):
        return len(shared | on_instance)
    on_group = _controller_keys(machine, platform) if platform else {}
    return max(len({*shared, *on_instance, GROUP_TAG}), len({*shared, *on_group}))


def _too_many(count: int, counted: str) -> Problem:
    return Problem(
        ("tags",),
        f"there would be {count} tags, counting {counted}, and AWS allows {_MOST_TAGS}",
        f"remove {count - _MOST_TAGS} of your tags",
    )


@checks(TOO_MANY)
def too_many_alone(machine: MachineConfig) -> Iterator[Problem]:
    if (count := _count(machine, None)) > _MOST_TAGS:
        yield _too_many(count, "those that are added to every node")


@checks(TOO_MANY)
def too_many_together(machine: MachineConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if _count(machine, None) <= _MOST_TAGS < (count := _count(machine, platform)):
        yield _too_many(
            count, "the top-level tags and those that are added for the nodes and their autoscaler"
        )


@checks(TOO_MANY)
def too_many_on_one(
    section: WorkloadRoleConfig | AddonConfig | FargateProfileConfig, platform: PlatformConfig
) -> Iterator[Problem]:
    if section.tags and (count := len(section.tags | platform.tags)) > _MOST_TAGS:
        yield _too_many(count, "the top-level tags")


@checks(TOO_MANY)
def too_many_everywhere(platform: PlatformConfig) -> Iterator[Problem]:
    if (count := len(platform.tags) + _MOST_ADDED_ELSEWHERE) > _MOST_TAGS:
        yield _too_many(count, "those that eksmith adds")
