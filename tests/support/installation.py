"""eksmith as a stranger gets it: installed as the README says, in an empty home folder, away from this checkout."""

import copy
import os
import shutil
import subprocess
import sys
from pathlib import Path

from eksmith.sandbox.supervisor import supervised
from eksmith.toolchain import Toolchain
from tests.support.config_files import commit
from tests.support.judges import installed
from tests.support.pages import README, steps_under
from tests.support.providers import provider_variables
from tests.support.repository import REPOSITORY
from tests.support.sandbox import COMMAND_SECONDS

PACKAGES = ("constructs_lib", "stacks", "eksmith")


def package_files(root):
    files = (file for package in PACKAGES for file in (root / package).rglob("*") if file.is_file())
    return {file.relative_to(root) for file in files if "__pycache__" not in file.parts}


def commit_source(folder):
    """A repository of the working tree, so that changes not yet committed are tested too."""
    for file in (*package_files(REPOSITORY), "pyproject.toml", "LICENSE", ".gitignore"):
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(REPOSITORY / file, folder / file)
    commit(folder)
    return folder


def _outside_the_checkout(path):
    ours = (sys.prefix, str(Toolchain.find().root), str(REPOSITORY))
    is_virtual = sys.prefix != sys.base_prefix
    return [each for each in path.split(os.pathsep) if not each.startswith(ours if is_virtual else ours[1:])]


class Shell:
    """A new user's terminal. It keeps its variables and its folder from one line to the next.

    Tests have no network. So pip gets a folder of wheels, and the user already has Node, Terraform and the rest.
    """

    def __init__(self, folder):
        self.folder, self.cwd, toolchain = folder, folder, Toolchain.find()
        (folder / "home").mkdir()
        (folder / "tools").mkdir()
        for program in toolchain.bin.iterdir():
            (folder / "tools" / program.name).symlink_to(program)
        path = [f"{folder}/tools", f"{sys.base_prefix}/bin", *_outside_the_checkout(os.environ["PATH"])]
        self.environment = {
            **{name: value for name, value in os.environ.items() if name.startswith("AWS_")},
            **provider_variables(),
            "PATH": os.pathsep.join(path),
            "HOME": str(folder / "home"),
            # The default place, named so that `eksmith setup` can never find and rewrite the tests' toolchain.
            "EKSMITH_TOOLCHAIN": ".toolchain",
            "CHECKPOINT_DISABLE": "1",
            "CI": "1",
            "NO_COLOR": "1",
            "JSII_RUNTIME_PACKAGE_CACHE_ROOT": str(toolchain.root / "jsii-cache"),
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": installed("wheels").as_uri(),
            "PIP_COMPILE": "0",
        }

    def type(self, line, status=0):
        """Both of its streams."""
        log, after = self.folder / "output.log", self.folder / "environment"
        command = ["bash", "-c", f'{line}\nstatus=$?; env -0 > "$0"; exit $status', str(after)]
        with (
            log.open("wb") as output,
            supervised(command, self.environment, self.cwd, output.fileno()) as process,
        ):
            returned = process.wait(COMMAND_SECONDS)
        text = log.read_text(errors="replace")
        assert returned == status, f"{line}\n{text[-6000:]}"
        self.environment = dict(each.split("=", 1) for each in after.read_text().split("\0") if each)
        self.cwd = Path(self.environment["PWD"])
        return text

    def install(self, url):
        """The README's first line names the source."""
        naming, *rest = steps_under(README, "Install")
        assert naming.line.startswith("SOURCE=")
        self.url = self.environment["SOURCE"] = url
        for step in rest:
            self.type(step.line)
        self.venv = Path(self.environment["VIRTUAL_ENV"])
        return self

    def opened_in(self, folder):
        """Another terminal of the same user."""
        other = copy.copy(self)
        other.cwd, other.environment = folder, dict(self.environment)
        return other

    def signed_in_to(self, project, folder):
        """Another terminal, in which AWS is the sandbox and the state is that of `project`."""
        other, inside = self.opened_in(folder), project.environment()
        other.environment = {name: value for name, value in other.environment.items() if "AWS_" not in name}
        names = ("AWS_", "TERRAFORM_", "EKSMITH_STATE_DIR", "EKSMITH_CHART_", "EKSMITH_SANDBOX_")
        for name, value in inside.items():
            if name.startswith(names) or name.upper().endswith("_PROXY"):
                other.environment[name] = value
        # The sandbox's Terraform expects the output inside its folder.
        output = str(project.sandbox.folder.live / f"{folder.name}.out")
        other.environment |= {"CDKTF_OUTPUT": output, "CDKTF_OUTDIR": output}
        other.environment["PATH"] = f"{project.sandbox.folder.bin}{os.pathsep}{self.environment['PATH']}"
        return other

    def try_the_sandbox(self, sandbox):
        """Types the README's start with no AWS account, all but its last line, which is returned.

        A new user has no folder of real CRDs, so this deploy always uses the sandbox's stand-ins.
        """
        *first, last = steps_under(README, "Try it with no AWS account")
        for step in first:
            self.type(step.line)
        # The sandbox's own tools would be a download.
        self.environment["EKSMITH_TOOLCHAIN"] = str(Toolchain.find().root)
        self.environment["EKSMITH_SANDBOX_DIR"] = str(sandbox.folder.root)
        return last.line.partition("#")[0].strip()

    def start_sandbox(self):
        """Not through `type`, which ends whatever its line started."""
        subprocess.run(["eksmith", "sandbox", "up"], env=self.environment, cwd=self.cwd, check=True)
