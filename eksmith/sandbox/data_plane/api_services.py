"""Removes each API that a pod would serve, such as metrics-server's. It would block the deletion of namespaces."""

from eksmith.sandbox.data_plane.view import View, path_of

# The API server labels those that it serves itself.
_NOT_ITS_OWN = "labelSelector=!kube-aggregator.kubernetes.io/automanaged"
API_SERVICES = "/apis/apiregistration.k8s.io/v1/apiservices"


def reconcile(view: View) -> None:
    for found in view.items(f"{API_SERVICES}?{_NOT_ITS_OWN}"):
        if found["spec"].get("service"):
            view.write("DELETE", path_of(API_SERVICES, found))
