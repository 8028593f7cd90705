"""What tells one Kubernetes object from another, and the objects that a namespace's section stands for."""

from typing import NamedTuple, Self

from constructs_lib.config.apps import NamespaceConfig
from constructs_lib.config.values import Values, value_at
from constructs_lib.facts.kubernetes_kinds import (
    BUILT_IN_GROUPS,
    BUILT_IN_NAMESPACES,
    CLUSTER_SCOPED,
    CLUSTER_SCOPED_CUSTOM,
)

# With `warn`, kubectl explains a Deployment whose pods will be refused.
POD_SECURITY_LABELS = ("pod-security.kubernetes.io/enforce", "pod-security.kubernetes.io/warn")


class ObjectId(NamedTuple):
    """Identifies a Kubernetes object. It has no API version, since an object is the same in every version."""

    group: str
    kind: str
    namespace: str
    """Empty for a kind that is known to have none."""
    name: str

    @classmethod
    def of(cls, body: Values, default_namespace: str) -> Self:
        group, kind = str(body["apiVersion"]).rpartition("/")[0], str(body["kind"])
        is_global = (
            kind in CLUSTER_SCOPED if group in BUILT_IN_GROUPS else (group, kind) in CLUSTER_SCOPED_CUSTOM
        )
        namespace = "" if is_global else value_at(body, ("metadata", "namespace")) or default_namespace
        return cls(group, kind, str(namespace), str(value_at(body, ("metadata", "name"))))

    @property
    def built_in_kind(self) -> str:
        """Empty for a custom resource, whose kind may have the name of a built-in one."""
        return self.kind if self.group in BUILT_IN_GROUPS else ""

    def __str__(self) -> str:
        return f"{self.kind} {'/'.join(filter(None, [self.namespace, self.name]))}"


def missing_field(body: object) -> tuple[str, ...] | None:
    """The path of the first required field that the object lacks, if any."""
    needed = (("apiVersion",), ("kind",), ("metadata", "name"))
    return next(
        (path for path in needed if not (isinstance(text := value_at(body, path), str) and text)), None
    )


def kind_defined_by(body: Values) -> tuple[str, str] | None:
    """The group and the kind, if this is a CRD."""
    if body.get("kind") != "CustomResourceDefinition":
        return None
    return str(value_at(body, ("spec", "group"))), str(value_at(body, ("spec", "names", "kind")))


def exists_already(name: str, namespace: NamespaceConfig) -> bool:
    return namespace.existing or name in BUILT_IN_NAMESPACES


def objects_of_namespace(name: str, namespace: NamespaceConfig) -> list[Values]:
    objects: list[Values] = []
    if not exists_already(name, namespace):
        modes = POD_SECURITY_LABELS if namespace.pod_security else ()
        labels = dict.fromkeys(modes, namespace.pod_security) | namespace.labels
        metadata: Values = {"name": name, "labels": {**labels}, "annotations": {**namespace.annotations}}
        objects.append({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})
    if namespace.quota:
        metadata = {"name": "eksmith", "namespace": name}
        spec: Values = {"hard": {**namespace.quota}}
        objects.append({"apiVersion": "v1", "kind": "ResourceQuota", "metadata": metadata, "spec": spec})
    return objects
