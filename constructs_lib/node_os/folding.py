"""Signs that YAML's `>`, or a value with no `|`, joined the lines of user data into one."""

import re
from collections.abc import Iterator

from constructs_lib.node_os.base import Mistake
from constructs_lib.node_os.mime import BOOTHOOK, CLOUD_CONFIG, SCRIPT, Part

_FIX = "write `user_data: |` to keep the line breaks. With `>`, or without `|`, YAML joins the lines"
_QUOTED = re.compile(r""""[^"]*"?|'[^']*'?""")
# An interpreter's option. A shell's -o takes a name, as in `-euo pipefail`.
_OPTION = re.compile(r"(?<=\s)[-+](?:[a-zA-Z]*[oO]\s+\w+(?!\S)|\S*)")
# A common command, after a word that can't introduce one.
_SECOND_COMMAND = re.compile(
    r"(?<![^ ])(?!(?:sudo|then|do|else|if|while|until|exec|time|nohup|xargs|!) )[^ ]*[^ ;&|({] +(?:sudo )?"
    r"((?:dnf|yum) (?:-y|install|update)|systemctl [a-z-]+|sysctl -\w|mkdir -p|sed -i|echo)(?= |$)"
)


def signs_of_folding(own: str, parts: list[Part]) -> Iterator[Mistake]:
    first, _, rest = own.strip().partition("\n")
    if re.match(r"(?i)mime-version:.*content-type:", first):
        yield Mistake("the MIME headers are all on one line, so none of the user data would run", _FIX)
    elif not (rest or first.startswith("#!")) and (match := _SECOND_COMMAND.search(_QUOTED.sub("x", first))):
        message = (
            f"the script is all on one line, so `{match[1]}` would be an argument of the command before it"
        )
        yield Mistake(message, _FIX, stops_node=False)
    for part in parts:
        if _starts_with_content(part):
            start = part.text.split()[0]
            yield Mistake(f"the text after {start[:40]} is on the same line, so it would never run", _FIX)


def _starts_with_content(part: Part) -> bool:
    first, _, rest = part.text.strip().partition("\n")
    if part.content_type == CLOUD_CONFIG:
        is_header = re.match(r"#cloud-config\s.*:", first)
        return bool(is_header) and not any(isinstance(each, dict) for each in part.documents() or [])
    if part.content_type == BOOTHOOK:
        return bool(re.match(r"#cloud-boothook\s+\S", first)) and not rest
    if part.content_type != SCRIPT or not first.startswith("#!"):
        return False
    words = _OPTION.sub("", first[2:]).split()
    program, *arguments = words[bool(words) and words[0].endswith("/env") :] or [""]
    if len(arguments) == 1 and arguments[0].startswith("/"):
        return False  # the interpreter runs that file
    return bool(arguments) and (not rest or program.rpartition("/")[2] in ("sh", "bash"))
