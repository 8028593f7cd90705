"""Delivers one custom resource through Helm, which, unlike `kubernetes_manifest`, plans without its CRD."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path

import jsii
from cdktf import IResolveContext, IStringProducer, ITerraformDependable, Lazy, TerraformAsset, TerraformStack
from cdktf_cdktf_provider_helm.release import Release, ReleasePostrender
from constructs import Construct
from ruamel.yaml import YAML

from constructs_lib.apps.object_steps import script_command
from constructs_lib.catalog.entries import SYSTEM_NAMESPACE
from constructs_lib.cluster.ref import ClusterRef
from constructs_lib.config.karpenter import NodeClassConfig, NodePoolConfig
from constructs_lib.names import fit
from constructs_lib.terraform.text import literal_yaml

CHART = Path(__file__).with_name("chart")
_ASSET_ID = "eksmith_manifest_chart"
_FINALIZER_SECONDS = 30 * 60


@jsii.implements(IStringProducer)
class _Text:
    def __init__(self, text: Callable[[], str]) -> None:
        self._text = text

    def produce(self, context: IResolveContext) -> str:
        return self._text()


def at_synth(text: Callable[[], str]) -> str:
    """A token for what is made from a manifest, which a program may edit until then."""
    return Lazy.string_value(_Text(text))


def manifest_release(
    scope: Construct,
    *,
    name: str,
    manifest: Callable[[], Mapping[str, object]],
    depends_on: Sequence[ITerraformDependable],
    validate_on: ClusterRef | None = None,
) -> Release:
    """`manifest` is called at synth. `validate_on` gets it as a strict dry run, since Helm lets unknown fields drop."""
    validation = None
    if validate_on:
        script, *arguments = script_command(scope, validate_on)
        validation = ReleasePostrender(binary_path=script, args=[*arguments, "validate"])
    return Release(
        scope,
        "Default",
        name=fit(name, 53),
        namespace=SYSTEM_NAMESPACE,
        chart=f"./{_chart(TerraformStack.of(scope)).path}",
        # Without a version, `upgrade_install` makes even the first plan ask the cluster for one.
        version=_chart_version(),
        values=[at_synth(lambda: literal_yaml({"manifest": manifest()}))],
        postrender=validation,
        atomic=True,
        upgrade_install=True,
        # Uninstalling waits too: a finalizer holds the object until its nodes are gone.
        wait=True,
        timeout=_FINALIZER_SECONDS,
        max_history=10,
        depends_on=list(depends_on),
    )


@cache
def _chart_version() -> str:
    return str(YAML(typ="safe", pure=True).load(CHART / "Chart.yaml")["version"])


def _chart(stack: TerraformStack) -> TerraformAsset:
    shared = stack.node.try_find_child(_ASSET_ID)
    return shared if isinstance(shared, TerraformAsset) else TerraformAsset(stack, _ASSET_ID, path=str(CHART))


def metadata_of(name: str, config: NodeClassConfig | NodePoolConfig) -> dict[str, object]:
    return without_empties(
        {"name": name, "labels": config.object_labels, "annotations": config.object_annotations}
    )


def without_empties(fields: Mapping[str, object]) -> dict[str, object]:
    """Karpenter's schemas refuse some empty values, and would count others as a change."""
    return {key: value for key, value in fields.items() if value not in (None, "", [], {})}
