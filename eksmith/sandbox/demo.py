"""`eksmith sandbox demo`: deploy the platform to a sandbox, and show what then exists."""

import base64
import io
import json
import os
import shlex
import subprocess
import time
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Table
from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import walk_tree

from constructs_lib import ConfigError, PlatformConfig, load_configs
from constructs_lib.config import config_files
from constructs_lib.config.identity import Identity
from eksmith.aws.session import eksmith_command
from eksmith.deploy_progress import DeployProgress
from eksmith.errors import UserError
from eksmith.sandbox import supervisor
from eksmith.sandbox.folder import nearest_project
from eksmith.sandbox.kubernetes.aws_auth import AWS_AUTH_PATH
from eksmith.sandbox.kubernetes.client import KubernetesClient
from eksmith.sandbox.node.container import NoContainerError
from eksmith.sandbox.sandbox import Sandbox

_NEXT_STEP = """\
Terraform, its providers and the Kubernetes API server were real. AWS was an emulator, Karpenter's
charts were stand-ins, and the node was a scratch folder with a real sshd. Nothing was sent to AWS.

{look_around}

To deploy to AWS, which bills you for it:
  1. Put your own account, admin role and public_access_cidrs in platform.yaml. Remove any example SSH key.
  2. Sign in to AWS as that admin, and run `. .toolchain/activate`.
  3. Run `cdktf deploy '*'`. It shows each plan and asks first."""
_STILL_UP = """\
The sandbox is still up. Try `eksmith sandbox run -- eksmith nodes`, and stop it with `eksmith sandbox down`."""
_TEMPORARY = """\
This sandbox was temporary. To keep one and look around, run `eksmith sandbox up` before the demo."""

_ON_THE_NODE = 'echo "Hello from $(whoami) on $(hostname)"; tail -n 2 /var/log/cloud-init-output.log'


def demo(sandbox: Sandbox, config: Path | None) -> None:
    project = nearest_project()
    if not (project / "cdktf.json").is_file():
        raise UserError(f"There is no cdktf.json in {project} or above it. Run the demo inside a project.")
    config = config or Path(os.environ.get("EKSMITH_CONFIG") or project / "platform.yaml")
    try:
        platforms = load_configs(config)
    except ConfigError as error:
        raise UserError(str(error)) from error

    results = Console(highlight=False, markup=False, emoji=False)
    with sandbox.running():
        environment = sandbox.environment(config=config)
        _deploy(project, environment, sandbox.folder.logs / "deploy.log")
        results.rule("Resources by stack")
        results.print(_resource_table(sandbox, environment))
        for platform in platforms:
            _show_cluster(results, platform, environment)
        _log_in_to_node(results, sandbox, config_files(config)[0], platforms[0], environment)
    results.rule("What next")
    look_around = _STILL_UP if sandbox.folder.keep_up.exists() else _TEMPORARY
    results.print(_NEXT_STEP.format(look_around=look_around), soft_wrap=True)


def _deploy(project: Path, environment: Mapping[str, str], log: Path) -> None:
    console = Console(stderr=True, highlight=False, markup=False, emoji=False, soft_wrap=True)
    console.print(f"Running cdktf deploy '*' --auto-approve (its full output is in {log})")
    command = ["cdktf", "deploy", "*", "--auto-approve", "--no-color"]
    progress, started = DeployProgress(), time.monotonic()
    with (
        log.open("w", buffering=1) as file,
        supervisor.supervised(command, {**environment, "CI": "1"}, project, subprocess.PIPE) as process,
    ):
        for raw in process.stdout or ():
            line = raw.decode(errors="replace")
            file.write(line)
            if event := progress.read(line):
                minutes, seconds = divmod(int(time.monotonic() - started), 60)
                console.print(f"{minutes:2}:{seconds:02}  {event.stack}  {event.text}", style=event.style)
        status = process.wait()
    if status != 0:
        raise UserError(f"The deploy failed. Its full output is in {log}.\n{progress.failure()}")


