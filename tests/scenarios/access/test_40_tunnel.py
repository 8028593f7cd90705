"""`eksmith tunnel`, for kubectl and for a deploy."""

import json
import socket
import time
from contextlib import suppress
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest

from eksmith.access.connect_proxy import connect_proxy
from tests.support.node_access import ROUTES, relayed
from tests.support.sandbox import COMMAND_SECONDS

pytestmark = [pytest.mark.sandbox, pytest.mark.long]


def relay_id(project):
    return project.resources("ssm", "aws_instance")[0]["id"]


@pytest.mark.parametrize("route", [None, *ROUTES])
def test_kubectl_goes_through_the_relay_host_or_a_node(project, nodes, api, operator, route):
    way = ["--node", nodes.managed.name, "--via", route] if route else []
    through = (route, nodes.managed.instance_id) if route else ("ssm", relay_id(project))
    with relayed(project) as made:
        shown = operator.run("eksmith", "tunnel", *way, "--", "kubectl", "get", "nodes", "-o", "name")
    assert f"node/{nodes.karpenter.name}" in shown.split()
    # Two are the tunnel's own checks.
    assert made.count((*through, "api")) > 2


@pytest.mark.parametrize(("stack", "provider"), [("auth", "kubernetes"), ("node-classes", "helm")])
def test_a_deploy_goes_through_the_relay_host(project, api, stack, provider):
    mark = f"mark-{time.time_ns()}"
    with project.editing() as settings:
        if stack == "auth":
            settings["auth"]["users"][0]["groups"] = [mark]
        else:
            settings["karpenter"]["node_pools"]["default"]["labels"]["mark"] = mark
    with socket.create_server(("127.0.0.1", 0)) as probe:
        tunnel_port = probe.getsockname()[1]
    (endpoint,) = map(urlsplit, project.sandbox.status().clusters.values())
    connected = {}

    def pass_to_the_tunnel():
        """The client waits meanwhile, so no connection is too short to be seen."""
        connected.update(connections_of(process, f"terraform-provider-{provider}"))
        tunnel = HTTPConnection("127.0.0.1", tunnel_port)
        tunnel.set_tunnel(endpoint.hostname, endpoint.port)
        tunnel.connect()
        return tunnel.sock

    with relayed(project) as made, connect_proxy(endpoint.netloc, pass_to_the_tunnel, 0, print) as watcher:
        script = (
            f'[ "$KUBE_PROXY_URL" = http://127.0.0.1:{tunnel_port} ] && KUBE_PROXY_URL={watcher} exec "$@"'
        )
        deploy = ["sh", "-c", script, "sh", *project.cdktf_command("deploy", stack)]
        with project.started("eksmith", "tunnel", "--port", str(tunnel_port), "--", *deploy) as (
            process,
            log,
        ):
            assert process.wait(COMMAND_SECONDS) == 0, log.read_text()[-4000:]

    ports = list(connected.values())
    assert endpoint.port not in ports
    assert 0 < ports.count(urlsplit(watcher).port) <= made.count(("ssm", relay_id(project), "api")) - 2
    changed = (
        "/api/v1/namespaces/kube-system/configmaps" if stack == "auth" else "/apis/karpenter.sh/v1/nodepools"
    )
    assert mark in json.dumps(api.get(changed))


def connections_of(process, program):
    """The far port of each connection that `program` has open, by its near port."""
    connected = {}
    for child in psutil.Process(process.pid).children(recursive=True):
        with suppress(psutil.Error):
            if child.name().startswith(program):
                connected |= {c.laddr.port: c.raddr.port for c in child.net_connections("tcp") if c.raddr}
    return connected
