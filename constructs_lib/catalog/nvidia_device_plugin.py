"""The NVIDIA device plugin, which offers a node's GPUs to pods."""

from constructs_lib.catalog.entries import LINUX_NODES, ControllerEntry, Deployment, chart_labels
from constructs_lib.config.controllers import NvidiaDevicePluginConfig

_NAME = "nvidia-device-plugin"

ENTRY = ControllerEntry(
    key="nvidia_device_plugin",
    section=NvidiaDevicePluginConfig,
    name=_NAME,
    deployment=Deployment(title="the NVIDIA device plugin", labels=chart_labels(_NAME), on_every_node=True),
    image_path=("image", "repository"),
    # GPU nodes usually have a taint of the user's own.
    default_values={"tolerations": [{"operator": "Exists"}], "nodeSelector": LINUX_NODES},
)
