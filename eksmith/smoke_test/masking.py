"""Takes out of a text whatever shouldn't be in a public bug report."""

import re
from collections.abc import Mapping
from ipaddress import ip_address

_SECRET = "<secret>"
_SECRET_VARIABLE = re.compile(r"SECRET|TOKEN|PASSWORD|ACCESS_KEY|API_KEY", re.IGNORECASE)
_SHORTEST_SECRET = 8
_PATTERNS = (
    (r"(?s)-----BEGIN [A-Z ]+-----.*?(?:-----END [A-Z ]+-----|\Z)", _SECRET),
    (r"\b(?:ssh-(?:rsa|ed25519)|ecdsa-sha2-\S+) AAAA\S+", _SECRET),
    (r"k8s-aws-v1\.[\w=-]+|\beyJ[\w-]+\.[\w-]+\.[\w-]*", _SECRET),
    (r"\bA(?:KIA|SIA|ROA|IDA)[A-Z0-9]{16,}", _SECRET),
    (r"(?<=://)[^/\s]+(?=@)", _SECRET),
    (r"(?i)\b(Bearer |Authorization: Basic )\S+", rf"\1{_SECRET}"),
    (
        r"""(?i)((?:token(?:value)?|password|secret|signature|credential|access_?key)\\?["']?"""
        r"""(?: *= *|(?<=["']): *|: +(?=\S*\d))\\?["']?)[^\s"'&,]+""",
        rf"\1{_SECRET}",
    ),
    (r"(:(?:assumed-role/[^/\s]+|user|federated-user)/)[\w+=,.@/-]+", r"\1<name>"),
    # A Session Manager session's id starts with the caller's name. Terraform's lock names the user and the machine.
    (r"(?i)(session_?id: *|:session/)[\w+=,.@-]+", r"\1<id>"),
    (r"(\bWho: +)\S+", r"\1<name>"),
    (r"[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}", "<email>"),
    (r"(?<!\d)\d{12}(?!\d)", "<account>"),
    (r"\b(ip|ec2)(?:-\d{1,3}){4}\b", r"\1-<address>"),
    # The first label of the API server's host name, which also ends the URL of its OIDC issuer.
    (r"\b[0-9A-Fa-f]{32}\b", "<id>"),
)
_ADDRESSES = (
    r"(?<![\w:])(?:[0-9A-Fa-f]{0,4}:){2,7}[0-9A-Fa-f]{0,4}(?!\w|\.\d)",
    r"(?<!\d)\d{1,3}(?:\.\d{1,3}){3}(?!\d)",
)
_LONG_WORD = re.compile(r"[A-Za-z0-9+/=_-]{40,}")


def secrets_in(environment: Mapping[str, str]) -> dict[str, str]:
    """For `masked`: the values of the variables that hold credentials."""
    return {
        value: _SECRET
        for name, value in environment.items()
        if _SECRET_VARIABLE.search(name) and len(value) >= _SHORTEST_SECRET
    }


def masked(text: str, known: Mapping[str, str]) -> str:
    """`known` has exact texts, each with what replaces it. The rest is found by its form."""
    for private in sorted(known, key=len, reverse=True):
        text = re.sub(rf"(?<![A-Za-z]){re.escape(private)}(?![A-Za-z])", known[private], text)
    for pattern, replacement in _PATTERNS:
        text = re.sub(pattern, replacement, text)
    text = _LONG_WORD.sub(_unless_a_name, text)
    for pattern in _ADDRESSES:
        text = re.sub(pattern, _unless_no_address, text)
    return text


def _unless_a_name(match: re.Match[str]) -> str:
    """Keys and tokens mix both cases. So do a few names, but those are made of words."""
    word = match[0]
    in_words = sum(map(len, re.findall(r"[A-Z]?[a-z]{3,}", word)))
    is_random = word != word.lower() and word != word.upper() and in_words < 0.65 * len(word)
    return _SECRET if is_random else word


def _unless_no_address(match: re.Match[str]) -> str:
    """0.0.0.0/0 and 127.0.0.1 are nobody's, and a report needs them."""
    try:
        address = ip_address(match[0])
    except ValueError:
        return match[0]
    return match[0] if address.is_unspecified or address.is_loopback else "<address>"
