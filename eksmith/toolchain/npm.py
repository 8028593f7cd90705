"""Installs npm packages from a lock file."""

import os
import shutil
import subprocess
from pathlib import Path

from eksmith.errors import UserError

CDKTF_CLI_LOCK = Path(__file__).parent / "cdktf_cli" / "package-lock.json"


def install_packages(lock: Path, node_bin: Path, prefix: Path) -> None:
    for file in (lock, lock.with_name("package.json")):
        shutil.copyfile(file, prefix / file.name)
    result = subprocess.run(
        [node_bin / "npm", "ci", "--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error"],
        cwd=prefix,
        env={**os.environ, "PATH": f"{node_bin}{os.pathsep}{os.environ.get('PATH', os.defpath)}"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if result.returncode != 0:
        raise UserError(
            f"npm could not install into {prefix}:\n{result.stdout.strip()}\n"
            "Check the network and the free disk space, then run the command again."
        )


def program(prefix: Path, name: str) -> Path:
    return prefix / "node_modules" / ".bin" / name
