"""Rendering the user's own user data, for the rules on it."""

from constructs_lib.config.nodes import MachineConfig, NodeGroupConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.node_os import Join, Login, UserDataError, render_user_data
from constructs_lib.node_os.machines import boot_settings_of, ec2_delivers_key_pair, own_user_data

HERE = ("user_data",)
# Stand-ins, each as long as the real value gets, for what only a deploy knows.
_CERTIFICATE = "A" * 1500
_ENDPOINT = f"https://{'A' * 32}.gr7.ap-southeast-1.eks.amazonaws.com"
_KEY_PAIR_KEY = f"ssh-rsa {'A' * 716}"


def render(machine: MachineConfig, platform: PlatformConfig | None) -> str:
    """The user data that a deploy would write. Without a platform, it has no SSH keys or cluster details."""
    if platform is None:
        return render_user_data(
            machine.os,
            login=Login(instance_connect=False),
            own=own_user_data(machine),
            boot=boot_settings_of(machine),
        )
    ssh, join = machine.ssh_settings(platform.access.ssh), None
    keys = [*ssh.keys, *([_KEY_PAIR_KEY] if ssh.key_pair and not ec2_delivers_key_pair(machine) else [])]
    if isinstance(machine, NodeGroupConfig) and machine.joins_by_itself:
        join = Join(
            cluster_name=platform.name,
            endpoint=_ENDPOINT,
            certificate_authority=_CERTIFICATE,
            service_cidr="000.000.000.000/00",
            dns_ip="000.000.000.000",
            labels=machine.labels,
            taints=machine.taints,
        )
    login = Login(user=machine.login_user, keys=keys, instance_connect=ssh.instance_connect)
    return render_user_data(
        machine.os, login=login, own=own_user_data(machine), join=join, boot=boot_settings_of(machine)
    )


def refusal_of(machine: MachineConfig, platform: PlatformConfig | None) -> str | None:
    try:
        render(machine, platform)
    except UserDataError as error:
        return str(error)
    return None
