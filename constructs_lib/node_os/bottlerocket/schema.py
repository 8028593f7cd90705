"""The user's settings, compared with those that Bottlerocket has and that Karpenter passes on."""

from collections.abc import Iterator
from typing import Any

from constructs_lib.config.values import table_at
from constructs_lib.facts.versions import numbers
from constructs_lib.node_os import shapes
from constructs_lib.node_os.base import Mistake
from constructs_lib.node_os.kubelet import KubeletSettings

_KUBERNETES = ("settings", "kubernetes")
_KUBELET_FIELDS = {
    "container-log-max-files": "containerLogMaxFiles",
    "container-log-max-size": "containerLogMaxSize",
    "eviction-hard": "evictionHard",
    "eviction-soft": "evictionSoft",
    "eviction-soft-grace-period": "evictionSoftGracePeriod",
    "image-gc-high-threshold-percent": "imageGCHighThresholdPercent",
    "image-gc-low-threshold-percent": "imageGCLowThresholdPercent",
    "kube-reserved": "kubeReserved",
    "max-pods": "maxPods",
    "shutdown-grace-period": "shutdownGracePeriod",
    "shutdown-grace-period-for-critical-pods": "shutdownGracePeriodCriticalPods",
    "system-reserved": "systemReserved",
}


def faults(settings: dict[str, Any], release: str | None, *, by_karpenter: bool) -> Iterator[Mistake]:
    """Bottlerocket refuses the whole of its user data for one setting that it can't decode."""
    table = shapes.table("bottlerocket")
    shape = table["settings"]
    if by_karpenter:
        kubernetes = shape["kubernetes"] | table["karpenter"]["narrower"]
        kubernetes |= dict.fromkeys(table["karpenter"]["drops"], "any")
        shape = shape | {"kubernetes": kubernetes}
        for key in table_at(settings, ("kubernetes",)):
            if key in table["karpenter"]["drops"]:
                message = (
                    f"Karpenter drops settings.kubernetes.{key}, because it doesn't support that setting"
                )
                yield Mistake(message, "remove it, or run these nodes in a node group", stops_node=False)
    is_known_release = release is not None and (
        release.startswith("v") and numbers(release) <= numbers(table["release"])
    )
    for found in shapes.mismatches(settings, shape, ("settings",)):
        is_karpenters = by_karpenter and found.path[:2] == _KUBERNETES and len(found.path) > 2
        if found.expected:
            reader = "Karpenter" if is_karpenters else "Bottlerocket"
            is_dotted = isinstance(found.value, dict)
            fix = (
                'if a key contains dots, put it in quotes: "a.b" = "c"' if is_dotted else "correct the value"
            )
            yield Mistake(f"{reader} needs {found.name} to be {found.expected}", fix)
            continue
        if found.meant:
            is_sure = is_known_release or release == "latest"
        else:  # the newest release may have a setting that the table lacks
            is_sure = is_known_release and ".".join(found.path[:-1]) in table["complete"]
        newer = "pin that release with ami_version" if is_sure else "suppress this warning"
        fix = (
            f"did you mean {found.meant}?"
            if found.meant
            else f"remove it. If a newer Bottlerocket release has it, {newer}"
        )
        if is_karpenters:
            yield Mistake(
                f"Karpenter drops {found.name}, because it doesn't support that setting",
                fix,
                stops_node=False,
            )
        else:
            message = f"Bottlerocket {table['release']} has no setting {found.name}"
            yield Mistake(message, fix, stops_node=is_sure)


def kubelet_settings(kubernetes: dict[str, Any]) -> KubeletSettings:
    """`kubernetes` is the table `settings.kubernetes`. Values of the wrong type are left to `faults`."""
    labels, taints = (table_at(kubernetes, (key,)) for key in ("node-labels", "node-taints"))
    by_id = kubernetes.get("hostname-override-source") == "instance-id"
    return KubeletSettings(
        labels={key: value for key, value in labels.items() if isinstance(value, str)},
        taints=[
            f"{key}={each}"
            for key, value in taints.items()
            for each in (value if isinstance(value, list) else [value])
            if isinstance(each, str)
        ],
        configuration={name: kubernetes[key] for key, name in _KUBELET_FIELDS.items() if key in kubernetes},
        instance_id_name='hostname-override-source = "instance-id"' if by_id else None,
    )
