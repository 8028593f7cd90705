"""nodeadm's NodeConfig. Source: awslabs/amazon-eks-ami, nodeadm/internal/{api,configprovider,kubelet}."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import Any

from constructs_lib.config.values import overlay, table_at, value_at
from constructs_lib.node_os import shapes
from constructs_lib.node_os.base import Mistake
from constructs_lib.node_os.documents import toml_document
from constructs_lib.node_os.kubelet import KubeletSettings, from_arguments
from constructs_lib.node_os.mime import NODE_CONFIG, Part, archive, is_archive, readable_parts

HEAD = {"apiVersion": "node.eks.aws/v1alpha1", "kind": "NodeConfig"}
_SEE_REFERENCE = (
    "correct it. The fields are listed at https://awslabs.github.io/amazon-eks-ami/nodeadm/doc/api/"
)
_KUBELET_FIELDS = ("spec", "kubelet", "config")
# nodeadm reads YAML 1.1, where these are booleans.
_YES, _NO = ("y", "yes", "on"), ("n", "no", "off")


def read_by_nodeadm(parts: Iterable[Part]) -> list[Any]:
    """It decodes only the first document of each part."""
    return [
        each for part in parts if part.content_type == NODE_CONFIG for each in (part.documents() or [])[:1]
    ]


def one_to_a_part(own: str) -> str:
    """The same user data as a MIME archive in which nodeadm reads every NodeConfig."""
    parts = readable_parts(own) if is_archive(own) else [Part(NODE_CONFIG, own)] * bool(own.strip())
    return archive([each for part in parts for each in _split(part)]) or own


def _split(part: Part) -> list[Part]:
    if part.content_type != NODE_CONFIG or len(part.documents() or []) < 2:
        return [part]
    pieces = (Part(NODE_CONFIG, text) for text in re.split(r"(?m)^(?=---\s)", part.text))
    return [piece for piece in pieces if piece.documents() != []]


def faults(document: Any, overwritten: Collection[str]) -> Iterator[Mistake]:
    """A later NodeConfig sets the kubelet fields in `overwritten`, so their values here are never read."""
    for key, wanted in HEAD.items():
        if value_at(document, (key,)) != wanted:
            yield Mistake(f"a NodeConfig needs {key}: {wanted}", "add or correct that line")
    shape = shapes.table("node_config")["spec"]
    for key in shape:
        if value_at(document, (key,)) is not None:
            yield Mistake(f"a NodeConfig's {key} belongs under spec", f"move it to spec.{key}")
    for found in shapes.mismatches(value_at(document, ("spec",)), shape, ("spec",)):
        if found.path[:-1] == _KUBELET_FIELDS and found.path[-1] in overwritten:
            continue
        if found.expected:
            if not _is_converted(found.value, found.expected):
                yield Mistake(f"a NodeConfig's {found.name} must be {found.expected}", _SEE_REFERENCE)
        elif found.path[:-1] != _KUBELET_FIELDS or is_respelling(found):
            fix = f"did you mean {found.meant}?" if found.meant else _SEE_REFERENCE
            yield Mistake(
                f"{found.name} is not a field of a NodeConfig, so it would be ignored", fix, stops_node=False
            )
    if isinstance(containerd := value_at(document, ("spec", "containerd", "config")), str):
        try:
            toml_document(containerd)
        except ValueError as error:
            yield Mistake(f"a NodeConfig's spec.containerd.config is not valid TOML: {error}", "correct it")


def _is_converted(value: object, expected: str) -> bool:
    """nodeadm turns the YAML into JSON, where `yes` becomes true and 1e4 becomes 10000."""
    if isinstance(value, float):
        return expected.startswith("a whole number") and value.is_integer()
    return expected.startswith("true") and str(value).lower() in (*_YES, *_NO)


def is_respelling(found: shapes.Mismatch) -> bool:
    """The table has only some of the kubelet's fields, so a name that is merely close may be another one."""
    written, meant = re.sub(r"[-_]", "", found.path[-1]).lower(), (found.meant or "").lower()
    return bool(meant) and written.removesuffix("s") == meant.removesuffix("s")


def kubelet_settings(documents: Iterable[Any]) -> KubeletSettings:
    """As nodeadm merges them: flags add up, and of anything else the later one wins."""
    spec: dict[str, Any] = {}
    arguments: list[str] = []
    for document in documents:
        spec = overlay(spec, table_at(document, ("spec",)))
        arguments += map(str, _items(value_at(document, ("spec", "kubelet", "flags"))))
    flagged, configuration = from_arguments(" ".join(arguments)), table_at(spec, ("kubelet", "config"))
    taints = [
        f"{each.get('key', '')}={each.get('value') or ''}:{each.get('effect', '')}"
        for each in _items(configuration.get("registerWithTaints"))
        if isinstance(each, dict)
    ]
    if expression := value_at(spec, ("kubelet", "maxPodsExpression")):
        configuration = {"maxPods": str(expression), **configuration}
    by_id = str(value_at(spec, ("featureGates", "InstanceIdNodeName"))).lower() in ("true", *_YES)
    return replace(
        flagged,
        taints=flagged.taints or taints,
        configuration=configuration,
        instance_id_name="the feature gate InstanceIdNodeName" if by_id else None,
    )


def _items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def sets_cluster(part: Part) -> bool:
    return any(value_at(each, ("spec", "cluster")) for each in part.documents() or [])
