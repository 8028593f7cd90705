"""Instances: where moto's differ from EC2's in ways that Terraform notices."""

import base64
from typing import Any

from moto.core.serialize import return_if_not_empty
from moto.core.utils import utcnow
from moto.ec2.responses._base_response import EC2BaseResponse
from werkzeug.wrappers import Response

from eksmith.sandbox.aws.call import Call, Document, Handlers

CONSOLES: dict[str, str] = {}
"""What each instance that has booted printed, by its id."""


def all_instances(ec2: Any) -> list[Any]:
    return list(ec2.all_instances())


def tags_of(instance: Any) -> dict[str, str]:
    return dict(instance.ec2_backend.tags.get(instance.id, {}))


def omit_empty_associations() -> None:
    """Terraform reads even an empty association as a public address, and plans a replacement."""
    transformers = EC2BaseResponse.RESPONSE_KEY_PATH_TO_TRANSFORMER
    transformers["InstanceNetworkInterface.Association"] = return_if_not_empty


def run_instances(call: Call) -> Response:
    earlier = set(call.ec2.enis)
    response = call.forward(_root_volume_fields(call))
    for interface_id in call.ec2.enis.keys() - earlier:
        _share_groups(call.ec2.enis[interface_id])
    return response


def modify_interface(call: Call) -> Response:
    response = call.forward()
    if "Groups" in call.params:
        _share_groups(call.ec2.enis[call.params["NetworkInterfaceId"]])
    return response


def get_console_output(call: Call) -> Document:
    """moto gives every instance the same made-up boot."""
    instance_id = call.ec2.get_instance(call.params["InstanceId"]).id
    output = base64.b64encode(CONSOLES.get(instance_id, "").encode()).decode()
    return {"InstanceId": instance_id, "Timestamp": utcnow()} | ({"Output": output} if output else {})


def _share_groups(interface: Any) -> None:
    """An instance's security groups are those of its first interface."""
    if interface.instance and interface.device_index == 0:
        interface.instance.security_groups = list(interface._group_set)


def _root_volume_fields(call: Call) -> dict[str, str]:
    """The root volume takes its name and size from the image, unless the request gives them."""
    image = call.ec2.amis.get(call.params.get("ImageId"))
    if image is None or "LaunchTemplate" in call.params:
        return {}
    mappings = call.params.get("BlockDeviceMappings", [])
    size = str(image.block_device_mappings[0]["Ebs"]["VolumeSize"])
    for number, mapping in enumerate(mappings, start=1):
        if mapping.get("DeviceName") == image.root_device_name:
            sized = "VolumeSize" in mapping.get("Ebs", {})
            return {} if sized else {f"BlockDeviceMapping.{number}.Ebs.VolumeSize": size}
    root = {"DeviceName": image.root_device_name, "Ebs.VolumeSize": size, "Ebs.DeleteOnTermination": "true"}
    return {f"BlockDeviceMapping.{len(mappings) + 1}.{field}": value for field, value in root.items()}


HANDLERS: Handlers = {
    "GetConsoleOutput": get_console_output,
    "RunInstances": run_instances,
    "ModifyNetworkInterfaceAttribute": modify_interface,
}
