"""The Kubernetes API, which the commands use when they can. Only the logs of Auto Mode's nodes depend on it."""

import base64
import http.client
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self
from urllib.parse import parse_qsl, urlencode

from botocore.exceptions import ClientError

from constructs_lib.cluster.api_step_script import Api
from eksmith.aws.failures import error_code, is_denied
from eksmith.aws.session import Aws
from eksmith.errors import UserError

_TIMEOUT_SECONDS = 5
_DOWNLOAD_TIMEOUT_SECONDS = 60
_PAGE_SIZE = 500


class ApiUnavailableError(Exception):
    """The API is out of reach, or refuses the caller. The message says which."""


def describe_cluster(aws: Aws, name: str) -> Any:
    try:
        return aws.client("eks").describe_cluster(name=name)["cluster"]
    except ClientError as error:
        if error_code(error) == "ResourceNotFoundException":
            raise UserError(f"There is no cluster {name} in {aws.region}. Deploy it first.") from error
        raise


class ClusterApi:
    def __init__(self, api: Api) -> None:
        self._api = api

    @classmethod
    def connect(cls, aws: Aws, name: str) -> Self:
        """Honours KUBE_PROXY_URL, which `eksmith tunnel` sets."""
        try:
            cluster = describe_cluster(aws, name)
        except UserError as error:
            raise ApiUnavailableError(f"there is no cluster {name}") from error
        except ClientError as error:
            if is_denied(error):
                raise ApiUnavailableError("AWS denied eks:DescribeCluster") from error
            raise
        if not cluster.get("endpoint"):
            raise ApiUnavailableError(f"the cluster is {cluster['status']}")
        authority, token = cluster["certificateAuthority"]["data"], _token(aws, name)
        with _reaching():
            return cls(Api(cluster["endpoint"], authority, token, _TIMEOUT_SECONDS))

    def get(self, path: str) -> Any:
        """None if there is no such object."""
        with _reaching():
            status, body = self._api.call("GET", path)
        if status in (200, 404):
            return body
        raise _refusal(status, path)

    def send(self, method: str, path: str, body: object = None) -> int:
        """Gives the status."""
        with _reaching():
            return self._api.call(method, path, body)[0]

    def download(self, path: str, most_bytes: int) -> bytes:
        with _reaching():
            status, content = self._api.request(
                "GET", path, timeout=_DOWNLOAD_TIMEOUT_SECONDS, most_bytes=most_bytes
            )
        if status != 200:
            raise _refusal(status, path)
        return content

    def items(self, path: str) -> Iterator[Any]:
        """Every page of a collection. A kind that isn't installed has no items."""
        path, _, selectors = path.partition("?")
        query = {**dict(parse_qsl(selectors)), "limit": str(_PAGE_SIZE)}
        while page := self.get(f"{path}?{urlencode(query)}"):
            yield from page["items"]
            query["continue"] = page["metadata"].get("continue", "")
            if not query["continue"]:
                return


@contextmanager
def _reaching() -> Iterator[None]:
    try:
        yield
    except (OSError, http.client.HTTPException) as error:
        raise ApiUnavailableError(f"the Kubernetes API can't be reached ({error})") from error


def _refusal(status: int, path: str) -> ApiUnavailableError:
    reasons = {401: "doesn't know your identity", 403: f"forbids you to read {path.partition('?')[0]}"}
    return ApiUnavailableError(f"the Kubernetes API {reasons.get(status, f'answers HTTP {status}')}")


def _token(aws: Aws, cluster_name: str) -> str:
    """What `aws eks get-token` prints: a GetCallerIdentity URL, signed for this cluster alone."""

    def name_cluster(request: Any, **_: object) -> None:
        request.headers["x-k8s-aws-id"] = cluster_name

    sts, event = aws.client("sts"), "before-sign.sts.GetCallerIdentity"
    sts.meta.events.register(event, name_cluster)
    try:
        url = sts.generate_presigned_url("get_caller_identity", ExpiresIn=60, HttpMethod="GET")
    finally:
        sts.meta.events.unregister(event, name_cluster)
    return "k8s-aws-v1." + base64.urlsafe_b64encode(url.encode()).decode().rstrip("=")
