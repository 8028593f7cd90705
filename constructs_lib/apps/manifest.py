"""Kubernetes objects, which can be planned before the cluster and their CRDs exist."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from cdktf_cdktf_provider_helm.release import Release
from constructs import Construct

from constructs_lib.apps.manifest_object import object_release
from constructs_lib.cluster.ref import ClusterRef
from constructs_lib.config.apps import ManifestConfig
from constructs_lib.config.objects import ObjectId, kind_defined_by
from constructs_lib.config.output_references import outputs_of_cluster, resolved
from constructs_lib.config.values import Values
from constructs_lib.facts.kubernetes_kinds import POD_SPEC_AT
from constructs_lib.reader.manifests import manifest_documents
from constructs_lib.terraform.base import BaseConstruct
from constructs_lib.terraform.dependencies import Dependency, dependables
from constructs_lib.terraform.ids import require_known

_CALL_PODS = ("APIService", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")


class Manifest(BaseConstruct):
    """Kubernetes objects, which Terraform can plan before the cluster and their CRDs exist.

    Each object is a Helm release, so the stack needs `helm_provider`.

    Args:
        config: The settings of one item of `manifests`.
        objects: More objects, as dictionaries.

    Attributes:
        releases: The `helm_release` of each object.
    """

    def __init__(
        self,
        scope: Construct,
        id: str,
        *,
        cluster: ClusterRef,
        config: ManifestConfig | None = None,
        objects: Sequence[Values] = (),
        references: Mapping[str, str] | None = None,
        depends_on: Sequence[Dependency] = (),
    ) -> None:
        super().__init__(scope, id)
        config = config or ManifestConfig(objects=[])
        if objects:
            config = config.model_copy(update={"objects": [*config.objects, *objects]})
        self._check(config, ("manifests", id))
        if config.after:
            self._warn_unused(
                ("manifests", id, "after"), "only Platform uses this key", "pass depends_on instead"
            )
        require_known(config.path or "", "a manifest's path")
        outputs = outputs_of_cluster(cluster) | dict(references or {})
        bodies = {
            ObjectId.of(document.body, config.namespace): resolved(document.body, outputs)
            for document in manifest_documents(config)
        }
        own_kinds = set(map(kind_defined_by, bodies.values()))
        self.releases: dict[ObjectId, Release] = {}
        earlier = dependables(self, depends_on)
        in_order = sorted((_install_phase(each, own_kinds), each) for each in bodies)
        for _, phase in groupby(in_order, key=lambda pair: pair[0]):
            releases = {
                each: object_release(
                    self, each, bodies[each], cluster=cluster, wait=config.wait, depends_on=earlier
                )
                for _, each in phase
            }
            self.releases |= releases
            earlier = list(releases.values())


def _install_phase(each: ObjectId, own_kinds: set[tuple[str, str] | None]) -> int:
    """Objects are made in this order, and deleted in reverse."""
    if each.built_in_kind in ("Namespace", "CustomResourceDefinition"):
        return 0
    if each.built_in_kind in POD_SPEC_AT:
        return 2
    if each.built_in_kind in _CALL_PODS:
        return 3
    # An operator that comes with its CRD must outlive its objects, to clear their finalizers.
    return 4 if (each.group, each.kind) in own_kinds else 1
