"""Whether any node could meet all of a node pool's requirements."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from constructs_lib.config.findings import KeyPath, Rule
from constructs_lib.config.karpenter import NodePoolConfig, RequirementConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.requirements import (
    ARCHITECTURE,
    CAPACITY_TYPE,
    INSTANCE_TYPE,
    KUBERNETES_ARCHITECTURES,
    requirements_of,
)
from constructs_lib.config.scalars import is_token
from constructs_lib.facts.instance_types import capacity_of, hardware_of, known_instance_types
from constructs_lib.facts.zones import is_zone_id
from constructs_lib.rules.engine import Problem, checks
from constructs_lib.rules.karpenter.requirements import COMPARISONS, NUMBER, faults_of
from constructs_lib.rules.nodes.labels import is_under

_INSTANCE = "karpenter.k8s.aws/instance-"
_FAMILY = f"{_INSTANCE}family"
_ZONE = "topology.kubernetes.io/zone"
_ZONE_ID = "topology.k8s.aws/zone-id"
_ONLY_VALUES = {
    ARCHITECTURE: ["amd64", "arm64"],
    CAPACITY_TYPE: ["on-demand", "reserved", "spot"],
    "kubernetes.io/os": ["linux", "windows"],
    f"{_INSTANCE}tenancy": ["dedicated", "default"],
}
_OPERATOR_WORDS = {
    "In": "{}",
    "NotIn": "other than {}",
    "Exists": "set",
    "DoesNotExist": "unset",
    "Gt": "more than {}",
    "Gte": "at least {}",
    "Lt": "less than {}",
    "Lte": "at most {}",
}
_MOST_VALUES_SHOWN = 6

CONFLICT = Rule(
    code="requirement-conflict",
    severity="error",
    summary=(
        "At least one node must be able to meet all of a node pool's requirements, labels, "
        "architectures and instance types."
    ),
    later="the node pool would launch no nodes, and its pods would stay Pending",
)


@dataclass
class _Demand:
    """All of a node pool's requirements on one label."""

    requirements: list[RequirementConfig] = field(default_factory=list)

    def allows(self, value: str) -> bool:
        return all(_allows(requirement, value) for requirement in self.requirements)

    @property
    def named(self) -> list[str] | None:
        """The listed values that every requirement allows. None if no `In` requirement lists any."""
        listed = next((each.values for each in self.requirements if each.operator == "In"), None)
        return None if listed is None else sorted(filter(self.allows, set(listed)))

    @property
    def min_values(self) -> int:
        return max(each.min_values or 1 for each in self.requirements)

    @property
    def is_impossible(self) -> bool:
        operators = {each.operator for each in self.requirements}
        if "DoesNotExist" in operators:
            return bool(operators - {"DoesNotExist", "NotIn"})
        bounds = [int(each.values[0]) for each in self.requirements if each.operator in COMPARISONS]
        if self.named is None and bounds:
            excluded = [int(v) for each in self.requirements for v in each.values if NUMBER.fullmatch(v)]
            return not any(self.allows(str(n + step)) for n in [0, *excluded] for step in (0, 1))
        return self.named == []

    def __str__(self) -> str:
        return " and also ".join(map(_in_words, self.requirements))


def _in_words(requirement: RequirementConfig) -> str:
    values = requirement.values
    shown = " or ".join(values[:_MOST_VALUES_SHOWN]) + " or ..." * (len(values) > _MOST_VALUES_SHOWN)
    return _OPERATOR_WORDS[requirement.operator].format(shown or "[]")


def _allows(requirement: RequirementConfig, value: str) -> bool:
    if compare := COMPARISONS.get(requirement.operator):
        return bool(NUMBER.fullmatch(value) and compare(int(value), int(requirement.values[0])))
    if requirement.operator in ("In", "NotIn"):
        return (value in requirement.values) == (requirement.operator == "In")
    return requirement.operator == "Exists"


def _demands(pool: NodePoolConfig) -> dict[str, _Demand]:
    """By label. It skips tokens, and invalid requirements, which another rule reports."""
    labels = [RequirementConfig(key=key, values=[value]) for key, value in pool.labels.items()]
    demands: dict[str, _Demand] = {}
    for each in [*requirements_of(pool), *labels]:
        if not any(faults_of(each)) and not any(map(is_token, each.values)):
            demands.setdefault(each.key, _Demand()).requirements.append(each)
    return demands


def _place(pool: NodePoolConfig, key: str) -> KeyPath:
    if key in pool.labels:
        return ("labels", key)
    written = [index for index, each in enumerate(pool.requirements) if each.key == key]
    if written:
        return ("requirements", written[-1])
    return ("instance_types",) if pool.instance_types else ("requirements",)


def _labels_of(name: str) -> dict[str, str]:
    """The labels that Karpenter would give an instance type, or a whole family, as far as the table knows."""
    family, _, size = name.partition(".")
    labels = {_FAMILY: family} | ({INSTANCE_TYPE: name, f"{_INSTANCE}size": size} if size else {})
    if match := re.match(r"([a-z]+)(?:-\d+tb)?(\d+)", family):
        labels |= {f"{_INSTANCE}category": match[1], f"{_INSTANCE}generation": match[2]}
    if hardware := hardware_of(name):
        labels[ARCHITECTURE] = KUBERNETES_ARCHITECTURES[hardware.architecture]
    if capacity := capacity_of(name):
        labels |= {f"{_INSTANCE}cpu": str(capacity.cpus), f"{_INSTANCE}memory": str(capacity.memory_mib)}
    return labels


