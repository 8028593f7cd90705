"""Managed node groups."""

import uuid

from moto.core.utils import utcnow

from eksmith.sandbox.aws.call import Call, Document, Handlers
from eksmith.sandbox.aws.eks import automatic_access, node_group_rules, references
from eksmith.sandbox.aws.eks.errors import invalid_parameter
from eksmith.sandbox.aws.eks.node_templates import check_template, find_template
from eksmith.sandbox.aws.eks.store import Cluster, find_cluster
from eksmith.sandbox.aws.eks.tags import requested_tags
from eksmith.sandbox.aws.eks.updates import record_update

_DEFAULT_AMI_TYPE = "AL2023_x86_64_STANDARD"


def create_node_group(call: Call) -> Document:
    cluster, params = find_cluster(call), call.params
    name = params["nodegroupName"]
    node_group_rules.check_name(name)
    cluster.node_groups.require_absent(name)
    references.check_role(call, params["nodeRole"], "ec2")
    node_group_rules.check_subnets(call, params["subnets"], cluster.vpc_config["vpcId"])
    scaling_group = f"eks-{name}-{uuid.uuid4()}"
    group = {
        "nodegroupArn": cluster.child_arn("nodegroup", name),
        "version": cluster.version,
        "createdAt": utcnow(),
        "modifiedAt": utcnow(),
        "status": "ACTIVE",
        "capacityType": params.get("capacityType") or "ON_DEMAND",
        "scalingConfig": {"minSize": 1, "desiredSize": 2, "maxSize": 2} | params.get("scalingConfig", {}),
        "updateConfig": params.get("updateConfig") or {"maxUnavailable": 1},
        "labels": params.get("labels", {}),
        "taints": params.get("taints", []),
        "resources": {"autoScalingGroups": [{"name": scaling_group}]},
        "health": {"issues": []},
        "tags": requested_tags(call),
    } | call.pick("clusterName", "nodegroupName", "nodeRole", "subnets", "instanceTypes", "nodeRepairConfig")
    node_group_rules.check_settings(group)
    if "launchTemplate" in params:
        _launch_from_template(call, cluster, group)
    else:
        _launch_without_template(call, cluster, group)
    if group["amiType"] != "CUSTOM":
        if (params.get("version") or cluster.version) != cluster.version:
            raise invalid_parameter(f"A new node group must have the cluster's version, {cluster.version}.")
        group["releaseVersion"] = node_group_rules.resolve_release(
            group["amiType"], cluster.version, params.get("releaseVersion")
        )
    automatic_access.admit_role(call, cluster, group["nodeRole"], automatic_access.entry_type_of(group))
    cluster.node_groups[name] = group
    cluster.scaling_group_tags[scaling_group] = {}
    return {"nodegroup": group}


def describe_node_group(call: Call) -> Document:
    return {"nodegroup": find_cluster(call).node_groups.find(call.params["nodegroupName"])}


def list_node_groups(call: Call) -> Document:
    return {"nodegroups": sorted(find_cluster(call).node_groups)}


def update_config(call: Call) -> Document:
    cluster, params = find_cluster(call), call.params
    group = cluster.node_groups.find(params["nodegroupName"])
    changed = group | call.pick("updateConfig", "nodeRepairConfig")
    changed["scalingConfig"] = group["scalingConfig"] | params.get("scalingConfig", {})
    changed["labels"] = _changed_labels(group["labels"], params.get("labels", {}))
    changed["taints"] = _changed_taints(group["taints"], params.get("taints", {}))
    node_group_rules.check_settings(changed)
    group.update(changed, modifiedAt=utcnow())
    return record_update(cluster, "ConfigUpdate", call.pick("nodegroupName"))


