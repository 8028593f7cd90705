"""What EKS refuses in the launch template of a managed node group."""

import email
import re
import tomllib
from dataclasses import dataclass

from moto.core.exceptions import ServiceException

from eksmith.sandbox.aws.call import Call, Document
from eksmith.sandbox.aws.ec2.launch_templates import security_group_ids, user_data_of
from eksmith.sandbox.aws.eks import references
from eksmith.sandbox.aws.eks.errors import invalid_parameter
from eksmith.sandbox.aws.node_images import is_bottlerocket, is_windows


@dataclass(frozen=True)
class NodeTemplate:
    specification: Document
    """The id, name and version number, as EKS reports them."""
    data: Document

    @property
    def image_id(self) -> str | None:
        return self.data.get("ImageId") or None


def find_template(call: Call) -> NodeTemplate:
    wanted = call.params["launchTemplate"]
    if bool(wanted.get("id")) == bool(wanted.get("name")):
        raise invalid_parameter("Give the launch template's id or its name, but not both.")
    try:
        if wanted.get("id"):
            template = call.ec2.get_launch_template(wanted["id"])
        else:
            template = call.ec2.get_launch_template_by_name(wanted["name"])
        version = template.get_version(wanted.get("version") or "$Default")
    except ServiceException as error:
        raise invalid_parameter(f"The launch template {wanted} was not found.") from error
    return NodeTemplate(
        {"id": template.id, "name": template.name, "version": str(version.number)}, version.data
    )


def check_template(call: Call, template: NodeTemplate, group: Document, vpc_id: str) -> None:
    data = template.data
    interfaces = data.get("NetworkInterfaces", [])
    for setting, present in {
        "an instance profile": any(data.get("IamInstanceProfile", {}).values()),
        "a subnet": any(interface.get("SubnetId") for interface in interfaces),
        "a shutdown behaviour": data.get("InstanceInitiatedShutdownBehavior"),
        "hibernation": data.get("HibernationOptions", {}).get("Configured"),
        "spot market options": data.get("InstanceMarketOptions", {}).get("MarketType") == "spot",
    }.items():
        if present:
            raise invalid_parameter(f"A managed node group's launch template can't specify {setting}.")
    if data.get("InstanceType") and group.get("instanceTypes"):
        raise invalid_parameter("Give instance types in the launch template or the node group, not both.")
    references.check_security_groups(call, security_group_ids(data), vpc_id)
    if data.get("KeyName"):
        references.check_key_pair(call, data["KeyName"])
    if template.image_id:
        if given := [name for name in ("version", "releaseVersion") if call.params.get(name)]:
            raise invalid_parameter(
                f"With an image id in the launch template, you can't set {' or '.join(given)}."
            )
        if group["amiType"] != "CUSTOM":
            raise invalid_parameter(
                f"With an image id in the launch template, you can't set amiType {group['amiType']}."
            )
    elif group["amiType"] == "CUSTOM":
        raise invalid_parameter("The CUSTOM AMI type needs an image id in the launch template.")
    elif user_data := user_data_of(data):
        _check_user_data(user_data, group["amiType"])


def _check_user_data(user_data: bytes, ami_type: str) -> None:
    """EKS merges its own join data into this, so it must be able to parse it."""
    if is_windows(ami_type):
        if not re.fullmatch(rb"\s*<powershell>.*</powershell>\s*", user_data, re.DOTALL):
            raise invalid_parameter(f"User data for {ami_type} must be between <powershell> tags.")
        return
    if is_bottlerocket(ami_type):
        try:
            tomllib.loads(user_data.decode())
        except ValueError as error:
            raise invalid_parameter(f"User data for {ami_type} must be TOML: {error}") from error
        return
    message = email.message_from_bytes(user_data)
    if not message.is_multipart() or message.defects:
        raise invalid_parameter(f"User data for {ami_type} must be in the MIME multipart format.")
