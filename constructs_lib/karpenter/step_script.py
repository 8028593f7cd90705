"""Run by Terraform during a deploy, with whichever `python3` is at hand: the standard library only."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING or __package__:
    from constructs_lib.cluster import api_step_support as support
else:  # In a stack's folder, where PYTHONPATH leads to the copy.
    import api_step_support as support

COLLECTIONS = {
    "NodeClaim": "/apis/karpenter.sh/v1/nodeclaims",
    "NodePool": "/apis/karpenter.sh/v1/nodepools",
    "EC2NodeClass": "/apis/karpenter.k8s.aws/v1/ec2nodeclasses",
}
OWN_MANAGERS = ("terraform-provider-helm", support.RESTORER)
"""How the names start of the field managers that stand for a deploy."""
GENERATION_LEAD = "eksmith.dev/generation-minus-revision"
"""An annotation: how far the object's generation was ahead of its release's revision when last restored."""

_NAMESPACE = "kube-system"
_ATTEMPTS = 5
_FIXES = {
    404: "Its CRD is gone. Apply what `helm get manifest karpenter-crd -n kube-system` prints, and deploy again.",
    422: "If a field that can't change back was edited, delete the object and deploy again.",
}


def restore(api: support.Api, release_name: str) -> None:
    """Gives the release's object the spec that Helm last deployed. Its finalizers and annotations stay."""
    release = support.deployed_release(api, _NAMESPACE, release_name)
    if not release:
        raise support.StepError(f"Helm has no deployed release {release_name}. Deploy again.")
    manifest = release["config"]["manifest"]
    name, as_us = manifest["metadata"]["name"], f"?fieldManager={support.RESTORER}"
    collection = COLLECTIONS[manifest["kind"]]
    for _ in range(_ATTEMPTS):
        status, live = api.call("GET", f"{collection}/{name}")
        if live:
            fields = live["metadata"].get("managedFields", [])
            live["metadata"]["managedFields"] = [each for each in fields if not _is_by_hand(each)]
            status, live = api.call("PUT", f"{collection}/{name}{as_us}", {**live, "spec": manifest["spec"]})
        elif status == 404:
            status, live = api.call("POST", collection + as_us, manifest)
        if status != 409:  # The controller wrote in between.
            break
    if live:
        lead = {GENERATION_LEAD: str(live["metadata"]["generation"] - release["version"])}
        status, live = support.give_to_release(api, f"{collection}/{name}", _NAMESPACE, release_name, **lead)
    if not live:
        raise support.StepError(
            f"Can't restore {manifest['kind']} {name}: the Kubernetes API answers HTTP {status}."
            f" {_FIXES.get(status, 'Deploy again.')}"
        )


def _is_by_hand(entry: Any) -> bool:
    return "f:spec" in entry.get("fieldsV1", {}) and not entry.get("manager", "").startswith(OWN_MANAGERS)


def require_unused(api: support.Api) -> None:
    """Helm forgets a release whose uninstall timed out, so only the cluster knows what is left."""
    left = [
        f"{kind} {each['metadata']['name']}"
        for kind, collection in COLLECTIONS.items()
        for each in support.items(api, collection)
        if _needs_controller(kind, each)
    ]
    if left:
        raise support.StepError(
            f"Can't remove Karpenter's controller: only it can terminate the instances of {support.named(left)}."
            " If these are being deleted, `kubectl describe nodeclaims` says what blocks them, such as a"
            " PodDisruptionBudget. Otherwise remove their pools and classes. Run this again once they are gone."
        )


def _needs_controller(kind: str, found: Any) -> bool:
    if kind == "NodeClaim":  # Whoever made its pool. Those of EKS Auto Mode have another kind of class.
        return bool(found.get("spec", {}).get("nodeClassRef", {}).get("kind") != "NodeClass")
    release = found["metadata"].get("annotations", {}).get(support.RELEASE_NAME, "")
    return bool(release.startswith(("node-class-", "node-pool-")))


def main(api: support.Api, _: support.Aws) -> None:
    if sys.argv[1] == "restore":
        restore(api, os.environ["EKSMITH_RELEASE"])
        support.end_step(api)
    else:
        require_unused(api)


if __name__ == "__main__":
    support.run(main)
