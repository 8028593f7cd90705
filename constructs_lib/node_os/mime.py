"""The MIME archive that both Amazon Linux versions take, and the user's own parts in it."""

import email
import re
from dataclasses import dataclass
from email.errors import CloseBoundaryNotFoundDefect, MessageDefect
from email.message import Message
from typing import Any

from constructs_lib.config.limits import MAX_DEPTH
from constructs_lib.node_os.documents import TOO_DEEP, LimitError, yaml_documents
from constructs_lib.node_os.inputs import LIMIT_BYTES, Encoder, UserDataError

SCRIPT = "text/x-shellscript"
CLOUD_CONFIG = "text/cloud-config"
BOOTHOOK = "text/cloud-boothook"
NODE_CONFIG = "application/node.eks.aws"

_BOUNDARY = "EKSMITH"
# Unpacking drops headers and base64, so an archive may be somewhat longer than EC2 takes.
_LONGEST_ARCHIVE = 4 * LIMIT_BYTES
_TYPE_HEADER = r"(?i)(?<![^\r\n])content-type:"
_NESTED_TYPE = re.compile(_TYPE_HEADER + r"\s*(multipart|message)/")
# The time to parse a header grows with the square of its parameters.
_LONG_TYPE = re.compile(_TYPE_HEADER + r"(?:[^\r\n]|(?:\r\n?|\n)[ \t]){1000}")
# EKS and Karpenter repack the parts between boundaries of their own.
_BOUNDARY_LINE = re.compile(rf"^--({_BOUNDARY}|//)", re.MULTILINE)
_NODE_CONFIG_VERSION = re.compile(r"""^[ \t{]*"?apiVersion"?:\s*["']?node\.eks\.aws/""", re.MULTILINE)
_TOML_SETTINGS = re.compile(r"^[ \t]*(\[settings[.\]]|settings\.[\w.-]+\s*=)", re.MULTILINE)

_DEFECTS = {
    "NoBoundaryInMultipartDefect": 'its Content-Type header has no boundary="..."',
    "StartBoundaryNotFoundDefect": "no line starts a part with -- and the boundary from its Content-Type header",
    "MissingHeaderBodySeparatorDefect": "there is no empty line between the headers and the content",
    "FirstHeaderLineIsContinuationDefect": "the first header of a part is indented",
}

_DECODE_AND_RUN = """\
#!/bin/bash
# Encoded, because MIME would not carry this script unchanged.
set -euo pipefail
script=$(mktemp "$(dirname "$0")/.decoded.XXXXXX")
trap 'rm -f "$script"' EXIT
echo '{encoded}' | base64 -d >"$script"
chmod 700 "$script"
"$script"
"""


@dataclass(frozen=True)
class Part:
    content_type: str
    text: str

    def documents(self) -> list[Any] | None:
        """Its YAML documents. None if it isn't YAML, or is past the limits."""
        try:
            return yaml_documents(self.text)
        except LimitError:
            return None


def archive(parts: list[Part]) -> str:
    """Always MIME, even for one script: EKS accepts nothing else, and Karpenter misreads anything else."""
    if not parts:
        return ""
    body = "".join(f"--{_BOUNDARY}\nContent-Type: {part.content_type}\n\n{part.text}\n" for part in parts)
    head = f'MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary="{_BOUNDARY}"\n'
    return f"{head}\n{body}--{_BOUNDARY}--\n"


def own_parts(text: str, encode: Encoder) -> list[Part]:
    """The user's own user data, as parts that reach the node unchanged."""
    if not text.strip():
        return []
    return [_protect(part, encode) for part in (unpack(text) if is_archive(text) else [_classify(text)])]


def readable_parts(own: str) -> list[Part]:
    """As they were written, and none if they are malformed, which `own_parts` reports."""
    try:
        return unpack(own) if is_archive(own) else [_classify(own)] * bool(own.strip())
    except UserDataError:
        return []


def is_archive(text: str) -> bool:
    return text.lstrip().lower().startswith(("mime-version:", "content-type:"))


def _classify(text: str) -> Part:
    start = text.lstrip()
    if start.startswith("#!"):
        return Part(SCRIPT, start)
    if start.startswith("#cloud-config"):
        return Part(CLOUD_CONFIG, start)
    if start.startswith("#cloud-boothook"):
        return Part(BOOTHOOK, start)
    if _NODE_CONFIG_VERSION.search(text):
        return Part(NODE_CONFIG, text)
    if _TOML_SETTINGS.search(text):
        raise UserDataError("this is Bottlerocket's TOML, but Amazon Linux needs a script")
    return Part(SCRIPT, f"#!/bin/bash\n{text}")


def parse_archive(text: str) -> Message:
    """Raises LimitError for one that would take long to parse."""
    if len(text) > _LONGEST_ARCHIVE:
        raise LimitError(f"the MIME archive is far longer than the {LIMIT_BYTES} bytes that EC2 allows")
    if len(_NESTED_TYPE.findall(text)) > MAX_DEPTH:
        raise LimitError(TOO_DEEP)
    if _LONG_TYPE.search(text):
        raise LimitError("a Content-Type header is longer than 1,000 characters")
    return email.message_from_bytes(text.lstrip().encode())


def unpack(text: str) -> list[Part]:
    """The parts of a MIME archive. Raises UserDataError for a malformed one."""
    parts = []
    for message in parse_archive(text).walk():
        # `archive` closes the parts anew, so the user's closing boundary isn't needed.
        if defects := [each for each in message.defects if not isinstance(each, CloseBoundaryNotFoundDefect)]:
            raise UserDataError(f"the MIME archive is malformed: {_describe(defects[0])}")
        payload = message.get_payload(decode=True)
        if isinstance(payload, bytes):
            try:
                parts.append(Part(message.get_content_type(), payload.decode()))
            except UnicodeDecodeError:
                raise UserDataError("a MIME part is not UTF-8 text") from None
    return parts


def _describe(defect: MessageDefect) -> str:
    return _DEFECTS.get(name := type(defect).__name__, name)


def _protect(part: Part, encode: Encoder) -> Part:
    """cloud-init garbles non-ASCII parts, and Karpenter drops the header that would declare base64."""
    breaks_archive = _BOUNDARY_LINE.search(part.text) or "\r" in part.text
    garbled = not part.text.isascii() and part.content_type != NODE_CONFIG
    if not (breaks_archive or garbled):
        return part
    if part.content_type != SCRIPT:
        raise UserDataError(
            f"a {part.content_type} part must be ASCII, with Unix line ends and no line that starts with --//"
        )
    return Part(SCRIPT, _DECODE_AND_RUN.format(encoded=encode(part.text)))
