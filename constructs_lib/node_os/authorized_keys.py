"""The script that installs SSH keys on Amazon Linux."""

import re
import shlex

from constructs_lib.node_os.inputs import Login
from constructs_lib.node_os.mime import SCRIPT, Part

_INSTALL = """\
#!/bin/bash
set -euo pipefail
export LC_ALL=C
user={user}
entry=$(getent passwd "$user") || {{ echo "eksmith: this AMI has no user $user" >&2; exit 1; }}
IFS=: read -r _ _ uid gid _ home _ <<<"$entry"
file="$home/.ssh/authorized_keys"
umask 077
mkdir -p "$home/.ssh"
touch "$file"
[ -z "$(tail -c 1 "$file")" ] || echo >>"$file"
add_key() {{ grep -qxF -- "$1" "$file" || printf '%s\\n' "$1" >>"$file"; }}
{additions}
chmod 700 "$home/.ssh"
chmod 600 "$file"
chown "$uid:$gid" "$home/.ssh" "$file"
if command -v restorecon >/dev/null; then restorecon -R "$home/.ssh"; fi
"""


def key_parts(login: Login) -> list[Part]:
    """The script is a separate MIME part, so that it and the user's script can't stop each other by failing."""
    if not login.keys:
        return []
    additions = "\n".join(f"add_key {_quote_in_ascii(key)}" for key in login.sorted_keys)
    return [Part(SCRIPT, _INSTALL.format(user=shlex.quote(login.user), additions=additions))]


def login_in(part: Part) -> Login | None:
    """The inverse of `key_parts`. None for any other part."""
    start = _INSTALL.partition("{user}")[0]
    if not (part.text.startswith(start) and "\nadd_key() {" in part.text):
        return None
    user = part.text.removeprefix(start).partition("\n")[0]
    keys = re.findall(r"^add_key (.*)$", part.text, re.MULTILINE)
    return Login(user=_unquote(user), keys=[_unquote(key) for key in keys])


def _unquote(word: str) -> str:
    if word.startswith("$'"):
        return word[2:-1].encode().decode("unicode_escape").encode("latin-1").decode()
    return " ".join(shlex.split(word))


def _quote_in_ascii(text: str) -> str:
    if text.isascii() and text.isprintable():
        return shlex.quote(text)
    escaped = (chr(b) if 32 <= b < 127 and chr(b) not in "'\\" else f"\\{b:03o}" for b in text.encode())
    return f"$'{''.join(escaped)}'"
