"""The reference configuration, grown."""

import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from benchmarks.measure import PROJECT


@dataclass(frozen=True)
class Size:
    name: str
    clusters: int = 1
    times: int = 1
    """How many there are of each of the reference's node groups, classes, pools and principals."""

    @property
    def folder(self) -> Path:
        return PROJECT / ".eksmith" / "benchmark" / f"{self.clusters}x{self.times}"

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        settings = _multiplied(YAML(typ="safe").load(PROJECT / "platform.yaml"), self.times)
        for number in range(self.clusters):
            YAML().dump(settings | {"name": f"atlas-{number}"}, folder / f"atlas-{number}.yaml")


def _multiplied(settings: dict[str, Any], times: int) -> dict[str, Any]:
    karpenter, auth = settings["karpenter"], settings["auth"]
    suffixes = [f"-{number}" for number in range(1, times)]
    for named in (settings["node_groups"], karpenter["node_classes"], karpenter["node_pools"]):
        for name, original in list(named.items()):
            for suffix in suffixes:
                named[name + suffix] = _twin(original, suffix)
    for listed in (auth["roles"], auth["users"]):
        listed += [_twin(original, suffix) for original in listed for suffix in suffixes]
    auth["admins"] += [arn + suffix for arn in auth["admins"] for suffix in suffixes]
    return settings


def _twin(original: dict[str, Any], suffix: str) -> dict[str, Any]:
    own = {key: original[key] + suffix for key in ("arn", "username", "node_class") if key in original}
    return copy.deepcopy(original) | own
