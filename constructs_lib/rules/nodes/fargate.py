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
    summary=f"A Fargate profile has 1 to {_MOST_SELECTORS} selectors, each with up to {_MOST_LABELS} sound labels.",
    later="InvalidParameterException",
)


@checks(INVALID_SELECTORS)
def selector_count(profile: FargateProfileConfig) -> Iterator[Problem]:
    if not profile.selectors:
        yield Problem(("selectors",), "the list is empty", "add one, such as {namespace: jobs}")
    elif (count := len(profile.selectors)) > _MOST_SELECTORS:
        message = f"a profile takes {_MOST_SELECTORS} selectors, not {count}"
        yield Problem(("selectors",), message, "use wildcards, or add a second profile")


@checks(INVALID_SELECTORS)
def selector_labels(selector: FargateSelector) -> Iterator[Problem]:
    if (count := len(selector.labels)) > _MOST_LABELS:
        yield Problem(("labels",), f"a selector takes {_MOST_LABELS} labels, not {count}", "drop some")
    never = "no pod would ever match"
    for key, value in selector.labels.items():
        if not is_label_key(re.sub(r"[*?]", "x", key)):
            yield Problem(("labels", key), "this is not a label's key", KEY_FORM, never)
        if not is_label_value(re.sub(r"[*?]", "x", value)):
            yield Problem(("labels", key), f"{quoted(value)} is not a label's value", VALUE_FORM, never)


@rule(
    "fargate-name",
    "error",
    "A Fargate profile's name can't start with `eks-`.",
    later="InvalidParameterException: The fargate profile name starts with the reserved prefix: 'eks-'",
)
def reserved_name(platform: PlatformConfig) -> Iterator[Problem]:
    for name in platform.fargate_profiles:
        if name.startswith("eks-"):
            yield Problem(
                ("fargate_profiles", name), "EKS keeps the prefix eks- for itself", "rename the profile"
            )


@rule(
    "fargate-captures-controller",
    "error",
    "No Fargate profile can select the pods of Karpenter or Cluster Autoscaler.",
    later="Fargate has no Pod Identity, so the controller would get no credentials and the deploy would time out",
)
def captured_controllers(profile: FargateProfileConfig, platform: PlatformConfig) -> Iterator[Problem]:
    for entry in enabled_controllers(platform):
        if not entry.adds_nodes:  # The others use IRSA there.
            continue
        own = table_at(entry.config_in(platform).values, ("podLabels",))
        if profile.runs(entry.namespace, {**entry.deployment.labels, **{k: str(v) for k, v in own.items()}}):
            fix = "narrow the selector with labels, such as {k8s-app: kube-dns} for CoreDNS"
            yield Problem(("selectors",), f"this selects {entry.title}'s pods in {entry.namespace}", fix)
