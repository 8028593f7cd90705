"""The versions that are available: from AWS when there are credentials, and otherwise from the shipped tables."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date

from botocore.exceptions import ClientError

from constructs_lib.catalog import CONTROLLERS
from constructs_lib.facts.addons import addon_builds, offered_versions
from constructs_lib.facts.releases import ami_releases, chart_releases
from constructs_lib.facts.versions import eks_releases, minor, numbers
from constructs_lib.node_os import NodeOs, os_of
from eksmith.aws import Aws
from eksmith.aws.failures import error_code
from eksmith.doctor.reader import UNREADABLE, Reader
from eksmith.versions.ami_names import image_names, release_in
from eksmith.versions.answer import Answer, Source, T, failure_reason
from eksmith.versions.components import Component, Kind
from eksmith.versions.order import sort_key


@dataclass(frozen=True)
class Support:
    standard_ends: date
    extended_ends: date
    source: Source


class Versions:
    def __init__(self, aws: Aws | None = None) -> None:
        self._reader = Reader(aws, "") if aws else None
        self._source: Source = "aws" if aws else "tables"

    def support(self, kubernetes: str) -> Support | None:
        """The dates seldom change, so this falls back to the table when AWS doesn't give them."""
        answered = self._or_unknown(self._supports).value or {}
        return answered.get(kubernetes) or _supports_in_table().get(kubernetes)

    def kubernetes_versions(self) -> Answer[list[str]]:
        """From the oldest. Some may be out of support."""
        return self._or_unknown(
            lambda: Answer(sorted(self._supports().value or {}, key=numbers), self._source)
        )

    def newest(self, component: Component, kubernetes: str) -> Answer[str]:
        """The newest version that works with `kubernetes`. For the control plane, the newest that EKS offers."""
        if component.kind is Kind.CONTROL_PLANE:
            offered = self.kubernetes_versions()
            return Answer(offered.value[-1] if offered.value else None, offered.source, offered.reason)
        if component.kind is Kind.ADDON:
            return self.newest_addon(component.name, kubernetes)
        if component.kind in (Kind.KARPENTER, Kind.CONTROLLER):
            version = chart_releases()[component.name]
            fits = self.suits(component, version, kubernetes)
            return Answer(version if fits.value else None, reason=fits.reason)
        if component.machine and component.hardware:
            system = os_of(component.machine)
            return self._or_unknown(lambda: self._newest_ami(component, system, kubernetes))
        return Answer(None, reason=component.why_not_writable or "")

    def suits(self, component: Component, version: str, kubernetes: str) -> Answer[bool]:
        if component.kind is Kind.CONTROL_PLANE:
            return Answer(version == kubernetes)
        if component.kind is Kind.ADDON:
            return self.addon_suits(component.name, version, kubernetes)
        if component.kind is Kind.KARPENTER:
            return self.karpenter_suits(version, kubernetes)
        if component.kind is Kind.CONTROLLER:
            return _controller_suits(component.name, version, kubernetes)
        if component.machine and component.hardware:
            system = os_of(component.machine)
            return self._or_unknown(lambda: self._ami_suits(component, system, version, kubernetes))
        return Answer(None, reason=component.why_not_writable or "")

    def newest_addon(self, name: str, kubernetes: str) -> Answer[str]:
        offered = self._or_unknown(lambda: self._addon_versions(name, kubernetes))
        # kube-proxy's `-minimal` builds share their numbers with the plain ones.
        newest = max(offered.value or [], key=lambda each: (sort_key(each), -len(each)), default=None)
        return Answer(newest, offered.source, offered.reason)

    def addon_suits(self, name: str, version: str, kubernetes: str) -> Answer[bool]:
        offered = self._or_unknown(lambda: self._addon_versions(name, kubernetes))
        if offered.value is None:
            return Answer(None, offered.source, offered.reason)
        if version in offered.value:
            return Answer(True, offered.source)
        if not self._reader and version not in addon_builds()[name]:
            return Answer(None, reason=f"eksmith's tables don't have {name} {version}.")
        return Answer(
            False, offered.source, f"EKS doesn't offer {name} {version} for Kubernetes {kubernetes}."
        )

    def karpenter_suits(self, version: str, kubernetes: str) -> Answer[bool]:
        if (release := eks_releases().get(kubernetes)) is None:
            return Answer(
                None, reason=f"eksmith doesn't know which Karpenter versions support Kubernetes {kubernetes}."
            )
        if numbers(version) < numbers(least := release.least_karpenter):
            return Answer(False, reason=f"Kubernetes {kubernetes} needs Karpenter {least} or later.")
        return Answer(True)

    def _or_unknown(self, ask: Callable[[], Answer[T]]) -> Answer[T]:
        try:
            return ask()
        except UNREADABLE as error:
            return Answer(None, "aws", failure_reason(error))

    def _supports(self) -> Answer[dict[str, Support]]:
        if not self._reader:
            return Answer(_supports_in_table())
        listed = self._reader.every("eks", "describe_cluster_versions", "clusterVersions")
        keys = ("endOfStandardSupportDate", "endOfExtendedSupportDate")
        days = {
            each["clusterVersion"]: [each[key].astimezone(UTC).date() for key in keys]
            for each in listed
            if all(key in each for key in keys)
        }
        return Answer({version: Support(ends[0], ends[1], "aws") for version, ends in days.items()}, "aws")

    def _addon_versions(self, name: str, kubernetes: str) -> Answer[list[str]]:
        if not self._reader:
            if offered := offered_versions(name, kubernetes):
                return Answer(offered)
            return Answer(
                None, reason=f"eksmith's tables have no version of {name} for Kubernetes {kubernetes}."
            )
        addons = self._reader.every(
            "eks", "describe_addon_versions", "addons", addonName=name, kubernetesVersion=kubernetes
        )
        offered = [each["addonVersion"] for addon in addons for each in addon.get("addonVersions", [])]
        return Answer(
            offered, "aws", "" if offered else f"EKS has no version of {name} for Kubernetes {kubernetes}."
        )

    def _newest_ami(self, component: Component, system: NodeOs, kubernetes: str) -> Answer[str]:
        if why := _why_no_amis(system, kubernetes):
            return Answer(None, reason=why)
        if not self._reader:
            listed = [release for release, fits in ami_releases(system.name).items() if kubernetes in fits]
            lacking = f"eksmith's tables have no release of {system.title} for Kubernetes {kubernetes}."
            return Answer(max(listed, key=numbers, default=None), reason="" if listed else lacking)
        if system.amis.can_be_pinned:
            names = [system.newest_release_parameter(each, kubernetes) for each in component.hardware]
            texts = [self._parameter(name) or "" for name in names]
        else:
            names = [system.image_id_parameter(each, kubernetes, "latest") for each in component.hardware]
            ids = [self._parameter(name) or "" for name in names]
            texts = [image_names(self._reader, filter(None, ids)).get(each, "") for each in ids]
        releases = [release_in(system, text) for text in texts]
        if None in releases:
            return Answer(
                None,
                "aws",
                f"eksmith found no AMI release in the SSM parameter {names[releases.index(None)]}.",
            )
        # The oldest, so that every architecture and accelerator has an AMI of that release.
        return Answer(min(filter(None, releases), key=numbers), "aws")

    def _ami_suits(self, component: Component, system: NodeOs, release: str, kubernetes: str) -> Answer[bool]:
        if why := _why_no_amis(system, kubernetes):
            return Answer(False, reason=why)
        lacks = f"{system.title} {release} has no AMI for Kubernetes {kubernetes}."
        first = system.amis.first_release_for(kubernetes)
        if first and release != "latest" and numbers(release) < numbers(first):
            return Answer(False, reason=lacks)
        if self._reader:
            names = [system.image_id_parameter(each, kubernetes, release) for each in component.hardware]
            exists = all(map(self._parameter, names))
            return Answer(exists, "aws", "" if exists else lacks)
        if kubernetes in ami_releases(system.name).get(release, ()):
            return Answer(True)
        return Answer(
            None, reason=f"eksmith's tables don't have {system.title} {release} for Kubernetes {kubernetes}."
        )

    def _parameter(self, name: str) -> str | None:
        try:
            found = self._reader and self._reader.one("ssm", "get_parameter", Name=name)
        except ClientError as error:
            if error_code(error) != "ParameterNotFound":
                raise
            return None
        return str(found["Parameter"]["Value"]) if found else None


def _supports_in_table() -> dict[str, Support]:
    return {
        version: Support(
            date.fromisoformat(each.standard_ends), date.fromisoformat(each.extended_ends), "tables"
        )
        for version, each in eks_releases().items()
    }


def _why_no_amis(system: NodeOs, kubernetes: str) -> str | None:
    last = system.amis.last_kubernetes
    return (
        f"{system.title} has no AMIs after Kubernetes {last}."
        if last and minor(kubernetes) > minor(last)
        else None
    )


def _controller_suits(name: str, version: str, kubernetes: str) -> Answer[bool]:
    """eksmith knows this only of the chart version in its table."""
    if numbers(version) != numbers(chart_releases()[name]) or kubernetes not in eks_releases():
        return Answer(
            None, reason=f"eksmith doesn't know whether {name} {version} supports Kubernetes {kubernetes}."
        )
    oldest = next(entry.oldest_kubernetes for entry in CONTROLLERS.values() if entry.name == name)
    if oldest and minor(kubernetes) < minor(oldest):
        return Answer(False, reason=f"{name} {version} needs Kubernetes {oldest} or later.")
    return Answer(True)
