"""Fargate profiles."""

import re
from collections.abc import Iterator

from constructs_lib.catalog import enabled_controllers
from constructs_lib.config.fargate import FargateProfileConfig, FargateSelector
from constructs_lib.config.findings import Rule, quoted
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.values import table_at
from constructs_lib.rules.engine import Problem, checks, rule
from constructs_lib.rules.nodes.labels import KEY_FORM, VALUE_FORM, is_label_key, is_label_value

_MOST_SELECTORS = 5
_MOST_LABELS = 5

INVALID_SELECTORS = Rule(
    code="fargate-selectors",
    severity="error",
    summary=(
        f"A Fargate profile must have 1 to {_MOST_SELECTORS} selectors, each with at most {_MOST_LABELS} "
        "valid labels."
    ),
    later="EKS would refuse the Fargate profile, with InvalidParameterException",
)


@checks(INVALID_SELECTORS)
def selector_count(profile: FargateProfileConfig) -> Iterator[Problem]:
    if not profile.selectors:
        yield Problem(
            ("selectors",),
            "a Fargate profile needs at least one selector",
            "add one, such as {namespace: jobs}",
        )
    elif (count := len(profile.selectors)) > _MOST_SELECTORS:
        message = f"a Fargate profile can have at most {_MOST_SELECTORS} selectors, and this one has {count}"
        yield Problem(("selectors",), message, "combine them with wildcards, or add a second Fargate profile")


@checks(INVALID_SELECTORS)
def selector_labels(selector: FargateSelector) -> Iterator[Problem]:
    if (count := len(selector.labels)) > _MOST_LABELS:
        yield Problem(
            ("labels",),
            f"a selector can have at most {_MOST_LABELS} labels, and this one has {count}",
            "remove some labels",
        )
    never = "no pod would ever match the selector"
    for key, value in selector.labels.items():
        if not is_label_key(re.sub(r"[*?]", "x", key)):
            yield Problem(("labels", key), f"{quoted(key)} is not a valid label key", KEY_FORM, never)
        if not is_label_value(re.sub(r"[*?]", "x", value)):
            yield Problem(("labels", key), f"{quoted(value)} is not a valid label value", VALUE_FORM, never)


@rule(
    "fargate-name",
    "error",
    "A Fargate profile's name can't start with `eks-`.",
    later=(
        "EKS would fail with InvalidParameterException: The fargate profile name starts with the reserved "
        "prefix: 'eks-'"
    ),
)
def reserved_name(platform: PlatformConfig) -> Iterator[Problem]:
    for name in platform.fargate_profiles:
        if name.startswith("eks-"):
            yield Problem(
                ("fargate_profiles", name),
                "EKS reserves names that start with eks-",
                "rename the Fargate profile",
            )


@rule(
    "fargate-captures-controller",
    "error",
    "No Fargate profile can select the pods of Karpenter or Cluster Autoscaler.",
    later="Fargate has no Pod Identity, so the controller would get no credentials and the deploy would time out",
)
def captured_controllers(profile: FargateProfileConfig, platform: PlatformConfig) -> Iterator[Problem]:
    for entry in enabled_controllers(platform):
        if not entry.adds_nodes:  # On Fargate, the other controllers use IRSA.
            continue
        own = table_at(entry.config_in(platform).values, ("podLabels",))
        if profile.runs(entry.namespace, {**entry.deployment.labels, **{k: str(v) for k, v in own.items()}}):
            fix = "narrow the selector with labels, such as {k8s-app: kube-dns} for CoreDNS"
            yield Problem(
                ("selectors",),
                f"this would run {entry.title}'s pods in {entry.namespace} on Fargate, where they can't work",
                fix,
            )
