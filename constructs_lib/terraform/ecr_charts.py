"""Charts in private ECR, which Helm downloads through a plugin that signs in to AWS.

Not the provider's `registries`: that saves the token in the user's Helm file or keychain, wherever
`registry_config_path` points, and then uses only the last login.
"""

from typing import Protocol, runtime_checkable

import jsii
from cdktf import IAspect, TerraformStack
from cdktf_cdktf_provider_helm.data_helm_template import DataHelmTemplate
from cdktf_cdktf_provider_helm.provider import HelmProvider
from cdktf_cdktf_provider_helm.release import Release
from constructs import IConstruct

from constructs_lib.facts.registries import EcrNamespace
from constructs_lib.terraform.arguments import arguments_of

ChartUser = Release | DataHelmTemplate


@runtime_checkable
class TakesEcrPlugin(Protocol):
    """The provider that `helm_provider` makes."""

    def add_ecr_plugin(self) -> None: ...


@jsii.implements(IAspect)
class DownloadFromEcr:
    """An aspect, since a program may make the provider after the release.

    The release keeps its `oci://` address and Helm's own logins in two cases: if `helm_provider` didn't make its
    provider, and if a program changed its repository, chart or version. The plugin's address would undo that change.
    """

    def __init__(self, namespace: EcrNamespace, repository: str, chart: str, version: str) -> None:
        self._given = {"repository": repository, "chart": chart, "version": version}
        tag = version.replace("+", "_")  # As `helm push` writes it.
        self._address = f"ecr://{namespace.host}{namespace.path}/{chart}:{tag}"

    def visit(self, node: IConstruct) -> None:
        if not isinstance(node, ChartUser) or self._is_changed(node):
            return
        defaults = (
            each
            for each in TerraformStack.of(node).node.find_all()
            if isinstance(each, HelmProvider) and not each.alias
        )
        provider = node.provider or next(defaults, None)
        if isinstance(provider, TakesEcrPlugin):
            provider.add_ecr_plugin()
            node.chart = self._address
            node.reset_repository()

    def _is_changed(self, user: ChartUser) -> bool:
        arguments = arguments_of(user)
        return any(arguments.get(name) != value for name, value in self._given.items())
