"""Lays out the stand-in charts where the app will look for them."""

from collections.abc import Mapping
from pathlib import Path

from eksmith.errors import UserError
from eksmith.sandbox.folder import write_atomically

CRDS_VARIABLE = "EKSMITH_SANDBOX_CRDS"
_SOURCES = Path(__file__).with_name("charts")
_UNVERSIONED = "\nversion: 0.0.0\n"


def read_crds(folder: str | None) -> str | None:
    """The real CRDs as one YAML stream, if a folder is named."""
    if not folder:
        return None
    files = sorted(file for pattern in ("*.yaml", "*.yml") for file in Path(folder).glob(pattern))
    texts = [file.read_text(encoding="utf-8", errors="replace") for file in files]
    if not any("kind: CustomResourceDefinition" in text for text in texts):
        raise UserError(
            f"{CRDS_VARIABLE} names {folder}, which holds no CustomResourceDefinition in a YAML file. "
            "Point it at a folder of Karpenter's CRDs, or unset it to use stand-ins."
        )
    return "\n---\n".join(texts)


def lay_out(target: Path, versions: Mapping[str, str], crds: str | None) -> None:
    for source in filter(Path.is_file, _SOURCES.rglob("*")):
        relative = source.relative_to(_SOURCES)
        text = source.read_text(encoding="utf-8")
        # The Helm provider refuses a local chart whose version isn't the one asked for.
        if source.name == "Chart.yaml" and (version := versions.get(relative.parts[0])):
            write_atomically(target / relative, text.replace(_UNVERSIONED, f'\nversion: "{version}"\n'))
        elif not (target / relative).exists():
            write_atomically(target / relative, text)
    if crds:
        write_atomically(target / "karpenter-crd" / "real-crds.yaml", crds)
