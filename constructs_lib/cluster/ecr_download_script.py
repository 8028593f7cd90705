#!/usr/bin/env python3
"""A Helm downloader plugin that prints the chart at `ecr://REGISTRY/REPOSITORY:TAG`.

Helm runs it with whichever `python3` is at hand: the standard library only.
"""

from __future__ import annotations

import hashlib
import io
import json
import sys
import tarfile
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

if TYPE_CHECKING or __package__:
    from constructs_lib.cluster.api_step_support import Aws, StepError
    from constructs_lib.cluster.helm_login import basic_token
else:  # In the plugin's folder, which has a copy.
    from api_step_support import Aws, StepError
    from helm_login import basic_token

IDENTITY_FILE = "identity.json"
_MANIFEST = "application/vnd.oci.image.manifest.v1+json"
_CHART_LAYERS = ("application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip")


def download(address: str, identity: dict[str, Any]) -> bytes:
    """As the stack's identity, or else with a registry login, which may belong to an identity with more rights."""
    parts = urlsplit(address)
    host = parts.netloc
    repository, _, tag = parts.path[1:].rpartition(":")
    try:
        return _from_api(host, repository, tag, identity)
    except (StepError, OSError) as error:
        token = basic_token(host)
        if token is None:
            raise
        try:
            return _from_registry(host, repository, tag, token)
        except (StepError, OSError, ValueError) as login_error:
            raise StepError(
                f"{error} The Helm or Docker login for {host} failed too: {login_error}"
            ) from None


def _from_api(host: str, repository: str, tag: str, identity: dict[str, Any]) -> bytes:
    """ECR's API takes AWS credentials, so there is no registry token to keep."""
    account, _, region = host.replace(".dkr.", ".dkr-").split(".")[:3]
    aws = Aws({"region": region, **identity})
    where = f"--registry-id={account}", f"--repository-name={repository}"
    found = aws("ecr", "batch-get-image", *where, f"--image-ids=imageTag={tag}")
    if not found["images"]:
        raise StepError(f"The repository has no tag {tag}. Copy that version there with `helm push`.")
    digest = _chart_digest(found["images"][0]["imageManifest"], tag)
    url = aws("ecr", "get-download-url-for-layer", *where, f"--layer-digest={digest}")["downloadUrl"]
    return _verified(_read(Request(url)), digest)


def _from_registry(host: str, repository: str, tag: str, token: str) -> bytes:
    def get(path: str) -> bytes:
        request = Request(f"https://{host}/v2/{repository}/{path}", headers={"Accept": _MANIFEST})
        # ECR redirects a layer's download to S3, which must not get the login.
        request.add_unredirected_header("Authorization", f"Basic {token}")
        return _read(request)

    digest = _chart_digest(get(f"manifests/{tag}"), tag)
    return _verified(get(f"blobs/{digest}"), digest)


def _read(request: Request) -> bytes:
    with urlopen(request, timeout=60) as reply:
        return bytes(reply.read())


def _chart_digest(manifest: str | bytes, tag: str) -> str:
    for layer in json.loads(manifest).get("layers", []):
        if layer["mediaType"] in _CHART_LAYERS:
            return str(layer["digest"])
    raise StepError(f"The tag {tag} isn't a Helm chart. Give charts and images separate repositories.")


def _verified(chart: bytes, digest: str) -> bytes:
    if f"sha256:{hashlib.sha256(chart).hexdigest()}" != digest:
        raise StepError("The download doesn't match its digest. Try again.")
    return chart


def _refusal(message: str) -> bytes:
    """Terraform shows nothing that a plugin prints, but it does quote a chart's invalid version."""
    content = json.dumps({"apiVersion": "v2", "name": "error", "version": message}).encode()
    entry, packed = tarfile.TarInfo("error/Chart.yaml"), io.BytesIO()
    entry.size = len(content)
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def main(address: str) -> None:
    try:
        chart = download(address, json.loads(Path(__file__).with_name(IDENTITY_FILE).read_text()))
    except (StepError, OSError) as error:
        chart = _refusal(f"Can't download the chart {address}. {error}")
    sys.stdout.buffer.write(chart)


if __name__ == "__main__":
    main(sys.argv[-1])
