"""One cluster as a pass of the loop sees it."""

from collections.abc import Callable, Mapping
from functools import cache, cached_property
from typing import Any

from eksmith.sandbox.aws.call import Document
from eksmith.sandbox.aws.eks.store import Cluster
from eksmith.sandbox.kubernetes.client import KubernetesClient, KubernetesError
from eksmith.sandbox.kubernetes.node_objects import with_kubelet

NODES, PODS = "/api/v1/nodes", "/api/v1/pods"
SIMULATED = "eksmith.dev/simulated"
"""The label of a node that has no instance. Its value says what would have launched it."""


class View:
    """Each collection is read once. A write wakes the loop, so the next pass sees what it led to."""

    def __init__(self, cluster: Cluster, api: KubernetesClient) -> None:
        self.cluster, self.api, self.ec2 = cluster, api, cluster.ec2
        self.items: Callable[[str], list[Document]] = cache(api.items)

    def write(self, method: str, path: str, body: Any = None) -> None:
        try:
            self.api.request(method, path, body)
        except KubernetesError as error:
            if error.status not in (404, 409):  # Someone else got there first.
                raise

    def runs(self, name: str) -> bool:
        """Whether there is an EKS add-on of this name, or a running pod of the chart of this name."""
        return name in self.cluster.addons or bool(self.running_pods(name))

    def running_pods(self, chart: str) -> list[Document]:
        return [
            pod
            for pod in self.items(PODS)
            if labels_of(pod).get("app.kubernetes.io/name") == chart
            and pod["status"]["phase"] == "Running"
            and not is_deleted(pod)
        ]

    @cached_property
    def zones(self) -> list[str]:
        subnet_ids = self.cluster.vpc_config["subnetIds"]
        return sorted({self.ec2.get_subnet(each).availability_zone for each in subnet_ids})

    def simulated_nodes(self, launcher: str) -> dict[str, Document]:
        return {name_of(n): n for n in self.items(NODES) if labels_of(n).get(SIMULATED) == launcher}

    def keep_nodes(self, launcher: str, wanted: Mapping[str, Document]) -> None:
        """Makes these the launcher's only nodes. It deletes the others, with their pods."""
        present = self.simulated_nodes(launcher)
        for name in wanted.keys() - present.keys():
            wanted[name]["metadata"]["labels"][SIMULATED] = launcher
            self.write("POST", NODES, with_kubelet(wanted[name], self.cluster.version))
        for name in present.keys() - wanted.keys():
            self.write("DELETE", f"{NODES}/{name}")
            for pod in self.items(PODS):
                if pod["spec"].get("nodeName") == name:
                    self.remove_pod(pod)

    def remove_pod(self, pod: Document) -> None:
        # A StatefulSet's next pod has the same name.
        options = {"gracePeriodSeconds": 0, "preconditions": {"uid": pod["metadata"]["uid"]}}
        self.write("DELETE", path_of(PODS, pod), options)


def name_of(found: Document) -> str:
    return str(found["metadata"]["name"])


def labels_of(found: Document) -> dict[str, str]:
    return dict(found["metadata"].get("labels", {}))


def annotations_of(found: Document) -> dict[str, str]:
    return dict(found["metadata"].get("annotations", {}))


def is_deleted(found: Document) -> bool:
    return "deletionTimestamp" in found["metadata"]


def is_of_daemon_set(pod: Document) -> bool:
    return any(owner["kind"] == "DaemonSet" for owner in pod["metadata"].get("ownerReferences", []))


def node_name_for(launcher: str, pod: Document) -> str:
    """Of a node that is launched for one pod."""
    return f"{launcher}-{pod['metadata']['uid']}"


def path_of(collection: str, found: Document) -> str:
    api, _, plural = collection.rpartition("/")
    namespace = found["metadata"].get("namespace")
    return "/".join([api, *(["namespaces", namespace] if namespace else []), plural, name_of(found)])
