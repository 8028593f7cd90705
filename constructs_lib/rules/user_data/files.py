"""User data that is a file's path or base64, instead of the script itself."""

import re
from collections.abc import Iterator

from constructs_lib.config.findings import Rule, quoted
from constructs_lib.config.nodes import MachineConfig
from constructs_lib.rules.engine import Problem, checks
from constructs_lib.rules.user_data.rendering import HERE

_SUFFIX = r"\.(?:sh|bash|ps1|py|toml|ya?ml|json|txt|mime|cfg|tpl|tftpl|tmpl)"
_ON_THIS_MACHINE = re.compile(
    r"(?:\.\.?[/\\]|~/|@|[A-Za-z]:\\|(?:file|fileb|s3|https?)://|\$\{path\.)\S+"
    r"|(?:\$\{)?(?:file|filebase64|templatefile)\(.*"
    rf"|[\w.-]+(?:[/\\][\w.-]+)+|(?:\.\.?|~)/[\w./ -]+{_SUFFIX}"
)
# A custom AMI may contain such a script. AWS's AMIs have scripts only in the folders that this excludes.
_NOT_IN_AWS_AMIS = re.compile(rf"(?!/(?:etc|usr|s?bin|opt/aws)/)[\w./-]+{_SUFFIX}|user[-_]?data")
# `#!/`, `#cloud`, `MIME-V`, `[setti` and `apiVer` in base64.
_ENCODED = re.compile(r"(?:IyEv|I2Nsb3Vk|TUlNRS1W|W3NldHRp|YXBpVmVy)[A-Za-z0-9+/=\s]*")

NOT_THE_TEXT = Rule(
    code="user-data-path",
    severity="error",
    summary="`user_data` must be the script itself. To name a file, use `user_data_file`.",
    later="the node would try to run the path as a command, and the script would never run",
)


def is_a_path(machine: MachineConfig) -> bool:
    text = machine.user_data.strip()
    if len(text) > 1024:
        return False
    if machine.is_windows and machine.has_custom_ami and re.match(r"[A-Za-z]:\\", text):
        return False  # a command, which runs a script that the AMI contains
    return bool(
        _ON_THIS_MACHINE.fullmatch(text) or (not machine.has_custom_ami and _NOT_IN_AWS_AMIS.fullmatch(text))
    )


@checks(NOT_THE_TEXT)
def path_or_encoded(machine: MachineConfig) -> Iterator[Problem]:
    text = machine.user_data.strip()
    if is_a_path(machine):
        fix = "use user_data_file instead, with a path relative to the configuration file"
        yield Problem(HERE, f"{quoted(text)} is a file's path, but user_data must be the script itself", fix)
    elif _ENCODED.fullmatch(text):
        later = "the node would try to run the base64 as a command"
        yield Problem(
            HERE,
            "user_data is base64, but it must be plain text",
            "decode it: eksmith does the encoding",
            later,
        )


@checks(NOT_THE_TEXT)
def file_in_a_program(machine: MachineConfig) -> Iterator[Problem]:
    """Reading a configuration file has already replaced this key with the file's text."""
    if machine.user_data_file is not None:
        fix = "in Python, pass user_data=Path(...).read_text()"
        yield Problem(
            ("user_data_file",),
            "user_data_file works only in a configuration file",
            fix,
            "the key would be ignored",
        )
