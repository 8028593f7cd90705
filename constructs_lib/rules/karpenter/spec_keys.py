"""Which of eksmith's keys correspond to which fields of Karpenter's `spec`.

The rules use this to check what `spec` changes, and `eksmith import` to write eksmith's keys where it can.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from constructs_lib.config.base import Model
from constructs_lib.config.findings import KeyPath
from constructs_lib.config.karpenter import NodeClassConfig, NodePoolConfig
from constructs_lib.config.specs import laid_over
from constructs_lib.config.values import nested, value_at
from constructs_lib.node_os import NodeOs
from constructs_lib.node_os.kubelet import KEYS as KUBELET_KEYS

Settings = dict[str, Any]

_VOLUME_KEYS = {
    "volumeSize": "size_gib",
    "volumeType": "type",
    "iops": "iops",
    "throughput": "throughput_mibps",
    "snapshotID": "snapshot_id",
    "kmsKeyID": "kms_key",
    "deleteOnTermination": "delete_on_termination",
}
_DISK_KEYS = {
    "size_gib": "disk_gib",
    "type": "disk_type",
    "iops": "disk_iops",
    "throughput_mibps": "disk_throughput_mibps",
    "kms_key": "disk_kms_key",
}


@dataclass(frozen=True)
class Link:
    field: str
    """A dotted path in `spec`."""
    keys: tuple[str, ...]
    """The dotted keys from which eksmith generates the field."""
    convert: Callable[[Any], Settings | None]
    """Turns a valid value of the field into those keys. It returns None if they can't express the value."""

    @property
    def path(self) -> KeyPath:
        return tuple(self.field.split("."))


def _link(field: str, key: str, convert: Callable[[Any], Any] = lambda value: value, *also: str) -> Link:
    return Link(field, (key, *also), lambda value: nested(key, convert(value)))


def _requirements(requirements: list[Settings]) -> list[Settings]:
    return [{key.replace("minValues", "min_values"): v for key, v in each.items()} for each in requirements]


def _budgets(budgets: list[Settings]) -> list[Settings]:
    """The API server writes 8h as 8h0m0s."""
    return [
        {"nodes": "10%"}
        | {k: re.sub(r"(?<=[hm])0s$", "", v) if k == "duration" else v for k, v in each.items()}
        for each in budgets
    ]


POOL_LINKS = [
    _link(
        "template.spec.requirements",
        "requirements",
        _requirements,
        *("capacity_types", "architectures", "instance_types"),
    ),
    _link("template.metadata.labels", "labels"),
    _link("template.spec.taints", "taints"),
    _link("template.spec.startupTaints", "startup_taints"),
    _link("template.spec.expireAfter", "expire_after"),
    _link("template.spec.terminationGracePeriod", "termination_grace_period"),
    _link("limits", "limits", lambda limits: {key: v if v is None else str(v) for key, v in limits.items()}),
    _link("weight", "weight"),
    _link("disruption.consolidationPolicy", "disruption.consolidation_policy"),
    _link("disruption.consolidateAfter", "disruption.consolidate_after"),
    _link("disruption.budgets", "disruption.budgets", _budgets),
]


def _ami(terms: list[Settings], system: NodeOs) -> Settings | None:
    if all(term.keys() == {"id"} for term in terms):
        ids = [term["id"] for term in terms]
        return {"ami_id": ids[0]} if len(ids) == 1 else {"ami": {"ids": ids}}
    term = terms[0]
    if len(terms) > 1:
        return None
    if term.keys() == {"alias"}:
        family, _, release = term["alias"].partition("@")
        if family != system.name:
            return None
        return {"ami_version": release} if system.amis.can_be_pinned else {}
    if term.keys() == {"ssmParameter"}:
        return {"ami": {"ssm_parameter": term["ssmParameter"]}}
    if not term.keys() <= {"name", "owner", "tags"}:
        return None
    search = {key: term[key] for key in ("name", "tags") if key in term}
    return {"ami": search | ({"owners": [term["owner"]]} if "owner" in term else {})}