def _resource_table(sandbox: Sandbox, environment: Mapping[str, str]) -> Table:
    table = Table("Stack", "Resources", "Types", box=None, pad_edge=False)
    stacks = json.loads((sandbox.folder.output / "manifest.json").read_text())["stacks"]
    for name in _in_deploy_order(stacks):
        local = sandbox.folder.state / f"terraform.{name}.tfstate"
        pull = ["terraform", f"-chdir={sandbox.folder.output / 'stacks' / name}", "state", "pull"]
        state = json.loads(local.read_text()) if local.is_file() else _json_from(pull, environment)
        counts: Counter[str] = Counter()
        for resource in state.get("resources", []):
            counts[resource["type"]] += len(resource["instances"]) if resource["mode"] == "managed" else 0
        types = [kind if count == 1 else f"{kind} ({count})" for kind, count in sorted((+counts).items())]
        table.add_row(name, str(counts.total()), ", ".join(types))
    return table


def _in_deploy_order(stacks: Mapping[str, Any]) -> list[str]:
    def depth(name: str) -> int:
        return 1 + max(map(depth, stacks[name]["dependencies"]), default=0)

    return sorted(stacks, key=depth)


def _show_cluster(console: Console, platform: PlatformConfig, environment: Mapping[str, str]) -> None:
    describe = ["eks", "describe-cluster", "--name", platform.name, "--region", platform.region]
    cluster = _json_from(["aws", *describe], environment)["cluster"]
    identity = Identity.resolve(platform.aws, environment)
    get_token = identity.token_arguments(cluster=platform.name, region=platform.region)
    token = _json_from(["aws", *get_token], environment)
    authority = base64.b64decode(cluster["certificateAuthority"]["data"]).decode()
    kubernetes = KubernetesClient(cluster["endpoint"], authority, token["status"]["token"])

    console.rule(f"aws-auth, from the API server of {platform.name}")
    aws_auth = kubernetes.find(AWS_AUTH_PATH)
    console.print(_as_yaml(aws_auth.get("data", {})) if aws_auth else "There is none.", soft_wrap=True)
    for item in kubernetes.items("/apis/karpenter.k8s.aws/v1/ec2nodeclasses"):
        console.rule(f"EC2NodeClass {item['metadata']['name']}, from the API server of {platform.name}")
        console.print(_as_yaml({"spec": item["spec"]}), soft_wrap=True)


def _log_in_to_node(
    console: Console, sandbox: Sandbox, config: Path, platform: PlatformConfig, environment: Mapping[str, str]
) -> None:
    console.rule("A command on a stand-in node")
    access = platform.access
    has_route = access.ssm.enabled or access.eice.enabled or access.ssh.from_cidrs
    if not (platform.node_groups or platform.karpenter.pools) or not (
        has_route and access.ssh.instance_connect
    ):
        console.print(
            "Skipped. This step needs a node group or node pool, and access.ssh.instance_connect. It also needs"
            " one of access.ssm, access.eice and access.ssh.from_cidrs.",
            soft_wrap=True,
        )
        return
    try:
        node = sandbox.start_node(config=config)
    except NoContainerError as error:
        console.print(f"Skipped. {error}", soft_wrap=True)
        return
    for arguments in (["nodes"], ["ssh", node.name, "--", _ON_THE_NODE]):
        shown = f"eksmith {shlex.join(arguments)}"
        console.print(f"$ {shown}", style="bold", soft_wrap=True)
        settings = {**environment, "EKSMITH_CONFIG": str(config.absolute())}
        with supervisor.supervised(
            [*eksmith_command(), *arguments], settings, None, subprocess.PIPE
        ) as process:
            for line in process.stdout or ():
                console.print(line.decode(errors="replace").rstrip(), soft_wrap=True)
            if process.wait() != 0:
                raise UserError(f"`{shown}` failed. The node's logs are in {sandbox.folder.logs}.")


def _json_from(command: list[str], environment: Mapping[str, str]) -> Any:
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise UserError(f"`{' '.join(command)}` failed: {result.stderr.strip()}")
    return json.loads(result.stdout or "{}")


def _as_yaml(document: dict[str, Any]) -> str:
    walk_tree(document)
    yaml, text = YAML(), io.StringIO()
    yaml.width = 4096
    yaml.dump(document, text)
    return text.getvalue()
