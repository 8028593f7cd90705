"""The outside tools that only `make test-all` installs."""

from eksmith.toolchain import Toolchain


def installed(name):
    folder = Toolchain.find().root / "judges" / name
    assert (folder / ".installed").is_file(), f"{name} is missing from {folder.parent}: run `make judges`"
    return folder
