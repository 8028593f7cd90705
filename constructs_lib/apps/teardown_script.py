"""Run by Terraform before a controller is removed, with whichever `python3` is at hand: the standard library only.

On a destroy, each step deletes what its controller still serves, and waits until the controller has cleaned up in AWS.
When only the controller is turned off, it deletes nothing.
"""

from __future__ import annotations

import json
import os
import re
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING or __package__:
    from constructs_lib.cluster.api_step_support import Api, Aws, StepError, items, named, run
else:  # In a stack's folder, where PYTHONPATH leads to the copy.
    from api_step_support import Api, Aws, StepError, items, named, run

WAIT_SECONDS = 600
RECORDS_WAIT_SECONDS = 150
"""ExternalDNS makes a pass each minute."""

_GROUPS = {
    "Ingress": ("/apis/networking.k8s.io/v1", "ingresses"),
    "IngressClass": ("/apis/networking.k8s.io/v1", "ingressclasses"),
    "Gateway": ("/apis/gateway.networking.k8s.io/v1", "gateways"),
    "GatewayClass": ("/apis/gateway.networking.k8s.io/v1", "gatewayclasses"),
    "HTTPRoute": ("/apis/gateway.networking.k8s.io/v1", "httproutes"),
    "TargetGroupBinding": ("/apis/elbv2.k8s.aws/v1beta1", "targetgroupbindings"),
    "Service": ("/api/v1", "services"),
    "Pod": ("/api/v1", "pods"),
    "PersistentVolume": ("/api/v1", "persistentvolumes"),
    "PersistentVolumeClaim": ("/api/v1", "persistentvolumeclaims"),
}
_BALANCER_FINALIZERS = (
    "ingress.k8s.aws/",
    "group.ingress.k8s.aws/",
    "service.k8s.aws/",
    "gateway.k8s.aws/",
    "elbv2.k8s.aws/",
)
_DELETION_PROTECTION = re.compile(r"deletion_protection\.enabled\s*=\s*true", re.IGNORECASE)


@dataclass(frozen=True)
class Found:
    kind: str
    body: Any

    def __str__(self) -> str:
        return f"{self.kind} {self.id}"

    def metadata(self, key: str) -> Any:
        return self.body["metadata"].get(key) or {}

    def spec(self, key: str) -> Any:
        return self.body.get("spec", {}).get(key) or {}

    @property
    def id(self) -> str:
        return "/".join(filter(None, [self.metadata("namespace"), self.metadata("name")]))

    @property
    def is_being_deleted(self) -> bool:
        return bool(self.metadata("deletionTimestamp"))

    def delete(self, api: Api) -> None:
        if self.is_being_deleted:
            return
        group, plural = _GROUPS[self.kind]
        _say(f"Deleting {self}")
        status, _ = api.call(
            "DELETE", f"{group}/namespaces/{self.metadata('namespace')}/{plural}/{self.metadata('name')}"
        )
        if status not in (200, 202, 404):
            raise StepError(f"Can't delete {self}: the Kubernetes API answers HTTP {status}.")


def _all(api: Api, kind: str) -> list[Found]:
    return [Found(kind, each) for each in items(api, "/".join(_GROUPS[kind]))]


def _say(text: str) -> None:
    print(text, flush=True)


def _left_after(seconds: float, remaining: Callable[[], Sequence[object]]) -> list[str]:
    """Asks until nothing remains, or the time is up."""
    deadline, said = time.monotonic() + seconds, list[str]()
    while (left := [str(each) for each in remaining()]) and time.monotonic() < deadline:
        if left != said:
            _say(f"Waiting for {named(left)}")
        said = left
        time.sleep(2)
    return left


def release_load_balancers(api: Api, *, destroy: bool, seconds: float = WAIT_SECONDS) -> None:
    """The controller removes its finalizer once the load balancer, target groups and security groups are gone."""
    served = list(_served_by_balancer(api))
    if destroy and (protected := [str(each) for each in served if _is_protected(each)]):
        raise StepError(
            f"The load balancer of {named(protected)} has deletion protection, so it would stay and block the VPC."
            " Set deletion_protection.enabled=false in its load-balancer-attributes annotation, and destroy again."
        )
    if not destroy and (
        used := [str(each) for each in served if _has_balancer(each) and not each.is_being_deleted]
    ):
        raise StepError(
            f"Can't remove the load balancer controller: only it can delete the load balancers of {named(used)}."
            " Set controllers.load_balancer to true again, remove those objects, and then turn it off."
        )

    def remaining() -> list[Found]:
        found = [each for each in _served_by_balancer(api) if destroy or _has_balancer(each)]
        for each in found if destroy else ():
            each.delete(api)
        return found

    if left := _left_after(seconds, remaining):
        raise StepError(
            f"Can't remove the load balancer controller: it hasn't yet deleted the load balancers of {named(left)}."
            " `kubectl describe` on one of them says why. Stop anything that creates them again, such as Argo CD."
            " Run this again once they are gone."
        )
    others = [str(each) for each in _all(api, "Service") if each.spec("type") == "LoadBalancer"]
    if destroy and others:
        _say(
            f"Warning: another controller serves {named(others)}. Delete these before the cluster is destroyed,"
            " or their load balancers will block the VPC."
        )


