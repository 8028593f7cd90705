"""The keys, operators and values of a node pool's requirements."""

import operator
import re
from collections.abc import Iterator

from constructs_lib.config.findings import Rule, quoted
from constructs_lib.config.karpenter import KarpenterConfig, NodePoolConfig, RequirementConfig
from constructs_lib.config.requirements import requirements_of
from constructs_lib.config.scalars import is_token
from constructs_lib.rules.engine import Problem, checks
from constructs_lib.rules.nodes.labels import (
    KEY_FORM,
    VALUE_FORM,
    is_label_key,
    is_label_value,
    karpenter_refusal,
    knows_labels_of,
    unlisted_keys,
)

_MOST_REQUIREMENTS = 100
COMPARISONS = {"Gt": operator.gt, "Gte": operator.ge, "Lt": operator.lt, "Lte": operator.le}
NUMBER = re.compile(r"[0-9]{1,18}")

INVALID = Rule(
    code="requirement-invalid",
    severity="error",
    summary="A requirement must have a key and values that the NodePool CRD accepts for its operator.",
    later="the API server would refuse the NodePool",
)


def faults_of(requirement: RequirementConfig) -> Iterator[Problem]:
    key, how, values = requirement.key, requirement.operator, requirement.values
    if not is_label_key(key):
        yield Problem(("key",), f"{quoted(key)} is not a valid label key", KEY_FORM)
    yield from karpenter_refusal(key, ("key",))
    if how in COMPARISONS:
        if len(values) != 1 or not (NUMBER.fullmatch(values[0]) or is_token(values[0])):
            yield Problem(
                ("values",),
                f"the operator {how} needs exactly one value, a whole number of 0 or more",
                "give one number, as in values: ['4']",
            )
        return
    if how == "In" and not values:
        yield Problem(
            ("values",), "the operator In needs at least one value", "add a value, or use operator: Exists"
        )
    elif how in ("Exists", "DoesNotExist") and values:
        yield Problem(
            ("values",),
            f"the operator {how} can't have values",
            "remove the values, or use operator: In",
            "the values would be ignored",
        )
    for index, value in enumerate(values):
        if not is_label_value(value):
            yield Problem(("values", index), f"{quoted(value)} is not a valid label value", VALUE_FORM)
    if how == "In" and values and len(set(values)) < (requirement.min_values or 0):
        message = f"min_values is {requirement.min_values}, but `values` lists only {len(set(values))}"
        yield Problem(("min_values",), message, "lower min_values, or add values")


@checks(INVALID)
def invalid_requirement(requirement: RequirementConfig) -> Iterator[Problem]:
    yield from faults_of(requirement)


@checks(INVALID)
def unlisted_requirements(karpenter: KarpenterConfig) -> Iterator[Problem]:
    if knows_labels_of(karpenter):
        yield from unlisted_keys(karpenter, "requirements")


@checks(INVALID)
def invalid_list(pool: NodePoolConfig) -> Iterator[Problem]:
    if not pool.capacity_types and pool.default_requirements:
        yield Problem(
            ("capacity_types",),
            "a node pool needs at least one capacity type",
            "list on_demand, spot or both, or remove the key",
        )
    if (count := len(requirements_of(pool))) > _MOST_REQUIREMENTS:
        message = (
            f"a node pool can have at most {_MOST_REQUIREMENTS} requirements, and with eksmith's own this "
            f"one has {count}"
        )
        yield Problem(("requirements",), message, "remove some requirements")
