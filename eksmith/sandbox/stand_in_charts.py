"""Lays out a stand-in for each remote chart, or the real chart, where the app will look for it."""

import json
from collections.abc import Mapping
from pathlib import Path

from eksmith.errors import UserError
from eksmith.sandbox.folder import write_atomically

CRDS_VARIABLE = "EKSMITH_SANDBOX_CRDS"
CHARTS_VARIABLE = "EKSMITH_SANDBOX_CHARTS"
_SOURCES = Path(__file__).with_name("charts")
_WITH_A_POD = (
    "aws-load-balancer-controller",
    "cert-manager",
    "external-dns",
    "external-secrets",
    "metrics-server",
)

Files = dict[Path, bytes]


def lay_out(target: Path, versions: Mapping[str, str], environment: Mapping[str, str]) -> None:
    """`versions` names the charts. The Helm provider refuses a folder whose version isn't the one asked for."""
    crds = _read_crds(environment.get(CRDS_VARIABLE))
    real = _real_charts(environment.get(CHARTS_VARIABLE))
    for name, version in versions.items():
        if name not in real:
            real_crds = {Path("real-crds.yaml"): crds.encode()} if crds and name == "karpenter-crd" else {}
            _mirror(target / name, _stand_in(name, version) | real_crds)
    for name, folder in real.items():
        _mirror(target / name, _files_in(folder))


def _read_crds(folder: str | None) -> str | None:
    """The real CRDs as one YAML stream, if a folder is named."""
    if not folder:
        return None
    files = sorted(file for pattern in ("*.yaml", "*.yml") for file in Path(folder).glob(pattern))
    texts = [file.read_text(encoding="utf-8", errors="replace") for file in files]
    if not any("kind: CustomResourceDefinition" in text for text in texts):
        raise UserError(
            f"{CRDS_VARIABLE} names {folder}, which has no CustomResourceDefinition in a YAML file. "
            "Point it at a folder of Karpenter's CRDs, or unset it to use stand-ins."
        )
    return "\n---\n".join(texts)


def _real_charts(folder: str | None) -> dict[str, Path]:
    if not folder:
        return {}
    charts = {file.parent.name: file.parent for file in Path(folder).glob("*/Chart.yaml")}
    if not charts:
        raise UserError(
            f"{CHARTS_VARIABLE} names {folder}, which has no folder with a Chart.yaml in it. Add each chart "
            f"with `helm pull CHART --version VERSION --untar --untardir {folder}`, or unset it to use stand-ins."
        )
    return charts


def _stand_in(name: str, version: str) -> Files:
    description = f"The eksmith sandbox's stand-in for the {name} chart. It is not the real chart."
    chart = {"apiVersion": "v2", "name": name, "description": description, "version": version}
    return {
        Path("Chart.yaml"): json.dumps(chart).encode(),
        **_files_in(_SOURCES / "_every"),
        **(_files_in(_SOURCES / "_controller") if name in _WITH_A_POD else {}),
        **_files_in(_SOURCES / name),
    }


def _files_in(folder: Path) -> Files:
    try:
        return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}
    except OSError as error:
        raise UserError(f"The sandbox can't read {error.filename}: {error.strerror}.") from error


def _mirror(folder: Path, files: Files) -> None:
    """Touches only what differs, since another command may be installing the chart at this moment."""
    # A name that starts with a dot may be that command's draft.
    for file in folder.rglob("[!.]*"):
        if file.is_file() and file.relative_to(folder) not in files:
            file.unlink(missing_ok=True)
    for relative, content in files.items():
        if not (folder / relative).is_file() or (folder / relative).read_bytes() != content:
            write_atomically(folder / relative, content)
