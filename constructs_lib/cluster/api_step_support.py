"""What the scripts of `step_provisioner` share. Like them, it uses the standard library only."""

from __future__ import annotations

import base64
import gzip
import http.client
import json
import os
import re
import subprocess
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING or __package__:
    from constructs_lib.cluster.api_step_script import Api, StepError, fetch_token, wait
else:  # In a stack's folder, where PYTHONPATH leads to the copy.
    from api_step_script import Api, StepError, fetch_token, wait

__all__ = ["Api", "StepError"]

RESTORER = "eksmith-restore"
"""The field manager of whatever a step puts back."""
RELEASE_NAME = "meta.helm.sh/release-name"

_MOST_NAMED = 10


class Aws:
    """The AWS CLI, signed in as the stack's AWS provider is."""

    def __init__(self, target: Any) -> None:
        region = ["--region", target["region"]]
        self._options = [*region, *target["profile_arguments"]]
        self._keys: dict[str, str] = {}
        if target["role"]:
            session = ["--role-arn", target["role"], "--role-session-name", "eksmith"]
            assumed = self("sts", "assume-role", *session)["Credentials"]
            # Keys in the environment overrule AWS_PROFILE, but not the option.
            self._options = region
            self._keys = {
                "AWS_ACCESS_KEY_ID": assumed["AccessKeyId"],
                "AWS_SECRET_ACCESS_KEY": assumed["SecretAccessKey"],
                "AWS_SESSION_TOKEN": assumed["SessionToken"],
            }

    def __call__(self, *arguments: str) -> Any:
        command = ["aws", *arguments, *self._options, "--output", "json"]
        environment = {**os.environ, **self._keys}
        result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        if result.returncode:
            raise StepError(f"`aws {' '.join(arguments[:2])}` failed: {result.stderr.strip()}")
        return json.loads(result.stdout)


def items(api: Api, path: str) -> list[Any]:
    """A kind that isn't installed has none."""
    status, page = api.call("GET", path)
    if status not in (200, 404):
        raise StepError(f"Can't list {path.partition('?')[0]}: the Kubernetes API answers HTTP {status}.")
    return list(page["items"]) if page else []


def deployed_release(api: Api, namespace: str, name: str) -> Any:
    """Helm's record of the release's last good revision, or None."""
    query = f"labelSelector=owner%3Dhelm,status%3Ddeployed,name%3D{name}"
    packed = [
        each["data"]["release"] for each in items(api, f"/api/v1/namespaces/{namespace}/secrets?{query}")
    ]
    releases = [json.loads(gzip.decompress(base64.b64decode(base64.b64decode(each)))) for each in packed]
    return max(releases, key=lambda each: int(each["version"]), default=None)


def manifest_documents(manifest: str) -> list[str]:
    return re.split(r"(?m)^---.*\n", manifest)


def create_from_yaml(api: Api, collection: str, text: str) -> int:
    """Returns the HTTP status."""
    return api.request("POST", f"{collection}?fieldManager={RESTORER}", text, "application/yaml")[0]


def give_to_release(api: Api, path: str, namespace: str, name: str, **annotations: str) -> tuple[int, Any]:
    """Marks an object as Helm marks those that it creates."""
    metadata = {
        "annotations": {RELEASE_NAME: name, "meta.helm.sh/release-namespace": namespace, **annotations},
        "labels": {"app.kubernetes.io/managed-by": "Helm"},
    }
    return api.call(
        "PATCH", f"{path}?fieldManager={RESTORER}", {"metadata": metadata}, "application/merge-patch+json"
    )


def end_step(api: Api) -> None:
    """Terraform then finds the step's Secret gone, so the next plan has nothing to remove."""
    api.call("DELETE", f"/api/v1/namespaces/kube-system/secrets/{os.environ['EKSMITH_STEP_SECRET']}")


def named(things: Sequence[str]) -> str:
    more = f" and {len(things) - _MOST_NAMED} more" if len(things) > _MOST_NAMED else ""
    return ", ".join(things[:_MOST_NAMED]) + more


def run(step: Callable[[Api, Aws], None]) -> None:
    """The cluster's token lasts 15 minutes, which `step` must not outlast."""
    target = json.loads(os.environ["EKSMITH_CLUSTER"])
    try:
        aws = Aws(target)
        # Asks EKS, since a provisioner that runs on a destroy may refer to no other block.
        cluster = aws("eks", "describe-cluster", "--name", target["name"])["cluster"]
        token = fetch_token(target["token_arguments"])
        api = Api(cluster["endpoint"], cluster["certificateAuthority"]["data"], token)
        wait(api)
        step(api, aws)
    except StepError as error:
        sys.exit(str(error))
    except (OSError, http.client.HTTPException) as error:
        sys.exit(f"Lost the connection to the Kubernetes API: {error}. Run this again.")
