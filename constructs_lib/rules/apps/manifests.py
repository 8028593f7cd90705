"""The objects in users' manifests."""

from collections.abc import Iterator
from contextlib import suppress

from constructs_lib.catalog import enabled_controllers, enabled_drivers
from constructs_lib.catalog.app_controllers import target_of
from constructs_lib.config.apps import ManifestConfig
from constructs_lib.config.findings import ConfigError, Rule, dotted
from constructs_lib.config.objects import ObjectId, missing_field, objects_of_namespace
from constructs_lib.config.output_references import references_in
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.values import table_at, value_at
from constructs_lib.reader.kubernetes_yaml import Document
from constructs_lib.reader.manifests import manifest_documents, sound_objects
from constructs_lib.rules.apps.documents import TOO_LARGE, exceeds_release, problem_in
from constructs_lib.rules.engine import Problem, checks, rule

MOST_OBJECTS = 500

INVALID = Rule(
    code="manifest-invalid",
    severity="error",
    summary=(
        f"A manifest can have up to {MOST_OBJECTS} objects. Each needs an apiVersion, a kind and a fixed"
        " name."
    ),
)
TWO_OWNERS = Rule(
    code="object-owned-twice",
    severity="error",
    summary="A Kubernetes object can be defined only once, and can't be one that eksmith creates.",
    later="Helm would refuse the second copy with: exists and cannot be imported into the current release",
)
_IDENTITY = (("apiVersion",), ("kind",), ("metadata", "name"), ("metadata", "namespace"))


@checks(INVALID)
def malformed(manifest: ManifestConfig) -> Iterator[Problem]:
    if not manifest.path and not manifest.objects and "objects" not in manifest.model_fields_set:
        yield Problem(
            (),
            "this manifest has neither `path` nor `objects`",
            "set `path` to a file or a folder, or write the objects under `objects`",
        )
    with suppress(ConfigError):
        documents = manifest_documents(manifest)
        if manifest.path and not any(document.file for document in documents):
            fix = (
                "check that the file isn't empty. To delete its objects from the cluster, remove this"
                " entry from manifests"
            )
            yield Problem(("path",), "there are no Kubernetes objects at this path", fix)
        if len(documents) > MOST_OBJECTS:
            message = f"this manifest has {len(documents):,} objects, and the limit is {MOST_OBJECTS}"
            yield Problem((), message, "put them in a Helm chart, which also deploys faster")
            return
        for document in documents:
            yield from _malformed(document)


def _malformed(document: Document) -> Iterator[Problem]:
    if not isinstance(document.body, dict):
        fix = "write a mapping with apiVersion, kind and metadata, and put --- between objects"
        yield problem_in(document, (), "this is not a Kubernetes object", fix)
        return
    if field := missing_field(document.body):
        fix = "add it, in quotes if it looks like a number. metadata.generateName can't replace metadata.name"
        yield problem_in(document, field, f"this object's {dotted(field)} is missing, or isn't text", fix)
    for path in _IDENTITY:
        if any(references_in(value_at(document.body, path))):
            yield problem_in(
                document, path, f"{dotted(path)} can't contain ${{eksmith.NAME}}", "write the value itself"
            )
    for key in ("labels", "annotations"):
        for name, value in table_at(document.body, ("metadata", key)).items():
            if not isinstance(value, str | None):
                yield problem_in(
                    document,
                    ("metadata", key, name),
                    f"the values of {key} must be text",
                    "put the value in quotes",
                )
    if value_at(document.body, hook := ("metadata", "annotations", "helm.sh/hook")):
        message = "Helm would neither track this object nor delete it, since it is marked as a hook"
        yield problem_in(document, hook, message, "remove the annotation, or put the object in a chart")


@checks(TOO_LARGE)
def too_large(manifest: ManifestConfig) -> Iterator[Problem]:
    for each, document in sound_objects(manifest):
        # A release holds the object twice: as a value, and rendered.
        if exceeds_release([document.body] * 2):
            message = f"the {each} is too large for Helm, which must fit two copies of it in 1 MB"
            yield problem_in(document, (), message, "split it, or move large data to an image or a bucket")


@checks(TWO_OWNERS)
def repeated(manifest: ManifestConfig) -> Iterator[Problem]:
    seen: set[ObjectId] = set()
    for each, document in sound_objects(manifest):
        if each in seen:
            yield problem_in(
                document, (), f"this manifest already defines the {each}", "remove one of the two"
            )
        seen.add(each)


def _of_the_platform(platform: PlatformConfig) -> dict[ObjectId, str]:
    owners = {}
    if platform.auth.mode != "api":
        owners[ObjectId("", "ConfigMap", "kube-system", "aws-auth")] = "auth"
    for name in platform.karpenter.classes:
        owners[ObjectId("karpenter.k8s.aws", "EC2NodeClass", "", name)] = f"karpenter.node_classes.{name}"
    for name in platform.karpenter.pools:
        owners[ObjectId("karpenter.sh", "NodePool", "", name)] = f"karpenter.node_pools.{name}"
    for _, driver in enabled_drivers(platform):
        name = driver.config_in(platform).storage_class
        owners[ObjectId("storage.k8s.io", "StorageClass", "", name)] = dotted(driver.path)
    for entry in enabled_controllers(platform):
        for body in entry.objects(entry.config_in(platform), target_of(platform)):
            owners[ObjectId.of(body, entry.namespace)] = dotted(entry.path)
    for name, role in platform.workload_roles.items():
        if role.create_service_account:
            owners[ObjectId("", "ServiceAccount", role.namespace, role.service_account)] = (
                f"workload_roles.{name}"
            )
    for name, namespace in platform.namespaces.items():
        owners |= {
            ObjectId.of(body, name): f"namespaces.{name}" for body in objects_of_namespace(name, namespace)
        }
    return owners


@checks(TWO_OWNERS)
def two_owners(platform: PlatformConfig) -> Iterator[Problem]:
    owners = _of_the_platform(platform) if platform.manifests else {}
    for name, manifest in platform.manifests.items():
        for each, document in sound_objects(manifest):
            if (owner := owners.setdefault(each, f"manifests.{name}")) != f"manifests.{name}":
                path, place = document.locate()
                message = f"{owner} already creates the {each}"
                yield Problem(("manifests", name, *path), message, "remove one of the two", place=place)


@rule(
    "secret-in-manifest",
    "warning",
    "A manifest shouldn't contain a Secret's data.",
    later="anyone who can read the repository or Terraform's state could read it",
)
def secrets(manifest: ManifestConfig) -> Iterator[Problem]:
    for each, document in sound_objects(manifest):
        if each.built_in_kind == "Secret" and (document.body.get("data") or document.body.get("stringData")):
            fix = "store the data in Secrets Manager, and read it with controllers.external_secrets"
            yield problem_in(
                document, (), f"the data of the {each} is written in the manifest, unencrypted", fix
            )
