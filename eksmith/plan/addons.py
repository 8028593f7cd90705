"""Asks EKS whether it would take the add-ons that a plan creates or changes. Terraform's provider doesn't."""

import json
import re
from collections.abc import Iterator
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError
from jsonschema import Draft7Validator, ValidationError
from jsonschema.validators import validator_for
from referencing import Registry
from referencing.exceptions import Unresolvable
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from constructs_lib.config import Identity
from constructs_lib.config.findings import dotted
from eksmith.aws.failures import error_code, explain, is_denied
from eksmith.aws.session import Aws
from eksmith.plan.model import Plan, Resource, StackPlan, blocks_at, value_at

_ADDON, _ASSOCIATION = "aws_eks_addon", "aws_eks_pod_identity_association"


def note_addon_refusals(plan: Plan) -> None:
    """Adds to each stack's `refusals`, or to its `warnings` where EKS couldn't be asked."""
    for stack in plan.stacks:
        addons = [each for each in plan.of_type(_ADDON, stack=stack.name) if _is_worth_asking(each)]
        providers = [each for each in blocks_at(stack.document, "provider.aws") if "alias" not in each]
        if not (addons and providers and _known(providers[0].get("region"))):
            continue
        try:
            aws = _as_provider(providers[0])
            for addon in addons:
                _note(aws, plan, stack, addon)
        except (BotoCoreError, ClientError) as error:
            why = explain(error)
            if isinstance(error, ClientError) and is_denied(error):
                why = f"Allow eks:{error.operation_name} to the role that plans."
            stack.warnings.append(f"The add-ons weren't checked against what EKS offers. {why}")


def _known(value: Any) -> str:
    """Empty for what only an apply, or Terraform, can give."""
    return value if isinstance(value, str) and "${" not in value else ""


def _is_worth_asking(addon: Resource) -> bool:
    settings = ("addon_version", "configuration_values", "pod_identity_association")
    is_changed = addon.action == "change" and any(map(addon.differs, settings))
    return bool(_known(addon.new("addon_name"))) and (is_changed or addon.action in ("add", "replace"))


def _as_provider(provider: dict[str, Any]) -> Aws:
    profile, role = _known(provider.get("profile")), _known(value_at(provider, "assume_role.role_arn"))
    return Aws(Identity(profile=profile or None, assume_role=role or None), provider["region"])


def _kubernetes_version(plan: Plan, addon: Resource) -> str:
    """As planned. A new cluster's add-ons don't know its name yet, so go by the stacks that come before."""
    name = addon.new("cluster_name")
    clusters = [each for each in plan.of_type("aws_eks_cluster") if each.after]
    own = [each for each in clusters if each.new("name") == name] or [
        each
        for each in clusters
        if each.action != "none" and addon.stack in {later.name for later in plan.following(each.stack)}
    ]
    return _known(own[0].new("version")) if len(own) == 1 else ""


def _note(aws: Aws, plan: Plan, stack: StackPlan, addon: Resource) -> None:
    try:
        for message in _refusals(aws, plan, addon):
            stack.refusals.append((addon.address, message))
    except (ValueError, YAMLError, re.error, Unresolvable):
        stack.warnings.append(
            f"The values of {addon.new('addon_name')} weren't checked: they or their schema can't be read."
        )


def _refusals(aws: Aws, plan: Plan, addon: Resource) -> Iterator[str]:
    name, kubernetes = addon.new("addon_name"), _kubernetes_version(plan, addon)
    key, is_new = dotted(("addons", name)), addon.action != "change"
    wanted = {"addonName": name} | ({"kubernetesVersion": kubernetes} if kubernetes else {})
    listed = list(aws.paged("eks", "describe_addon_versions", "addons", **wanted))
    builds = [build for each in listed for build in each["addonVersions"]]
    where = f"for Kubernetes {kubernetes} in {aws.region}" if kubernetes else f"in {aws.region}"
    if not builds:
        if is_new:
            yield f"{key}: EKS has no add-on of this name {where}. List them with `aws eks describe-addon-versions`."
        return
    defaults = (
        b["addonVersion"] for b in builds if any(c.get("defaultVersion") for c in b["compatibilities"])
    )
    default = next(defaults, builds[0]["addonVersion"])
    version = _known(addon.new("addon_version")) or default
    if (is_new or addon.differs("addon_version")) and version not in {b["addonVersion"] for b in builds}:
        yield f"{key}.version: EKS doesn't offer {version} {where}. Its default is {default}."
        return
    text = addon.new("configuration_values")
    if text and isinstance(text, str):
        reply = aws.client("eks").describe_addon_configuration(addonName=name, addonVersion=version)
        for path, fault in _faults(_parsed(text), reply.get("configurationSchema") or "{}"):
            yield f"{dotted(('addons', name, 'values', *path))}: {name} {version} {fault}."
    yield from _taken_accounts(aws, plan, addon, listed[0].get("defaultNamespace"))


def _parsed(text: str) -> object:
    """EKS takes JSON or YAML."""
    try:
        return json.loads(text)
    except ValueError:
        return YAML(typ="safe", pure=True).load(text)


def _faults(values: object, schema_text: str) -> list[tuple[tuple[str | int, ...], str]]:
    schema = json.loads(schema_text)
    # An empty registry, so that a reference to another document is never fetched.
    validator = validator_for(schema, default=Draft7Validator)(schema, registry=Registry())
    faults = ((tuple(error.absolute_path), _in_words(error)) for error in validator.iter_errors(values))
    return sorted(set(faults), key=str)


def _in_words(error: ValidationError) -> str:
    """Not the error's own message, which quotes the value. That may be a secret."""
    if error.validator == "additionalProperties" and isinstance(error.schema, dict):
        unknown = sorted(map(str, set(error.instance) - set(error.schema.get("properties", ()))))
        return f"has no setting {', '.join(unknown)} here"
    if error.validator in ("anyOf", "oneOf", "not"):
        return "doesn't accept this value. See `aws eks describe-addon-configuration`"
    return (
        f"doesn't accept this value. Its schema says {error.validator}: {json.dumps(error.validator_value)}"
    )


def _taken_accounts(aws: Aws, plan: Plan, addon: Resource, namespace: str | None) -> Iterator[str]:
    """A service account takes one association, and someone may have made it by hand."""
    old, new = (
        {_known(each.get("service_account")) for each in blocks_at(side, "pod_identity_association")}
        for side in (addon.before, addon.after)
    )
    leaving = {
        each.old("service_account")
        for each in plan.of_type(_ASSOCIATION)
        if each.is_lost and each.old("namespace") == namespace
    }
    cluster = _known(addon.new("cluster_name"))
    for account in sorted(new - old - leaving - {""}) if cluster and namespace else ():
        wanted = {"clusterName": cluster, "namespace": namespace, "serviceAccount": account}
        try:
            found = list(aws.paged("eks", "list_pod_identity_associations", "associations", **wanted))
        except ClientError as error:
            if error_code(error) != "ResourceNotFoundException":  # The cluster is still to be created.
                raise
            return
        if found:
            yield (
                f"{dotted(('addons', addon.new('addon_name')))}: {namespace}/{account} already has a Pod Identity"
                " association. To keep it, set default_role: false and no role. Otherwise delete it."
            )