def _served_by_balancer(api: Api) -> Iterator[Found]:
    """By class too, since the controller may not have added its finalizer to a new object yet."""
    ingress_classes = [
        each.id for each in _all(api, "IngressClass") if each.spec("controller") == "ingress.k8s.aws/alb"
    ]
    gateway_classes = [
        each.id
        for each in _all(api, "GatewayClass")
        if each.spec("controllerName") in ("gateway.k8s.aws/alb", "gateway.k8s.aws/nlb")
    ]
    by_class: dict[str, Callable[[Found], bool]] = {
        "Ingress": lambda each: (
            (each.metadata("annotations").get("kubernetes.io/ingress.class") or each.spec("ingressClassName"))
            in ingress_classes
        ),
        "Gateway": lambda each: each.spec("gatewayClassName") in gateway_classes,
        "Service": lambda each: each.spec("loadBalancerClass") == "service.k8s.aws/nlb",
        "TargetGroupBinding": lambda _: True,
    }
    for kind, has_class in by_class.items():
        yield from (each for each in _all(api, kind) if _has_balancer(each) or has_class(each))


def _has_balancer(found: Found) -> bool:
    return any(each.startswith(_BALANCER_FINALIZERS) for each in found.metadata("finalizers"))


def _is_protected(found: Found) -> bool:
    return any(
        key.endswith("load-balancer-attributes") and _DELETION_PROTECTION.search(value)
        for key, value in found.metadata("annotations").items()
    )


def release_volumes(
    api: Api, *, driver: str, classes: Sequence[str] = (), seconds: float = WAIT_SECONDS
) -> None:
    """Deletes the claims of `classes` that no pod uses, and waits for each volume that the driver is due to delete."""

    def volumes() -> list[Found]:
        return [each for each in _all(api, "PersistentVolume") if each.spec("csi").get("driver") == driver]

    def remaining() -> list[Found]:
        claims = {each.metadata("uid"): each for each in _all(api, "PersistentVolumeClaim")}
        mounted, due = _mounted_claims(api), []
        for volume in filter(_is_deleted_with_claim, volumes()):
            claim = claims.get(volume.spec("claimRef")["uid"])
            if claim is None:
                due.append(volume)
            elif claim.id not in mounted and (
                claim.is_being_deleted or volume.spec("storageClassName") in classes
            ):
                claim.delete(api)
                due.append(volume)
        return due

    if left := _left_after(seconds, remaining):
        raise StepError(
            f"Can't remove the driver {driver}: it hasn't yet deleted {named(left)}, which no claim needs any more."
            " `kubectl describe pv` says why. Run this again once they are gone."
        )
    for volume in volumes():
        claim = volume.spec("claimRef")
        owner = f" of the claim {claim['namespace']}/{claim['name']}" if claim else ""
        _say(f"The volume {volume.spec('csi')['volumeHandle']}{owner} stays in AWS, with its data.")


def _is_deleted_with_claim(volume: Found) -> bool:
    """A driver deletes only the volumes that it made."""
    return (
        volume.spec("persistentVolumeReclaimPolicy") == "Delete"
        and "pv.kubernetes.io/provisioned-by" in volume.metadata("annotations")
        and "uid" in volume.spec("claimRef")
    )


def _mounted_claims(api: Api) -> set[str]:
    """Kubernetes holds a claim for any scheduled pod that names it, even one that has finished."""
    return {
        f"{pod.metadata('namespace')}/{name}"
        for pod in _all(api, "Pod")
        if pod.spec("nodeName") and not pod.is_being_deleted
        for volume in pod.spec("volumes")
        for name in _claim_names(pod, volume)
    }


def _claim_names(pod: Found, volume: Any) -> list[str]:
    if "ephemeral" in volume:
        return [f"{pod.metadata('name')}-{volume['name']}"]
    return [volume["persistentVolumeClaim"]["claimName"]] if "persistentVolumeClaim" in volume else []


def release_records(
    api: Api,
    aws: Callable[..., Any],
    *,
    owner: str,
    zones: Sequence[str],
    seconds: float = RECORDS_WAIT_SECONDS,
) -> None:
    """Waits for ExternalDNS to delete the records of objects that are gone. They block nothing, so it never fails."""
    kinds = {kind.lower(): kind for kind in ("Ingress", "Service", "HTTPRoute")}

    def remaining() -> list[str]:
        alive = {f"{name}/{each.id}" for name, kind in kinds.items() for each in _all(api, kind)}
        return [
            record
            for zone in zones
            for record, source in _owned_records(aws, zone, owner)
            if source.partition("/")[0] in kinds and source not in alive
        ]

    try:
        if left := _left_after(seconds, remaining):
            _say(
                f"Warning: ExternalDNS left {named(left)} in Route 53. Delete these TXT records,"
                " and the DNS records that they belong to."
            )
    except StepError as error:
        _say(f"Warning: ExternalDNS may leave records in Route 53. {error}")


def _owned_records(aws: Callable[..., Any], zone: str, owner: str) -> Iterator[tuple[str, str]]:
    """Each TXT record in which ExternalDNS notes this owner, with the object that it is for."""
    for record in aws("route53", "list-resource-record-sets", "--hosted-zone-id", zone)["ResourceRecordSets"]:
        for value in record.get("ResourceRecords", []):
            notes = dict(re.findall(r'external-dns/(\w+)=([^,"]*)', value["Value"]))
            if notes.get("owner") == owner:
                yield record["Name"], notes.get("resource", "")


def main(api: Api, aws: Aws) -> None:
    settings = json.loads(os.environ["EKSMITH_TEARDOWN"])
    if sys.argv[1] == "load-balancers":
        release_load_balancers(api, **settings)
    elif sys.argv[1] == "volumes":
        release_volumes(api, **settings)
    else:
        release_records(api, aws, **settings)


if __name__ == "__main__":
    run(main)
