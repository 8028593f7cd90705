"""Simulates the AWS Load Balancer Controller while it has a running pod.

As on AWS, a finalizer holds each Ingress and Service until its load balancer is deleted, and a load balancer
that is left behind keeps its subnets from being deleted.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from moto.elbv2.models import elbv2_backends

from eksmith.sandbox.aws.call import STATE_LOCK, Document
from eksmith.sandbox.data_plane.view import View, annotations_of, is_deleted, name_of, path_of

INGRESSES, SERVICES = "/apis/networking.k8s.io/v1/ingresses", "/api/v1/services"
CLASSES = "/apis/networking.k8s.io/v1/ingressclasses"


@dataclass(frozen=True, kw_only=True)
class _Kind:
    collection: str
    domain: str
    type: str
    scheme_annotation: str
    subnets_annotation: str
    fewest_zones: int
    wants_one: Callable[[View, Document], bool]


def reconcile(view: View) -> None:
    if not view.runs("aws-load-balancer-controller"):
        return
    for kind in _KINDS:
        finalizer = f"{kind.domain}/resources"
        for found in view.items(kind.collection):
            held = found["metadata"].get("finalizers", [])
            if is_deleted(found) or not kind.wants_one(view, found):
                if finalizer in held:
                    with STATE_LOCK:
                        if balancer := _find(view, found):
                            _elb(view).delete_load_balancer(balancer.arn)
                    _set_finalizers(view, kind, found, [each for each in held if each != finalizer])
            elif finalizer not in held:
                _set_finalizers(view, kind, found, [*held, finalizer])
            elif not found["status"]["loadBalancer"].get("ingress"):
                with STATE_LOCK:
                    balancer = _find(view, found) or _create(view, kind, found)
                if balancer:
                    status = {"loadBalancer": {"ingress": [{"hostname": balancer.dns_name}]}}
                    view.write("PATCH", f"{path_of(kind.collection, found)}/status", {"status": status})


def _set_finalizers(view: View, kind: _Kind, found: Document, finalizers: list[str]) -> None:
    metadata = {"finalizers": finalizers, "resourceVersion": found["metadata"]["resourceVersion"]}
    view.write("PATCH", path_of(kind.collection, found), {"metadata": metadata})


def _elb(view: View) -> Any:
    return elbv2_backends[view.ec2.account_id][view.ec2.region_name]


def _balancer_name(found: Document) -> str:
    return f"k8s-{found['metadata']['uid'].replace('-', '')[:28]}"


def _find(view: View, found: Document) -> Any:
    return next(
        (each for each in _elb(view).load_balancers.values() if each.name == _balancer_name(found)), None
    )


def _create(view: View, kind: _Kind, found: Document) -> Any:
    """None unless enough zones have a subnet that is named, or that has the tag for the scheme."""
    annotations = annotations_of(found)
    scheme = annotations.get(kind.scheme_annotation, "internal")
    role = "kubernetes.io/role/elb" if scheme == "internet-facing" else "kubernetes.io/role/internal-elb"
    named = annotations.get(kind.subnets_annotation, "").replace(",", " ").split()
    by_zone = {
        subnet.availability_zone: subnet.id
        for subnet in view.ec2.describe_subnets(filters={"vpc-id": [view.cluster.vpc_config["vpcId"]]})
        for tags in [{tag["key"]: tag["value"] for tag in subnet.get_tags()}]
        if (subnet.id in named or tags.get("Name") in named if named else role in tags)
    }
    if len(by_zone) < kind.fewest_zones:
        return None
    tags = {
        "elbv2.k8s.aws/cluster": view.cluster.name,
        f"{kind.domain}/stack": f"{found['metadata']['namespace']}/{name_of(found)}",
    }
    return _elb(view).create_load_balancer(
        _balancer_name(found),
        [],
        list(by_zone.values()),
        scheme=scheme,
        loadbalancer_type=kind.type,
        tags=[{"Key": key, "Value": value} for key, value in tags.items()],
    )


def _is_an_alb(view: View, ingress: Document) -> bool:
    if older_form := annotations_of(ingress).get("kubernetes.io/ingress.class"):
        return older_form == "alb"
    return any(
        (name_of(each), each["spec"]["controller"])
        == (ingress["spec"].get("ingressClassName"), "ingress.k8s.aws/alb")
        for each in view.items(CLASSES)
    )


def _is_an_nlb(_: View, service: Document) -> bool:
    spec = service["spec"]
    return spec["type"] == "LoadBalancer" and spec.get("loadBalancerClass") in (None, "service.k8s.aws/nlb")


_KINDS = (
    _Kind(
        collection=INGRESSES,
        domain="ingress.k8s.aws",
        type="application",
        scheme_annotation="alb.ingress.kubernetes.io/scheme",
        subnets_annotation="alb.ingress.kubernetes.io/subnets",
        fewest_zones=2,
        wants_one=_is_an_alb,
    ),
    _Kind(
        collection=SERVICES,
        domain="service.k8s.aws",
        type="network",
        scheme_annotation="service.beta.kubernetes.io/aws-load-balancer-scheme",
        subnets_annotation="service.beta.kubernetes.io/aws-load-balancer-subnets",
        fewest_zones=1,
        wants_one=_is_an_nlb,
    ),
)