def update_version(call: Call) -> Document:
    cluster, params = find_cluster(call), call.params
    group = cluster.node_groups.find(params["nodegroupName"])
    changes: Document = {}
    if "launchTemplate" in params:
        template = find_template(call)
        if template.specification["id"] != group.get("launchTemplate", {}).get("id"):
            raise invalid_parameter("A node group must keep the launch template that it was created with.")
        check_template(call, template, group, cluster.vpc_config["vpcId"])
        changes["launchTemplate"] = template.specification
        if template.image_id:
            changes["releaseVersion"] = template.image_id
    elif group["amiType"] == "CUSTOM":
        raise invalid_parameter("A node group with a custom image is updated through its launch template.")
    if group["amiType"] != "CUSTOM" or call.pick("version", "releaseVersion"):
        # As documented: what the request leaves out is the cluster's version, and its newest release.
        version = params.get("version") or cluster.version
        if version not in (group["version"], cluster.version):
            raise invalid_parameter(f"The version must be the node group's or the cluster's, not {version}.")
        release = node_group_rules.resolve_release(group["amiType"], version, params.get("releaseVersion"))
        changes.update(version=version, releaseVersion=release)
    group.update(changes, modifiedAt=utcnow())
    return record_update(cluster, "VersionUpdate", call.pick("nodegroupName"))


def delete_node_group(call: Call) -> Document:
    cluster = find_cluster(call)
    group = cluster.node_groups.find(call.params["nodegroupName"])
    del cluster.node_groups[group["nodegroupName"]]
    del cluster.scaling_group_tags[group["resources"]["autoScalingGroups"][0]["name"]]
    automatic_access.release_role(call, cluster, group["nodeRole"])
    return {"nodegroup": group | {"status": "DELETING"}}


def _launch_from_template(call: Call, cluster: Cluster, group: Document) -> None:
    if conflicts := call.pick("diskSize", "remoteAccess"):
        raise invalid_parameter(f"With a launch template, {' and '.join(conflicts)} must be set in it.")
    template = find_template(call)
    group["amiType"] = call.params.get("amiType") or ("CUSTOM" if template.image_id else _DEFAULT_AMI_TYPE)
    check_template(call, template, group, cluster.vpc_config["vpcId"])
    group.update(launchTemplate=template.specification, releaseVersion=template.image_id)
    if not template.data.get("InstanceType"):
        group["instanceTypes"] = group.get("instanceTypes") or ["t3.medium"]


def _launch_without_template(call: Call, cluster: Cluster, group: Document) -> None:
    group["amiType"] = call.params.get("amiType") or _DEFAULT_AMI_TYPE
    if group["amiType"] == "CUSTOM":
        raise invalid_parameter("The CUSTOM AMI type needs a launch template with an image id.")
    if access := call.params.get("remoteAccess"):
        references.check_key_pair(call, access.get("ec2SshKey", ""))
        references.check_security_groups(
            call, access.get("sourceSecurityGroups", []), cluster.vpc_config["vpcId"]
        )
        group["remoteAccess"] = access
    group["diskSize"] = call.params.get("diskSize", 20)
    group["instanceTypes"] = group.get("instanceTypes") or ["t3.medium"]


def _changed_labels(labels: dict[str, str], change: Document) -> dict[str, str]:
    added: dict[str, str] = change.get("addOrUpdateLabels", {})
    removed = change.get("removeLabels", [])
    return {key: value for key, value in labels.items() if key not in removed} | added


def _changed_taints(taints: list[Document], change: Document) -> list[Document]:
    """A taint is known by its key and effect together."""
    added = change.get("addOrUpdateTaints", [])
    replaced = {(t.get("key"), t.get("effect")) for t in [*added, *change.get("removeTaints", [])]}
    return [*(t for t in taints if (t["key"], t["effect"]) not in replaced), *added]


HANDLERS: Handlers = {
    "CreateNodegroup": create_node_group,
    "DescribeNodegroup": describe_node_group,
    "ListNodegroups": list_node_groups,
    "UpdateNodegroupConfig": update_config,
    "UpdateNodegroupVersion": update_version,
    "DeleteNodegroup": delete_node_group,
}
