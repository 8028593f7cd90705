import json
import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from eksmith.toolchain import npm

PROJECT = Path(__file__).parent.parent
LOCK = json.loads((PROJECT / "Pipfile.lock").read_text())


def unmet(requirements, locked):
    versions = {canonicalize_name(name): entry.get("version", "") for name, entry in locked.items()}
    return [
        str(requirement)
        for requirement in map(Requirement, requirements)
        if (version := versions.get(canonicalize_name(requirement.name))) is None
        or (version and version.removeprefix("==") not in requirement.specifier)
    ]


def test_the_lock_holds_every_declared_dependency():
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    tools = tomllib.loads((PROJECT / "Pipfile").read_text())["dev-packages"]
    for_development = [*project["optional-dependencies"]["sandbox"], *tools]
    assert unmet(project["dependencies"], LOCK["default"]) == [], "run `make lock`"
    assert unmet(for_development, LOCK["default"] | LOCK["develop"]) == [], "run `make lock`"


def test_no_lock_names_a_registry():
    assert "://" not in json.dumps(LOCK)
    assert "://" not in (PROJECT / "tests/judges/checkov.lock").read_text()
    assert not any(
        "resolved" in entry for entry in json.loads(npm.LOCK_FILE.read_text())["packages"].values()
    )
