"""A scratch project in a sandbox of its own, for tests that deploy or call AWS and Kubernetes."""

import base64
import copy
import json
import os
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import botocore.config
import botocore.loaders
import botocore.session
import psutil
from ruamel.yaml import YAML

from constructs_lib.config.apps import APPS_KEYS
from eksmith.sandbox import Sandbox
from eksmith.sandbox.kubernetes.client import KubernetesClient
from eksmith.sandbox.supervisor import supervised
from eksmith.toolchain.toolchain import ENGINE_VARIABLE
from tests.support.merging import merged
from tests.support.providers import provider_variables
from tests.support.repository import REPOSITORY
from tests.support.token_cache import with_token_cache

ACCOUNT = "123456789012"
STACKS = ("vpc", "cluster", "ssm", "eice", "auth", "nodes", "karpenter", "node-classes")
COMMAND_SECONDS = 1200
# Reading a service's model is most of the cost of a client, so all clients share what was read.
_MODELS = botocore.loaders.Loader()


def reference_settings():
    return YAML(typ="safe").load(REPOSITORY / "platform.yaml")


def role_arn(name):
    return f"arn:aws:iam::{ACCOUNT}:role/{name}"


def wait_for(condition, what, seconds=60):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(0.1)
    return value


def report_in(result):
    """The JSON that a command printed among its progress lines, since `Project.run` joins both streams."""
    _, brace, rest = f"\n{result.stdout}".partition("\n{\n")
    assert brace, result.stdout
    return json.JSONDecoder().raw_decode("{" + rest)[0]


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def own_environment():
    """The test run's environment, without a developer's choice of configuration, identity or sandbox."""
    theirs = ("EKSMITH_CONFIG", "EKSMITH_AWS_PROFILE", "EKSMITH_ASSUME_ROLE", "EKSMITH_SANDBOX_DIR")
    return {name: value for name, value in os.environ.items() if name not in theirs}


@contextmanager
def scratch_project(folder, settings=None):
    """A project in `folder`, with the reference configuration unless given another."""
    with Sandbox(folder / "sandbox").running() as sandbox:
        yield Project(folder / "project", sandbox, reference_settings() if settings is None else settings)


def create_cluster(project, name, mode, principal=None):
    """A bare cluster, made through the AWS API, for tests that need no deploy."""
    subnets = project.aws("ec2").describe_subnets()["Subnets"][:2]
    iam = project.aws("iam")
    trust = {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "eks.amazonaws.com"}}
    policy = json.dumps({"Version": "2012-10-17", "Statement": [trust]})
    eks = project.aws("eks", principal)
    eks.create_cluster(
        name=name,
        roleArn=iam.create_role(RoleName=f"{name}-cluster", AssumeRolePolicyDocument=policy)["Role"]["Arn"],
        resourcesVpcConfig={"subnetIds": [subnet["SubnetId"] for subnet in subnets]},
        accessConfig={"authenticationMode": mode, "bootstrapClusterCreatorAdminPermissions": True},
    )
    wait_for(lambda: eks.describe_cluster(name=name)["cluster"]["status"] == "ACTIVE", f"the cluster {name}")


