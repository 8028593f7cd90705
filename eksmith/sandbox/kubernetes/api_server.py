"""One cluster's etcd and kube-apiserver."""

import json
import os
import platform
import secrets
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from eksmith.sandbox.folder import write_atomically
from eksmith.sandbox.kubernetes import certificates
from eksmith.sandbox.kubernetes.client import KubernetesClient, KubernetesError
from eksmith.sandbox.process_group import log_tail
from eksmith.toolchain import Toolchain

_READY_SECONDS = 180
_ATTEMPTS = 3


class ApiServer:
    endpoint: str
    client: KubernetesClient
    """Acts as EKS itself, whatever the cluster's mappings say."""

    def __init__(self, data: Path, log: Path, webhook_urls: dict[str, str], group_lock: int) -> None:
        self._data = data
        self._log = log
        self._group_lock = group_lock
        self._processes: list[subprocess.Popen[bytes]] = []
        self._token = secrets.token_hex(24)
        issued = certificates.issue()
        self.certificate_authority_pem = issued.authority_pem
        write_atomically(data / "server.crt", issued.server_pem)
        write_atomically(data / "server.key", issued.server_key_pem)
        write_atomically(data / "tokens.csv", f"{self._token},eks:sandbox,eks:sandbox,system:masters\n")
        for name, url in webhook_urls.items():
            write_atomically(data / f"{name}.json", _webhook_kubeconfig(url))

    def start(self) -> None:
        # Another program may take a port between our finding it free and the server's binding it.
        for _ in range(_ATTEMPTS):
            self._launch()
            if self._becomes_ready():
                return
            self._kill()
            if "address already in use" not in self._log.read_text(errors="replace"):
                break
        raise RuntimeError(f"The API server didn't start. {self._log} ends:\n{log_tail(self._log)}")

    def stop(self) -> None:
        self._kill()
        shutil.rmtree(self._data, ignore_errors=True)

    def _launch(self) -> None:
        client_port, peer_port, port = _free_ports(3)
        etcd, peer = f"http://127.0.0.1:{client_port}", f"http://127.0.0.1:{peer_port}"
        self.endpoint = f"https://127.0.0.1:{port}"
        self.client = KubernetesClient(self.endpoint, self.certificate_authority_pem, self._token)
        self._spawn(
            "etcd",
            f"--data-dir=etcd-{client_port}",
            f"--listen-client-urls={etcd}",
            f"--advertise-client-urls={etcd}",
            f"--listen-peer-urls={peer}",
            f"--initial-advertise-peer-urls={peer}",
            f"--initial-cluster=default={peer}",
        )
        self._spawn(
            "kube-apiserver",
            f"--etcd-servers={etcd}",
            f"--secure-port={port}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=172.20.0.0/16",
            "--tls-cert-file=server.crt",
            "--tls-private-key-file=server.key",
            "--service-account-issuer=https://kubernetes.default.svc",
            "--service-account-key-file=server.key",
            "--service-account-signing-key-file=server.key",
            "--token-auth-file=tokens.csv",
            "--authentication-token-webhook-config-file=authenticate.json",
            "--authentication-token-webhook-version=v1",
            "--authentication-token-webhook-cache-ttl=0s",
            "--authorization-mode=Node,RBAC,Webhook",
            "--authorization-webhook-config-file=authorize.json",
            "--authorization-webhook-version=v1",
            "--authorization-webhook-cache-authorized-ttl=1ms",
            "--authorization-webhook-cache-unauthorized-ttl=1ms",
            # No controller runs to make the service accounts that this plugin insists on.
            "--disable-admission-plugins=ServiceAccount",
            "--profiling=false",
        )

    def _spawn(self, program: str, *arguments: str) -> None:
        # etcd 3.4 starts on ARM only when told that it may.
        on_arm = {"ETCD_UNSUPPORTED_ARCH": "arm64"} if platform.machine() in ("arm64", "aarch64") else {}
        with self._log.open("ab") as output:
            process = subprocess.Popen(
                [Toolchain.find().executable(program), *arguments],
                env={**os.environ, **on_arm},
                cwd=self._data,
                stdout=output,
                stderr=output,
                pass_fds=(self._group_lock,),
            )
        self._processes.append(process)

    def _becomes_ready(self) -> bool:
        deadline = time.monotonic() + _READY_SECONDS
        while time.monotonic() < deadline:
            if not self._processes or any(process.poll() is not None for process in self._processes):
                return False
            with suppress(OSError, KubernetesError):
                self.client.get("/readyz")
                self.client.get("/api/v1/namespaces/kube-system")
                self.client.get("/api/v1/namespaces/default")
                return True
            time.sleep(0.2)
        return False

    def _kill(self) -> None:
        # Their data is about to be deleted, so there is nothing to shut down gently for.
        processes, self._processes = self._processes, []
        for process in reversed(processes):
            process.kill()
            process.wait()


def _free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        listeners = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in listeners]


def _webhook_kubeconfig(url: str) -> str:
    return json.dumps(
        {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "webhook", "cluster": {"server": url}}],
            "users": [{"name": "webhook", "user": {}}],
            "contexts": [{"name": "webhook", "context": {"cluster": "webhook", "user": "webhook"}}],
            "current-context": "webhook",
        }
    )
