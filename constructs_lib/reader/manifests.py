"""The Kubernetes objects of a manifest, from its files and from the configuration."""

import os.path
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from constructs_lib.config.apps import ManifestConfig
from constructs_lib.config.findings import ConfigError, quoted
from constructs_lib.config.objects import ObjectId, missing_field
from constructs_lib.config.scalars import is_token
from constructs_lib.reader.folders import files_under
from constructs_lib.reader.kubernetes_yaml import Document, read_documents
from constructs_lib.reader.rules import FILE_UNREADABLE
from constructs_lib.reader.text_files import SUFFIXES
from constructs_lib.reader.yaml_tree import Mapping, Sequence


def manifest_documents(config: ManifestConfig) -> list[Document]:
    """Returns one document for each object, valid or not. Raises ConfigError, listing every bad file."""
    documents = [Document(body, ("objects", index)) for index, body in enumerate(config.objects)]
    findings = []
    for file in _files(config.path) if config.path and not is_token(config.path) else ():
        try:
            documents += read_documents(file, ("path",))
        except ConfigError as error:
            findings += error.findings
    if findings:
        raise ConfigError(findings)
    return [item for document in documents for item in _items(document)]


def sound_objects(config: ManifestConfig) -> Iterator[tuple[ObjectId, Document]]:
    """Yields the well-formed objects. Other rules report the files and objects that this skips."""
    with suppress(ConfigError):
        for document in manifest_documents(config):
            if not missing_field(document.body):
                yield ObjectId.of(document.body, config.namespace), document


def _files(written: str) -> list[Path]:
    path = Path(written)
    if not os.path.isdir(path):  # noqa: PTH112 - pathlib's raises where it may not look
        return [path]
    files = files_under(path, skip=lambda name: name.startswith("."))
    if kustomization := next((file for file in files if file.stem.lower() == "kustomization"), None):
        message = f"{quoted(str(kustomization))} is for Kustomize, which eksmith doesn't run"
        fix = "save the output of `kubectl kustomize` in a file, and name that file"
    elif found := [file for file in files if file.suffix.lower() in SUFFIXES]:
        return found
    else:
        message, fix = (
            f"{quoted(written)} contains no .yaml, .yml or .json file",
            "add one, or remove the manifest",
        )
    raise ConfigError([FILE_UNREADABLE.finding(message, fix)])


def _items(document: Document) -> Iterator[Document]:
    """The objects in a `List`, or in a list of one kind such as `ConfigMapList`."""
    body, tree = document.body, document.tree
    kind = str(body.get("kind")) if isinstance(body, dict) else ""
    if not (kind.endswith("List") and "items" in body and isinstance(body["items"] or [], list)):
        yield document
        return
    implied = (
        {"apiVersion": body.get("apiVersion"), "kind": kind.removesuffix("List")} if kind != "List" else {}
    )
    nodes = tree.entries["items"].value if isinstance(tree, Mapping) else None
    for index, item in enumerate(body["items"] or []):
        item = implied | item if isinstance(item, dict) else item
        if isinstance(nodes, Sequence):
            yield from _items(Document(item, document.path, document.file, nodes.items[index]))
        else:
            yield from _items(Document(item, (*document.path, "items", index)))
