"""Whether anyone could log in to a node, by SSH or by Session Manager."""

from collections.abc import Iterator

from constructs_lib.config.access import AccessConfig
from constructs_lib.config.findings import Rule
from constructs_lib.config.nodes import MachineConfig, NodeGroupConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.config.scalars import is_token
from constructs_lib.node_os import os_of
from constructs_lib.rules.engine import Problem, checks, rule


def _add_a_key(to: str = "access.ssh.keys") -> str:
    return f"add a key to {to}, or set access.ssh.instance_connect: true; if you don't need SSH, turn it off"


def _route_without_a_key(access: AccessConfig, machine: MachineConfig | None = None) -> str | None:
    ssh = machine.ssh_settings(access.ssh) if machine else access.ssh
    if ssh.keys or ssh.key_pair or ssh.instance_connect:
        return None
    if machine and machine.ssh and machine.ssh.opens_port:
        return "ssh.from_cidrs or ssh.from_security_groups"
    return "access.eice" if access.eice.enabled else "access.ssh.from_cidrs" if ssh.from_cidrs else None


@rule(
    "login-user-missing",
    "error",
    "With an EKS-optimized AMI, `login_user` must be a user that the AMI has, or that `user_data` creates.",
    later="no SSH key would be installed, and ssh would fail with Permission denied (publickey)",
)
def missing_user(machine: MachineConfig) -> Iterator[Problem]:
    user = machine.login_user
    if not (machine.has_custom_ami or is_token(user) or os_of(machine).has_user(user, machine.user_data)):
        fix = "remove login_user, or create the user with #cloud-config in user_data; for a custom AMI, set ami_id"
        yield Problem(("login_user",), f"the EKS-optimized AMI has no user named {user}", fix)


@rule(
    "login-no-sshd",
    "error",
    (
        "While SSH access is on, Bottlerocket nodes need an SSH key or EC2 Instance Connect, or "
        "sshd won't start."
    ),
    later="ssh would fail with Connection refused, because the admin container that runs sshd would stay off",
)
def no_sshd(machine: MachineConfig, platform: PlatformConfig) -> Iterator[Problem]:
    system = os_of(machine)
    if (
        system.installs_keys
        and not system.runs_sshd_without_keys(machine.user_data)
        and (route := _route_without_a_key(platform.access, machine))
    ):
        message = f"SSH is enabled by {route}, but {system.title} doesn't start sshd without an SSH key"
        has_own_keys = machine.ssh and machine.ssh.replaces_keys
        yield Problem(("os",), message, _add_a_key("ssh.keys here") if has_own_keys else _add_a_key())


@rule(
    "login-only-ssm",
    "warning",
    "Windows and `os: custom` nodes need Session Manager, because eksmith installs no SSH keys on them.",
    later="nobody could log in to these nodes",
)
def only_ssm(machine: MachineConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if not (os_of(machine).installs_keys or platform.access.ssm.enabled):
        message = (
            f"Session Manager (access.ssm) is off, and eksmith installs no SSH keys with os: {machine.os}"
        )
        yield Problem(
            ("os",),
            message,
            "set access.ssm: true; if your user_data sets up another login, suppress this warning",
        )


@rule(
    "login-keys-ignored",
    "error",
    "SSH keys can't be set for nodes on which eksmith can't install them, such as Windows nodes.",
    later="the keys would be ignored",
)
def keys_ignored(machine: MachineConfig) -> Iterator[Problem]:
    if os_of(machine).installs_keys or machine.ssh is None:
        return
    message = f"eksmith installs no SSH keys with os: {machine.os}"
    fix = "remove it, and log in through Session Manager with `eksmith ssh --session`"
    if machine.ssh.keys:
        yield Problem(("ssh", "keys"), message, fix)
    # On a node group the key pair has a use: it decrypts the password of Windows' Administrator.
    if machine.ssh.key_pair and not isinstance(machine, NodeGroupConfig):
        yield Problem(("ssh", "key_pair"), message, fix)


NO_KEY = Rule(
    code="login-no-key",
    severity="warning",
    summary="While SSH access is on, nodes should have an SSH key or EC2 Instance Connect.",
    later="ssh would fail with Permission denied (publickey)",
)


@checks(NO_KEY)
def no_key_of_their_own(machine: MachineConfig, platform: PlatformConfig) -> Iterator[Problem]:
    if machine.ssh and (route := _route_without_a_key(platform.access, machine)):
        fix = "add a key to ssh.keys here, or set access.ssh.instance_connect: true"
        yield Problem(("ssh",), f"SSH is enabled by {route}, but these nodes have no SSH key", fix)


@checks(NO_KEY)
def no_key(access: AccessConfig) -> Iterator[Problem]:
    if route := _route_without_a_key(access):
        message = f"SSH is enabled by {route}, but nodes have no SSH key, and EC2 Instance Connect is off"
        yield Problem(("ssh", "instance_connect"), message, _add_a_key())


@rule(
    "login-no-ssm-agent",
    "error",
    "User data can't turn off the SSM agent while `access.ssm` is on.",
    later="Session Manager would fail with TargetNotConnected",
)
def no_agent(machine: MachineConfig, platform: PlatformConfig) -> Iterator[Problem]:
    obstacle = os_of(machine).ssm_agent_obstacle(machine.user_data)
    if obstacle and platform.access.ssm.enabled:
        yield Problem(("user_data",), obstacle, "remove that setting, or set access.ssm: false")
