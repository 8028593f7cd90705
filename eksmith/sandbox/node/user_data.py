"""User data: what EKS and Karpenter add to it, and what a node does with it."""

import base64
import email
import json
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from email.mime.multipart import MIMEMultipart
from email.mime.nonmultipart import MIMENonMultipart

import tomli_w

from eksmith.sandbox.aws.call import Document


@dataclass(frozen=True, kw_only=True)
class BootPlan:
    user: str
    runs_sshd: bool = True
    takes_pushed_keys: bool = True
    keys: Sequence[str] = ()
    scripts: Sequence[bytes] = ()
    notes: Sequence[str] = ()
    """For the boot log."""


def with_join_data(user_data: str, system: str, cluster: Document) -> str:
    name, endpoint, authority = cluster["name"], cluster["endpoint"], cluster["certificateAuthority"]["data"]
    if system == "bottlerocket":
        document = tomllib.loads(user_data)
        own = document.setdefault("settings", {}).get("kubernetes", {})
        join = {"cluster-name": name, "api-server": endpoint, "cluster-certificate": authority}
        document["settings"]["kubernetes"] = join | own
        return tomli_w.dumps(document)
    if system == "al2":
        part = MIMENonMultipart("text", "x-shellscript")
        options = f"--apiserver-endpoint {endpoint} --b64-cluster-ca {authority}"
        part.set_payload(f"#!/bin/bash\n/etc/eks/bootstrap.sh {name} {options}\n")
    else:
        join = {"name": name, "apiServerEndpoint": endpoint, "certificateAuthority": authority}
        network = cluster["kubernetesNetworkConfig"]
        join["cidr"] = network.get("serviceIpv6Cidr") or network.get("serviceIpv4Cidr")
        part = MIMENonMultipart("application", "node.eks.aws")
        config = {"apiVersion": "node.eks.aws/v1alpha1", "kind": "NodeConfig", "spec": {"cluster": join}}
        part.set_payload(json.dumps(config, indent=2))
    archive = email.message_from_bytes(user_data.encode())
    if not archive.is_multipart():
        own_script = MIMENonMultipart("text", "x-shellscript")
        own_script.set_payload(user_data.encode())
        archive = MIMEMultipart(_subparts=[own_script] if user_data else [])
    archive.attach(part)
    return archive.as_bytes().decode()


def plan_boot(user_data: str, image_name: str, user: str, key_pair: Sequence[str]) -> BootPlan:
    """`user` is the image's login user."""
    settings = _bottlerocket_settings(user_data)
    if settings is not None or image_name.startswith("bottlerocket"):
        return _admin_container((settings or {}).get("host-containers", {}).get("admin", {}), key_pair)
    scripts, notes = [], []
    message = email.message_from_bytes(user_data.encode())
    if not message.is_multipart():
        return BootPlan(user=user, keys=key_pair, scripts=[user_data.encode()] * user_data.startswith("#!"))
    for part in message.walk():
        kind, body = part.get_content_type(), part.get_payload(decode=True)
        if kind == "text/x-shellscript" and isinstance(body, bytes):
            scripts.append(body)
        elif body is not None:
            notes.append(f"The sandbox doesn't apply a part of type {kind}.")
    return BootPlan(user=user, keys=key_pair, scripts=scripts, notes=notes)


def _bottlerocket_settings(user_data: str) -> Document | None:
    try:
        return tomllib.loads(user_data).get("settings")
    except tomllib.TOMLDecodeError:
        return None


def _admin_container(admin: Document, key_pair: Sequence[str]) -> BootPlan:
    try:
        given = json.loads(base64.b64decode(admin["user-data"])) if "user-data" in admin else None
    except ValueError:
        return BootPlan(user="ec2-user", runs_sshd=False, notes=["The admin container's JSON is malformed."])
    ssh = {"authorized-keys": key_pair} if given is None else given.get("ssh", {})
    enabled = admin.get("enabled") is True
    return BootPlan(
        user=(given or {}).get("user", "ec2-user"),
        runs_sshd=enabled,
        takes_pushed_keys="eic_run_authorized_keys" in ssh.get("authorized-keys-command", ""),
        keys=ssh.get("authorized-keys", []),
        notes=[f"The admin container is {'on' if enabled else 'off, so no sshd runs'}."],
    )
