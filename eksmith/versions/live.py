"""The versions that a cluster runs."""

import re
from typing import Any

from constructs_lib.catalog import CONTROLLERS
from constructs_lib.config.nodes import NodeGroupConfig
from constructs_lib.names import CLUSTER_TAG, GROUP_TAG, fit
from constructs_lib.node_kinds import kind_of
from constructs_lib.node_os import os_of
from eksmith.doctor.reader import UNREADABLE, Reader
from eksmith.versions.ami_names import image_names, release_in
from eksmith.versions.answer import Answer, failure_reason
from eksmith.versions.components import Choice, Component, Kind
from eksmith.versions.order import in_order

_CLASS_TAG = "karpenter.k8s.aws/ec2nodeclass"


class Live:
    def __init__(self, reader: Reader, cluster_name: str) -> None:
        self._reader, self._name = reader, cluster_name

    def of(self, component: Component) -> Answer[list[str]]:
        """A list, from the oldest, since nodes can differ. It is empty if nothing is deployed or running."""
        if component.kind in (Kind.AUTO_MODE, Kind.CHART):
            return Answer(None, "aws", component.why_not_writable or "")
        try:
            return Answer(in_order(self.read(component)), "aws")
        except UNREADABLE as error:
            return Answer(None, "aws", failure_reason(error))

    def upgrade_policy(self) -> str | None:
        try:
            return (self._cluster() or {}).get("upgradePolicy", {}).get("supportType", "").lower() or None
        except UNREADABLE:
            return None

    def _cluster(self) -> Any:
        return self._reader.optional("eks", "describe_cluster", "cluster", name=self._name)

    def read(self, component: Component) -> list[str]:
        """Like `of`, but it raises when a read fails."""
        if (cluster := self._cluster()) is None:
            return []
        if component.kind is Kind.CONTROL_PLANE:
            return [cluster["version"]]
        if component.kind is Kind.ADDON:
            addon = self._reader.optional(
                "eks", "describe_addon", "addon", clusterName=self._name, addonName=component.name
            )
            return [addon["addonVersion"]] if addon else []
        return self._nodes(component) if component.machine else self._chart(component.name)

    def _nodes(self, component: Component) -> list[str]:
        """The release of each AMI, or its id if it isn't one of AWS's releases."""
        assert component.machine
        if isinstance(component.machine, NodeGroupConfig) and kind_of(component.machine).managed_by_eks:
            found = self._managed_releases(component.name)
        else:
            found = self._images(
                GROUP_TAG if component.kind is Kind.NODE_GROUP else _CLASS_TAG, component.name
            )
        if component.choice is Choice.CUSTOM:
            return found
        names = image_names(self._reader, [each for each in found if each.startswith("ami-")])
        return [release_in(os_of(component.machine), names.get(each, each)) or each for each in found]

    def _managed_releases(self, name: str) -> list[str]:
        """EKS gives the AMI's id where the launch template names one."""
        generated = re.compile(f"{re.escape(fit(name, 36))}-[^-]+")
        listed = self._reader.every("eks", "list_nodegroups", "nodegroups", clusterName=self._name)
        groups = (
            self._reader.optional(
                "eks", "describe_nodegroup", "nodegroup", clusterName=self._name, nodegroupName=each
            )
            for each in filter(generated.fullmatch, listed)
        )
        return [group["releaseVersion"] for group in groups if group and group.get("releaseVersion")]

    def _images(self, tag: str, name: str) -> list[str]:
        wanted = {f"tag:{CLUSTER_TAG}": self._name, f"tag:{tag}": name, "instance-state-name": "running"}
        filters = [{"Name": key, "Values": [value]} for key, value in wanted.items()]
        reservations = self._reader.every("ec2", "describe_instances", "Reservations", Filters=filters)
        return [instance["ImageId"] for each in reservations for instance in each["Instances"]]

    def _chart(self, name: str) -> list[str]:
        """Reads the `helm.sh/chart` label, because Helm keeps its own record in a Secret."""
        entry = next(each for each in CONTROLLERS.values() if each.name == name)
        kind = "daemonsets" if entry.deployment.on_every_node else "deployments"
        # The usual namespace comes first, since the caller may not be allowed to list them all.
        for place in (f"namespaces/{entry.namespace}/", ""):
            found = self._reader.resources(f"/apis/apps/v1/{place}{kind}")
            labels = (each["metadata"].get("labels", {}).get("helm.sh/chart", "") for each in found)
            if versions := [
                match[1] for each in labels if (match := re.fullmatch(rf"{name}-(v?\d.*)", each))
            ]:
                return versions
        return []
