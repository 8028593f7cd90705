"""Installs conda packages without a conda client."""

import asyncio
import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from eksmith.errors import UserError
from eksmith.toolchain.packages import CHANNEL


def install_packages(specs: Sequence[str], prefix: Path) -> None:
    from rattler import VirtualPackage, exceptions, install, solve

    async def solve_and_install() -> None:
        records = await solve([CHANNEL], specs, virtual_packages=VirtualPackage.detect())
        await install(records, prefix, show_progress=False)

    try:
        asyncio.run(solve_and_install())
    except exceptions.SolverError as error:
        raise UserError(
            f"{CHANNEL} doesn't have the pinned tools for this machine:\n{error}\n"
            "You can still deploy with your own Node 22, Terraform and cdktf-cli."
        ) from error
    except (
        exceptions.GatewayError,
        exceptions.FetchRepoDataError,
        exceptions.InstallerError,
        exceptions.CacheDirError,
        exceptions.IoError,
    ) as error:
        raise UserError(
            f"Could not install the tools from {CHANNEL}: {error}\n"
            "Check the network and the free disk space, then run the command again."
        ) from error


def programs(prefix: Path, packages: Iterable[str]) -> list[Path]:
    """The programs that `packages` themselves installed, without those of their dependencies."""
    wanted = set(packages)
    found = []
    for record in (prefix / "conda-meta").glob("*.json"):
        if record.stem.rsplit("-", 2)[0] in wanted:
            files = json.loads(record.read_text())["files"]
            found += [prefix / file for file in files if file.rpartition("/")[0] in ("bin", "sbin")]
    return sorted(found)
