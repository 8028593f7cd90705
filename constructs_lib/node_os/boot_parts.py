"""The MIME parts that carry `BootSettings` to Amazon Linux. Each names its key, so that a plan can say what changed.

Source: awslabs/amazon-eks-ami, nodeadm/api/v1alpha1 and templates/al2/runtime.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from constructs_lib.node_os import node_config
from constructs_lib.node_os.inputs import FROM_KEY, BootSettings
from constructs_lib.node_os.kubelet import flags_of
from constructs_lib.node_os.mime import NODE_CONFIG, SCRIPT, Part

_KEY = re.compile(rf"(?:#!/bin/bash\n)?{FROM_KEY}(\w+)\n")
# EKS sets these two for a managed group, and only a flag is sure to overrule it.
_ALSO_AS_FLAGS = ("clusterDNS", "maxPods")

# bootstrap.sh overwrites several fields, so ours are merged in just before the kubelet starts.
_MERGE_BEFORE_START = """\
cat >/etc/eks/eksmith-kubelet.json <<'END'
{fields}
END
cat >/etc/eks/eksmith-kubelet.sh <<'END'
set -eu
file=/etc/kubernetes/kubelet/kubelet-config.json
merged=$(jq -s '.[0] * .[1]' $file /etc/eks/eksmith-kubelet.json)
printf '%s\\n' "$merged" >$file
END
mkdir -p /etc/systemd/system/kubelet.service.d
cat >/etc/systemd/system/kubelet.service.d/40-eksmith.conf <<'END'
[Service]
ExecStartPre=/bin/bash /etc/eks/eksmith-kubelet.sh
END
"""
# EKS passes its own --max-pods to bootstrap.sh, and the kubelet uses the last one.
_LAST_FLAG = (
    """sed -i '/^KUBELET_EXTRA_ARGS=/a KUBELET_EXTRA_ARGS+=" --max-pods={}"' /etc/eks/bootstrap.sh\n"""
)


def key_of(part: Part) -> str | None:
    """The key of the configuration that a part comes from, if it is one of these."""
    match = _KEY.match(part.text)
    return match[1] if match else None


def for_nodeadm(boot: BootSettings) -> Iterator[Part]:
    if boot.raid0:
        yield _node_config("instance_store", {"instance": {"localStorage": {"strategy": "RAID0"}}})
    if boot.kubelet:
        flags = flags_of({name: boot.kubelet[name] for name in _ALSO_AS_FLAGS if name in boot.kubelet})
        kubelet = {"config": boot.kubelet, **({"flags": flags} if flags else {})}
        yield _node_config("kubelet", {"kubelet": kubelet})


def for_bootstrap_script(boot: BootSettings) -> Iterator[Part]:
    if boot.raid0:
        yield _script("instance_store", "setup-local-disks raid0\n")
    if boot.kubelet:
        commands = _MERGE_BEFORE_START.format(fields=json.dumps(boot.kubelet, sort_keys=True))
        if isinstance(most := boot.kubelet.get("maxPods"), int):
            commands += _LAST_FLAG.format(most)
        yield _script("kubelet", commands)


def _node_config(key: str, spec: dict[str, Any]) -> Part:
    document = json.dumps({**node_config.HEAD, "spec": spec}, sort_keys=True, ensure_ascii=False)
    return Part(NODE_CONFIG, f"{FROM_KEY}{key}\n{document}\n")


def _script(key: str, commands: str) -> Part:
    return Part(SCRIPT, f"#!/bin/bash\n{FROM_KEY}{key}\nset -euo pipefail\n{commands}")
