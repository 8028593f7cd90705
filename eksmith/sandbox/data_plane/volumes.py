"""Simulates the EBS and EFS drivers while they are installed: creates and deletes a volume for each claim."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from moto.ec2.exceptions import InvalidVolumeIdError
from moto.efs.models import EFSBackend, efs_backends

from constructs_lib.facts.quantities import amount_of
from eksmith.sandbox.aws.call import STATE_LOCK, Document
from eksmith.sandbox.data_plane.view import NODES, View, annotations_of, is_deleted, labels_of, name_of
from eksmith.sandbox.kubernetes.node_objects import ZONE

CLAIMS, VOLUMES = "/api/v1/persistentvolumeclaims", "/api/v1/persistentvolumes"
_CLASSES = "/apis/storage.k8s.io/v1/storageclasses"
_PROVISIONED_BY = "pv.kubernetes.io/provisioned-by"


@dataclass(frozen=True)
class _Driver:
    addon: str
    create: Callable[[View, Document, Document], str | None]
    """Given a claim and its class's parameters, the new volume's handle, or None if AWS would refuse."""
    delete: Callable[[View, str], None]


def reconcile(view: View) -> None:
    volumes = {name_of(each): each for each in view.items(VOLUMES)}
    for claim in view.items(CLAIMS):
        # The controller manager adds this once the claim is due, which may be when its pod has a node.
        provisioner = annotations_of(claim).get("volume.kubernetes.io/storage-provisioner", "")
        is_served = "volumeName" in claim["spec"] or _volume_name(claim) in volumes
        if not is_served and not is_deleted(claim) and _is_installed(view, provisioner):
            _provision(view, claim, provisioner)
    for name, volume in volumes.items():
        provisioner, spec = annotations_of(volume).get(_PROVISIONED_BY, ""), volume["spec"]
        is_due = (volume["status"]["phase"], spec["persistentVolumeReclaimPolicy"]) == ("Released", "Delete")
        if is_due and _is_installed(view, provisioner):
            with STATE_LOCK:
                _DRIVERS[provisioner].delete(view, spec["csi"]["volumeHandle"])
            view.write("DELETE", f"{VOLUMES}/{name}")


def _is_installed(view: View, provisioner: str) -> bool:
    return provisioner in _DRIVERS and view.runs(_DRIVERS[provisioner].addon)


def _volume_name(claim: Document) -> str:
    return f"pvc-{claim['metadata']['uid']}"


def _provision(view: View, claim: Document, provisioner: str) -> None:
    asked = claim["spec"]
    storage_class = view.api.find(f"{_CLASSES}/{asked['storageClassName']}")
    with STATE_LOCK:
        handle = storage_class and _DRIVERS[provisioner].create(
            view, claim, storage_class.get("parameters", {})
        )
    if not handle:
        return
    spec = {
        **{key: asked[key] for key in ("accessModes", "storageClassName", "volumeMode")},
        "capacity": {"storage": asked["resources"]["requests"]["storage"]},
        "claimRef": {key: claim["metadata"][key] for key in ("namespace", "name", "uid")},
        "csi": {"driver": provisioner, "volumeHandle": handle},
        "persistentVolumeReclaimPolicy": storage_class["reclaimPolicy"],
    }
    metadata = {"name": _volume_name(claim), "annotations": {_PROVISIONED_BY: provisioner}}
    view.write("POST", VOLUMES, {"metadata": metadata, "spec": spec})


def _create_ebs_volume(view: View, claim: Document, parameters: Document) -> str | None:
    if "ReadWriteMany" in claim["spec"]["accessModes"] and claim["spec"]["volumeMode"] != "Block":
        return None
    node = annotations_of(claim).get("volume.kubernetes.io/selected-node")
    zone = next((labels_of(each).get(ZONE) for each in view.items(NODES) if name_of(each) == node), None)
    volume = view.ec2.create_volume(
        math.ceil((amount_of(claim["spec"]["resources"]["requests"]["storage"]) or 1) / 2**30),
        zone or view.zones[0],
        encrypted=parameters.get("encrypted") == "true",
        volume_type=parameters.get("type", "gp3"),
    )
    volume.add_tags(
        {
            "ebs.csi.aws.com/cluster": "true",
            f"kubernetes.io/cluster/{view.cluster.name}": "owned",
            "kubernetes.io/created-for/pvc/namespace": claim["metadata"]["namespace"],
            "kubernetes.io/created-for/pvc/name": name_of(claim),
        }
    )
    return str(volume.id)


def _delete_ebs_volume(view: View, handle: str) -> None:
    with suppress(InvalidVolumeIdError):
        view.ec2.delete_volume(handle)


def _efs(view: View) -> EFSBackend:
    return efs_backends[view.ec2.account_id][view.ec2.region_name]


def _create_access_point(view: View, claim: Document, parameters: Document) -> str | None:
    file_system, name = parameters.get("fileSystemId"), _volume_name(claim)
    if parameters.get("provisioningMode") != "efs-ap" or file_system not in _efs(view).file_systems_by_id:
        return None
    tags = [{"Key": "efs.csi.aws.com/cluster", "Value": "true"}]
    point = _efs(view).create_access_point(name, tags, file_system, {}, {"Path": f"/{name}"})
    return f"{file_system}::{point.access_point_id}"


def _delete_access_point(view: View, handle: str) -> None:
    _efs(view).delete_access_point(handle.rpartition(":")[2])


_DRIVERS = {
    "ebs.csi.aws.com": _Driver("aws-ebs-csi-driver", _create_ebs_volume, _delete_ebs_volume),
    "efs.csi.aws.com": _Driver("aws-efs-csi-driver", _create_access_point, _delete_access_point),
}
