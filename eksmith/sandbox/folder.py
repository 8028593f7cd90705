"""Where a sandbox keeps its files."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from eksmith.errors import UserError

LOCATION_VARIABLE = "EKSMITH_SANDBOX_DIR"
_MARKER = "eksmith-sandbox"


@dataclass(frozen=True)
class SandboxFolder:
    root: Path

    @classmethod
    def locate(cls) -> Self:
        """The folder that EKSMITH_SANDBOX_DIR names, or else the nearest project's."""
        if named := os.environ.get(LOCATION_VARIABLE):
            return cls(Path(named).expanduser().resolve())
        return cls((nearest_project() / ".eksmith" / "sandbox").resolve())

    @property
    def claimed(self) -> bool:
        return (self.root / _MARKER).is_file()

    def claim(self) -> None:
        """Mark the folder as a sandbox's. One with other files is refused, since the sandbox deletes parts of it."""
        try:
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            if any(self.root.iterdir()) and not self.claimed:
                raise UserError(
                    f"{self.root} has files that aren't a sandbox's. "
                    f"Set {LOCATION_VARIABLE} to a new or empty folder."
                )
            (self.root / _MARKER).touch()
            (self.root / ".gitignore").write_text("*\n")
        except OSError as error:
            raise UserError(
                f"The sandbox can't use {self.root}: {error.strerror}. "
                f"Set {LOCATION_VARIABLE} to a folder that you can write to."
            ) from error

    @property
    def control_lock(self) -> Path:
        """Held by whoever is starting, stopping or inspecting the sandbox."""
        return self.root / "control.lock"

    @property
    def daemon_lock(self) -> Path:
        """Held by the daemon alone."""
        return self.root / "daemon.lock"

    @property
    def group_lock(self) -> Path:
        """Held by every member of the daemon's process group. It contains the group's id."""
        return self.root / "group.lock"

    @property
    def users_lock(self) -> Path:
        """Shared by everyone who is using the sandbox."""
        return self.root / "users.lock"

    @property
    def logs(self) -> Path:
        """Kept until the next start."""
        return self.root / "logs"

    @property
    def live(self) -> Path:
        """Deleted when the sandbox stops, since the emulator then forgets every resource."""
        return self.root / "live"

    @property
    def record(self) -> Path:
        """The daemon's addresses, written once it is ready."""
        return self.live / "addresses.json"

    @property
    def keep_up(self) -> Path:
        """Present after `up`. Without it the daemon stops when its last user has gone."""
        return self.live / "keep-up"

    @property
    def home(self) -> Path:
        return self.live / "home"

    @property
    def bin(self) -> Path:
        return self.live / "bin"

    @property
    def state(self) -> Path:
        return self.live / "state"

    @property
    def output(self) -> Path:
        return self.live / "cdktf.out"

    @property
    def charts(self) -> Path:
        return self.live / "charts"

    @property
    def clusters(self) -> Path:
        return self.live / "clusters"

    @property
    def nodes(self) -> Path:
        return self.live / "nodes"

    @property
    def identities(self) -> Path:
        return self.live / "identities"


def nearest_project() -> Path:
    upwards = [Path.cwd(), *Path.cwd().parents]
    return next((folder for folder in upwards if (folder / "cdktf.json").is_file()), Path.cwd())


def write_atomically(path: Path, content: str | bytes, mode: int = 0o600) -> None:
    """Another command may be reading the file at this moment."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(8).hex()}")
    draft.write_bytes(content.encode() if isinstance(content, str) else content)
    draft.chmod(mode)
    draft.replace(path)
