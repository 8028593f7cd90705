"""Recognising private keys, so that none is deployed or printed."""

import re

PRIVATE_KEY = re.compile(
    r"--- ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY"
    r"|PuTTY-User-Key-File-\d"
    r"|b3BlbnNzaC1rZXktdjE"  # how the body of OpenSSH's format begins, should its header be lost
)
_BASE64_RUN = re.compile(r"[A-Za-z0-9+/]{40,}=*")


def holds_private_key(text: str) -> bool:
    return PRIVATE_KEY.search(text) is not None


def masked(text: str) -> str:
    """The text without anything that could be a line from a key's body."""

    def mask(run: re.Match[str]) -> str:
        # Paths are runs of the same characters, but mostly in lower case.
        return "<hidden>" if sum(map(str.isupper, run[0])) * 5 > len(run[0]) else run[0]

    return "<hidden>" if holds_private_key(text) else _BASE64_RUN.sub(mask, text)
