"""Starting, using and stopping a sandbox."""

import hashlib
import importlib.util
import json
import os
import shlex
import sys
import urllib.request
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from eksmith.errors import UserError
from eksmith.origin import Origin
from eksmith.sandbox import isolation, locks, process_group, stand_in_charts, supervisor, terraform_guard
from eksmith.sandbox.folder import SandboxFolder, write_atomically
from eksmith.sandbox.node.container import require_user_namespaces
from eksmith.sandbox.node.programs import launchers
from eksmith.sandbox.node.records import AwsCall, RelayedConnection, StandInNode
from eksmith.sandbox.node.request import node_request
from eksmith.sandbox.prerequisites import Prerequisites, require_principal
from eksmith.terminal import Report
from eksmith.toolchain import Toolchain
from eksmith.toolchain.installer import sandbox_toolchain
from eksmith.toolchain.toolchain import ENGINE_VARIABLE, ENGINES, chosen_engine


@dataclass(frozen=True)
class SandboxStatus:
    pid: int
    aws_endpoint: str
    clusters: dict[str, str]
    """Each cluster's ARN, and its API server's address."""


class Sandbox:
    """The sandbox in a folder, which any number of processes may share."""

    def __init__(self, folder: Path | None = None, *, report: Report = lambda _: None) -> None:
        self.folder = SandboxFolder(folder.resolve()) if folder else SandboxFolder.locate()
        self._report = report

    def up(self) -> None:
        """Start it if need be, and keep it up until `down`."""
        with self.running():
            self.folder.keep_up.touch()

    def down(self) -> bool:
        """Stop it and drop everything deployed to it. Returns whether it was up."""
        if not self.folder.claimed:
            return False
        with locks.holding(self.folder.control_lock):
            was_up = process_group.is_running(self.folder)
            process_group.stop(self.folder)
        return was_up

    def status(self) -> SandboxStatus | None:
        """None when it is down."""
        if not self.folder.claimed:
            return None
        with locks.holding(self.folder.control_lock):
            if not process_group.is_running(self.folder):
                return None
            return SandboxStatus(**self._ask("status", {}))

    @contextmanager
    def running(self) -> Iterator[Self]:
        """Have it up for the block. Unless `up` was called, it stops when its last user leaves."""
        _require_extra()
        toolchain = sandbox_toolchain(self._report)
        self.folder.claim()
        with locks.holding(self.folder.control_lock):
            if not process_group.is_running(self.folder):
                self._report("Starting the sandbox")
                process_group.start(self.folder, isolation.isolated(os.environ, self.folder, toolchain))
            user = locks.acquire(self.folder.users_lock, shared=True)
        try:
            yield self
        finally:
            os.close(user)
            if self.folder.claimed:
                with locks.holding(self.folder.control_lock):
                    if not self.folder.keep_up.exists() and not locks.is_held(self.folder.users_lock):
                        process_group.stop(self.folder)

    def environment(
        self,
        *,
        config: Path | None = None,
        principal: str | None = None,
        base: Mapping[str, str] | None = None,
    ) -> dict[str, str]:
        """Create what the configuration expects to exist, and return an environment for commands.

        They act as `principal`, a role or user that is created if need be; by default, as the first admin.
        """
        self._require_up()
        base = os.environ if base is None else base
        if config is None and base.get("EKSMITH_CONFIG"):
            config = Path(base["EKSMITH_CONFIG"])
        prerequisites = Prerequisites.load(config, base)
        if not prerequisites.loaded:
            self._report(
                "The configuration doesn't load, so the sandbox didn't create its IAM roles or its"
                " state bucket. `eksmith check` shows why."
            )
        stand_in_charts.lay_out(self.folder.charts, prerequisites.chart_versions, base)
        self.folder.state.mkdir(exist_ok=True)

        toolchain = Toolchain.find().for_sandbox
        launchers.install(self.folder, toolchain)
        addresses = json.loads(self.folder.record.read_text())
        environment = isolation.isolated(base, self.folder, toolchain)
        return {
            **environment,
            **isolation.network_variables(addresses["aws"], addresses["proxy"]),
            **isolation.project_variables(self.folder),
            **self._sign_in(prerequisites, require_principal(principal or prerequisites.caller)),
            **self._guard_engines(toolchain, chosen_engine(base), environment["PATH"]),
            **({"EKSMITH_CONFIG": str(config.absolute())} if config else {}),
        }

    def run(self, command: Sequence[str], *, config: Path | None = None, principal: str | None = None) -> int:
        """Run a command inside, and return its status as `subprocess` reports it."""
        with self.running():
            environment = self.environment(config=config, principal=principal)
            with (
                supervisor.supervised(command, environment) as process,
                supervisor.forwarding_signals(process),
            ):
                return process.wait()

    def start_node(
        self,
        *,
        config: Path | None = None,
        cluster: str | None = None,
        group: str | None = None,
        pool: str | None = None,
        join: bool = True,
    ) -> StandInNode:
        """Launch and boot a node of a deployed group or pool; by default, of the configuration's first.

        `cluster` picks one of several configurations. The node ends with the sandbox.
        """
        request = node_request(config, cluster, group, pool)
        self._require_up()
        require_user_namespaces()
        answer = self._ask("node", request | {"join": join})
        if "error" in answer:
            raise UserError(answer["error"])
        return StandInNode(**answer)

    def aws_calls(self) -> list[AwsCall]:
        """Oldest first."""
        return [AwsCall(**each) for each in self._ask("calls", {})]

    def connections(self) -> list[RelayedConnection]:
        """Those made to or through an instance, oldest first."""
        return [RelayedConnection(**each) for each in self._ask("connections", {})]

    def _require_up(self) -> None:
        if self.status() is None:
            raise UserError("The sandbox is down. Start it with `eksmith sandbox up`.")

    def _sign_in(self, prerequisites: Prerequisites, caller: str) -> dict[str, str]:
        """Write AWS files in which the default profile, and every configured one, is the caller."""
        keys = self._ask(
            "seed",
            {
                "region": prerequisites.region,
                "caller": caller,
                "principals": prerequisites.principals,
                "administrators": prerequisites.administrators,
                "bucket_regions": prerequisites.bucket_regions,
                "hosted_zones": prerequisites.hosted_zones,
                "file_systems": prerequisites.file_systems,
                "owner": prerequisites.caller,
            },
        )
        profiles = dict.fromkeys(["default", *prerequisites.profiles])
        settings = "".join(f"{name} = {value}\n" for name, value in keys.items())
        credentials = "".join(f"[{profile}]\n{settings}" for profile in profiles)
        sections = [name if name == "default" else f"profile {json.dumps(name)}" for name in profiles]
        config = "".join(f"[{section}]\nregion = {prerequisites.region}\n" for section in sections)
        folder = self.folder.identities / hashlib.sha256((credentials + config).encode()).hexdigest()[:16]
        write_atomically(folder / "credentials", credentials)
        write_atomically(folder / "config", config)
        return {
            "AWS_SHARED_CREDENTIALS_FILE": str(folder / "credentials"),
            "AWS_CONFIG_FILE": str(folder / "config"),
            "AWS_REGION": prerequisites.region,
            "AWS_DEFAULT_REGION": prerequisites.region,
        }

    def _guard_engines(self, toolchain: Toolchain, chosen: str, path: str) -> dict[str, str]:
        for engine in ENGINES:
            script = terraform_guard.launcher(toolchain.executable(engine), self.folder.live)
            write_atomically(self.folder.bin / engine, script, mode=0o700)
        return {
            ENGINE_VARIABLE: str(self.folder.bin / chosen),
            "PATH": f"{self.folder.bin}{os.pathsep}{path}",
        }

    def _ask(self, question: str, body: Mapping[str, Any]) -> Any:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            url = f"{json.loads(self.folder.record.read_text())['control']}/{question}"
            request = urllib.request.Request(url, json.dumps(body).encode())
            with opener.open(request, timeout=120) as response:
                return json.load(response)
        except OSError as error:
            raise UserError(
                f"The sandbox didn't answer ({error}). See {self.folder.logs / 'daemon.log'}, "
                "then restart it with `eksmith sandbox down` and `eksmith sandbox up`."
            ) from error


def _require_extra() -> None:
    missing = [name for name in ("moto", "flask", "psutil") if importlib.util.find_spec(name) is None]
    if missing:
        origin = Origin.installed()
        requirement = f"eksmith[sandbox] @ {origin.url if origin else 'URL-OF-ITS-WHEEL-OR-REPOSITORY'}"
        raise UserError(
            f"The sandbox needs packages that aren't installed ({', '.join(missing)}). Install them with:\n"
            f"  {shlex.join([sys.executable, '-m', 'pip', 'install', requirement])}\n"
            "or, in a project from `eksmith init`, with `pipenv install --dev`."
        )
