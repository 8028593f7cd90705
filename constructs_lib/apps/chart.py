"""A Helm chart of the user's."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path

from cdktf import TerraformResource
from constructs import Construct

from constructs_lib.apps.chart_crds import upgrade_crds
from constructs_lib.cluster.ref import ClusterRef
from constructs_lib.cluster.workload_role import WorkloadRole
from constructs_lib.config.apps import HelmChartConfig
from constructs_lib.config.output_references import OWN_ROLE, outputs_of_cluster, resolved
from constructs_lib.config.workloads import WorkloadRoleConfig
from constructs_lib.reader.charts import ChartFolder, chart_values, read_chart_folder
from constructs_lib.terraform.assets import FilesAsset
from constructs_lib.terraform.base import BaseConstruct, warnings_already_given
from constructs_lib.terraform.dependencies import Dependency, dependables
from constructs_lib.terraform.helm import ChartAddress, release_of
from constructs_lib.terraform.ids import require_known
from constructs_lib.terraform.text import literal


class HelmChart(BaseConstruct):
    """A Helm release of your own chart, with its CRDs and its IAM role. The stack needs `helm_provider`.

    Args:
        name: The release's name.
        config: The settings of one item of `charts`.

    Attributes:
        release: The `helm_release`.
        role: The `WorkloadRole` of the chart's pods, or None without `config.role`.
        crds: The step that applies the chart's CRDs before the release, or None if there is no such step.
    """

    def __init__(
        self,
        scope: Construct,
        id: str,
        *,
        cluster: ClusterRef,
        name: str,
        config: HelmChartConfig,
        references: Mapping[str, str] | None = None,
        permissions_boundary: str | None = None,
        depends_on: Sequence[Dependency] = (),
    ) -> None:
        super().__init__(scope, id)
        self._check(config, ("charts", name))
        if config.after:
            self._warn_unused(
                ("charts", name, "after"), "only Platform uses this key", "pass depends_on instead"
            )
        for path in (config.chart, *config.values_files):
            require_known(path, "a chart's name or path")
        outputs = outputs_of_cluster(cluster) | dict(references or {})
        earlier = dependables(self, depends_on)

        self.role: WorkloadRole | None = None
        if config.role:
            with warnings_already_given():
                self.role = WorkloadRole(
                    self,
                    "role",
                    cluster=cluster,
                    name=f"chart-{name}",
                    config=WorkloadRoleConfig(namespace=config.namespace, **dict(config.role)),
                    permissions_boundary=permissions_boundary,
                )
            outputs[OWN_ROLE] = self.role.arn
        values = resolved(chart_values(config), outputs)

        if config.remote:
            repository, chart = config.remote
            address, may_have_crds = ChartAddress.of_user(chart, repository, str(config.version)), True
        else:
            folder = read_chart_folder(Path(config.chart))
            address, may_have_crds = self._copy(folder), folder.may_have_crds
        self.crds: TerraformResource | None = None
        if config.crds == "upgrade" and may_have_crds:
            self.crds = upgrade_crds(
                self,
                address,
                cluster=cluster,
                name=name,
                namespace=config.namespace,
                values=values,
                secret_keys=config.secret_values,
                depends_on=earlier,
            )
        self.release = release_of(
            self,
            "Default",
            address,
            name=name,
            namespace=config.namespace,
            values=[values],
            secret_values=config.secret_values,
            depends_on=[*earlier, *filter(None, [self.crds]), *(self.role.in_effect() if self.role else ())],
        )
        self.release.skip_crds = config.crds != "install"
        self.release.wait = self.release.atomic = config.wait
        self.release.timeout = config.timeout_seconds

    def _copy(self, folder: ChartFolder) -> ChartAddress:
        """The copy's path has a hash of its content, since the provider doesn't notice edits to a local chart."""
        content = hashlib.sha256(repr(sorted(folder.files.items())).encode()).hexdigest()[:16]
        asset = FilesAsset(self, "files", files=folder.files, version=content)
        return ChartAddress(chart=asset.path, version=literal(folder.version))
