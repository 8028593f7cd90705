"""Each operating system has one module here. Other code calls `os_of`, and never branches on a system's name."""

import re

from constructs_lib.config.nodes import MachineConfig
from constructs_lib.config.scalars import OperatingSystemName
from constructs_lib.node_os import al2, al2023, bottlerocket, custom, windows
from constructs_lib.node_os.base import NodeOs
from constructs_lib.node_os.inputs import (
    BootSettings,
    Encoder,
    Join,
    Login,
    UserDataError,
    UserDataInputs,
    to_base64,
)
from constructs_lib.node_os.kubelet import from_commands

__all__ = ["SYSTEMS", "Encoder", "Join", "Login", "NodeOs", "UserDataError", "os_of", "render_user_data"]

SYSTEMS: dict[str, NodeOs] = {
    each.name: each
    for each in (al2023.SYSTEM, bottlerocket.SYSTEM, al2.SYSTEM, *windows.SYSTEMS, custom.SYSTEM)
}
"""By the value of the key `os`."""
LINUX_SYSTEMS = [
    each for each in SYSTEMS.values() if each.kubernetes_os == "linux" and each.amis.is_published
]
"""The Linux systems for which AWS publishes AMIs."""


def os_of(machine: MachineConfig) -> NodeOs:
    return SYSTEMS[machine.os]


def os_of_image(description: str) -> NodeOs | None:
    """Guesses the system from an AMI's name and description, since EC2 records nothing more exact."""
    found = [each for each in SYSTEMS.values() if re.search(each.amis.name_pattern, description.lower())]
    return max(found, key=lambda each: each.amis.name_keyword is not None, default=None)


def render_user_data(
    os: OperatingSystemName,
    *,
    login: Login,
    own: str = "",
    join: Join | None = None,
    encode: Encoder = to_base64,
    boot: BootSettings | None = None,
) -> str:
    """User data as plain text, or "" if the node needs none.

    `own` is the user's part. Give `join` when neither EKS nor Karpenter adds the cluster's details.
    Give `encode` when an input holds a token, which only Terraform can turn into base64.
    """
    return SYSTEMS[os].render(login, own, join, encode, boot or BootSettings())


def taints_in(text: str) -> set[str]:
    """Every taint that this user data registers a node with, eksmith's or the user's, as `key=value:effect`."""
    inputs = parse_user_data(text)
    taints = set(inputs.taints if inputs else ())
    for system in SYSTEMS.values():
        taints.update(system.kubelet_settings(text).taints, from_commands(system.commands(text)).taints)
    return taints


def parse_user_data(text: str) -> UserDataInputs | None:
    """What `render_user_data` was given. None for text that it didn't write."""
    if not text:
        return UserDataInputs()
    readings = filter(None, (each.parse(text) for each in SYSTEMS.values()))
    # Systems may share a format, and then differ only in how they join.
    return max(readings, key=lambda inputs: bool(inputs.cluster), default=None)