def _obstacle(name: str, demands: dict[str, _Demand]) -> str | None:
    """Why the pool can't use this type or family, if it can't."""
    for key, value in _labels_of(name).items():
        if key in demands and not demands[key].allows(value):
            return f"{name}'s {key} is {value}, but the node pool requires it to be {demands[key]}"
    return None


def may_have_label(pool: NodePoolConfig, key: str, value: str) -> bool:
    """Whether the pool can launch a node for a pod that selects this label."""
    if demand := _demands(pool).get(key):
        return is_token(value) or demand.allows(value)
    return key in pool.labels or is_under(key, "kubernetes.io", "k8s.aws", "karpenter.sh")


def usable_types(pool: NodePoolConfig, among: Iterable[str]) -> list[str]:
    """The instance types in `among` that the pool's requirements allow, as far as eksmith knows."""
    demands = _demands(pool)
    return [name for name in among if not _obstacle(name, demands)]


def _named_types(demands: dict[str, _Demand]) -> list[str]:
    """The instance types that the pool lists, or else the families."""
    return next(
        (named for key in (INSTANCE_TYPE, _FAMILY) if key in demands and (named := demands[key].named)), []
    )


def _conflicts(pool: NodePoolConfig, demands: dict[str, _Demand]) -> Iterator[Problem]:
    named = _named_types(demands)
    usable = [_labels_of(name) for name in named if not _obstacle(name, demands)]
    for key, demand in demands.items():
        choices = list(filter(demand.allows, _ONLY_VALUES[key])) if key in _ONLY_VALUES else demand.named
        if usable and all(key in labels for labels in usable):
            choices = list({labels[key] for labels in usable})
        if demand.is_impossible:
            fix = (
                "remove one of the conditions; they come from requirements, capacity_types, architectures, "
                "instance_types, labels and eksmith's defaults"
            )
            yield Problem(
                _place(pool, key), f"no node can match, because {key} would have to be {demand}", fix
            )
        elif choices == []:
            yield Problem(
                _place(pool, key),
                f"the node pool requires {key} to be {demand}, which is true of no node",
                f"use {' or '.join(_ONLY_VALUES[key])}",
            )
        elif choices and len(choices) < demand.min_values:
            message = (
                f"min_values asks for {demand.min_values} values of {key}, but the node pool allows only "
                f"{len(choices)}"
            )
            yield Problem(_place(pool, key), message, "lower min_values, or allow more values")


@checks(CONFLICT)
def conflicts(pool: NodePoolConfig) -> Iterator[Problem]:
    demands = _demands(pool)
    if problems := list(_conflicts(pool, demands)):
        yield from problems
    elif (named := _named_types(demands)) and all(_obstacle(name, demands) for name in named):
        message = f"none of the listed instance types can be used: {_obstacle(named[0], demands)}"
        yield Problem(
            _place(pool, INSTANCE_TYPE), message, "choose other instance types, or loosen that requirement"
        )


def _zone_demands(pool: NodePoolConfig, platform: PlatformConfig) -> Iterator[tuple[str, _Demand, list[str]]]:
    """Each requirement on zones, with the node class's zones. Zone names and zone ids can't be compared offline."""
    if (node_class := platform.karpenter.classes.get(pool.node_class)) is None:
        return
    zones = sorted(set(node_class.zones or platform.zones))
    for key, demand in _demands(pool).items():
        comparable = key in (_ZONE, _ZONE_ID) and all(is_zone_id(zone) == (key == _ZONE_ID) for zone in zones)
        if zones and comparable and not demand.is_impossible and not any(map(is_token, zones)):
            yield key, demand, zones


@checks(CONFLICT)
def no_zone(pool: NodePoolConfig, platform: PlatformConfig) -> Iterator[Problem]:
    for key, demand, zones in _zone_demands(pool, platform):
        if (left := sum(map(demand.allows, zones))) < demand.min_values:
            message = (
                f"this allows {left} of the node class's zones, but the node pool needs at least "
                f"{demand.min_values}"
            )
            yield Problem(
                _place(pool, key), message, f"choose among the node class's zones: {', '.join(zones)}"
            )


UNUSABLE = Rule(
    code="requirement-unmatched",
    severity="warning",
    summary=(
        "A node pool should be able to use each instance type and zone that it names, and at least one "
        "known instance type should meet its requirements."
    ),
    later="Karpenter would never launch such a node",
)


@checks(UNUSABLE)
def unusable_types(pool: NodePoolConfig) -> Iterator[Problem]:
    demands = _demands(pool)
    if any(_conflicts(pool, demands)):
        return
    if named := _named_types(demands):
        obstacles = [obstacle for name in named if (obstacle := _obstacle(name, demands))]
        if len(obstacles) < len(named):
            for obstacle in obstacles:
                yield Problem(
                    _place(pool, INSTANCE_TYPE),
                    obstacle,
                    "remove the instance type, or loosen that requirement",
                )
    elif all(_obstacle(name, demands) for name in known_instance_types()):
        fix = (
            "loosen the requirements, or set architectures; if they are meant for newer instance types, "
            "suppress this warning"
        )
        yield Problem(
            ("requirements",),
            "no instance type that eksmith knows meets these requirements together with the default ones",
            fix,
        )


@checks(UNUSABLE)
def unusable_zones(pool: NodePoolConfig, platform: PlatformConfig) -> Iterator[Problem]:
    for key, demand, zones in _zone_demands(pool, platform):
        outside = [zone for zone in demand.named or [] if zone not in zones]
        if outside and any(map(demand.allows, zones)):
            message = f"the node class has no subnet in {', '.join(outside)}"
            yield Problem(
                _place(pool, key), message, f"choose among the node class's zones: {', '.join(zones)}"
            )
