"""Nodes' labels and taints."""

import re
from collections.abc import Iterator
from typing import Literal

from constructs_lib.config.findings import KeyPath, Rule, quoted
from constructs_lib.config.karpenter import KarpenterConfig, NodePoolConfig
from constructs_lib.config.nodes import NodeGroupConfig, Taint
from constructs_lib.config.scalars import is_token
from constructs_lib.facts.scheduling import scheduling_facts
from constructs_lib.node_kinds import kind_of
from constructs_lib.reader.suggestions import nearest
from constructs_lib.rules.engine import Problem, checks, rule
from constructs_lib.rules.values import is_older

VALUE_FORM = (
    "use up to 63 letters, digits, dashes, underscores and dots, and start and end with a letter or digit"
)
KEY_FORM = f"{VALUE_FORM}; a lower-case domain may come first, as in example.com/team"

_NAME = re.compile(r"[A-Za-z0-9]([A-Za-z0-9_.-]{0,61}[A-Za-z0-9])?")
_DOMAIN_PART = re.compile(r"[a-z0-9]([a-z0-9-]*[a-z0-9])?")
_LONGEST_DOMAIN = 253
_LONGEST_MANAGED_KEY = 63
_MOST_MANAGED_TAINTS = 50
_MOST_POOL_LABELS = 100
OWN_DOMAIN = "use a key with no domain, or with one of your own, such as example.com/role"
_KUBELETS_DOMAINS = ("node.kubernetes.io", "kubelet.kubernetes.io")
_NEVER_IN_A_POOL = ("karpenter.sh/nodepool", "kubernetes.io/hostname")
_POOL_REFUSED = "the API server would refuse the NodePool"

INVALID_LABEL = Rule(
    code="label-invalid",
    severity="error",
    summary="A label's key and value must follow Kubernetes' syntax.",
    later="EKS or the API server would refuse it, or the kubelet would not start",
)
INVALID_TAINT = Rule(
    code="taint-invalid",
    severity="error",
    summary=(
        "A taint's key and value must follow Kubernetes' syntax, and no two taints can have the same key "
        "and effect."
    ),
    later="EKS or Karpenter would refuse it, or the node would fail to register",
)
RESERVED = Rule(
    code="label-reserved",
    severity="error",
    summary="A node label can't use a key that EKS, the kubelet or Karpenter reserves.",
    later="the kubelet would refuse to start, so the node would never join",
)
LIMIT = Rule(
    code="label-limit",
    severity="error",
    summary="Labels and taints must be within the limits of a managed node group or a node pool.",
    later="EKS would refuse the node group, with InvalidParameterException",
)


def is_label_key(key: str) -> bool:
    domain, slash, name = key.rpartition("/")
    has_valid_domain = len(domain) <= _LONGEST_DOMAIN and all(map(_DOMAIN_PART.fullmatch, domain.split(".")))
    return bool(_NAME.fullmatch(name)) and (has_valid_domain or not slash)


def is_label_value(value: str) -> bool:
    return not value or bool(_NAME.fullmatch(value))


def is_under(key: str, *domains: str) -> bool:
    """Whether the key's domain is one of these, or lies within one."""
    return f".{key.rpartition('/')[0]}".endswith(tuple(f".{domain}" for domain in domains))


def kubelet_refuses(key: str) -> bool:
    """Whether a kubelet exits when it is told to give its own node this label."""
    is_allowed = is_under(key, *_KUBELETS_DOMAINS) or key in scheduling_facts()["kubelet_labels"]
    return is_under(key, "kubernetes.io", "k8s.io") and not is_allowed


def karpenter_refusal(key: str, path: KeyPath) -> Iterator[Problem]:
    """A problem if every version of the NodePool CRD refuses this key for a label or a requirement."""
    if key in _NEVER_IN_A_POOL:
        yield Problem(
            path, f"Karpenter doesn't allow the label {quoted(key)} in a node pool", OWN_DOMAIN, _POOL_REFUSED
        )


def unlisted_keys(karpenter: KarpenterConfig, field: Literal["labels", "requirements"]) -> Iterator[Problem]:
    """Keys in Karpenter's domains that eksmith doesn't know. Like the CRD, it matches a suffix with no dot."""
    table = scheduling_facts()
    allowed = table["karpenter_labels"]
    for name, pool in karpenter.pools.items():
        keys: dict[KeyPath, str]
        if field == "labels":
            keys = {(key,): key for key in pool.labels}
        else:
            keys = {(index, "key"): each.key for index, each in enumerate(pool.requirements)}
        for path, key in keys.items():
            is_karpenters = key.partition("/")[0].endswith(("karpenter.sh", "karpenter.k8s.aws"))
            if is_karpenters and key not in (*allowed, *_NEVER_IN_A_POOL):
                guess = nearest(key, allowed, cutoff=0.9)
                yield Problem(
                    ("node_pools", name, field, *path),
                    f"Karpenter allows only its own labels in its domains, and {quoted(key)} is not one of them"
                    f" as of version {table['karpenter_labels_version']}",
                    f"did you mean {guess}?" if guess else OWN_DOMAIN,
                    _POOL_REFUSED,
                )


def knows_labels_of(karpenter: KarpenterConfig) -> bool:
    """Whether eksmith knows every label of this Karpenter. Even a patch release may add one."""
    return not (is_token(karpenter.version) or _is_newer_than_table(karpenter))


