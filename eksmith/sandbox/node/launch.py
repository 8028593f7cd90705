"""Launching an instance as EKS, Auto Scaling or Karpenter would, from what was deployed."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from moto.autoscaling.models import autoscaling_backends
from moto.ec2.utils import convert_tag_spec, parse_user_data
from moto.iam.models import iam_backends

from constructs_lib.facts.instance_types import Hardware
from constructs_lib.names import CLUSTER_TAG, GROUP_TAG
from constructs_lib.node_os import SYSTEMS
from eksmith.errors import UserError
from eksmith.sandbox.aws.call import Document
from eksmith.sandbox.aws.ec2.launch_templates import security_group_ids, user_data_of
from eksmith.sandbox.aws.eks.store import Cluster
from eksmith.sandbox.aws.node_images import Family, find_family
from eksmith.sandbox.aws.ssm import register_image
from eksmith.sandbox.kubernetes.node_objects import managed_labels, managed_taints
from eksmith.sandbox.node.user_data import with_join_data

_AMI_TYPES = {
    name: system.ami_type(Hardware("x86_64", "none"))
    for name, system in SYSTEMS.items()
    if system.amis.is_published
}


@dataclass(frozen=True, kw_only=True)
class Launch:
    kind: str
    image_id: str
    user_data: str
    profile: str
    subnet_ids: Sequence[str]
    group_ids: Sequence[str]
    tags: Mapping[str, str]
    instance_type: str = "m5.large"
    template: Document = field(default_factory=dict)
    """The launch template's id and version, if there is one."""
    metadata_options: Document = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    taints: Sequence[Document] = ()


def run(cluster: Cluster, launch: Launch) -> Any:
    """The new instance, in whichever subnet has the fewest."""
    ec2 = cluster.ec2
    if (image := ec2.amis.get(launch.image_id)) and image.platform == "windows":
        raise UserError(
            "The sandbox can't start a Windows node. Choose a node group or a node pool that runs Linux."
        )
    taken = [instance.subnet_id for instance in ec2.all_instances()]
    reservation = ec2.run_instances(
        launch.image_id,
        1,
        parse_user_data(base64.b64encode(launch.user_data.encode()).decode()),
        [],
        instance_type=launch.instance_type,
        is_instance_type_default=False,
        region_name=ec2.region_name,
        subnet_id=min(launch.subnet_ids, key=taken.count),
        security_group_ids=list(launch.group_ids),
        launch_template=launch.template,
        metadata_options=launch.metadata_options,
        associate_public_ip=None,
        tags={"instance": dict(launch.tags)},
    )
    instance = reservation.instances[0]
    ec2.associate_iam_instance_profile(instance_id=instance.id, iam_instance_profile_name=launch.profile)
    return instance


def from_group(cluster: Cluster, name: str) -> Launch:
    """The newest deployed group that the configuration calls `name`."""
    ec2 = cluster.ec2
    for group in reversed(cluster.node_groups.values()):
        used = group.get("launchTemplate")
        version = ec2.get_launch_template(used["id"]).get_version(used["version"]) if used else None
        if version and name in (group["nodegroupName"], _instance_tags(version).get(GROUP_TAG)):
            return _managed(cluster, group, version)
    for scaled in reversed(autoscaling_backends[ec2.account_id][ec2.region_name].autoscaling_groups.values()):
        if scaled.ec2_launch_template:
            version = scaled.ec2_launch_template.get_version(scaled.launch_template_version)
            tags = _instance_tags(version)
            if (tags.get(CLUSTER_TAG), tags.get(GROUP_TAG)) == (cluster.name, name):
                return _self_managed(cluster, scaled, version)
    raise UserError(f"The sandbox's {cluster.name} has no node group {name!r}. Deploy the nodes stack first.")


