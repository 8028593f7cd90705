"""Finds the login that Helm would use for a registry. The ECR plugin runs it: the standard library only."""

from __future__ import annotations

import base64
import json
import os
import subprocess
from contextlib import suppress
from pathlib import Path


def basic_token(host: str) -> str | None:
    """The release's `repository_username`, or else Helm's login, or else Docker's. Helm sets the HELM_ variables."""
    setting = os.environ.get
    if user := setting("HELM_PLUGIN_USERNAME"):
        return _encoded(user, setting("HELM_PLUGIN_PASSWORD", ""))
    folders = [Path(helm, "registry")] if (helm := setting("HELM_CONFIG_HOME")) else []
    folders.append(Path(setting("DOCKER_CONFIG") or Path.home() / ".docker"))
    for folder in folders:
        # A missing or broken file, or a credential helper that fails, has no login.
        with suppress(OSError, ValueError, LookupError, AttributeError, TypeError):
            if token := _stored(folder / "config.json", host):
                return token
    return None


def _stored(file: Path, host: str) -> str | None:
    settings = json.loads(file.read_bytes())
    if helper := (settings.get("credHelpers") or {}).get(host) or settings.get("credsStore"):
        command = [f"docker-credential-{helper}", "get"]
        login = json.loads(subprocess.run(command, input=host.encode(), capture_output=True).stdout)
        return _encoded(login["Username"], login["Secret"]) if login["Secret"] else None
    logins = settings["auths"]
    token = (logins.get(host) or logins[f"https://{host}"])["auth"]
    # Encoded again, since the error for a malformed header would quote it.
    return base64.b64encode(base64.b64decode(token)).decode()


def _encoded(user: str, password: str) -> str:
    return base64.b64encode(f"{user}:{password}".encode()).decode()
