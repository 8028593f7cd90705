"""Writing Bottlerocket's settings as TOML, and reading them back."""

import base64
import json
import unicodedata
from dataclasses import replace
from typing import Any

import tomli_w

from constructs_lib.config.values import overlay, table_at
from constructs_lib.node_os.bottlerocket.boot import comments, tables_of, take_out
from constructs_lib.node_os.documents import LimitError, toml_document
from constructs_lib.node_os.inputs import BootSettings, Encoder, Join, Login, UserDataError, UserDataInputs

_JOIN_SETTINGS = ("cluster-name", "api-server", "cluster-certificate", "cluster-dns-ip")


def render(login: Login, own: str, join: Join | None, encode: Encoder, boot: BootSettings) -> str:
    settings: dict[str, Any] = {}
    if login.keys or login.instance_connect:
        admin = {"enabled": True, "user-data": encode(_admin_container_settings(login))}
        settings["host-containers"] = {"admin": admin}
    if join:
        settings["kubernetes"] = _kubernetes_settings(join)
    # Keys and Instance Connect turn the admin container on already, so asking for it then rolls no node.
    tables = tables_of(replace(boot, admin_container=False) if "host-containers" in settings else boot)
    settings = overlay(settings, dict(tables.values()))
    document = _merge(_own_document(own), {"settings": settings} if settings else {}, "")
    return comments(tables) + _safe_from_normalizing(tomli_w.dumps(document))


def settings_in(text: str) -> dict[str, Any] | None:
    """The table `settings`. None if the text isn't TOML."""
    try:
        return table_at(toml_document(text), ("settings",))
    except ValueError:
        return None


def parse(text: str) -> UserDataInputs | None:
    if (settings := settings_in(text)) is None:
        return None
    joins = all(key in table_at(settings, ("kubernetes",)) for key in _JOIN_SETTINGS)
    boot = take_out(text, settings)
    admin, kubernetes = table_at(settings, ("host-containers", "admin")), table_at(settings, ("kubernetes",))
    try:
        login = json.loads(base64.b64decode(admin.pop("user-data"))) if "user-data" in admin else {}
    except (TypeError, ValueError, RecursionError):
        return None
    if login:
        admin.pop("enabled", None)
    inputs = UserDataInputs(
        boot=boot,
        keys=tuple(table_at(login, ("ssh",)).get("authorized-keys", ())),
        login_user=table_at(login, ()).get("user"),
        instance_connect="authorized-keys-command" in table_at(login, ("ssh",)),
    )
    # Without the cluster's details, labels and taints can only be the user's own.
    if joins:
        taints = table_at(kubernetes.pop("node-taints", None), ())
        kubernetes.pop("cluster-dns-ip", None)  # It comes from `kubelet`, or changes with the cluster.
        inputs = replace(
            inputs,
            cluster={key: kubernetes.pop(key) for key in _JOIN_SETTINGS if key in kubernetes},
            labels=table_at(kubernetes.pop("node-labels", None), ()),
            taints=tuple(f"{key}={each}" for key, effects in taints.items() for each in _listed(effects)),
        )
    return replace(inputs, own=_without_empty_tables(settings) or None)


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _without_empty_tables(table: dict[str, Any]) -> dict[str, Any]:
    kept = {
        key: _without_empty_tables(each) if isinstance(each, dict) else each for key, each in table.items()
    }
    return {key: each for key, each in kept.items() if each != {}}


def _safe_from_normalizing(toml: str) -> str:
    """Terraform puts text in NFC, which would join an accent to the n of a `\\n` before it."""
    if unicodedata.is_normalized("NFC", toml):
        return toml
    return "".join(c if c.isascii() else f"\\U{ord(c):08x}" for c in toml)


def _own_document(own: str) -> dict[str, Any]:
    try:
        document = toml_document(own)
    except LimitError:
        raise
    except ValueError as error:
        raise UserDataError(f"Bottlerocket runs no scripts, so its user data must be TOML: {error}") from None
    if strays := sorted(set(document) - {"settings"}):
        raise UserDataError(f"Bottlerocket's settings go under [settings], and {strays[0]!r} is outside it")
    return document


def _admin_container_settings(login: Login) -> str:
    ssh: dict[str, object] = {"authorized-keys": login.sorted_keys}
    if login.instance_connect:
        ssh["authorized-keys-command"] = "/opt/aws/bin/eic_run_authorized_keys %u %f"
        ssh["authorized-keys-command-user"] = "ec2-instance-connect"
    return json.dumps({"user": login.user, "ssh": ssh})


def _kubernetes_settings(join: Join) -> dict[str, Any]:
    settings: dict[str, Any] = {
        "cluster-name": join.cluster_name,
        "api-server": join.endpoint,
        "cluster-certificate": join.certificate_authority,
        "cluster-dns-ip": join.dns_ip,
    }
    if join.labels:
        settings["node-labels"] = dict(join.labels)
    for key in {taint.key for taint in join.taints}:
        effects = sorted(f"{taint.value}:{taint.effect}" for taint in join.taints if taint.key == key)
        settings.setdefault("node-taints", {})[key] = effects
    return settings


def _merge(own: Any, ours: Any, path: str) -> Any:
    """Both sets of settings with keys sorted. Neither side may silently overrule the other."""
    if isinstance(own, dict | None) and isinstance(ours, dict | None):
        own, ours = own or {}, ours or {}
        return {key: _merge(own.get(key), ours.get(key), f"{path}.{key}") for key in sorted({*own, *ours})}
    if own is not None and ours is not None and own != ours:
        raise UserDataError(
            f"eksmith sets {path[1:]} to a different value, which comes from the cluster or from"
            " your access.ssh or kubelet settings"
        )
    return ours if own is None else own
