"""What EKS's access policies allow. The API server asks only about what RBAC hasn't already allowed.

The permissions follow "Review access policy permissions" in the Amazon EKS User Guide.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from eksmith.sandbox.aws import AccessPolicy, ClusterAccess
from eksmith.sandbox.kubernetes.authentication import entry_for

_READ = "get list watch"
_WRITE = "create delete deletecollection patch update"


@dataclass(frozen=True)
class _Rule:
    """Verbs and resources are separated by spaces."""

    verbs: str
    group: str
    resources: str

    def matches(self, verb: str, group: str, resource: str) -> bool:
        return (
            self.group in ("*", group)
            and (self.verbs == "*" or verb in self.verbs.split())
            and (self.resources == "*" or resource in self.resources.split())
        )


def _with_status(resources: str) -> str:
    return " ".join(f"{resource} {resource}/status" for resource in resources.split())


_POD_STREAMS = "pods/attach pods/exec pods/portforward pods/proxy services/proxy"
_SCALES = "deployments/scale replicasets/scale statefulsets/scale"
_WORKLOADS = {
    "": "persistentvolumeclaims pods replicationcontrollers services",
    "apps": "daemonsets deployments replicasets statefulsets",
    "autoscaling": "horizontalpodautoscalers",
    "batch": "cronjobs jobs",
    "networking.k8s.io": "ingresses networkpolicies",
    "policy": "poddisruptionbudgets",
}
_VIEW = (
    *(_Rule(_READ, group, _with_status(resources)) for group, resources in _WORKLOADS.items()),
    _Rule(_READ, "", _with_status("namespaces resourcequotas")),
    _Rule(_READ, "", "bindings configmaps endpoints events limitranges pods/log serviceaccounts"),
    _Rule(_READ, "", "replicationcontrollers/scale"),
    _Rule(_READ, "apps", f"controllerrevisions {_SCALES}"),
    _Rule(_READ, "discovery.k8s.io", "endpointslices"),
)
_EDIT = (
    *_VIEW,
    *(_Rule(_WRITE, group, resources) for group, resources in _WORKLOADS.items()),
    _Rule(f"{_READ} {_WRITE}", "", f"secrets {_POD_STREAMS}"),
    _Rule(_WRITE, "", "configmaps events replicationcontrollers/scale serviceaccounts"),
    _Rule(_WRITE, "apps", f"deployments/rollback {_SCALES}"),
    _Rule("impersonate", "", "serviceaccounts"),
)
_CLUSTER_ADMIN = "AmazonEKSClusterAdminPolicy"
_POLICIES: dict[str, tuple[_Rule, ...]] = {
    _CLUSTER_ADMIN: (_Rule("*", "*", "*"),),
    "AmazonEKSAdminPolicy": (
        *_EDIT,
        _Rule(f"{_READ} {_WRITE}", "rbac.authorization.k8s.io", "rolebindings roles"),
        _Rule("create", "authorization.k8s.io", "localsubjectaccessreviews"),
    ),
    "AmazonEKSAdminViewPolicy": (_Rule(_READ, "*", "*"),),
    "AmazonEKSEditPolicy": _EDIT,
    "AmazonEKSViewPolicy": _VIEW,
    "AmazonEKSSecretReaderPolicy": (_Rule(_READ, "", "secrets"),),
}


def allows(review: Mapping[str, Any], access: ClusterAccess) -> bool:
    """Whether a policy on the caller's entry allows a SubjectAccessReview's request."""
    principals = (review.get("extra") or {}).get("canonicalArn") or [""]
    entry = entry_for(principals[0], access) if principals[0].count(":") >= 5 else None
    request = review.get("resourceAttributes")
    return entry is not None and any(_policy_allows(policy, request) for policy in entry.policies)


def _policy_allows(policy: AccessPolicy, request: Mapping[str, Any] | None) -> bool:
    name = policy.arn.rpartition("/")[2]
    if request is None:
        return name == _CLUSTER_ADMIN and policy.scope_type == "cluster"
    namespace = request.get("namespace", "")
    if policy.scope_type != "cluster" and not any(_covers(scope, namespace) for scope in policy.namespaces):
        return False
    resource = "/".join(filter(None, [request.get("resource"), request.get("subresource")]))
    verb, group = request.get("verb", ""), request.get("group", "")
    return any(rule.matches(verb, group, resource) for rule in _POLICIES.get(name, ()))


def _covers(scope: str, namespace: str) -> bool:
    return bool(namespace) and (
        namespace.startswith(scope[:-1]) if scope.endswith("*") else namespace == scope
    )
