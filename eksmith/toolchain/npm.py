"""Installs cdktf-cli from the lock file in `cdktf_cli/`."""

import os
import shutil
import subprocess
from pathlib import Path

from eksmith.errors import UserError

LOCK_FILE = Path(__file__).parent / "cdktf_cli" / "package-lock.json"


def install_cdktf_cli(node_bin: Path, prefix: Path) -> None:
    for file in (LOCK_FILE, LOCK_FILE.with_name("package.json")):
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
            f"npm could not install cdktf-cli:\n{result.stdout.strip()}\n"
            "Check the network and the free disk space, then run the command again."
        )


def cdktf_program(prefix: Path) -> Path:
    return prefix / "node_modules" / ".bin" / "cdktf"
