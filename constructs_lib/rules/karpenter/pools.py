"""Karpenter's node pools: their node classes, disruption budgets and limits."""

import re
from collections.abc import Iterator

from constructs_lib.config.findings import Rule, quoted
from constructs_lib.config.karpenter import BudgetConfig, DisruptionConfig, KarpenterConfig, NodePoolConfig
from constructs_lib.facts.quantities import amount_of
from constructs_lib.reader.suggestions import nearest
from constructs_lib.rules.engine import Problem, checks, rule
from constructs_lib.rules.nodes.labels import is_label_key

_MOST_BUDGETS = 50
_RESOURCES = ("cpu", "memory", "ephemeral-storage", "pods", "nodes")
_SMALLEST_NODE_BYTES = 2**28
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
# As robfig/cron reads them, which Karpenter uses: Sunday is 0, and never 7.
_CRON_FIELDS: list[tuple[str, int, int, tuple[str, ...]]] = [
    ("minute", 0, 59, ()),
    ("hour", 0, 23, ()),
    ("day of the month", 1, 31, ()),
    ("month", 1, 12, _MONTHS),
    ("day of the week", 0, 6, _DAYS),
]
_CRON_RANGE = re.compile(r"(?:[*?]|(\w{1,9})(?:-(\w{1,9}))?)(?:/0*[1-9]\d*)?", re.ASCII)

INVALID_BUDGET = Rule(
    code="budget-invalid",
    severity="error",
    summary=(
        "A disruption budget needs both a valid cron `schedule` and a `duration`, or neither. A node pool "
        f"can have at most {_MOST_BUDGETS} budgets."
    ),
    later="the API server would refuse the NodePool",
)


@rule(
    "pool-class-unknown",
    "error",
    "A node pool's `node_class` must be one of `node_classes`.",
    later="the node pool would never become Ready, and would launch no nodes",
)
def unknown_class(karpenter: KarpenterConfig) -> Iterator[Problem]:
    classes = karpenter.classes
    for name, pool in karpenter.pools.items():
        if pool.node_class not in classes:
            guess = nearest(pool.node_class, classes) or (next(iter(classes)) if len(classes) == 1 else None)
            fix = f"did you mean {guess}?" if guess else "name one of karpenter.node_classes, or add it there"
            yield Problem(
                ("node_pools", name, "node_class"), f"there is no node class named {pool.node_class}", fix
            )


@rule(
    "class-unused",
    "warning",
    "Each node class should be used by a node pool.",
    later="Karpenter would launch no nodes of this node class",
)
def unused_class(karpenter: KarpenterConfig) -> Iterator[Problem]:
    used = {pool.node_class for pool in karpenter.pools.values()}
    if used and used <= set(karpenter.classes):
        for name in karpenter.classes:
            if name not in used:
                yield Problem(
                    ("node_classes", name),
                    "no node pool uses this node class",
                    "name it in a node pool's node_class, or remove it",
                )


@rule(
    "karpenter-no-pools",
    "warning",
    "Karpenter should have a node pool.",
    later="Karpenter would run, but would launch no nodes",
)
def no_pools(karpenter: KarpenterConfig) -> Iterator[Problem]:
    if not karpenter.pools:
        fix = (
            "add a node pool; if you are removing Karpenter, deploy this first and then set karpenter: false"
        )
        yield Problem(("node_pools",), "Karpenter is enabled, but has no node pool", fix)


def _is_cron_range(text: str, least: int, most: int, names: tuple[str, ...]) -> bool:
    if not (match := _CRON_RANGE.fullmatch(text.lower())):
        return False
    ends = [
        int(end) if end.isdigit() else least + names.index(end) if end in names else -1
        for end in match.groups()
        if end
    ]
    return ends == sorted(ends) and all(least <= end <= most for end in ends)


@checks(INVALID_BUDGET)
def invalid_budget(budget: BudgetConfig) -> Iterator[Problem]:
    if budget.schedule and not budget.duration:
        yield Problem(
            ("schedule",),
            "a budget with a schedule also needs a duration",
            "add how long the budget applies, such as duration: 8h",
        )
    if budget.duration and not budget.schedule:
        yield Problem(
            ("duration",),
            "a budget with a duration also needs a schedule",
            'add when the budget starts, such as schedule: "0 9 * * *"',
        )
    if len(set(budget.reasons)) < len(budget.reasons):
        yield Problem(("reasons",), "a reason is listed twice", "remove the duplicate")
    fields = (budget.schedule or "").split(" ")
    if len(fields) == len(_CRON_FIELDS):
        for field, (name, least, most, names) in zip(fields, _CRON_FIELDS, strict=True):
            if not all(_is_cron_range(part, least, most, names) for part in field.split(",")):
                fix = f"use * or numbers from {least} to {most}; lists, ranges and steps work too"
                later = "Karpenter would treat the budget as zero, and would never consolidate or replace drifted nodes"
                yield Problem(
                    ("schedule",), f"{quoted(field)} is not a valid {name} in a cron schedule", fix, later
                )


@checks(INVALID_BUDGET)
def too_many_budgets(disruption: DisruptionConfig) -> Iterator[Problem]:
    if (count := len(disruption.budgets)) > _MOST_BUDGETS:
        yield Problem(
            ("budgets",),
            f"a node pool can have at most {_MOST_BUDGETS} budgets, and this one has {count}",
            "merge or remove some budgets",
        )


@rule(
    "pool-limit-invalid",
    "error",
    "A node pool's `limits` must name resources that nodes have, and must be large enough for one node.",
    later="the limit would have no effect",
)
def invalid_limits(pool: NodePoolConfig) -> Iterator[Problem]:
    for key, quantity in pool.limits.items():
        is_extended = is_label_key(key) and ("/" in key or key.startswith("hugepages-"))
        if key not in _RESOURCES and not is_extended:
            guess = nearest(key, _RESOURCES, cutoff=0.65)
            fix = (
                f"did you mean {guess}?"
                if guess
                else f"use {', '.join(_RESOURCES)}, or an extended resource such as nvidia.com/gpu"
            )
            yield Problem(("limits", key), f"nodes have no resource named {quoted(key)}", fix)
        elif key in ("memory", "ephemeral-storage") and 0 < (amount_of(quantity) or 0) < _SMALLEST_NODE_BYTES:
            message = f"{quantity} is less than any node has"
            fix = (
                "write an amount such as 400Gi. A number without a unit means bytes, and m means thousandths"
            )
            yield Problem(("limits", key), message, fix, "the node pool would launch no nodes")