def _is_newer_than_table(karpenter: KarpenterConfig) -> bool:
    return is_older(scheduling_facts()["karpenter_labels_version"], karpenter.version)


def _taints(section: NodeGroupConfig | NodePoolConfig) -> Iterator[tuple[KeyPath, Taint]]:
    for field in ("taints", "startup_taints") if isinstance(section, NodePoolConfig) else ("taints",):
        for index, taint in enumerate(getattr(section, field)):
            yield (field, index), taint


@checks(INVALID_LABEL)
def invalid_labels(section: NodeGroupConfig | NodePoolConfig) -> Iterator[Problem]:
    for key, value in section.labels.items():
        if not is_label_key(key):
            yield Problem(("labels", key), f"{quoted(key)} is not a valid label key", KEY_FORM)
        if not is_label_value(value):
            yield Problem(("labels", key), f"{quoted(value)} is not a valid label value", VALUE_FORM)


@checks(RESERVED)
def reserved_in_group(group: NodeGroupConfig) -> Iterator[Problem]:
    for key in group.labels:
        if is_under(key, *_KUBELETS_DOMAINS):
            continue
        if kind_of(group).managed_by_eks and is_under(key, "kubernetes.io", "k8s.io", "eks.amazonaws.com"):
            later = "EKS would fail with InvalidParameterException: Label cannot start with reserved prefixes"
            yield Problem(
                ("labels", key),
                "EKS reserves this label's domain, so a managed node group can't use it",
                OWN_DOMAIN,
                later,
            )
        elif kubelet_refuses(key):
            yield Problem(
                ("labels", key),
                "this label is in a Kubernetes domain that the kubelet isn't allowed to set",
                OWN_DOMAIN,
            )


@checks(RESERVED)
def reserved_in_pool(pool: NodePoolConfig) -> Iterator[Problem]:
    for key in pool.labels:
        yield from karpenter_refusal(key, ("labels", key))


@checks(RESERVED)
def unlisted_labels(karpenter: KarpenterConfig) -> Iterator[Problem]:
    if knows_labels_of(karpenter):
        yield from unlisted_keys(karpenter, "labels")


@rule(
    "label-unknown",
    "warning",
    "With a Karpenter that is newer than eksmith knows, a label in Karpenter's domains should still be a known one.",
    later="the API server would refuse the NodePool, unless your Karpenter version added the label",
)
def unknown_keys(karpenter: KarpenterConfig) -> Iterator[Problem]:
    if _is_newer_than_table(karpenter):
        for problem in (*unlisted_keys(karpenter, "labels"), *unlisted_keys(karpenter, "requirements")):
            fix = f"if Karpenter {karpenter.version} has it, suppress this warning; otherwise, {problem.fix}"
            yield Problem(problem.path, problem.message, fix)


@checks(LIMIT)
def managed_limits(group: NodeGroupConfig) -> Iterator[Problem]:
    if not kind_of(group).managed_by_eks:
        return
    too_long = (
        f"in a managed node group, a key can have at most {_LONGEST_MANAGED_KEY} characters, including its "
        "domain"
    )
    for key, value in group.labels.items():
        if len(key) > _LONGEST_MANAGED_KEY:
            yield Problem(("labels", key), too_long, "shorten the key")
        if not value:
            yield Problem(
                ("labels", key),
                "a managed node group's label can't have an empty value",
                'give it a value, such as "true"',
            )
    for path, taint in _taints(group):
        if len(taint.key) > _LONGEST_MANAGED_KEY:
            yield Problem((*path, "key"), too_long, "shorten the key")
    if (count := len(group.taints)) > _MOST_MANAGED_TAINTS:
        yield Problem(
            ("taints",),
            f"a managed node group can have at most {_MOST_MANAGED_TAINTS} taints, and this one has {count}",
            "remove some taints",
        )


@checks(LIMIT)
def pool_limits(pool: NodePoolConfig) -> Iterator[Problem]:
    if (count := len(pool.labels)) > _MOST_POOL_LABELS:
        message = f"a node pool can have at most {_MOST_POOL_LABELS} labels, and this one has {count}"
        yield Problem(("labels",), message, "remove some labels", later=_POOL_REFUSED)


@checks(INVALID_TAINT)
def invalid_taints(section: NodeGroupConfig | NodePoolConfig) -> Iterator[Problem]:
    seen = set()
    for path, taint in _taints(section):
        if not is_label_key(taint.key):
            yield Problem((*path, "key"), f"{quoted(taint.key)} is not a valid taint key", KEY_FORM)
        if not is_label_value(taint.value):
            yield Problem((*path, "value"), f"{quoted(taint.value)} is not a valid taint value", VALUE_FORM)
        if (taint.key, taint.effect) in seen:
            yield Problem(
                path,
                f"the taint {quoted(taint.key)} is listed twice with the effect {taint.effect}",
                "remove one of them",
            )
        seen.add((taint.key, taint.effect))


@rule(
    "taint-temporary",
    "error",
    "A taint that an agent removes must be in a node pool's `startup_taints`, not in `taints`.",
    later="Karpenter would treat the taint as permanent, and launch no node for pods that don't tolerate it",
)
def temporary_taints(pool: NodePoolConfig) -> Iterator[Problem]:
    for index, taint in enumerate(pool.taints):
        if agent := scheduling_facts()["temporary_taints"].get(taint.key):
            yield Problem(
                ("taints", index),
                f"{taint.key} is a temporary taint, which {agent} removes once it is ready",
                "move it to startup_taints",
            )
