"""What a node group's or a node class's settings mean on its operating system."""

from constructs_lib.config.nodes import MachineConfig, NodeGroupConfig
from constructs_lib.facts.instance_types import Hardware, hardware_of, is_later_family
from constructs_lib.node_os import os_of
from constructs_lib.node_os.base import USUAL_ROOT_DEVICE
from constructs_lib.node_os.inputs import BootSettings
from constructs_lib.node_os.kubelet import KubeletSettings, configuration_of
from constructs_lib.node_os.node_config import one_to_a_part


def own_user_data(machine: MachineConfig) -> str:
    """The user's part, as its operating system is to read it."""
    return (
        one_to_a_part(machine.user_data) if machine.user_data_format == "node_config" else machine.user_data
    )


def kubelet_settings_of(machine: MachineConfig) -> KubeletSettings:
    return os_of(machine).kubelet_settings(own_user_data(machine))


def boot_settings_of(machine: MachineConfig) -> BootSettings:
    """Karpenter writes a class's kubelet settings and instance store into user data itself."""
    is_group = isinstance(machine, NodeGroupConfig)
    return BootSettings(
        kubelet=configuration_of(machine.kubelet) if is_group else {},
        raid0=is_group and machine.instance_store == "raid0",
        admin_container=machine.admin_container,
    )


def ami_release_of(machine: MachineConfig) -> str:
    release = machine.ami_version or os_of(machine).amis.default_release
    return f"v{release}" if release[0].isdigit() else release


def types_that_choose_ami(group: NodeGroupConfig) -> list[str]:
    """The instance types whose hardware decides the AMI.

    A node group with `architecture` may have been deployed before eksmith knew its instance family. Such a family is
    left out, because another AMI would replace the nodes.
    """
    return [name for name in group.instance_types if not (group.architecture and is_later_family(name))]


def ami_hardware_of(group: NodeGroupConfig) -> Hardware:
    """Raises ValueError where the instance types are unknown and the group declares nothing."""
    known = next(filter(None, map(hardware_of, types_that_choose_ami(group))), None)
    architecture = group.architecture or (known.architecture if known else None)
    if architecture is None:
        raise ValueError(
            f"eksmith doesn't know the architecture of {', '.join(group.instance_types)}."
            " Set architecture on the node group"
        )
    return Hardware(architecture, group.accelerator or (known.accelerator if known else "none"))


def root_device_of(machine: MachineConfig) -> str:
    """The default of `root_device` means the system's own root device, which differs on Windows."""
    is_default = machine.root_device == USUAL_ROOT_DEVICE
    return os_of(machine).disks.root_device if is_default else machine.root_device


def ec2_delivers_key_pair(machine: MachineConfig) -> bool:
    """If not, user data installs the key. Karpenter can't use a key pair, and EC2 gives one only to ec2-user."""
    is_group = isinstance(machine, NodeGroupConfig)
    return is_group and os_of(machine).installs_key_pair and machine.login_user == "ec2-user"