def _volume(ebs: Settings) -> Settings | None:
    size = re.fullmatch(r"(\d+)([GT])i", ebs.get("volumeSize", "0Gi"))
    if not size or not ebs.get("encrypted", True) or not ebs.keys() <= {*_VOLUME_KEYS, "encrypted"}:
        return None
    volume = {key: ebs[field] for field, key in _VOLUME_KEYS.items() if field in ebs}
    if "size_gib" in volume:
        volume["size_gib"] = int(size[1]) * (1024 if size[2] == "T" else 1)
    usual = {"type": "gp3", "delete_on_termination": True}
    return {key: value for key, value in volume.items() if usual.get(key) != value}


def _disks(mappings: list[Settings], system: NodeOs) -> Settings | None:
    volumes = {each.get("deviceName"): _volume(each.get("ebs", {})) for each in mappings}
    if len(volumes) < len(mappings) or None in volumes.values():
        return None
    disks = system.disks
    settings: Settings = {}
    device = disks.data_device or disks.root_device
    marked = [each.get("deviceName") for each in mappings if each.get("rootVolume")]
    disk = volumes.pop(device, None)
    if (
        not disk
        or "size_gib" not in disk
        or not disk.keys() <= _DISK_KEYS.keys()
        or marked not in ([], [device])
    ):
        return None
    usual_root = {"size_gib": disks.root_gib} | {key: disk[key] for key in disk.keys() & {"kms_key"}}
    if disks.data_device and volumes.pop(disks.root_device, usual_root) != usual_root:
        return None
    if "kms_key" in disk and any("kms_key" not in (volume or {}) for volume in volumes.values()):
        return None
    settings |= {_DISK_KEYS[key]: value for key, value in disk.items()}
    return (
        settings | ({"mark_root_volume": True} if marked else {}) | ({"volumes": volumes} if volumes else {})
    )


def _reservations(terms: list[Settings]) -> Settings | None:
    if terms and all(term.keys() == {"id"} for term in terms):
        return {"capacity_reservation": {"ids": [term["id"] for term in terms]}}
    if len(terms) == 1 and terms[0].keys() - {"ownerID"} == {"tags"}:
        return {"capacity_reservation": {key.removesuffix("ID"): value for key, value in terms[0].items()}}
    return None


def class_links(system: NodeOs) -> list[Link]:
    return [
        Link("amiSelectorTerms", ("ami_version", "ami_id", "ami"), lambda terms: _ami(terms, system)),
        Link(
            "blockDeviceMappings",
            (*_DISK_KEYS.values(), "volumes", "mark_root_volume"),
            lambda mappings: _disks(mappings, system),
        ),
        _link("instanceStorePolicy", "instance_store", str.lower),
        *(_link(f"kubelet.{field}", f"kubelet.{key}") for field, key in KUBELET_KEYS.items()),
        _link("metadataOptions.httpPutResponseHopLimit", "metadata.hop_limit"),
        _link("metadataOptions.httpTokens", "metadata.tokens"),
        Link("capacityReservationSelectorTerms", ("capacity_reservation",), _reservations),
        _link("placementGroupSelector.name", "placement.group"),
        _link("detailedMonitoring", "detailed_monitoring"),
        _link("tags", "tags"),
        _link("userData", "user_data"),
    ]


def own_keys(
    model: type[NodeClassConfig | NodePoolConfig], links: list[Link], spec: Settings
) -> Iterator[tuple[Link, Settings]]:
    """Each field of a valid `spec` that eksmith's keys can express, with those keys."""
    for link in links:
        value = value_at(spec, link.path)
        if isinstance(value, list):
            value = laid_over(None, value)
        settings = None if value is None else link.convert(value)
        if settings is not None and fits(model, laid_over(None, settings)):
            yield link, settings


def fits(model: type[Model], settings: Settings) -> bool:
    try:
        model.model_validate(settings)
    except ValidationError:
        return False
    return True
