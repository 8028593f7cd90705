"""Namespaces, and whether those that charts and manifests use will exist."""

from collections.abc import Iterator

from constructs_lib.catalog import addon_entry, enabled_controllers
from constructs_lib.config.apps import HelmChartConfig, ManifestConfig, NamespaceConfig
from constructs_lib.config.findings import Rule, quoted
from constructs_lib.config.objects import POD_SECURITY_LABELS, exists_already
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.scalars import is_token
from constructs_lib.facts.kubernetes_kinds import BUILT_IN_NAMESPACES
from constructs_lib.reader.manifests import sound_objects
from constructs_lib.reader.suggestions import nearest
from constructs_lib.rules.apps.documents import problem_in
from constructs_lib.rules.engine import Problem, checks
from constructs_lib.rules.nodes.labels import KEY_FORM, VALUE_FORM, is_label_key, is_label_value

INVALID = Rule(
    code="namespace-invalid",
    severity="error",
    summary=(
        "A namespace's labels and annotations must be valid. You can set them only on a namespace that"
        " eksmith creates."
    ),
    later="the API server or Helm would refuse the namespace",
)
MISSING = Rule(
    code="namespace-missing",
    severity="error",
    summary="Each chart and object must go in a namespace that will exist.",
    later='the deploy would fail with: namespaces "NAME" not found',
)


def _made_by_the_platform(platform: PlatformConfig) -> set[str]:
    addons = (addon_entry(name).namespace for name in platform.enabled_addons)
    return {*filter(None, addons), *(entry.namespace for entry in enabled_controllers(platform))}


def _existing(platform: PlatformConfig) -> set[str]:
    objects = (each for manifest in platform.manifests.values() for each, _ in sound_objects(manifest))
    written = (each.name for each in objects if each.built_in_kind == "Namespace")
    of_accounts = (role.namespace for role in platform.workload_roles.values() if role.create_service_account)
    return {
        *BUILT_IN_NAMESPACES,
        *platform.namespaces,
        *written,
        *of_accounts,
        *_made_by_the_platform(platform),
    }


def _metadata_keys(namespace: NamespaceConfig) -> list[str]:
    return [key for key in ("labels", "annotations", "pod_security") if getattr(namespace, key)]


@checks(INVALID)
def malformed(namespace: NamespaceConfig) -> Iterator[Problem]:
    for key, value in namespace.labels.items():
        if not is_label_key(key):
            yield Problem(("labels", key), f"{quoted(key)} is not a valid label key", KEY_FORM)
        elif not is_label_value(value):
            yield Problem(("labels", key), f"{quoted(value)} is not a valid label value", VALUE_FORM)
        elif key == POD_SECURITY_LABELS[0] and namespace.pod_security not in (None, value):
            message = "pod_security sets this label to another level"
            yield Problem(
                ("labels", key),
                message,
                "remove this label, or remove pod_security",
                later="pod_security would be ignored",
            )
    for key in namespace.annotations:
        if not is_label_key(key.lower()):
            yield Problem(("annotations", key), f"{quoted(key)} is not a valid annotation key", KEY_FORM)
    for key in _metadata_keys(namespace) if namespace.existing else ():
        message = "this key has no effect with `existing: true`, because eksmith doesn't change an existing namespace"
        yield Problem((key,), message, "remove this key, or remove `existing`", later="it would be ignored")


@checks(INVALID)
def created_elsewhere(platform: PlatformConfig) -> Iterator[Problem]:
    for name, namespace in platform.namespaces.items():
        if name in BUILT_IN_NAMESPACES:
            for key in _metadata_keys(namespace):
                message = f"Kubernetes creates the namespace {name}, so eksmith can add only a quota to it"
                fix = "use a namespace of your own, or set this with kubectl"
                yield Problem(("namespaces", name, key), message, fix, later="it would be ignored")
        elif not exists_already(name, namespace) and name in _made_by_the_platform(platform):
            message = f"an add-on or a controller already creates the namespace {name}"
            yield Problem(("namespaces", name), message, "remove this entry, or set `existing: true` on it")


def _missing(name: str, existing: set[str]) -> tuple[str, str]:
    guess = f"did you mean {meant}? " if (meant := nearest(name, existing)) else ""
    fix = (
        f"{guess}add `{name}: {{}}` under namespaces. If something else creates it, add `{name}:"
        " {existing: true}`"
    )
    return f"nothing in this file creates the namespace {quoted(name)}", fix


@checks(MISSING)
def missing_for_chart(chart: HelmChartConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if chart.namespace not in (existing := _existing(platform)) and not any(map(is_token, existing)):
        yield Problem(("namespace",), *_missing(chart.namespace, existing))


@checks(MISSING)
def missing_for_manifest(manifest: ManifestConfig, platform: PlatformConfig) -> Iterator[Problem]:
    existing = _existing(platform)
    first_users = {each.namespace: document for each, document in reversed(list(sound_objects(manifest)))}
    for name, document in first_users.items():
        if not name or name in existing or any(map(is_token, [name, *existing])):
            continue
        if name == manifest.namespace:
            yield Problem(("namespace",), *_missing(name, existing))
        else:
            yield problem_in(document, ("metadata", "namespace"), *_missing(name, existing))