class Project:
    """Methods that take `principal`, a role's or a user's ARN, act as the first admin without it."""

    def __init__(self, folder, sandbox, settings):
        self.folder, self.sandbox = folder, sandbox
        self.config = folder / "platform.yaml"
        self.engine = "terraform"
        folder.mkdir(parents=True)
        for name in ("cdktf.json", "main.py"):
            shutil.copy(REPOSITORY / name, folder)
        self._write(settings)

    @property
    def name(self):
        return self.settings["name"]

    @contextmanager
    def editing(self):
        """Change the yielded settings, and they become the project's platform.yaml."""
        settings = copy.deepcopy(self.settings)
        yield settings
        self._write(settings)

    @contextmanager
    def changed(self, changes):
        """For the block, platform.yaml has `changes` laid over it, as `merged` does."""
        original = self.settings
        self._write(merged(original, changes))
        try:
            yield
        finally:
            self._write(original)

    def _write(self, settings):
        self.settings = settings
        YAML().dump(settings, self.config)

    def environment(self, principal=None):
        base = {**own_environment(), "CI": "1", "NO_COLOR": "1", ENGINE_VARIABLE: self.engine}
        inside = self.sandbox.environment(config=self.config, principal=principal, base=base)
        return with_token_cache(inside | provider_variables())

    @contextmanager
    def started(self, *command, principal=None):
        """A command in the background, and the file that takes its output. It ends with the block."""
        log = self.sandbox.folder.logs / f"{Path(command[0]).name}-{time.monotonic_ns()}.log"
        with (
            log.open("wb") as output,
            supervised(command, self.environment(principal), self.folder, output.fileno()) as process,
        ):
            yield process, log

    def run(self, *command, principal=None, check=True):
        """The finished command, with both of its streams in `stdout`."""
        with self.started(*command, principal=principal) as (process, log):
            status = process.wait(COMMAND_SECONDS)
        output = log.read_text(errors="replace")
        assert status == 0 or not check, f"{' '.join(command)} gave {status}; {log} ends:\n{output[-6000:]}"
        return subprocess.CompletedProcess(command, status, output)

    def synth(self):
        return self.run("python", "main.py")

    def cdktf_command(self, verb, *stacks):
        """For all stacks, or for just those named, as in `cdktf_command("deploy", "vpc")`."""
        chosen = [*(f"{self.name}-{stack}" for stack in stacks), "--ignore-missing-stack-dependencies"]
        return ["cdktf", verb, *(chosen if stacks else ["*"]), "--auto-approve", "--no-color"]

    def deploy(self, *stacks, **options):
        return self.run(*self.cdktf_command("deploy", *stacks), **options)

    def destroy(self, *stacks, **options):
        return self.run(*self.cdktf_command("destroy", *stacks), **options)

    def stack_folder(self, stack):
        return self.sandbox.folder.output / "stacks" / f"{self.name}-{stack}"

    def terraform(self, stack, *arguments, **options):
        return self.run(self.engine, f"-chdir={self.stack_folder(stack)}", *arguments, **options)

    def plan(self, stack):
        """What Terraform would do to a deployed stack as last synthesized: each address, and its actions."""
        output = self.terraform(stack, "plan", "-json", "-input=false").stdout
        messages = [json.loads(line) for line in output.splitlines() if line.startswith("{")]
        assert any(message["type"] == "change_summary" for message in messages), output
        changes = {}
        for message in messages:
            if message["type"] == "planned_change":
                changes[message["change"]["resource"]["addr"]] = message["change"]["action"]
            if message["type"] == "outputs":
                actions = {f"output.{name}": each["action"] for name, each in message["outputs"].items()}
                changes |= {address: action for address, action in actions.items() if action != "noop"}
        return changes

    def each_stack(self, action):
        """`action(stack)` for every stack, a few at a time."""
        stacks = [*STACKS, "apps"] if self.settings.keys() & APPS_KEYS else STACKS
        with ThreadPoolExecutor(min(4, os.cpu_count())) as pool:
            return dict(zip(stacks, pool.map(action, stacks), strict=True))

    def state(self, stack):
        local = self.sandbox.folder.state / f"terraform.{self.name}-{stack}.tfstate"
        text = (
            self.terraform(stack, "state", "pull").stdout if "state" in self.settings else local.read_text()
        )
        return json.loads(text)

    def resources(self, stack, kind=None):
        """The attributes of each resource that a stack manages."""
        return [
            instance["attributes"]
            for resource in self.state(stack)["resources"]
            if resource["mode"] == "managed" and kind in (None, resource["type"])
            for instance in resource["instances"]
        ]

    def outputs(self, stack):
        return {name: output["value"] for name, output in self.state(stack)["outputs"].items()}

    def aws(self, service, principal=None):
        """An AWS client that takes nothing from this process's environment or home folder."""
        environment = self.environment(principal)
        variables = {
            name: (None, None, default, convert)
            for name, (_, _, default, convert) in botocore.session.Session.SESSION_VARIABLES.items()
        }
        variables["config_file"] = (None, None, environment["AWS_CONFIG_FILE"], None)
        variables["credentials_file"] = (None, None, environment["AWS_SHARED_CREDENTIALS_FILE"], None)
        session = botocore.session.Session(session_vars=variables)
        session.register_component("data_loader", _MODELS)
        profile = session.full_config["profiles"]["default"]
        return session.create_client(
            service,
            **_keys(profile),
            region_name=environment["AWS_REGION"],
            endpoint_url=environment["AWS_ENDPOINT_URL"],
            config=botocore.config.Config(proxies={}, retries={"total_max_attempts": 1}),
        )

    def token(self, principal=None, cluster=None):
        """A token from the real `aws eks get-token`."""
        command = ["aws", "eks", "get-token", "--cluster-name", cluster or self.name]
        assume_role = self.settings.get("aws", {}).get("assume_role")
        role = ["--role-arn", assume_role] if assume_role and not principal else []
        return json.loads(self.run(*command, *role, principal=principal).stdout)["status"]["token"]

    def kubernetes(self, principal=None, cluster=None, token=None):
        described = self.aws("eks").describe_cluster(name=cluster or self.name)["cluster"]
        authority = base64.b64decode(described["certificateAuthority"]["data"]).decode()
        return KubernetesClient(described["endpoint"], authority, token or self.token(principal, cluster))


def _keys(profile):
    return {name: value for name, value in profile.items() if name.startswith("aws_")}
