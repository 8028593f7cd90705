"""Lines of an `authorized_keys` file. No error here quotes a line, which might be anything."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

KEY_TYPES = (
    "ssh-ed25519",
    "ssh-rsa",
    "ecdsa-sha2-nistp256",
    "ecdsa-sha2-nistp384",
    "ecdsa-sha2-nistp521",
    "sk-ssh-ed25519@openssh.com",
    "sk-ecdsa-sha2-nistp256@openssh.com",
)
NEW_KEY = "make a key with `ssh-keygen -t ed25519`, and give its .pub file"

_SMALLEST_RSA_BITS = 1024
_TYPE = r"(?:ssh|ecdsa|sk)-[\w@.-]+"
_OPTION = r'([A-Za-z0-9-]+)(="(?:\\"|[^"])*+")?'
_LINE = re.compile(
    rf"(?:(?!{_TYPE}\s)(?P<options>{_OPTION}(?:,{_OPTION})*+)[ \t]+)?"
    rf"(?P<type>{_TYPE})[ \t]+(?P<body>\S+)(?:[ \t]+(?P<comment>.*))?"
)
# From "AUTHORIZED_KEYS FILE FORMAT" in sshd(8). sshd ignores a key that has any other.
_SWITCHES = ("agent-forwarding", "port-forwarding", "pty", "user-rc", "x11-forwarding")
_FLAGS = {"cert-authority", "restrict", "no-touch-required", "verify-required"}.union(
    _SWITCHES, (f"no-{switch}" for switch in _SWITCHES)
)
_VALUED = {
    "command",
    "environment",
    "expiry-time",
    "from",
    "permitlisten",
    "permitopen",
    "principals",
    "tunnel",
}


class SshKeyError(ValueError):
    def __init__(self, message: str, fix: str) -> None:
        super().__init__(message)
        self.fix = fix


@dataclass(frozen=True, kw_only=True)
class SshKey:
    options: str
    """As written. They are kept, since dropping one would widen what the key may do."""
    type: str
    body: str
    comment: str
    rsa_bits: int | None

    @property
    def option_names(self) -> set[str]:
        return {name.lower() for name, _ in re.findall(_OPTION, self.options)}

    def __str__(self) -> str:
        return " ".join(filter(None, [self.options, self.type, self.body, self.comment]))


def key_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are neither blank nor comments, each with its offset from the first."""
    for offset, written in enumerate(text.split("\n")):
        # Files joined with `cat` keep their byte order marks.
        if (line := written.lstrip("\ufeff").strip()) and not line.startswith("#"):
            yield offset, line


def looks_like_key(line: str) -> bool:
    """Whether this is an attempt at a key, however broken, and not a path."""
    return line in KEY_TYPES or bool(re.search(r"(^|\s)(ssh|ecdsa|sk)-\S{1,60}\s|(^|\s)AAAA|^----", line))


def parse_key(line: str) -> SshKey:
    """Raises SshKeyError for a line that sshd would ignore."""
    if line.startswith("----"):
        fix = "convert it with `ssh-keygen -i -f FILE`, adding `-m PKCS8` for a PEM file"
        raise SshKeyError("this is not in OpenSSH's one-line format", fix)
    if not (match := _LINE.fullmatch(line)):
        fix = "give the whole line of a .pub file: `ssh-ed25519 AAAA... comment`"
        raise SshKeyError("this is not an SSH public key", fix)
    if "-cert-" in match["type"]:
        fix = "give the authority's public key, after the option cert-authority"
        raise SshKeyError("this is a certificate, which can't be an authorized key", fix)
    if match["type"] not in KEY_TYPES:
        raise SshKeyError(f"nodes accept only these types of key: {', '.join(KEY_TYPES)}", NEW_KEY)
    options, comment = match["options"] or "", match["comment"] or ""
    for position, (name, value) in enumerate(re.findall(_OPTION, options), start=1):
        if name.lower() not in (_VALUED if value else _FLAGS):
            fix = "remove or correct it; `man sshd` lists the options, and which of them need a value"
            raise SshKeyError(f"sshd doesn't know option {position} before this key", fix)
    if re.search(r"(ssh|ecdsa|sk)-\S{1,60}\s+AAAA", comment):
        fix = "put each key on its own line; in YAML, use a list or | and not >"
        raise SshKeyError("a second key is on this line, where it would only be a comment", fix)
    if re.search(r"[\x00-\x08\x0a-\x1f]", line):
        raise SshKeyError("this key's line contains a control character", "remove it")
    bits = _load(match["type"], match["body"])
    return SshKey(options=options, type=match["type"], body=match["body"], comment=comment, rsa_bits=bits)


def _load(key_type: str, body: str) -> int | None:
    """Parses the key itself, and gives its size if it is an RSA key."""
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.asymmetric.rsa import RSAPublicKey
    from cryptography.hazmat.primitives.serialization import load_ssh_public_key

    damaged = SshKeyError(
        "this key is cut short, damaged, or not of the type that it states",
        "copy the line again from the .pub file, without breaking it",
    )
    # cryptography skips stray characters in base64, and sshd doesn't.
    if len(body) % 4 or not re.fullmatch(r"[A-Za-z0-9+/]+={0,2}", body):
        raise damaged
    try:
        key = load_ssh_public_key(f"{key_type} {body}".encode())
    except (ValueError, UnsupportedAlgorithm, NotImplementedError, IndexError):
        raise damaged from None
    if not isinstance(key, RSAPublicKey):
        return None
    if key.key_size < _SMALLEST_RSA_BITS:
        raise SshKeyError(f"sshd refuses an RSA key of {key.key_size} bits", NEW_KEY)
    return key.key_size
