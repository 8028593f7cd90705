"""Checks a token from `aws eks get-token`: a GetCallerIdentity request, presigned for one cluster."""

import base64
import hmac
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qsl, urlsplit

from botocore.auth import SigV4QueryAuth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

_PREFIX = "k8s-aws-v1."
_LIFETIME = timedelta(minutes=15)


class UnauthenticatedError(Exception):
    """Why the API server answers 401."""


@dataclass(frozen=True)
class Key:
    owner_arn: str
    secret: str


def verify(token: str, cluster_name: str, find_key: Callable[[str], Key | None]) -> str:
    """The ARN of the caller who signed the token."""
    try:
        url = urlsplit(base64.urlsafe_b64decode(token.removeprefix(_PREFIX) + "==").decode())
        query = dict(parse_qsl(url.query))
        access_key_id, _, region, _, _ = query["X-Amz-Credential"].split("/")
        signed_at = datetime.strptime(query["X-Amz-Date"], "%Y%m%dT%H%M%SZ").replace(tzinfo=UTC)
        signature = query.pop("X-Amz-Signature")
    except (ValueError, KeyError):
        raise UnauthenticatedError("it isn't a presigned request") from None
    if not token.startswith(_PREFIX) or query.get("Action") != "GetCallerIdentity":
        raise UnauthenticatedError("it isn't an EKS token")
    if abs(datetime.now(UTC) - signed_at) > _LIFETIME:
        raise UnauthenticatedError("it has expired")
    key = find_key(access_key_id)
    if key is None:
        raise UnauthenticatedError("its access key is unknown")

    # The cluster's name is a signed header that the token omits, so only the right name reproduces it.
    request = AWSRequest("GET", url._replace(query="").geturl(), {"x-k8s-aws-id": cluster_name}, params=query)
    request.context["timestamp"] = query["X-Amz-Date"]
    signer = SigV4QueryAuth(Credentials(access_key_id, key.secret), "sts", region)
    expected = signer.signature(signer.string_to_sign(request, signer.canonical_request(request)), request)
    if not hmac.compare_digest(expected.encode(), signature.encode()):
        raise UnauthenticatedError(f"it wasn't signed by {key.owner_arn} for the cluster {cluster_name}")
    return key.owner_arn
