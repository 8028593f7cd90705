#!/usr/bin/env python3
"""Checks a manifest's fields, and applies a chart's CRDs. Helm does neither.

A deploy runs it with whichever `python3` is installed, so it uses only the standard library. Its
arguments are the cluster's endpoint, its certificate authority, and an action.
"""

from __future__ import annotations

import base64
import gzip
import http.client
import json
import os
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

if TYPE_CHECKING or __package__:
    from constructs_lib.cluster.api_step_script import Api, StepError, fetch_token
else:
    from api_step_script import Api, StepError, fetch_token

TOKEN_ARGUMENTS_FILE = "token-arguments.json"
CRDS_VARIABLE = "EKSMITH_CRDS_"
CRDS_PARTS = 12
"""Linux holds up to 128 KB in one variable, so the CRDs come in several."""
_CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
_SECONDS_FOR_A_CRD = 30


def _send(api: Api, method: str, path: str, body: object, kind: str = "application/json") -> tuple[int, str]:
    """The status, with the server's reason if it refuses."""
    status, answer = api.request(method, path, json.dumps(body, ensure_ascii=False), kind)
    return status, _reason_in(answer)


def _reason_in(answer: bytes) -> str:
    """Most answers are JSON, but the server's HTTP 429 and a proxy's errors are plain text."""
    try:
        return str(json.loads(answer).get("message"))
    except (ValueError, AttributeError):
        return answer.decode(errors="replace").strip()[:200]


def _collection(api: Api, body: Any, seconds: float) -> str:
    """The path at which objects of this kind are created. A new CRD takes a moment to be listed."""
    version, deadline = body["apiVersion"], time.monotonic() + seconds
    root = f"/{'apis' if '/' in version else 'api'}/{quote(version)}"
    while True:
        status, listing = api.call("GET", root)
        for each in listing["resources"] if listing else ():
            if each["kind"] == body["kind"] and "/" not in each["name"]:
                namespace = quote(body["metadata"].get("namespace", "default"))
                return f"{root}{f'/namespaces/{namespace}' if each['namespaced'] else ''}/{each['name']}"
        if time.monotonic() >= deadline:
            if status not in (200, 404):
                raise StepError(
                    f"Can't list the kinds in {version}: the Kubernetes API answers HTTP {status}."
                )
            raise StepError(
                f"The cluster has no kind {body['kind']} in {version}. Check the spelling. If a chart installs"
                " its CRD, name that chart in the manifest's `after`."
            )
        time.sleep(1)


def validate(api: Api, body: Any, seconds: float = _SECONDS_FOR_A_CRD) -> None:
    """Helm lets the server drop unknown fields. A strict dry run doesn't, whether or not the object exists."""
    path = f"{_collection(api, body, seconds)}?dryRun=All&fieldValidation=Strict"
    status, reason = _send(api, "POST", path, body)
    what = f"the {body['kind']} {body['metadata']['name']}"
    if status == 400 or "strict decoding error" in reason:
        raise StepError(f"Kubernetes refuses {what}: {reason}. Correct the manifest, and deploy again.")
    # Other refusals come after the fields are checked, and may not hold for an update: a full quota, for one.
    if status in (401, 429) or (status >= 500 and "webhook" not in reason):
        raise StepError(f"Can't check the fields of {what}: HTTP {status}, {reason}. Deploy again.")


def _is_anothers(api: Api, name: str) -> bool:
    status, live = api.call("GET", f"{_CRDS}/{quote(name)}")
    if status not in (200, 404):
        raise StepError(f"Can't read the CRD {name}: the Kubernetes API answers HTTP {status}.")
    if not live or any(each["manager"] == "eksmith" for each in live["metadata"].get("managedFields", [])):
        return False
    print(f"The cluster already has the CRD {name}, which stays as it is.")
    return True


def apply_crds(api: Api, documents: list[Any], *, only_own: bool = False) -> None:
    """As `kubectl apply --server-side` does. They belong to no release, so removing a chart deletes no data."""
    crds = [each for each in documents if each and each.get("kind") == "CustomResourceDefinition"]
    if only_own:
        crds = [each for each in crds if not _is_anothers(api, each["metadata"]["name"])]
    for crd in crds:
        path = f"{_CRDS}/{quote(crd['metadata']['name'])}?fieldManager=eksmith&force=true"
        status, reason = _send(api, "PATCH", path, crd, "application/apply-patch+yaml")
        if status >= 300:
            raise StepError(f"Kubernetes refuses the CRD {crd['metadata']['name']}: {reason}")
    for spec in (crd["spec"] for crd in crds):
        for version in (each["name"] for each in spec["versions"] if each["served"]):
            kind = {"apiVersion": f"{spec['group']}/{version}", "kind": spec["names"]["kind"], "metadata": {}}
            _collection(api, kind, _SECONDS_FOR_A_CRD)


def _unpack_crds() -> Any:
    packed = "".join(os.environ.get(f"{CRDS_VARIABLE}{part}", "") for part in range(CRDS_PARTS))
    try:
        return json.loads(gzip.decompress(base64.b64decode(packed)))
    except EOFError:
        raise StepError(
            "The chart's CRDs are too large for eksmith to apply. Set `crds: install` on the chart, and apply"
            " later versions of them with `kubectl apply --server-side`."
        ) from None


def _connect(endpoint: str, authority: str) -> Api:
    arguments = json.loads(Path(__file__).with_name(TOKEN_ARGUMENTS_FILE).read_text())
    return Api(endpoint, authority, fetch_token(arguments), timeout=60)


def main(endpoint: str, authority: str, action: str) -> None:
    try:
        if action == "validate":  # as Helm's post-renderer, which must print its input
            rendered = sys.stdin.buffer.read()
            [line] = (line for line in rendered.split(b"\n") if line.startswith(b"{"))
            validate(_connect(endpoint, authority), json.loads(line))
            sys.stdout.buffer.write(rendered)
        elif documents := _unpack_crds():
            apply_crds(_connect(endpoint, authority), documents, only_own=action == "apply-own-crds")
    except StepError as error:
        sys.exit(str(error))
    except (OSError, http.client.HTTPException) as error:
        sys.exit(f"Can't reach the Kubernetes API at {endpoint}: {error}")


if __name__ == "__main__":
    main(*sys.argv[1:])
