"""The keys in `access.ssh.keys`, and those of one node group or node class."""

from collections.abc import Iterator
from contextlib import suppress

from constructs_lib.config.access import SshConfig
from constructs_lib.config.findings import KeyPath
from constructs_lib.config.node_options import NodeSshConfig
from constructs_lib.config.platform import PlatformConfig
from constructs_lib.reader.rules import SSH_KEY_INVALID
from constructs_lib.reader.ssh_keys import NEW_KEY, SshKey, SshKeyError, key_lines, looks_like_key, parse_key
from constructs_lib.rules.engine import Problem, checks, rule

EXAMPLE_ACCOUNT = "123456789012"
EXAMPLE_KEY_BODY = "AAAAC3NzaC1lZDI1NTE5AAAAIOiHvOWf8indrl1SCqevESx8BmExwyNF2Cprp0+lt4jZ"
_SOUND_RSA_BITS = 2048


def _keys(ssh: SshConfig | NodeSshConfig) -> Iterator[tuple[KeyPath, SshKey]]:
    for index, entry in enumerate(ssh.keys or ()):
        with suppress(SshKeyError):
            yield ("keys", index), parse_key(entry)


@checks(SSH_KEY_INVALID)
def invalid_keys(ssh: SshConfig | NodeSshConfig) -> Iterator[Problem]:
    """For keys that are given in Python. The reader has already checked those of a file."""
    for index, entry in enumerate(ssh.keys or ()):
        if [line for _, line in key_lines(entry)] != [entry]:
            fix = (
                "give one key in each entry, with no line break or space around it, as text.splitlines() does"
            )
            yield Problem(("keys", index), "this entry must be exactly one line with one SSH key", fix)
            continue
        try:
            parse_key(entry)
        except SshKeyError as error:
            fix = "pass the text of the public key; a path works only in a configuration file"
            yield Problem(("keys", index), str(error), error.fix if looks_like_key(entry) else fix)


@rule(
    "ssh-key-example",
    "error",
    "The example SSH key must be replaced with your own, except in the sandbox's example account.",
    later="you couldn't log in with it, because you don't have its private key",
)
def example_key(ssh: SshConfig | NodeSshConfig, platform: PlatformConfig) -> Iterator[Problem]:
    for path, key in _keys(ssh):
        if key.body == EXAMPLE_KEY_BODY and set(platform.aws.allowed_accounts) != {EXAMPLE_ACCOUNT}:
            message = (
                "this is eksmith's example SSH key, which is allowed only with aws.allowed_accounts: "
                f"[{EXAMPLE_ACCOUNT}]"
            )
            yield Problem(path, message, "replace it with your own public key, such as ~/.ssh/id_ed25519.pub")


@rule(
    "ssh-key-weak",
    "warning",
    f"An RSA key should have at least {_SOUND_RSA_BITS} bits.",
    later="if sshd's RequiredRSASize is higher, ssh would fail with Permission denied (publickey)",
)
def weak_keys(ssh: SshConfig | NodeSshConfig) -> Iterator[Problem]:
    for path, key in _keys(ssh):
        if key.rsa_bits and key.rsa_bits < _SOUND_RSA_BITS:
            yield Problem(path, f"this RSA key has only {key.rsa_bits} bits", NEW_KEY)


@rule(
    "ssh-key-restricted",
    "warning",
    (
        "An SSH key's options shouldn't stop it from opening a shell over SSM or the Instance "
        "Connect Endpoint."
    ),
    later="ssh would be refused, or would give no shell",
)
def restricted_keys(ssh: SshConfig | NodeSshConfig) -> Iterator[Problem]:
    for path, key in _keys(ssh):
        options = key.option_names
        if "from" in options:
            message = (
                "the from= option won't see your IP address: sshd sees the node's own address over SSM, and "
                "the endpoint's over Instance Connect"
            )
            yield Problem(
                path,
                message,
                "add 127.0.0.1, ::1 and the VPC's CIDR range to from=, and then suppress this warning",
            )
        if "command" in options:
            yield Problem(
                path,
                "this key's command= option runs a fixed command instead of a shell",
                "remove command=, or suppress this warning",
            )
        elif "no-pty" in options or ("restrict" in options and "pty" not in options):
            yield Problem(
                path,
                "this key's options don't allow a terminal",
                "remove no-pty, or add pty after restrict; or suppress this warning",
            )
