"""Helm releases of other people's charts."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Self

from cdktf import Aspects, ITerraformDependable
from cdktf_cdktf_provider_helm.release import Release, ReleaseSetSensitive
from constructs import Construct

from constructs_lib.catalog.entries import SYSTEM_NAMESPACE
from constructs_lib.config.values import Values, overlay
from constructs_lib.facts.registries import EcrNamespace
from constructs_lib.terraform.ecr_charts import ChartUser, DownloadFromEcr
from constructs_lib.terraform.secrets import read_secrets
from constructs_lib.terraform.text import expression, literal, literal_yaml, term

_REPOSITORY_VARIABLE = "EKSMITH_CHART_REPOSITORY"
"""The sandbox sets it to a folder of its own charts."""


@dataclass(frozen=True, kw_only=True)
class ChartAddress:
    """Where Helm finds a chart, as Terraform is to read it."""

    chart: str
    version: str
    repository: str | None = None

    @classmethod
    def of(cls, chart: str, repository: str, version: str) -> Self:
        """`repository` may be a folder of charts."""
        if "://" in repository:
            return cls(chart=chart, repository=literal(repository), version=version)
        return cls(chart=literal(str(Path(repository, chart).absolute())), version=version)

    @classmethod
    def of_catalog(cls, chart: str, repository: str, version: str) -> Self:
        """EKSMITH_CHART_REPOSITORY replaces `repository`."""
        return cls.of(chart, os.environ.get(_REPOSITORY_VARIABLE) or repository, version)

    @classmethod
    def of_user(cls, chart: str, repository: str, version: str) -> Self:
        """The sandbox replaces a user's chart only if it has one of that name."""
        folder = os.environ.get(_REPOSITORY_VARIABLE)
        return cls.of(chart, folder if folder and Path(folder, chart).is_dir() else repository, version)

    def sign_in_for(self, user: ChartUser) -> None:
        """A chart in private ECR is read as the identity that the stack's `helm_provider` was given."""
        if self.repository and (registry := EcrNamespace.parse(self.repository)):
            Aspects.of(user).add(DownloadFromEcr(registry, self.repository, self.chart, self.version))


def install_chart(
    scope: Construct,
    id: str,
    *,
    chart: str,
    repository: str,
    version: str,
    namespace: str = SYSTEM_NAMESPACE,
    values: Sequence[Values] = (),
    secret_values: Mapping[str, str] | None = None,
    depends_on: Sequence[ITerraformDependable] = (),
) -> Release:
    """A chart of the catalog's, in a release of the same name."""
    address = ChartAddress.of_catalog(chart, repository, version)
    release = release_of(
        scope,
        id,
        address,
        name=chart,
        namespace=namespace,
        values=values,
        secret_values=secret_values,
        depends_on=depends_on,
    )
    if namespace != SYSTEM_NAMESPACE:
        release.create_namespace = True
    return release


def release_of(
    scope: Construct,
    id: str,
    address: ChartAddress,
    *,
    name: str,
    namespace: str,
    values: Sequence[Values],
    secret_values: Mapping[str, str] | None,
    depends_on: Sequence[ITerraformDependable],
) -> Release:
    """Later `values` win."""
    release = Release(
        scope,
        id,
        name=name,
        namespace=namespace,
        chart=address.chart,
        repository=address.repository,
        version=address.version,
        values=[literal_yaml(reduce(overlay, values))] if values else None,
        set_sensitive=[_sensitive(*each) for each in read_secrets(scope, secret_values or {}).items()]
        or None,
        # CRDs arrive another way, since Helm never upgrades those bundled in `crds/`.
        skip_crds=True,
        # A failed or interrupted install would otherwise block the next attempt.
        atomic=True,
        upgrade_install=True,
        wait=True,
        timeout=600,
        max_history=10,
        depends_on=list(depends_on),
    )
    address.sign_in_for(release)
    return release


def _sensitive(key: str, secret: str) -> ReleaseSetSensitive:
    """The provider parses the value as Helm's `--set-string` does, where these characters are syntax."""
    code = term(secret)
    for character, escaped in (("\\", "\\\\"), (",", "\\,"), ("{", "\\{")):
        code = f"replace({code}, {term(character)}, {term(escaped)})"
    return ReleaseSetSensitive(name=key, value=expression(code), type="string")
