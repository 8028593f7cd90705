"""Launch templates: moto mixes a template's own tags into its data, and never updates them."""

import base64
import binascii
from typing import Any

from moto.ec2.utils import parse_user_data
from werkzeug.wrappers import Response

from eksmith.sandbox.aws.call import AwsError, Call, Document, Handlers

_USER_DATA_LIMIT_BYTES = 16 * 1024


def create_template(call: Call) -> Response:
    _check_user_data(call)
    response = call.forward()
    data = _template(call).latest_version().data
    data["TagSpecifications"] = call.params["LaunchTemplateData"].get("TagSpecifications", [])
    return response


def create_version(call: Call) -> Response:
    _check_user_data(call)
    template = _template(call)
    source = call.params.get("SourceVersion")
    inherited = template.get_version(source).data if source else {}
    response = call.forward()
    version = template.latest_version()
    # moto stores a later version's user data in a type that it refuses when launching from it.
    if "UserData" in version.data:
        version.data["UserData"] = parse_user_data(version.data["UserData"])
    version.data = inherited | version.data
    return response


def describe_templates(call: Call) -> Response:
    for template in call.ec2.launch_templates.values():
        template.tags = template.get_tags()
    return call.forward()


def security_group_ids(data: Document) -> list[str]:
    """`data` is a version's. It may name them for the instance or for a network interface."""
    interfaces = data.get("NetworkInterfaces", [])
    return [*data.get("SecurityGroupIds", []), *(g for i in interfaces for g in i.get("Groups", []))]


def user_data_of(data: Document) -> bytes:
    return base64.b64decode(str(data.get("UserData") or ""))


def _template(call: Call) -> Any:
    if "LaunchTemplateId" in call.params:
        return call.ec2.get_launch_template(call.params["LaunchTemplateId"])
    return call.ec2.get_launch_template_by_name(call.params.get("LaunchTemplateName"))


def _check_user_data(call: Call) -> None:
    try:
        user_data = base64.b64decode(call.params["LaunchTemplateData"].get("UserData", ""), validate=True)
    except binascii.Error as error:
        raise AwsError("InvalidUserData.Malformed", "User data must be base64.") from error
    if len(user_data) > _USER_DATA_LIMIT_BYTES:
        message = f"User data is {len(user_data)} bytes, and the limit is {_USER_DATA_LIMIT_BYTES}."
        raise AwsError("InvalidUserData.Malformed", message)


HANDLERS: Handlers = {
    "CreateLaunchTemplate": create_template,
    "CreateLaunchTemplateVersion": create_version,
    "DescribeLaunchTemplates": describe_templates,
}