def from_pool(cluster: Cluster, pool: Document, node_class: Document) -> Launch:
    ec2, spec, template = cluster.ec2, node_class["spec"], pool["spec"]["template"]
    image = spec["amiSelectorTerms"][0]
    system, _, release = image.get("alias", spec.get("amiFamily", "")).lower().partition("@")
    user_data = spec.get("userData", "")
    pool_label = {"karpenter.sh/nodepool": pool["metadata"]["name"]}
    class_tag = {"karpenter.k8s.aws/ec2nodeclass": node_class["metadata"]["name"]}
    return Launch(
        kind="karpenter",
        image_id=image.get("id")
        or _image(cluster, _family(_AMI_TYPES[system], cluster.version), release.lstrip("v")),
        user_data=with_join_data(user_data, system, cluster.description)
        if system in _AMI_TYPES
        else user_data,
        profile=spec.get("instanceProfile") or _profile_for(cluster, spec["role"]),
        subnet_ids=_selected(spec["subnetSelectorTerms"], ec2.describe_subnets(), "subnet"),
        group_ids=_selected(
            spec["securityGroupSelectorTerms"], ec2.describe_security_groups(), "security group"
        ),
        tags=spec.get("tags", {}) | _owned(cluster) | pool_label | class_tag,
        metadata_options={key[0].upper() + key[1:]: v for key, v in spec.get("metadataOptions", {}).items()},
        labels=template.get("metadata", {}).get("labels", {}) | pool_label,
        taints=template["spec"].get("taints", []),
    )


def _managed(cluster: Cluster, group: Document, version: Any) -> Launch:
    name, image_id = group["nodegroupName"], version.data.get("ImageId")
    user_data = user_data_of(version.data).decode()
    if not image_id:
        family = _family(group["amiType"], group["version"])
        image_id = _image(cluster, family, family.release_in(group["releaseVersion"]))
        user_data = with_join_data(user_data, family.system, cluster.description)
    return Launch(
        kind="managed",
        image_id=image_id,
        user_data=user_data,
        profile=_profile_for(cluster, group["nodeRole"].rpartition("/")[2]),
        subnet_ids=group["subnets"],
        group_ids=security_group_ids(version.data) or [cluster.vpc_config["clusterSecurityGroupId"]],
        tags=_owned(cluster) | {"eks:cluster-name": cluster.name, "eks:nodegroup-name": name},
        instance_type=version.data.get("InstanceType") or group["instanceTypes"][0],
        template=_specification(version),
        metadata_options=version.data.get("MetadataOptions", {}),
        labels=managed_labels(group),
        taints=managed_taints(group),
    )


def _self_managed(cluster: Cluster, group: Any, version: Any) -> Launch:
    profile = version.data.get("IamInstanceProfile", {})
    tags = {tag["Key"]: tag["Value"] for tag in group.tags if tag.get("PropagateAtLaunch")}
    return Launch(
        kind="self-managed",
        image_id=version.data["ImageId"],
        user_data=user_data_of(version.data).decode(),
        profile=profile.get("Name") or profile.get("Arn", "").rpartition("/")[2],
        subnet_ids=group.vpc_zone_identifier.split(","),
        group_ids=security_group_ids(version.data),
        tags=tags | {"aws:autoscaling:groupName": group.name},
        template=_specification(version),
        metadata_options=version.data.get("MetadataOptions", {}),
    )


def _owned(cluster: Cluster) -> dict[str, str]:
    return {f"kubernetes.io/cluster/{cluster.name}": "owned"}


def _specification(version: Any) -> Document:
    return {"LaunchTemplateId": version.template.id, "Version": str(version.number)}


def _instance_tags(version: Any) -> dict[str, str]:
    return convert_tag_spec(version.data.get("TagSpecifications", [])).get("instance", {})


def _family(ami_type: str, version: str) -> Family:
    family = find_family(ami_type, version)
    if family is None:
        raise UserError(f"There is no {ami_type} image for Kubernetes {version}.")
    return family


def _image(cluster: Cluster, family: Family, release: str) -> str:
    return register_image(cluster.ec2, family, family.latest_release if release == "latest" else release)


def _profile_for(cluster: Cluster, role_name: str) -> str:
    """EKS and Karpenter make a profile of their own for a role."""
    ec2, name = cluster.ec2, f"eks-{role_name}"
    iam = iam_backends[ec2.account_id][ec2.partition]
    if name not in iam.instance_profiles:
        iam.create_instance_profile(name, "/", [role_name], [])
    return name


def _selected(terms: Sequence[Document], candidates: Sequence[Any], what: str) -> list[str]:
    def matches(term: Document, candidate: Any) -> bool:
        tags = {tag["key"]: tag["value"] for tag in candidate.get_tags()}
        wanted = term.get("tags", {}).items()
        by_tags = bool(wanted) and all(key in tags and value in ("*", tags[key]) for key, value in wanted)
        return by_tags or term.get("id") == candidate.id

    found = [each.id for each in candidates if any(matches(term, each) for term in terms)]
    if not found:
        raise UserError(f"No {what} matches the selector terms of the EC2NodeClass.")
    return found
