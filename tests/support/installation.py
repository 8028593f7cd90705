"""eksmith as a stranger gets it: installed by pip, in a new environment that can't see this checkout."""

import os
import shutil
import subprocess
import sys
import venv

from eksmith.sandbox.supervisor import supervised
from eksmith.toolchain import Toolchain
from tests.support.judges import installed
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
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Source"]):
        subprocess.run([*git, *arguments], env={"PATH": os.environ["PATH"], "HOME": folder}, check=True)
    return folder


class Installation:
    def __init__(self, folder):
        self.folder, toolchain = folder, Toolchain.find()
        venv.create(folder / "venv", with_pip=True, symlinks=True)
        [self.site_packages] = folder.glob("venv/lib/*/site-packages")
        (folder / "home").mkdir()
        system = [entry for entry in os.environ["PATH"].split(os.pathsep) if not entry.startswith(sys.prefix)]
        self.environment = {
            **toolchain.variables(),
            "PATH": os.pathsep.join([str(folder / "venv/bin"), str(toolchain.bin), *system]),
            "HOME": str(folder / "home"),
            "JSII_RUNTIME_PACKAGE_CACHE_ROOT": str(toolchain.root / "jsii-cache"),
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": installed("wheels").as_uri(),
            "PIP_COMPILE": "0",
        }

    def run(self, *command, cwd=None, status=0):
        """Both of its streams."""
        log = self.folder / "output.log"
        with (
            log.open("wb") as output,
            supervised(
                list(map(str, command)), self.environment, cwd or self.folder, output.fileno()
            ) as process,
        ):
            returned = process.wait(COMMAND_SECONDS)
        text = log.read_text(errors="replace")
        assert returned == status, text[-6000:]
        return text
