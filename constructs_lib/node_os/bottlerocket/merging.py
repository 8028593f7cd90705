"""What becomes of a user's TOML when EKS or Karpenter merges its own settings into it."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from constructs_lib.config.findings import dotted
from constructs_lib.config.karpenter import KubeletConfig
from constructs_lib.node_os.base import Mistake
from constructs_lib.node_os.bottlerocket.boot import KUBELET_SETTINGS
from constructs_lib.node_os.kubelet import KEYS

# Source: aws/karpenter-provider-aws, pkg/providers/amifamily/bootstrap/bottlerocket.go.
_KARPENTER_ALWAYS_SETS = {
    "cluster-name": "remove it",
    "api-server": "remove it",
    "cluster-certificate": "remove it",
    "max-pods": "remove it, and set kubelet.max_pods on the node class",
    "node-taints": "remove it, and set taints on the node pool",
}
_KARPENTER_SETS_FROM_KUBELET = {
    KUBELET_SETTINGS[name]: key for name, key in KEYS.items() if name in KUBELET_SETTINGS
}


def overwritten_by_karpenter(kubernetes: Mapping[str, Any], kubelet: KubeletConfig) -> Iterator[Mistake]:
    """`kubernetes` is the user's table `settings.kubernetes`."""
    fixes = _KARPENTER_ALWAYS_SETS | {
        setting: f"remove either this setting or kubelet.{key}"
        for setting, key in _KARPENTER_SETS_FROM_KUBELET.items()
        if getattr(kubelet, key) not in (None, [], {})
    }
    for setting, fix in fixes.items():
        if setting in kubernetes:
            yield Mistake(f"Karpenter overwrites settings.kubernetes.{setting}", fix)


def refused_by_eks(value: Any, path: tuple[str, ...]) -> Iterator[str]:
    """Source: the EKS user guide, "Amazon EC2 user data". Only values count, since eksmith rewrites the TOML."""
    if isinstance(value, dict):
        for key, child in value.items():
            if '"' in key:
                yield f"the key {dotted((*path, key))} contains a quote"
            elif isinstance(child, dict) and not re.fullmatch(r"[A-Za-z0-9_-]+", key):
                yield f"the table {dotted((*path, key))} needs quotes in its header"
            yield from refused_by_eks(child, (*path, key))
    elif isinstance(value, list):
        if len({type(item) for item in value}) > 1:
            yield f"{dotted(path)} mixes types in one array"
        for item in value:
            yield from refused_by_eks(item, path)
    elif isinstance(value, str) and '"' in value:
        yield f"{dotted(path)} contains a double quote"
