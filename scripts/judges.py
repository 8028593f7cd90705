"""Installs what only `make test-all` needs into the toolchain's `judges/`, without root."""

import shutil
import subprocess
import sys
import tempfile
import venv
from collections.abc import Callable
from pathlib import Path

from eksmith.errors import UserError
from eksmith.toolchain import Toolchain, conda

CHECKOV_LOCK = Path("tests/judges/checkov.lock")
NEWER_PROVIDER = "terraform-provider-aws==6.46.0"  # as in examples/newer-provider.yaml
ACTIONLINT = ["actionlint==1.7.12", "shellcheck==0.11.0"]  # the first runs the second on each step


def install_checkov(folder: Path) -> None:
    """In an environment of its own, since it pins an old boto3."""
    venv.create(folder, with_pip=True)
    pip = [str(folder / "bin/python"), "-m", "pip", "install", "--quiet", "--no-compile"]
    subprocess.run([*pip, "--no-deps", "--require-hashes", "-r", CHECKOV_LOCK], check=True)


def install_cloud_init(folder: Path) -> None:
    """Unpacked and not installed. It is on neither PyPI nor conda-forge, so the distribution sets its version."""
    if not shutil.which("apt-get"):
        raise UserError(
            "cloud-init comes from Debian's or Ubuntu's archive, and this machine has no apt-get."
        )
    with tempfile.TemporaryDirectory() as scratch:
        # Package lists of our own and no hooks, so that nothing outside this folder is written.
        Path(scratch, "lists/partial").mkdir(parents=True)
        settings = Path(scratch, "apt.conf")
        settings.write_text(
            f'Dir::State::Lists "{scratch}/lists";\nDir::Cache "{scratch}";\n'
            + "".join(
                f"#clear APT::Update::{h};\n" for h in ("Pre-Invoke", "Post-Invoke", "Post-Invoke-Success")
            )
        )
        apt = ["apt-get", "-qq", "-c", str(settings)]
        subprocess.run([*apt, "update"], check=True)
        # Newer releases keep the code in cloud-init-base.
        for package, is_required in (("cloud-init", True), ("cloud-init-base", False)):
            subprocess.run(
                [*apt, "download", package], cwd=scratch, check=is_required, capture_output=not is_required
            )
        for archive in Path(scratch).glob("*.deb"):
            subprocess.run(["dpkg-deb", "--extract", archive, folder], check=True)


def install_newer_provider(folder: Path) -> None:
    conda.install_packages([NEWER_PROVIDER], folder)


def install_actionlint(folder: Path) -> None:
    conda.install_packages(ACTIONLINT, folder)


def ensure(name: str, inputs: str, install: Callable[[Path], None]) -> None:
    folder = Toolchain.find().root / "judges" / name
    stamp, wanted = folder / ".installed", f"{folder}\n{inputs}"
    if stamp.is_file() and stamp.read_text() == wanted:
        return
    print(f"Installing {name} into {folder}", file=sys.stderr)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    install(folder)
    stamp.write_text(wanted)


if __name__ == "__main__":
    try:
        ensure("checkov", CHECKOV_LOCK.read_text(), install_checkov)
        ensure("newer-provider", NEWER_PROVIDER, install_newer_provider)
        ensure("actionlint", " ".join(ACTIONLINT), install_actionlint)
        ensure("cloud-init", "", install_cloud_init)
    except (UserError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))
