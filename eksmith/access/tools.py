"""The local programs that each route needs."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from eksmith.access.route import Route
from eksmith.errors import UserError
from eksmith.toolchain import Toolchain

_NAMES = {
    "aws": "AWS CLI v2",
    "session-manager-plugin": "the Session Manager plugin",
    "ssh": "OpenSSH's ssh",
    "scp": "OpenSSH's scp",
}
ROUTE_TOOLS = {Route.SSM: ("aws", "session-manager-plugin"), Route.EICE: ("aws",), Route.DIRECT: ()}


def search_path() -> str:
    """The user's own programs first, then the toolchain's."""
    folders = [os.environ.get("PATH", os.defpath)]
    with suppress(UserError):
        folders.append(str(Toolchain.find().bin))
    return os.pathsep.join(folders)


def child_environment(base: Mapping[str, str] = os.environ) -> dict[str, str]:
    return {**base, "PATH": search_path()}


def full_path(program: str) -> str:
    """For a file that is read under another PATH. A link stays a link, since its target changes with upgrades."""
    found = shutil.which(program, path=search_path())
    return str(Path(found).absolute()) if found else program


def route_folders() -> list[str]:
    """The folders that hold the routes' programs, in the order in which they are searched."""
    holding = {Path(full_path(program)).parent for programs in ROUTE_TOOLS.values() for program in programs}
    searched = dict.fromkeys(Path(folder).absolute() for folder in search_path().split(os.pathsep))
    return [str(folder) for folder in searched if folder in holding]


def missing_tool(program: str) -> str | None:
    """What is wrong and how to fix it, or None."""
    remedy = "Install it, or run `eksmith setup`."
    if shutil.which(program, path=search_path()) is None:
        return f"Can't find {_NAMES[program]} ({program}) on PATH. {remedy}"
    return None


def outdated_aws_cli() -> str | None:
    """Version 1 has no open-tunnel. Asking takes as long as starting the CLI, so only that route asks."""
    version = _aws_version(search_path())
    if version.startswith("aws-cli/1."):
        return f"The eice route needs AWS CLI v2, and yours is {version}. Install v2, or run `eksmith setup`."
    return None


@cache
def _aws_version(path: str) -> str:
    result = subprocess.run(
        ["aws", "--version"], env={**os.environ, "PATH": path}, capture_output=True, text=True
    )
    return (result.stdout or result.stderr).partition(" ")[0]


def route_obstacle(route: Route) -> str | None:
    """Why this machine can't use a route, or None."""
    missing = next(filter(None, map(missing_tool, ROUTE_TOOLS[route])), None)
    return missing or (outdated_aws_cli() if route is Route.EICE else None)


def require_tool(program: str) -> None:
    if problem := missing_tool(program):
        raise UserError(problem)
