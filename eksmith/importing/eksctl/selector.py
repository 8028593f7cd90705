"""Resolves `instanceSelector` from eksmith's table of instance types, without calling EC2."""

import re

from constructs_lib.facts.instance_types import capacity_of, hardware_of, known_instance_types
from constructs_lib.node_os import SYSTEMS
from eksmith.importing.eksctl.source import Source
from eksmith.importing.fields import Field

_MOST_TYPES = 20
_MIB = {"": 1024, "g": 1024, "m": 1, "t": 1024 * 1024}
# Macs, the first generations, and accelerators for which the EKS AMIs have no driver.
_UNFIT = re.compile(r"mac|(t1|m[1-3]|c[13]|r3|i2|d2|g4ad|f\d|vt1|dl\d)\w*\.")


def instance_types(source: Source, selector: Field) -> list[str]:
    """Returns the matching types. If there are none, the selector is reported."""
    cpus, memory = selector["vCPUs"].integer(), selector["memory"].text()
    size = re.fullmatch(r"(\d{1,6}(?:\.\d{1,4})?) ?(?:([mgt])i?b?)?", (memory or "0").lower())
    architectures = {"x86_64": "x86_64", "amd64": "x86_64", "arm64": "arm64"}
    architecture = architectures.get(selector["cpuArchitecture"].text() or "x86_64")
    allow, deny = selector["allow"].text() or "", selector["deny"].text()
    if selector["gpus"].data() or selector["neuron_devices"].data():
        selector.refuse(
            "eksmith can't select instance types by GPUs or Neuron devices; list them in the node group's "
            "`instance_types`"
        )
        return []
    mib = float(size[1]) * _MIB[size[2] or ""] if size else -1
    try:
        found = [
            name
            for name in known_instance_types()
            if _fits(name, architecture, cpus, mib)
            and re.search(allow, name)
            and not (deny and re.search(deny, name))
        ]
    except re.error:
        found = []
    if not found:
        selector.refuse(
            "eksmith knows no instance type that matches; list the types in the node group's `instance_types`"
        )
        return []
    source.result.note(
        f"instanceSelector: `instance_types` lists up to {_MOST_TYPES} matching types without accelerators, "
        "oldest generation first. Remove those that your zones don't offer, which `aws ec2 "
        "describe-instance-type-offerings` shows."
    )
    return sorted(found, key=lambda name: (_generation(name), name))[:_MOST_TYPES]


def _fits(name: str, architecture: str | None, cpus: int | None, mib: float) -> bool:
    hardware, capacity = hardware_of(name), capacity_of(name)
    return bool(
        hardware
        and capacity
        and (hardware.architecture, hardware.accelerator) == (architecture, "none")
        and cpus in (None, 0, capacity.cpus)
        and mib in (0, capacity.memory_mib)
        and not any(name.partition(".")[0] in each.unbootable_families for each in SYSTEMS.values())
        and not _UNFIT.match(name)
    )


def _generation(name: str) -> int:
    """Older ones are in more regions."""
    return int(found[0]) if (found := re.search(r"\d", name)) else 0
