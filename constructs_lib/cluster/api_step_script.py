"""Run by Terraform during a deploy, with whichever `python3` is at hand: the standard library only."""

from __future__ import annotations

import base64
import http.client
import ipaddress
import json
import os
import socket
import ssl
import subprocess
import sys
import time
import urllib.request
from contextlib import closing
from typing import Any
from urllib.parse import unquote, urlsplit

AWS_AUTH = "/api/v1/namespaces/kube-system/configmaps/aws-auth"
ACCESS_REVIEWS = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews"
CONNECT_SECONDS = 8
UNREACHABLE_AFTER_SECONDS = 25
DENIED_AFTER_SECONDS = 90


class StepError(Exception):
    pass


class Api:
    def __init__(
        self,
        endpoint: str,
        certificate_authority: str,
        token: str,
        timeout: float = CONNECT_SECONDS,
        proxy_url: str = "",
    ) -> None:
        url = urlsplit(endpoint)
        self.host, self.port = url.hostname or "", url.port or 443
        self._tls = ssl.create_default_context(cadata=base64.b64decode(certificate_authority).decode())
        # Python 3.13's strict checks refuse the authority of older EKS clusters.
        self._tls.verify_flags &= ~ssl.VERIFY_X509_STRICT
        self._token, self._timeout, self._proxy_url = token, timeout, proxy_url

    def call(
        self, method: str, path: str, body: object = None, kind: str = "application/json"
    ) -> tuple[int, Any]:
        """The status, and the JSON that a successful request returns."""
        status, answer = self.request(method, path, None if body is None else json.dumps(body), kind)
        return status, json.loads(answer) if status < 300 else None

    def request(
        self,
        method: str,
        path: str,
        text: str | None = None,
        kind: str = "application/json",
        *,
        timeout: float | None = None,
        most_bytes: int | None = None,
    ) -> tuple[int, bytes]:
        with closing(self._connection(timeout or self._timeout)) as connection:
            headers = {"Authorization": f"Bearer {self._token}", "Content-Type": kind}
            connection.request(method, path, None if text is None else text.encode(), headers)
            response = connection.getresponse()
            return response.status, response.read(most_bytes)

    def _connection(self, timeout: float) -> http.client.HTTPSConnection:
        """Uses the same proxy as Terraform's providers."""
        proxy = urlsplit(self._proxy_url or os.environ.get("KUBE_PROXY_URL") or _system_proxy(self.host))
        host, port = (proxy.hostname, proxy.port or 80) if proxy.hostname else (self.host, self.port)
        connection = http.client.HTTPSConnection(host, port, timeout=timeout, context=self._tls)
        if proxy.hostname:
            login = base64.b64encode(unquote(f"{proxy.username}:{proxy.password or ''}").encode()).decode()
            headers = {"Proxy-Authorization": f"Basic {login}"} if proxy.username else {}
            connection.set_tunnel(self.host, self.port, headers)
        return connection


def _system_proxy(host: str) -> str:
    proxy = "" if urllib.request.proxy_bypass(host) else urllib.request.getproxies().get("https", "")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


def fetch_token(arguments: list[str]) -> str:
    try:
        result = subprocess.run(["aws", *arguments], capture_output=True, text=True, check=False)
    except FileNotFoundError:
        raise StepError("The AWS CLI is not on PATH. Install version 2, or run `eksmith setup`.") from None
    if result.returncode:
        raise StepError(f"`aws eks get-token` failed: {result.stderr.strip()}")
    return str(json.loads(result.stdout)["status"]["token"])


def wait(
    api: Api, unreachable_after: float = UNREACHABLE_AFTER_SECONDS, denied_after: float = DENIED_AFTER_SECONDS
) -> None:
    """An access entry takes some seconds to count, so a refusal is retried for longer than silence is."""
    review = {"spec": {"resourceAttributes": {"group": "*", "resource": "*", "verb": "*"}}}
    started = time.monotonic()
    while True:
        try:
            status, answer = api.call("POST", ACCESS_REVIEWS, review)
        except (OSError, http.client.HTTPException) as error:
            if time.monotonic() - started >= unreachable_after:
                raise StepError(_why_unreachable(api.host, error)) from None
        else:
            if answer and answer["status"]["allowed"]:
                return
            if time.monotonic() - started >= denied_after:
                reason = "knows this identity, but not as an admin" if answer else f"answers HTTP {status}"
                raise StepError(f"The Kubernetes API {reason}. Deploy as one of auth.admins.")
        time.sleep(1)


def _why_unreachable(host: str, error: Exception) -> str:
    problem = f"Can't reach the Kubernetes API at {host}: {error}."
    try:
        address = ipaddress.ip_address(socket.gethostbyname(host))
    except OSError:
        return f"{problem} Its name doesn't resolve: check this machine's DNS, and that the cluster exists."
    if address.is_private:
        return (
            f"{problem} It has a private address, {address}. Deploy through `eksmith tunnel`, or from a network"
            " that is in network.peering or cluster.private_access_cidrs."
        )
    return f"{problem} Add this machine's public address to cluster.public_access_cidrs."


def keep_aws_auth(api: Api) -> None:
    """Becomes a second owner of the mappings, so that they stay when Terraform lets go of them."""
    status, live = api.call("GET", AWS_AUTH)
    if live:
        owned = {key: live["data"][key] for key in ("mapRoles", "mapUsers")}
        patch = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "aws-auth"}, "data": owned}
        path = f"{AWS_AUTH}?fieldManager=eksmith-keep&force=true"
        status, _ = api.call("PATCH", path, patch, "application/apply-patch+yaml")
    if status != 200:
        raise StepError(f"Can't protect aws-auth from removal: the Kubernetes API answers HTTP {status}.")


def main(action: str) -> None:
    try:
        token = fetch_token(json.loads(os.environ["EKSMITH_TOKEN_ARGUMENTS"]))
        api = Api(os.environ["EKSMITH_API_ENDPOINT"], os.environ["EKSMITH_API_CA"], token)
        wait(api)
        if action == "keep-aws-auth":
            keep_aws_auth(api)
    except StepError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(sys.argv[1])
