"""The logs of an EKS Auto Mode node, which its monitoring agent collects when a NodeDiagnostic has the node's name.

Source: aws/eks-node-monitoring-agent, pkg/controllers/nodediagnostic.go.
"""

import time
from contextlib import suppress
from dataclasses import dataclass
from threading import Event
from typing import Any
from uuid import uuid4

from botocore.exceptions import ClientError

from eksmith.access.inventory import Node
from eksmith.aws import ApiUnavailableError, ClusterApi, is_denied
from eksmith.aws.target import Target
from eksmith.errors import UserError

DIAGNOSTICS = "/apis/eks.amazonaws.com/v1alpha1/nodediagnostics"
PATIENCE_SECONDS = 300
POLL_SECONDS = 2.0
_MOST_BYTES = 500 * 2**20
_USE_A_BUCKET = "Add --bucket NAME to have the node upload its logs to your S3 bucket instead."


@dataclass(frozen=True)
class Capture:
    archive: bytes
    """A .tar.gz, as the agent made it."""
    warning: str = ""


def capture_logs(target: Target, node: Node, bucket: str | None, stop: Event) -> Capture:
    """The node keeps the archive for the API server to fetch, or uploads it to `bucket`. Neither keeps it for long."""
    try:
        api = ClusterApi.connect(target.aws, target.name)
        if api.get(f"/api/v1/nodes/{node.name}") is None:
            raise UserError(
                "The node hasn't joined the cluster, and Auto Mode gives logs only through Kubernetes."
            )
        if bucket:
            return _through_bucket(target, api, node, bucket, stop)
        warning = _capture(api, node, "node", stop)
        path = f"/api/v1/nodes/{node.name}/proxy/logs/support/{node.name}-logs.tar.gz"
        try:
            return Capture(_within_limit(api.download(path, _MOST_BYTES + 1)), warning)
        except ApiUnavailableError as error:
            raise UserError(f"The logs can't be fetched from the node: {error}. {_USE_A_BUCKET}") from error
    except ApiUnavailableError as error:
        raise UserError(f"Auto Mode gives logs only through Kubernetes, and {error}.") from error


def _through_bucket(target: Target, api: ClusterApi, node: Node, bucket: str, stop: Event) -> Capture:
    s3 = target.aws.client_with_v4_signatures("s3")
    place = {"Bucket": bucket, "Key": f"eksmith-logs/{node.instance_id}-{uuid4().hex}.tar.gz"}
    url = s3.generate_presigned_url("put_object", Params=place, ExpiresIn=2 * PATIENCE_SECONDS)
    try:
        warning = _capture(api, node, url, stop)
        return Capture(_within_limit(s3.get_object(**place)["Body"].read(_MOST_BYTES + 1)), warning)
    except ClientError as error:
        if not is_denied(error):
            raise
        raise UserError(f"AWS denied reading the logs from {bucket}. Allow s3:GetObject on it.") from error
    finally:
        with suppress(ClientError):
            s3.delete_object(**place)


def _within_limit(archive: bytes) -> bytes:
    if len(archive) > _MOST_BYTES:
        raise UserError(
            f"The node's logs are over {_MOST_BYTES // 2**20} MB. Fetch them with `kubectl ekslogs`."
        )
    return archive


def _capture(api: ClusterApi, node: Node, destination: str, stop: Event) -> str:
    """Gives the agent's warning, if it has one."""
    body = {
        "apiVersion": "eks.amazonaws.com/v1alpha1",
        "kind": "NodeDiagnostic",
        "metadata": {"name": node.name},
        "spec": {"logCapture": {"destination": destination}},
    }
    if (status := api.send("POST", DIAGNOSTICS, body)) != 201:
        reasons = {
            403: "You aren't allowed to create a NodeDiagnostic. Ask one of the cluster's admins to run this.",
            404: "The cluster doesn't have the NodeDiagnostic CRD, which EKS installs with Auto Mode.",
            # It may be someone's packet capture.
            409: "The node already has a NodeDiagnostic. If nobody is using it, run"
            f" `kubectl delete nodediagnostic {node.name}`.",
        }
        other = f"The Kubernetes API answers HTTP {status} to a NodeDiagnostic."
        raise UserError(reasons.get(status, f"{other} {_USE_A_BUCKET}" if destination == "node" else other))
    try:
        completed = _completion(api, node, stop)
    finally:
        with suppress(ApiUnavailableError):
            api.send("DELETE", f"{DIAGNOSTICS}/{node.name}")
    reason, message = completed.get("reason", ""), completed.get("message", "")
    if not reason.startswith("Success"):
        if destination == "node":
            raise UserError(f"The node's monitoring agent failed: {message}. {_USE_A_BUCKET}")
        # The URL is as good as a key, and the message is saved in the bundle.
        raise UserError(
            f"The node's monitoring agent failed: {message.replace(destination, 'the bucket')}. Check that the"
            " bucket is in the cluster's region, and that you have s3:PutObject on it."
        )
    return "" if reason == "Success" else "The node's monitoring agent couldn't read some of its logs."


def _completion(api: ClusterApi, node: Node, stop: Event) -> Any:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        if (found := api.get(f"{DIAGNOSTICS}/{node.name}")) is None:
            raise UserError("Someone deleted the NodeDiagnostic before the node had answered.")
        for each in found.get("status", {}).get("captureStatuses", []):
            if completed := each.get("state", {}).get("completed"):
                return completed
        if stop.wait(POLL_SECONDS):
            raise UserError("You pressed Ctrl-C before the node answered.")
    raise UserError(f"The node's monitoring agent didn't answer in {PATIENCE_SECONDS // 60} minutes.")
