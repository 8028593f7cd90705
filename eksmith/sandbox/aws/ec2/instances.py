"""Instances: EC2 takes the root volume's name and size from the image, and moto doesn't."""

from werkzeug.wrappers import Response

from eksmith.sandbox.aws.call import Call, Handlers


def run_instances(call: Call) -> Response:
    image = call.ec2.amis.get(call.params.get("ImageId"))
    if image is None or "LaunchTemplate" in call.params:
        return call.forward()
    mappings = call.params.get("BlockDeviceMappings", [])
    size = str(image.block_device_mappings[0]["Ebs"]["VolumeSize"])
    for number, mapping in enumerate(mappings, start=1):
        if mapping.get("DeviceName") == image.root_device_name:
            sized = "VolumeSize" in mapping.get("Ebs", {})
            return call.forward({} if sized else {f"BlockDeviceMapping.{number}.Ebs.VolumeSize": size})
    root = {"DeviceName": image.root_device_name, "Ebs.VolumeSize": size, "Ebs.DeleteOnTermination": "true"}
    return call.forward({f"BlockDeviceMapping.{len(mappings) + 1}.{k}": v for k, v in root.items()})


HANDLERS: Handlers = {"RunInstances": run_instances}
