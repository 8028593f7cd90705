"""Which configuration keys lie behind a change of user data."""

import base64
import email
import json
import tomllib
from typing import Any

_JOIN_SETTINGS = ("cluster-name", "api-server", "cluster-certificate", "cluster-dns-ip")
_CLUSTER = "the cluster's endpoint"


def user_data_causes(before: Any, after: Any, section: str) -> list[str]:
    """`section` is the group's or class's place in the configuration. Both texts are plain."""
    try:
        old, new = _ingredients(before or "", section), _ingredients(after or "", section)
    except (AttributeError, LookupError, TypeError, ValueError):
        return ["its user data"]
    # A login user shows only beside keys.
    if len({f"`{section}.login_user`" in each for each in (old, new)}) > 1:
        for each in (old, new):
            each.pop(f"`{section}.login_user`", None)
    causes = [key for key in {**old, **new} if (old.get(key) or None) != (new.get(key) or None)]
    return causes or ["its user data"]


def decoded(user_data: Any) -> Any:
    try:
        return base64.b64decode(user_data or "").decode()
    except (TypeError, ValueError):
        return user_data


def _ingredients(text: str, section: str) -> dict[str, Any]:
    if not text:
        return {}
    return _of_mime(text, section) if text.startswith("MIME-Version:") else _of_toml(text, section)


def _of_mime(text: str, section: str) -> dict[str, Any]:
    found: dict[str, Any] = {f"`{section}.user_data`": []}
    for part in email.message_from_string(text).walk():
        body = part.get_payload()
        if not isinstance(body, str):
            continue
        lines = body.splitlines()
        if "eksmith: this AMI has no user" in body:
            found["`access.ssh.keys`"] = [line for line in lines if line.startswith("add_key ")]
            found[f"`{section}.login_user`"] = [line for line in lines if line.startswith("user=")]
        elif '"apiServerEndpoint": ' in body or "--apiserver-endpoint " in body:
            cluster, _, flags = body.partition("kubelet")
            found[_CLUSTER], found[f"`{section}.labels` or `taints`"] = cluster.rstrip(' \n"{},-'), flags
        else:
            found[f"`{section}.user_data`"].append(body)
    return found


def _of_toml(text: str, section: str) -> dict[str, Any]:
    settings = tomllib.loads(text).get("settings", {})
    admin, kubernetes = settings.get("host-containers", {}).get("admin", {}), settings.get("kubernetes", {})
    login = json.loads(base64.b64decode(admin.pop("user-data", "e30=")))
    admin.pop("enabled", None)
    return {
        "`access.ssh.keys`": login.get("ssh", {}).get("authorized-keys"),
        "`access.ssh.instance_connect`": login.get("ssh", {}).get("authorized-keys-command"),
        **({f"`{section}.login_user`": login["user"]} if "user" in login else {}),
        _CLUSTER: [kubernetes.pop(key) for key in _JOIN_SETTINGS if key in kubernetes],
        f"`{section}.labels`": kubernetes.pop("node-labels", None),
        f"`{section}.taints`": kubernetes.pop("node-taints", None),
        f"`{section}.user_data`": _without_empty_tables(settings),
    }


def _without_empty_tables(table: dict[str, Any]) -> dict[str, Any]:
    kept = {
        key: _without_empty_tables(each) if isinstance(each, dict) else each for key, each in table.items()
    }
    return {key: each for key, each in kept.items() if each != {}}
