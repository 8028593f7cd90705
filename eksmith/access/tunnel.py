"""`eksmith tunnel`: the private API endpoint, for kubectl, Helm and Terraform on this machine."""

import http.client
import json
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from constructs_lib.cluster.api_step_script import Api
from constructs_lib.node_kinds import EC2_KINDS
from eksmith.access.connect_proxy import connect_proxy
from eksmith.access.connection import ConnectionRequest
from eksmith.access.forwarding import Forwarder, launcher
from eksmith.access.inventory import Node, list_instances
from eksmith.access.naming import choose
from eksmith.access.route import Route
from eksmith.access.routes import RouteSurvey
from eksmith.access.tools import full_path
from eksmith.aws import Aws
from eksmith.aws.cluster_api import describe_cluster
from eksmith.aws.target import Target
from eksmith.errors import UserError
from eksmith.terminal import Report

_NODES_TRIED = 20
_LASTING_FIRST = ("relay", *sorted(EC2_KINDS, key=lambda name: EC2_KINDS[name].short_lived))


@contextmanager
def open_tunnel(
    target: Target,
    through: str | None,
    request: ConnectionRequest,
    port: int,
    report: Report,
) -> Iterator[dict[str, str]]:
    """Yields the environment variables that send clients through it."""
    cluster = describe_cluster(target.aws, target.name)
    if not cluster.get("endpoint"):
        raise UserError(
            f"{target.name} has no endpoint yet: it is {cluster['status']}. Try again when it is active."
        )
    endpoint = urlsplit(cluster["endpoint"])
    address = ((endpoint.hostname or "").lower(), endpoint.port or 443)
    instances = list_instances(target)
    node, route = _first_reachable(
        target, [choose(instances, through, target.name)] if through else instances, request
    )
    forwarder = Forwarder(launcher(target, node, replace(request, route=route), address, report))
    with (
        closing(forwarder),
        connect_proxy(f"{address[0]}:{address[1]}", forwarder.connect, port, report) as proxy_url,
        tempfile.TemporaryDirectory(prefix="eksmith-") as folder,
    ):
        forwarder.connect().close()
        _require_answer(cluster, proxy_url, node)
        kubeconfig = Path(folder, "kubeconfig")
        kubeconfig.touch(mode=0o600)
        kubeconfig.write_text(json.dumps(_kubeconfig(target.aws, cluster, proxy_url), indent=2))
        yield {"KUBE_PROXY_URL": proxy_url, "KUBECONFIG": str(kubeconfig)}


def _first_reachable(
    target: Target, instances: Sequence[Node], request: ConnectionRequest
) -> tuple[Node, Route]:
    running = [node for node in instances if node.state == "running"]
    candidates = sorted(running, key=lambda node: _LASTING_FIRST.index(node.kind))[:_NODES_TRIED]
    if request.jump_host:
        candidates = [node for node in candidates if node.kind != "relay"]
    survey, refusals = RouteSurvey(target, candidates), []
    for node in candidates:
        try:
            return node, survey.choose(node, request.route, request.jump_host)
        except UserError as refusal:
            refusals.append(refusal)
    if refusals:
        raise refusals[0]
    if not target.is_built_by_eksmith:
        raise UserError(f"{target.name} has no running instance to tunnel through. Start a node first.")
    raise UserError(
        f"{target.name} has no running instance to tunnel through. Set access.ssm.relay: true, and deploy"
        f" {target.name}-vpc, {target.name}-cluster and {target.name}-ssm."
    )


def _require_answer(cluster: Any, proxy_url: str, node: Node) -> None:
    """Any reply will do, a 401 too: it shows that the API can be reached and that the certificate is the cluster's."""
    api = Api(
        cluster["endpoint"], cluster["certificateAuthority"]["data"], "", timeout=20, proxy_url=proxy_url
    )
    try:
        api.call("GET", "/version")
    except (OSError, http.client.HTTPException) as error:
        raise UserError(
            f"The tunnel reaches {node.name}, but that node can't reach the Kubernetes API ({error})."
            f" Run `eksmith doctor {node.instance_id}`."
        ) from error


def _kubeconfig(aws: Aws, cluster: Any, proxy_url: str) -> dict[str, object]:
    name = cluster["name"]
    server = {
        "server": cluster["endpoint"],
        "certificate-authority-data": cluster["certificateAuthority"]["data"],
        "proxy-url": proxy_url,
    }
    sign_in = {
        "apiVersion": "client.authentication.k8s.io/v1beta1",
        "command": full_path("aws"),
        "args": aws.identity.token_arguments(cluster=name, region=aws.region),
    }
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": name,
        "clusters": [{"name": name, "cluster": server}],
        "users": [{"name": name, "user": {"exec": sign_in}}],
        "contexts": [{"name": name, "context": {"cluster": name, "user": name}}],
    }
