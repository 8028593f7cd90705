"""A node class's kubelet settings. Source: aws/karpenter-provider-aws, pkg/apis/v1 and pkg/providers/amifamily."""

import ipaddress
import re
from collections.abc import Iterator, Mapping
from typing import Any

from constructs_lib.config.findings import Rule, quoted
from constructs_lib.config.karpenter import KubeletConfig, NodeClassConfig
from constructs_lib.config.scalars import is_token
from constructs_lib.config.values import table_at
from constructs_lib.node_os import os_of
from constructs_lib.node_os.kubelet import configuration_of, whole_number
from constructs_lib.node_os.machines import kubelet_settings_of
from constructs_lib.rules.engine import Problem, checks

_DEFAULT_GC_HIGH = 85
_DEFAULT_GC_LOW = 80
_HIGH, _LOW = "imageGCHighThresholdPercent", "imageGCLowThresholdPercent"
_SECONDS = {"h": 3600, "m": 60, "s": 1, "ms": 0.001}
_LARGEST_NUMBER = 2**31 - 1

INVALID = Rule(
    code="kubelet-invalid",
    severity="error",
    summary="Kubelet settings must be ones that Karpenter and the kubelet accept.",
    later="the kubelet would refuse to start, or Karpenter would refuse the node class",
)
IGNORED = Rule(
    code="kubelet-ignored",
    severity="error",
    summary="A node group or node class can have only the kubelet settings that its operating system supports.",
    later="the setting would have no effect",
)


def contradictions(fields: Mapping[str, Any]) -> Iterator[tuple[tuple[str, ...], str, str]]:
    """The fields, a message and a fix for each combination of settings that the kubelet refuses."""
    high, low = (
        whole_number(fields.get(_HIGH, _DEFAULT_GC_HIGH)),
        whole_number(fields.get(_LOW, _DEFAULT_GC_LOW)),
    )
    if high is not None and low is not None:
        message = f"the low threshold of image garbage collection would be {low}, and the high one {high}"
        if not 0 <= low < high <= 100:
            yield (_HIGH, _LOW), message, "set both, from 0 to 100, with the low one below the high one"
    soft = ("evictionSoft", "evictionSoftGracePeriod")
    for signal, threshold in table_at(fields, soft[:1]).items():
        if signal not in table_at(fields, soft[1:]) and threshold not in ("0%", "100%"):  # both mean off
            yield (
                soft,
                f"the soft eviction threshold {quoted(str(signal))} has no grace period",
                "set a soft eviction grace period for the same signal",
            )
    shutdown = ("shutdownGracePeriod", "shutdownGracePeriodCriticalPods")
    whole, critical = (_seconds(fields.get(name, "0s")) for name in shutdown)
    if whole is not None and critical is not None and critical > whole:
        message = (
            f"the shutdown grace period for critical pods ({critical:g}s) is longer than the total one "
            f"({whole:g}s)"
        )
        yield (
            shutdown,
            message,
            "make the total shutdown grace period at least as long as that for critical pods",
        )
    pulls = ("maxParallelImagePulls", "serializeImagePulls")
    if (whole_number(fields.get(pulls[0])) or 0) > 1 and fields.get(pulls[1]) is True:
        yield (
            pulls,
            "maxParallelImagePulls can't be above 1 while serializeImagePulls is true",
            "remove one of them",
        )
    for name, least in (("containerLogMaxFiles", 2), ("maxPods", 0)):
        if (number := whole_number(fields.get(name))) is not None and number < least:
            yield (name,), f"the kubelet's {name} can't be {number}", f"use {least or 1} or more"


def _seconds(duration: object) -> float | None:
    piece = r"([0-9]{1,9})(h|ms|m|s)"
    if not re.fullmatch(f"(?:{piece})+", str(duration)):
        return None
    return sum(int(count) * _SECONDS[unit] for count, unit in re.findall(piece, str(duration)))


@checks(INVALID)
def soft_evictions(kubelet: KubeletConfig) -> Iterator[Problem]:
    pair = ("eviction_soft", "eviction_soft_grace_period")
    for field, other in (pair, pair[::-1]):
        for signal in getattr(kubelet, field):
            if signal not in getattr(kubelet, other):
                yield Problem(
                    (field, signal),
                    f"{signal} is in {field}, but not in {other}",
                    f"add {signal} to {other}, or remove it here",
                )


@checks(INVALID)
def image_collection(node_class: NodeClassConfig) -> Iterator[Problem]:
    """If user data sets a threshold too, user_data/kubelet.py checks the pair."""
    fields = configuration_of(node_class.kubelet)
    for names, message, fix in contradictions(fields):
        if _HIGH in names and not kubelet_settings_of(node_class).fields.keys() & set(names):
            key = f"image_gc_{'high' if _HIGH in fields else 'low'}_threshold_percent"
            yield Problem(("kubelet", key), message, fix)


@checks(INVALID)
def values_out_of_range(kubelet: KubeletConfig) -> Iterator[Problem]:
    for field in ("eviction_hard", "eviction_soft"):
        for signal, threshold in getattr(kubelet, field).items():
            if threshold.endswith("%") and not is_token(threshold) and float(threshold[:-1]) > 100:
                yield Problem(
                    (field, signal), f"an eviction threshold can't be {threshold}", "use at most 100%"
                )
    for field in ("max_pods", "pods_per_core", "eviction_max_pod_grace_period_seconds"):
        if (getattr(kubelet, field) or 0) > _LARGEST_NUMBER:
            yield Problem(
                (field,), "this number is too large for the kubelet", f"use at most {_LARGEST_NUMBER}"
            )
    for index, server in enumerate(kubelet.cluster_dns):
        try:
            ipaddress.ip_address(server)
        except ValueError:
            yield Problem(
                ("cluster_dns", index),
                f"{quoted(server)} is not an IP address",
                "give the DNS server's IP address, such as 169.254.20.10",
            )


@checks(IGNORED)
def ignored_by_system(node_class: NodeClassConfig) -> Iterator[Problem]:
    for path, mistake in os_of(node_class).ignored_kubelet_settings(node_class.kubelet):
        yield Problem(("kubelet", *path), mistake.message, mistake.fix)
