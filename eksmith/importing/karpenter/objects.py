"""Reading one of Karpenter's objects: its kind, its metadata, and the fields of its spec."""

import re
from dataclasses import dataclass
from typing import Any

from constructs_lib.config.findings import quoted
from constructs_lib.facts.karpenter_specs import VERSION, Schema
from constructs_lib.reader.suggestions import nearest
from constructs_lib.reader.yaml_tree import Mapping, Scalar, Sequence
from constructs_lib.rules.karpenter.spec_shape import misfits
from eksmith.importing.fields import PLACEHOLDER, Field
from eksmith.importing.result import Result, given

READ_BY_CALLER: Schema = {"type": "read by caller"}
"""The schema of a field that `read_fields` leaves for its caller to read."""

_GROUPS = {"NodePool": "karpenter.sh", "EC2NodeClass": "karpenter.k8s.aws"}
_ALPHA = "this kind is from before Karpenter 0.32; convert it with karpenter-convert, and import the result"
_OTHER_KINDS = {
    "NodeClass": "this is EKS Auto Mode's NodeClass; set cluster.auto_mode, and deploy it with `manifests`",
    "NodeClaim": "Karpenter creates a NodeClaim for each node, so it isn't part of a configuration",
    "Provisioner": _ALPHA,
    "AWSNodeTemplate": _ALPHA,
}
_SET_BY_API_SERVER = (
    *("creationTimestamp", "finalizers", "generation", "managedFields"),
    *("namespace", "resourceVersion", "selfLink", "uid"),
)
_BOOKKEEPING = re.compile(
    r"kubectl\.kubernetes\.io/last-applied-configuration|karpenter\.(sh|k8s\.aws)/\w+-hash(-version)?"
    r"|compatibility\.karpenter\.sh/v1beta1-nodeclass-reference|app\.kubernetes\.io/managed-by|helm\.sh/chart"
    r"|meta\.helm\.sh/.*|argocd\.argoproj\.io/(instance|tracking-id)|\w+\.toolkit\.fluxcd\.io/name(space)?"
)
_NOT_CARRIED = {
    "compatibility.karpenter.": "this annotation contains v1beta1 settings; move them into the EC2NodeClass",
    "helm.sh/": "eksmith deploys the object with Helm, and this key would change what Helm does",
}


@dataclass(frozen=True)
class Original:
    whole: Field
    kind: str
    name: str
    is_beta: bool
    metadata: dict[str, Any]
    """Its labels and annotations, as `object_labels` and `object_annotations`."""

    @property
    def spec(self) -> Field:
        return self.whole["spec"]


class _UnfitError(Exception):
    """Why a value can't be carried over."""


def read_original(found: Field, result: Result) -> Original | None:
    kind, api_version = found["kind"].text() or "", found["apiVersion"].text() or ""
    metadata = found["metadata"]
    name = metadata["name"].text()
    spelt = {each.lower(): each for each in _GROUPS}.get(kind.lower())
    if spelt and spelt != kind:
        found.refuse(f"Karpenter spells this kind {spelt}; correct it and import again")
    elif kind not in _GROUPS:
        found.refuse(_OTHER_KINDS.get(kind, "eksmith has no key for this kind; deploy it with `manifests`"))
    elif api_version not in (f"{_GROUPS[kind]}/v1", f"{_GROUPS[kind]}/v1beta1"):
        found.refuse(
            f"eksmith reads this kind in {_GROUPS[kind]}/v1 and v1beta1, not in {quoted(api_version)}"
        )
    elif not name or not isinstance(found["spec"].node, Mapping):
        found.refuse("this object has no name or no spec")
    elif metadata["name"].has_placeholder:
        found.refuse("its name is a placeholder; fill it in and import again")
    else:
        for field in (found["status"], *(metadata[key] for key in _SET_BY_API_SERVER)):
            _leave_out(field, result)
        keys = {f"object_{key}": _own_entries(metadata[key], result) for key in ("labels", "annotations")}
        return Original(found, kind, name, api_version.endswith("beta1"), given(keys))
    return None


def _leave_out(field: Field, result: Result) -> None:
    if field:
        field.accept()
        result.note(
            "Each object's status is left out, and so is the metadata that Kubernetes, Helm, Argo CD and "
            "Flux add."
        )


def _own_entries(field: Field, result: Result) -> dict[str, str]:
    entries = {}
    for key, value in field.entries().items():
        if _BOOKKEEPING.fullmatch(key):
            _leave_out(value, result)
        elif reason := next((why for start, why in _NOT_CARRIED.items() if key.startswith(start)), None):
            value.refuse(reason)
        elif "${" in key + str(value.peek()):
            value.refuse("this contains a placeholder; fill it in and import again")
        elif (text := value.text() if value else "") is not None:
            entries[key] = text
    return entries


def read_fields(field: Field, schema: Schema) -> Any:
    """Returns the data that fits the schema, or None. The rest is reported as not carried over.

    An item of a list is imported whole or not at all, because half a requirement would mean something else.
    """
    try:
        return _read(field, schema, in_list=False) if field else None
    except _UnfitError as reason:
        field.refuse(str(reason))
        return None


def _read(field: Field, schema: Schema, *, in_list: bool) -> Any:
    value: Any
    if schema["type"] == "object" and isinstance(field.node, Mapping):
        value = _read_mapping(field, schema, in_list=in_list)
    elif schema["type"] == "array" and isinstance(field.node, Sequence):
        return _read_list(field, schema["items"])
    elif not isinstance(field.node, Scalar):
        value = field.peek()
    elif field.path[-1] != "userData" and (placeholder := PLACEHOLDER.search(field.node.text)):
        raise _UnfitError(f"{placeholder[0]} is a placeholder; fill it in and import again")
    else:
        value = field.text() if schema["type"] == "string" else field.data()
    for misfit in misfits({"value": value}, {"properties": {"value": schema}}):
        if len(misfit.path) == 1:
            raise _UnfitError(f"{_name_of(field)} must be {misfit.expected}")
    return value


def _read_mapping(field: Field, schema: Schema, *, in_list: bool) -> dict[str, Any]:
    known = schema.get("properties", {})
    data: dict[str, Any] = {}
    for name, child in field.entries().items():
        if not (inner := known.get(name, schema.get("additionalProperties"))):
            guess = nearest(name, known)
            hint = f"did you mean {guess}?" if guess else "if your version has it, add it under `spec`"
            child.refuse(f"Karpenter {VERSION} has no such field; {hint}")
        elif inner["type"] == READ_BY_CALLER["type"]:
            continue
        elif PLACEHOLDER.search(name) and not in_list:
            child.refuse("this key contains a placeholder; fill it in and import again")
        elif not child:
            data |= {name: ""} if not known and inner["type"] == "string" else {}
        elif (
            value := _read(child, inner, in_list=True) if in_list else read_fields(child, inner)
        ) is not None:
            data |= {name: value} if value not in ({}, []) or name == "budgets" else {}
    return data


def _read_list(field: Field, schema: Schema) -> list[Any] | None:
    items = [item for item in field.items() if item]
    if schema["type"] != "object":
        return [_read(item, schema, in_list=True) for item in items]
    values = []
    for item in items:
        try:
            values.append(_read(item, schema, in_list=True))
        except _UnfitError as reason:
            item.refuse(str(reason))
    return [value for value in values if value] or (None if items else [])


def _name_of(field: Field) -> str:
    return next(step for step in reversed(field.path) if isinstance(step, str))
