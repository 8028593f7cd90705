"""Passes each object to the importer for its tool."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from constructs_lib.config.findings import quoted
from eksmith.errors import UserError
from eksmith.importing.fields import Field
from eksmith.importing.result import Result, Unsupported
from eksmith.importing.sources import read_objects

_IMPORTERS = {
    "eksctl": ("eksctl.io",),
    "karpenter": ("karpenter.sh", "karpenter.k8s.aws", "eks.amazonaws.com"),
}
"""Packages with `translate(objects: list[Field], result: Result) -> None`, in order, and their API groups."""


def translate(files: Sequence[Path], result: Result) -> list[Unsupported]:
    """Fills in `result`, and returns what isn't carried over."""
    objects = [found for file in files for found in read_objects(file)]
    by_importer: dict[str, list[Field]] = {name: [] for name in _IMPORTERS}
    for found in objects:
        header = data if isinstance(data := found.peek(), dict) else {}
        group, kind = str(header.get("apiVersion")).partition("/")[0], header.get("kind")
        metadata = header.get("metadata")
        name = metadata.get("name") if isinstance(metadata, dict) else None
        if kind and kind != "ClusterConfig":
            found.record.label = f"{kind}/{name}" if name else str(kind)
        if importer := next((name for name, groups in _IMPORTERS.items() if group in groups), None):
            found["apiVersion"].accept()
            found["kind"].accept()
            by_importer[importer].append(found)
        elif kind and header.get("apiVersion"):
            found.refuse(
                f"{quoted(str(kind))} isn't an eksctl or Karpenter object; deploy it with `manifests`"
            )
        else:
            found.refuse("this document has no apiVersion or no kind")
    if not any(by_importer.values()):
        raise UserError(
            f"Nothing to import in {', '.join(map(str, files))}. "
            "Give an eksctl ClusterConfig, or Karpenter's NodePools and EC2NodeClasses, each with its apiVersion."
        )
    for importer, own in by_importer.items():
        if own:
            import_module(f"eksmith.importing.{importer}").translate(own, result)
    return [left for found in objects for left in found.left_over()]
