"""Whether user data would join an image of some operating system to this cluster."""

import base64
import email
import gzip
import re
import tomllib
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

SYSTEMS = {"al2023": "Amazon Linux 2023", "al2": "Amazon Linux 2", "bottlerocket": "Bottlerocket"}

_NODE_CONFIG_KEYS = {
    "name": "name",
    "apiServerEndpoint": "endpoint",
    "certificateAuthority": "certificate authority",
    "cidr": "service range",
}
_BOTTLEROCKET_KEYS = {
    "cluster-name": "name",
    "api-server": "endpoint",
    "cluster-certificate": "certificate authority",
}
_BOOTSTRAP_PATTERNS = {
    "name": r"/etc/eks/bootstrap\.sh\s+['\"]?(\w[\w-]*)",
    "endpoint": r"--apiserver-endpoint\s+['\"]?(https://[\w.:-]+)",
    "certificate authority": r"--b64-cluster-ca\s+['\"]?([\w+/=]+)",
}
_CALLS_BOOTSTRAP = re.compile(r"^[^#\n]*/etc/eks/bootstrap\.sh", re.MULTILINE)


def decode(encoded: str) -> str:
    """From the form that EC2 keeps it in."""
    data = base64.b64decode(encoded)
    with suppress(OSError, EOFError, zlib.error):
        data = gzip.decompress(data)
    return data.decode(errors="replace")


def system_of(image: Mapping[str, Any]) -> str | None:
    """From the image's name and description, which is all that EC2 says of it."""
    words = f"{image.get('Name', '')} {image.get('Description', '')}".lower()
    patterns = {
        "bottlerocket": "bottlerocket",
        "al2023": r"al2023|amazon ?linux ?2023",
        "al2": r"amazon-eks(-gpu|-arm64)?-node-1\.|amzn2|amazon ?linux ?2\b|\bal2\b",
    }
    return next((system for system, pattern in patterns.items() if re.search(pattern, words)), None)


def objections(
    system: str, text: str, cluster: Mapping[str, Any] | None, *, must_join: bool
) -> Iterator[str]:
    """Without `must_join`, EKS or Karpenter adds the cluster's details. No objection quotes a secret."""
    toml = _toml(text)
    if system == "bottlerocket":
        if toml is None:
            yield "the user data isn't TOML, which is all that Bottlerocket reads"
            return
        settings = _table(_table(toml, "settings"), "kubernetes")
        given = {label: settings[key] for key, label in _BOTTLEROCKET_KEYS.items() if key in settings}
        needed = list(_BOTTLEROCKET_KEYS.values())
    elif toml and "settings" in toml:
        yield "the user data is Bottlerocket's TOML"
        return
    elif system == "al2023":
        given, needed = _node_config(text), list(_NODE_CONFIG_KEYS.values())
        if must_join and not given and _CALLS_BOOTSTRAP.search(text):
            yield "the user data calls /etc/eks/bootstrap.sh, which only fails on Amazon Linux 2023"
            return
    else:
        if must_join and not _CALLS_BOOTSTRAP.search(text):
            yield "the user data never calls /etc/eks/bootstrap.sh"
        matches = {label: re.search(pattern, text) for label, pattern in _BOOTSTRAP_PATTERNS.items()}
        given, needed = {label: match[1] for label, match in matches.items() if match}, []
    if must_join and (absent := [label for label in needed if label not in given]):
        yield f"the user data lacks the cluster's {', '.join(absent)}"
    if cluster:
        yield from _differences(given, cluster)


def _differences(given: Mapping[str, object], cluster: Mapping[str, Any]) -> Iterator[str]:
    actual = {
        "name": cluster["name"],
        "endpoint": cluster["endpoint"],
        "service range": cluster.get("kubernetesNetworkConfig", {}).get("serviceIpv4Cidr"),
    }
    for label, value in actual.items():
        if value and label in given and str(given[label]).lower().rstrip("/") != value.lower():
            yield f"the user data gives the cluster's {label} as {given[label]}, and it is {value}"
    authority = cluster["certificateAuthority"]["data"]
    if "".join(str(given.get("certificate authority", authority)).split()) != authority:
        yield "the user data has another cluster's certificate authority"


def _toml(text: str) -> dict[str, Any] | None:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return None


def _table(document: object, key: str) -> Mapping[str, Any]:
    value = document.get(key) if isinstance(document, dict) else None
    return value if isinstance(value, dict) else {}


def _node_config(text: str) -> dict[str, Any]:
    """The cluster's details from every NodeConfig, a later one winning."""
    message = email.message_from_bytes(text.lstrip().encode())
    parts = [part for part in message.walk() if part.get_content_type() == "application/node.eks.aws"]
    documents = [part.get_payload(decode=True) for part in parts] if message["Content-Type"] else [text]
    merged: dict[str, Any] = {}
    for document in documents:
        with suppress(YAMLError, ValueError):
            merged |= _table(_table(YAML(typ="safe").load(document), "spec"), "cluster")
    return {label: merged[key] for key, label in _NODE_CONFIG_KEYS.items() if merged.get(key)}
